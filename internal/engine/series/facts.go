package series

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// Facts holds the histories of a company's reported figures, by the key with which a formula asks for each.
type Facts map[string]*History

// History is one figure as it stood on each day.
type History struct {
	// Shares is -1 for an amount per share, 1 for a number of shares, and otherwise 0.
	Shares int
	// Steps are oldest first.
	Steps []Step
}

// Step is a figure from the day after Day until the next step's. It is the sum of its terms, and undefined without any.
type Step struct {
	Day   int64
	Terms []Term
}

// Term is a filed number, counted in the shares of the day on which it was filed.
type Term struct {
	Filed int64
	Value float64
}

// WithFacts returns the series with facts for formulas to read.
func (s *Series) WithFacts(facts Facts) *Series {
	if facts == nil {
		return s
	}
	with := *s
	with.Facts = facts
	return &with
}

// FillFact writes a figure for each bar. Amounts per share and numbers of shares are put on the footing
// of the adjusted close, so that their ratio to it, or product with it, is the one seen on that day.
func (s *Series) FillFact(dst []float64, key string) {
	h := s.Facts[key]
	if h == nil {
		h = new(History)
	}
	var splits []Action
	if h.Shares != 0 {
		splits = s.knownSplits()
	}
	var step Step
	for from, next, split := 0, 0, 0; from < len(dst); {
		day := DayOf(s.Local(from))
		for ; next < len(h.Steps) && h.Steps[next].Day < day; next++ {
			step = h.Steps[next]
		}
		for split < len(splits) && splits[split].Day <= day {
			split++
		}
		to := len(dst)
		if next < len(h.Steps) {
			to = s.Search(h.Steps[next].Day + DaySeconds)
		}
		if split < len(splits) {
			to = min(to, s.Search(splits[split].Day))
		}
		to = max(to, from+1)
		value := step.value(splits[:split], h.Shares)
		for i := from; i < to; i++ {
			switch dst[i] = value; h.Shares {
			case -1:
				dst[i] = value * (s.Close[i] / s.RawClose[i])
			case 1:
				dst[i] = value * (s.RawClose[i] / s.Close[i])
			}
		}
		from = to
	}
}

// value returns the step's figure in the shares that there are after some splits.
func (step Step) value(splits []Action, shares int) (sum float64) {
	if step.Terms == nil {
		return math.NaN()
	}
	for _, term := range step.Terms {
		for _, split := range splits {
			if split.Day > term.Filed {
				term.Value = rescaled(term.Value, split.Value, shares)
			}
		}
		sum += term.Value
	}
	return sum
}

func rescaled(value, ratio float64, shares int) float64 {
	if shares < 0 {
		return value / ratio
	}
	return float64(value * ratio)
}

// A day's change in the adjustment factor beyond these is a split, and not a dividend.
const leastSplit, greatestReverseSplit = 1.24, 0.81

// knownSplits returns the series' splits. Where it came without actions, they are the jumps of its adjustment factor.
func (s *Series) knownSplits() []Action {
	splits := slices.Clone(s.Splits)
	for i := 1; i < s.Len() && !s.HasActions; i++ {
		jump := s.Close[i] / s.RawClose[i] / (s.Close[i-1] / s.RawClose[i-1])
		if jump > leastSplit || jump < greatestReverseSplit {
			splits = append(splits, Action{Day: DayOf(s.Local(i)), Type: Split, Value: jump})
		}
	}
	return splits
}

// Restatement is a split that filings show: figures filed up to After were restated by Ratio in a filing of By.
type Restatement struct {
	After, By int64
	Ratio     float64
}

// splitTolerance is how far a ratio read from rounded figures, or from two days' prices, may be from a split's own.
const splitTolerance = 0.12

// Reconciled returns the series with facts, allowing for splits that filings show and that it does not record.
// Prices that drop by such a split gain it. Prices that do not were adjusted by their vendor, and then the earlier
// figures are too. It also returns the splits of the second kind.
func (s *Series) Reconciled(facts Facts, restatements []Restatement) (_ *Series, assumed []Restatement) {
	out := s.WithFacts(facts)
	if len(restatements) == 0 || s.Len() == 0 || facts == nil {
		return out, nil
	}
	known, near := s.knownSplits(), func(a, b float64) bool { return math.Abs(a/b-1) < splitTolerance }
	for _, r := range restatements {
		recorded := slices.ContainsFunc(known, func(split Action) bool { return split.Day > r.After && split.Day <= r.By })
		from, to := max(s.Search(r.After), 1), s.Search(r.By+DaySeconds)
		// Prices that end before the filing cannot show it. With their actions, they are as traded until then.
		if recorded || s.HasActions && to == s.Len() {
			continue
		}
		drop := from
		for drop < to && !near(s.RawClose[drop-1]/s.RawClose[drop], r.Ratio) {
			drop++
		}
		if drop < to {
			known = append(known, Action{Day: DayOf(s.Local(drop)), Type: Split, Value: r.Ratio})
		} else {
			assumed = append(assumed, r)
		}
	}
	slices.SortFunc(known, func(a, b Action) int { return cmp.Compare(a.Day, b.Day) })
	out.Splits, out.HasActions = known, true
	if assumed != nil {
		out.Facts = Facts{}
		for key, h := range facts {
			out.Facts[key] = h.restated(assumed)
		}
	}
	return out, assumed
}

// restated returns the history in the shares after some splits. A figure filed while it is not known whether one had happened is undefined.
func (h *History) restated(splits []Restatement) *History {
	if h.Shares == 0 {
		return h
	}
	out := &History{Shares: h.Shares, Steps: slices.Clone(h.Steps)}
	for i := range out.Steps {
		step := &out.Steps[i]
		step.Terms = slices.Clone(step.Terms)
		for _, split := range splits {
			if slices.ContainsFunc(step.Terms, func(t Term) bool { return t.Filed > split.After && t.Filed < split.By }) {
				step.Terms = nil
			}
			for j := range step.Terms {
				if term := &step.Terms[j]; term.Filed <= split.After {
					term.Value = rescaled(term.Value, split.Ratio, h.Shares)
				}
			}
		}
	}
	return out
}

// StepOn returns the place of the step in force on a day, or -1.
func (h *History) StepOn(day int64) int {
	return sort.Search(len(h.Steps), func(i int) bool { return h.Steps[i].Day >= day }) - 1
}
