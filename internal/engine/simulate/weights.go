package simulate

import (
	"math"
	"slices"
	"sync"

	"assay/internal/engine/internal/work"
)

// targets are the weights of one rebalance, and their sum. They do not depend on
// the account, so of two runs on the same values only the first to arrive works them out.
type targets struct {
	once    sync.Once
	weights []candidate
	net     float64
}

// mostSharedTargets bounds the weights that two runs keep for each other.
const mostSharedTargets = 1 << 20

// shareTargets makes room for a ranking's targets, unless they are too many to keep.
func (r *Runner) shareTargets() {
	if rows := len(r.data.Rows); r.strategy.Rank != nil && rows*int(r.settings[top]+r.settings[bottom]) <= mostSharedTargets {
		r.shared = make([]targets, rows)
	}
}

// target returns the weights wanted after a date's close, and their sum.
func (r *Runner) target(date int) ([]candidate, float64) {
	r.weights = r.weights[:0]
	if r.strategy.Rank != nil {
		r.readScores(date)
		r.weighSide(1, int(r.settings[top]))
		r.weighSide(-1, int(r.settings[bottom]))
	} else {
		for symbol := range r.symbols {
			if weights := r.values.Numbers(symbol, slotWeight); weights != nil && !math.IsNaN(weights[r.row]) {
				r.weigh(symbol, weights[r.row])
			}
		}
	}
	return r.weights, r.strategy.Risk.limit(r.weights)
}

// decideWeights gives an intent to each symbol that is wanted or held.
func (r *Runner) decideWeights(date int) {
	var weights []candidate
	if r.shared == nil {
		weights, r.netTarget = r.target(date)
	} else {
		t := &r.shared[r.row]
		t.once.Do(func() {
			t.weights, t.net = r.target(date)
			t.weights = slices.Clone(t.weights)
		})
		weights, r.netTarget = t.weights, t.net
	}
	r.due = r.due[:0]
	for symbol := range r.positions {
		if p := &r.positions[symbol]; p.Shares != 0 || p.hasOrder() {
			p.Pending, r.due = Intent{Reason: Rebalance}, append(r.due, symbol)
		} else {
			r.wakes[symbol] = never
		}
	}
	for _, c := range weights {
		if p := &r.positions[c.symbol]; c.value != 0 {
			if p.Pending.Reason == 0 {
				r.due = append(r.due, c.symbol)
			}
			p.Pending = Intent{Weight: c.value, Reason: Rebalance}
		}
	}
}

func (r *Runner) weigh(symbol int, weight float64) {
	r.weights = append(r.weights, candidate{symbol, weight})
}

// readScores sets each symbol's score, or NaN if it cannot be chosen.
func (r *Runner) readScores(date int) {
	filtered, byVolatility := r.strategy.Rank.Where != "", r.strategy.Rank.Weights == InverseVolatility
	for symbol := range r.scores {
		r.scores[symbol] = r.values.Numbers(symbol, slotScore)[r.row]
	}
	for symbol := range r.scores {
		if !r.IsCurrent(&r.Members[symbol], date) ||
			filtered && !r.values.Bits(symbol, slotWhere).Has(r.row) ||
			byVolatility && !(r.values.Numbers(symbol, slotVolatility)[r.row] > 0) {
			r.scores[symbol] = math.NaN()
		}
	}
}

// weighSide shares a weight of sign among the count highest scores, or lowest if
// sign is -1. Places that stay empty keep their part in cash.
func (r *Runner) weighSide(sign float64, count int) {
	chosen, places := r.pick(sign, count), float64(count)
	switch r.strategy.Rank.Weights {
	case ByRank:
		slices.SortFunc(chosen, ascending)
		for i, c := range chosen {
			r.weigh(c.symbol, sign*2*float64(count-i)/(places*(places+1)))
		}
	case InverseVolatility:
		total := 0.0
		for i, c := range chosen {
			chosen[i].value = 1 / r.values.Numbers(c.symbol, slotVolatility)[r.row]
			total += chosen[i].value
		}
		for _, c := range chosen {
			r.weigh(c.symbol, sign*c.value/total*float64(len(chosen))/places)
		}
	default:
		for _, c := range chosen {
			r.weigh(c.symbol, sign/places)
		}
	}
}

// pick takes the best count symbols out of r.scores, ties alphabetically. The
// better a candidate, the lower its value.
func (r *Runner) pick(sign float64, count int) []candidate {
	if count == 0 {
		return nil
	}
	values := r.spareScores[:0]
	for _, score := range r.scores {
		if !math.IsNaN(score) {
			values = append(values, -sign*score)
		}
	}
	cut, ties := math.Inf(1), 0
	if count < len(values) {
		work.Select(values, count-1)
		cut = values[count-1]
		for _, v := range values[:count] {
			if v == cut {
				ties++
			}
		}
	}
	r.candidates = r.candidates[:0]
	for symbol, score := range r.scores {
		if v := -sign * score; v < cut || v == cut && ties > 0 {
			if v == cut {
				ties--
			}
			r.candidates, r.scores[symbol] = append(r.candidates, candidate{symbol, v}), math.NaN()
		}
	}
	return r.candidates
}

// limit shrinks weights until they meet the limits, and returns their sum. It
// scales them all to the gross limit, cuts each to the limit for one name, and
// then scales the heavier side to the net limit.
func (risk Risk) limit(weights []candidate) float64 {
	// Fifty weights of 0.02 sum to a hair over 1, which is no breach.
	const slack = 1e-12
	long, short := sides(weights)
	scale := 1.0
	if long+short > risk.MaxGross+slack {
		scale = risk.MaxGross / (long + short)
	}
	for i, c := range weights {
		weights[i].value = math.Copysign(min(math.Abs(c.value)*scale, risk.MaxNameWeight), c.value)
	}
	long, short = sides(weights)
	if math.Abs(long-short) <= risk.MaxNet+slack {
		return long - short
	}
	scale = (min(long, short) + risk.MaxNet) / max(long, short)
	for i, c := range weights {
		if c.value > 0 == (long > short) {
			weights[i].value *= scale
		}
	}
	return math.Copysign(risk.MaxNet, long-short)
}

func sides(weights []candidate) (long, short float64) {
	for _, c := range weights {
		if c.value > 0 {
			long += c.value
		} else {
			short -= c.value
		}
	}
	return long, short
}
