package sweep

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
)

const (
	// partWork is the least work in a part, in cells times symbols times dates: some tens of milliseconds.
	partWork = 10_000_000
	// maxParts bounds the parts of a sweep.
	maxParts = 128
)

// Parts returns the number of parts, each a run of cells, into which the sweep is cut. It is the same on every machine.
func (s *Sweep) Parts() int {
	return min(max(len(s.cells)*s.plan.Size()/partWork, 1), maxParts, len(s.cells))
}

func (s *Sweep) bounds(part int) (first, end int) {
	return part * len(s.cells) / s.Parts(), (part + 1) * len(s.cells) / s.Parts()
}

// Do runs a part's cells on all cores.
func (s *Sweep) Do(ctx context.Context, part int) error {
	first, end := s.bounds(part)
	return s.eachCell(ctx, first, end)
}

// figures visits the numbers that running a cell has set.
func (s *Sweep) figures(cell int, visit func(*float64)) {
	c := &s.cells[cell]
	orders, ruined := float64(c.Orders), 0.0
	if c.Ruined {
		ruined = 1
	}
	for _, figure := range [...]*float64{
		&c.FinalEquity, &c.TotalReturn, &c.AnnualReturn, &c.AnnualVolatility, &c.Sharpe, &c.Sortino, &c.MaxDrawdown, &c.Calmar, &c.Fees, &orders, &ruined,
	} {
		visit(figure)
	}
	c.Orders, c.Ruined, c.Skipped = int(orders), ruined != 0, s.skipped[cell]
	if s.blocks != nil {
		for i := range s.blocks.sums[cell] {
			visit(&s.blocks.sums[cell][i].sum)
			visit(&s.blocks.sums[cell][i].squares)
		}
	}
}

// exportedBytes returns the size of a part's export: its cells' figures, and then a cell and a score for each fold.
func (s *Sweep) exportedBytes(first, end int) int {
	figures := 0
	s.figures(first, func(*float64) { figures++ })
	return 8 * (figures*(end-first) + 2*s.Folds)
}

// Export returns the outcome of a part that has been run, for the Import of the same sweep in another process.
func (s *Sweep) Export(part int) []byte {
	first, end := s.bounds(part)
	data := make([]byte, 0, s.exportedBytes(first, end))
	put := func(figure *float64) { data = binary.LittleEndian.AppendUint64(data, math.Float64bits(*figure)) }
	for cell := first; cell < end; cell++ {
		s.figures(cell, put)
	}
	// A leader may be of an earlier part. It is a cell of the sweep all the same, so the winner does not change.
	for fold := range s.Folds {
		leader := s.walk.winner(fold)
		put(new(float64(leader.cell)))
		put(&leader.score)
	}
	return data
}

// Import takes a part's outcome in place of running it.
func (s *Sweep) Import(part int, data []byte) error {
	first, end := s.bounds(part)
	if want := s.exportedBytes(first, end); len(data) != want {
		return fmt.Errorf("part %d of the sweep has %d bytes in place of %d", part, len(data), want)
	}
	take := func(figure *float64) {
		*figure, data = math.Float64frombits(binary.LittleEndian.Uint64(data)), data[8:]
	}
	for cell := first; cell < end; cell++ {
		s.figures(cell, take)
	}
	for fold := range s.Folds {
		var cell, score float64
		take(&cell)
		take(&score)
		if leader := (scored{int(cell), score}); leader.beats(s.walk.leaders[0][fold]) {
			s.walk.leaders[0][fold] = leader
		}
	}
	s.advance(end - first)
	return nil
}
