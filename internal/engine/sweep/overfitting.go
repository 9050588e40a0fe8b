package sweep

import (
	"context"
	"math"
	"math/bits"

	"assay/internal/engine/internal/work"
	"assay/internal/platform/fault"
)

// blockCount is the number of periods that the test cuts a curve into. Half of
// them can be chosen in 924 ways.
const blockCount = 12

// Overfitting is the result of combinatorially symmetric cross-validation
// (Bailey, Borwein, López de Prado and Zhu, 2017).
type Overfitting struct {
	// Probability is the share of splits in which the cell with the best Sharpe
	// ratio in one half is below the median in the other. At the median counts half.
	Probability float64
	Splits      int
}

// blocks holds each cell's sums of returns and of their squares in each period.
type blocks struct {
	cuts []int
	sums [][blockCount]moments
}

type moments struct{ sum, squares float64 }

func newBlocks(cells, closes int) (*blocks, error) {
	if cells < 2 || closes <= blockCount*minPartReturns {
		return nil, fault.Invalid("too_little_to_test",
			"The probability of overfitting needs at least 2 cells and more than %d bars; this sweep has %d and %d.",
			blockCount*minPartReturns, cells, closes)
	}
	return &blocks{cuts: cuts(closes, blockCount)}, nil
}

// drop forgets the cells that were not run, which would otherwise count as flat.
func (b *blocks) drop(skipped []bool) {
	kept := b.sums[:0]
	for cell := range b.sums {
		if !skipped[cell] {
			kept = append(kept, b.sums[cell])
		}
	}
	b.sums = kept
}

// record takes a ruined account to lose everything once, and to be flat after.
func (b *blocks) record(cell int, equity []float64) {
	previous := equity[0]
	for block := range blockCount {
		var m moments
		for _, value := range equity[b.cuts[block]+1 : b.cuts[block+1]+1] {
			if value != previous && previous > 0 {
				r := max(value/previous-1, -1)
				m, previous = moments{m.sum + r, m.squares + float64(r*r)}, value
			}
		}
		b.sums[cell][block] = m
	}
}

// scores gives a cell's score on each set of blocks in sets, which has a bit for
// each block. Over the same returns, sum·|sum|/squares rises with the Sharpe
// ratio, and needs no root.
func (b *blocks) scores(cell int, sets []uint, dst []float64) {
	const half = blockCount / 2
	var early, late [1 << half]moments
	for set := 1; set < 1<<half; set++ {
		block, rest := bits.TrailingZeros(uint(set)), set&(set-1)
		e, l := b.sums[cell][block], b.sums[cell][half+block]
		early[set] = moments{early[rest].sum + e.sum, early[rest].squares + e.squares}
		late[set] = moments{late[rest].sum + l.sum, late[rest].squares + l.squares}
	}
	for i, set := range sets {
		e, l := early[set%(1<<half)], late[set>>half]
		sum := e.sum + l.sum
		dst[i] = sum * math.Abs(sum) / (e.squares + l.squares + 1e-300)
	}
}

// scan calls visit with each cell's scores, and the worker that has them.
func (b *blocks) scan(ctx context.Context, workers int, sets []uint, visit func(worker, cell int, scores []float64)) error {
	const batch = 512
	return work.Each(ctx, workers, (len(b.sums)+batch-1)/batch, func(w, task int) {
		scores := make([]float64, len(sets))
		for cell := task * batch; cell < min((task+1)*batch, len(b.sums)); cell++ {
			b.scores(cell, sets, scores)
			visit(w, cell, scores)
		}
	})
}

func (b *blocks) overfitting(ctx context.Context) (*Overfitting, error) {
	// In rising order, the sets at the same distance from each end are each other's rest.
	var sets []uint
	for set := range uint(1 << blockCount) {
		if bits.OnesCount(set) == blockCount/2 {
			sets = append(sets, set)
		}
	}
	workers := work.Cores()
	bars, err := b.winnersOutOfSample(ctx, workers, sets)
	if err != nil {
		return nil, err
	}
	// margins counts the cells that did better out of sample than the winner, less
	// those that did worse.
	margins := make([]int, workers*len(sets))
	err = b.scan(ctx, workers, sets, func(w, _ int, scores []float64) {
		own := margins[w*len(sets):][:len(sets)]
		for i, score := range scores {
			own[i] += work.OneIf(score > bars[i]) - work.OneIf(score < bars[i])
		}
	})
	if err != nil {
		return nil, err
	}
	halves := 0
	for i := range sets {
		margin := 0
		for w := range workers {
			margin += margins[w*len(sets)+i]
		}
		halves += work.OneIf(margin > 0) + work.OneIf(margin >= 0)
	}
	return &Overfitting{Probability: float64(halves) / float64(2*len(sets)), Splits: len(sets)}, nil
}

// winnersOutOfSample returns, for each set, the score on it of the cell that was
// best on the rest.
func (b *blocks) winnersOutOfSample(ctx context.Context, workers int, sets []uint) ([]float64, error) {
	leaders := make([]scored, workers*len(sets))
	for i := range leaders {
		leaders[i] = scored{len(b.sums) - 1, math.Inf(-1)}
	}
	err := b.scan(ctx, workers, sets, func(w, cell int, scores []float64) {
		// A worker meets cells in rising order, so the first of equals stays.
		own := leaders[w*len(sets):][:len(sets)]
		for i, score := range scores {
			if score > own[i].score {
				own[i] = scored{cell, score}
			}
		}
	})
	results := make([]float64, len(sets))
	for i := range sets {
		winner, rest := leaders[i], len(sets)-1-i
		for w := range workers {
			if leader := leaders[w*len(sets)+i]; leader.beats(winner) {
				winner = leader
			}
		}
		b.scores(winner.cell, sets[rest:rest+1], results[rest:])
	}
	return results, err
}
