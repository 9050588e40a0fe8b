package formula

import (
	"cmp"
	"math"
	"slices"
)

// ranked is one symbol's value on one date, and where to write what becomes of it.
type ranked struct {
	value float64
	place *float64
}

// gather puts one symbol's argument of a cross-section into the node's panel.
func (w *worker) gather(symbol int, x id) {
	w.copyOut(w.panels[x][symbol], w.program.nodes[x].args[0], w.data.Universe[symbol], symbol)
}

// crossSection replaces the panel's values on one block of dates by their ranks
// or z-scores among the symbols that have a value on each.
func (w *worker) crossSection(task int, x id) {
	n, panel := &w.program.nodes[x], w.panels[x]
	for date := task * block; date < min((task+1)*block, w.data.length(n.sampled, w.data.Calendar.Dates)); date++ {
		w.section = w.section[:0]
		for symbol, column := range panel {
			i := date
			if !n.sampled {
				i = w.data.Calendar.Members[symbol].At(date)
			}
			if i >= 0 && !math.IsNaN(column[i]) {
				w.section = append(w.section, ranked{column[i], &column[i]})
			}
		}
		if n.op == opRank {
			writeRanks(w.section)
		} else {
			writeZScores(w.section)
		}
	}
}

// writeRanks gives equal values the mean of their ranks.
func writeRanks(section []ranked) {
	slices.SortFunc(section, func(a, b ranked) int { return cmp.Compare(a.value, b.value) })
	for from, to := 0, 0; from < len(section); from = to {
		for to < len(section) && section[to].value == section[from].value {
			to++
		}
		for _, r := range section[from:to] {
			*r.place = float64(from+1+to) / float64(2*len(section))
		}
	}
}

func writeZScores(section []ranked) {
	if len(section) == 0 {
		return
	}
	// Differences from one of the values make equal values exactly equal to their mean.
	pivot, count := section[0].value, float64(len(section))
	var sum, squares float64
	for _, r := range section {
		sum += r.value - pivot
	}
	mean := pivot + sum/count
	for _, r := range section {
		squares += float64((r.value - mean) * (r.value - mean))
	}
	deviation := math.Sqrt(squares / count)
	for _, r := range section {
		*r.place = finite((r.value - mean) / deviation)
	}
}
