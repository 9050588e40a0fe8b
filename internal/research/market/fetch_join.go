package market

import (
	"context"
	"math"
	"slices"

	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

const (
	// mostRevision is how far a provider may move its closes without that being a split.
	mostRevision = 0.005
	// leastSplit is the smallest jump across a gap that may be a split: a little under five for four.
	leastSplit = 1.2
)

// join keeps a provider's stored bars on either side of a window of new ones, since providers forget short bars.
func (s *Service) join(ctx context.Context, call *verb.Call, before Ref, window version, o origin) (version, origin, error) {
	old, err := s.stored(ctx, call.Org, before.Hash, series.AllColumns)
	if err != nil {
		return window, o, err
	}
	bars := window.bars
	from, _ := slices.BinarySearch(old.Time, bars.Time[0])
	to, _ := slices.BinarySearch(old.Time, bars.Time[bars.Len()-1]+1)
	factor, shared := restatement(old.Slice(from, to), bars)
	if !shared && skillFor(key{before.Symbol, before.Interval}, before.Source) != cryptoSkill && mayHaveSplit(old, from, bars) {
		return window, o, nil
	}
	joined := window
	for _, side := range []*series.Series{old.Slice(0, from), old.Slice(to, old.Len())} {
		if joined, err = joined.extend(version{before, restated(side, factor)}); fault.Code(err) == series.ConflictCode {
			return window, o, nil
		} else if err != nil {
			return window, o, err
		}
	}
	// A gap is left outside what has been asked for, so that a later read of it asks.
	if was := before.origin(); shared {
		if o.From = min(o.From, was.From); to < old.Len() {
			o.At, o.To = was.At, was.To
		}
	}
	return joined, o, nil
}

// restatement returns what splits have since multiplied some stored prices by, and whether any of their bars is in the window to show it.
func restatement(old, window *series.Series) (factor float64, shared bool) {
	var ratios []float64
	for i, at := range old.Time {
		if k, found := slices.BinarySearch(window.Time, at); found {
			ratios = append(ratios, window.Close[k]/old.Close[i])
		}
	}
	slices.Sort(ratios)
	if len(ratios) > 0 && math.Abs(ratios[len(ratios)/2]-1) > mostRevision {
		return ratios[len(ratios)/2], true
	}
	return 1, len(ratios) > 0
}

// mayHaveSplit reports whether prices jump between a window and the stored bar next to it. The window belongs before bar at.
func mayHaveSplit(old *series.Series, at int, window *series.Series) bool {
	jump := old.Close[0] / window.Close[window.Len()-1]
	if at > 0 {
		jump = window.Close[0] / old.Close[at-1]
	}
	return max(jump, 1/jump) >= leastSplit
}

// restated returns bars with their prices multiplied by a factor, and their volumes divided by it.
func restated(bars *series.Series, factor float64) *series.Series {
	scale := func(column []float64, by float64) []float64 {
		column = slices.Clone(column)
		for i, value := range column {
			column[i] = restate(value, by)
		}
		return column
	}
	out := *bars
	out.Open, out.High, out.Low, out.Close = scale(bars.Open, factor), scale(bars.High, factor), scale(bars.Low, factor), scale(bars.Close, factor)
	out.Volume = scale(bars.Volume, 1/factor)
	return &out
}
