package series

import (
	"cmp"
	"math"
	"slices"
	"time"

	"assay/internal/engine/portable"
	"assay/internal/platform/fault"
)

const (
	// decisiveOdds is the log of the odds, a thousand to one, at which the
	// prices settle whether they allow for their actions.
	decisiveOdds = 6.9
	// noiseBars is how many bars before an ex-date show the usual overnight move.
	noiseBars = 60
	// leastNoise keeps a flat series from making any move decisive.
	leastNoise = 0.002
	// tailWeight is the degrees of freedom of the Student's t that models overnight moves.
	tailWeight = 4
)

func (t ActionType) String() string {
	if t == Split {
		return "split"
	}
	return "dividend"
}

func (t ActionType) flag() Applied {
	if t == Split {
		return SplitsApplied
	}
	return DividendsApplied
}

// Date returns the ex-date as ISO 8601.
func (a Action) Date() string { return string(Day.Append(nil, a.Day, 0)) }

// CompareActions orders actions by day, with a day's split before its dividend.
func CompareActions(a, b Action) int {
	return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Type, b.Type))
}

// Evidence returns the kinds of action that the prices clearly allow for
// already, and those they clearly do not. Prices as traded drop on an ex-date
// by what the action takes away, and adjusted ones do not. A few small
// dividends are lost in the usual overnight moves, and are in neither set.
func (s *Series) Evidence() (applied, pending Applied) {
	odds := map[ActionType]float64{}
	for k := 0; k < len(s.Actions); {
		// Actions that go ex on one bar are judged together, as a split if one is.
		i, kind, drop := s.exBar(s.Actions[k]), Dividend, 0.0
		for ; k < len(s.Actions) && s.exBar(s.Actions[k]) == i; k++ {
			switch a := s.Actions[k]; {
			case i == 0 || i == s.Len():
			case a.Type == Split:
				kind, drop = Split, drop-portable.Log(a.Value)
			default:
				drop += portable.Log(max(1-a.Value/s.Close[i-1], 0.01))
			}
		}
		if drop != 0 {
			move, noise := s.overnight(i), s.noise(i)
			odds[kind] += surprise((move-drop)/noise) - surprise(move/noise)
		}
	}
	for kind, logOdds := range odds {
		if logOdds > decisiveOdds {
			applied |= kind.flag()
		} else if logOdds < -decisiveOdds {
			pending |= kind.flag()
		}
	}
	return applied, pending
}

// overnight returns the move into bar i. An ex-date may fall anywhere in a weekly
// or longer bar, so there the move runs to its close.
func (s *Series) overnight(i int) float64 {
	if s.long() {
		return portable.Log(s.Close[i] / s.Close[i-1])
	}
	return portable.Log(s.Open[i] / s.Close[i-1])
}

func (s *Series) long() bool { return s.Clock == Day && s.Interval.Seconds() > DaySeconds }

// exBar returns the first bar that closes on or after an action's ex-date. A week
// stamped on a Sunday may be either side of it, and is taken to have ended then.
func (s *Series) exBar(a Action) int {
	i := s.Search(a.Day)
	if i == 0 || !s.long() || s.Interval.LastDay(s.Time[i-1]) < a.Day ||
		(s.Interval == Weekly && time.Unix(s.Time[i-1], 0).UTC().Weekday() == time.Sunday) {
		return i
	}
	return i - 1
}

// noise returns the median size of the moves between days before bar i.
func (s *Series) noise(i int) float64 {
	var moves []float64
	for i > 0 && len(moves) < noiseBars {
		// This steps to the first bar of the day before.
		if i = min(s.Search(DayOf(s.Local(i-1))), i-1); i > 0 {
			moves = append(moves, math.Abs(s.overnight(i)))
		}
	}
	if len(moves) < 5 {
		// With too little history, a stock's ordinary move stands in.
		return 0.01
	}
	slices.Sort(moves)
	// Three quarters of the scale is the median size under the model.
	return max(moves[len(moves)/2]/0.75, leastNoise)
}

// surprise is the negative log-likelihood of a move, up to a constant.
// The conversions round each product, which arm64 would fuse with the next sum.
func surprise(z float64) float64 {
	return float64((tailWeight + 1) / 2.0 * portable.Log1p(float64(z*z/tailWeight)))
}

// WithActions returns the series with more actions, which are sorted and state
// cash and shares as they were at the time.
//
// It refuses actions that the prices already allow for, since applying them
// again would invent a jump on every ex-date. Beside a vendor's adjusted close
// they are kept, but only the adjusted close moves prices.
func (s *Series) WithActions(actions []Action) (*Series, error) {
	if s.Basis() == ByVendor {
		return nil, alreadyAdjusted("their vendor")
	}
	out := *s
	var err error
	if out.Actions, err = mergeActions(s.Actions, actions); err != nil {
		return nil, err
	}
	applied, _ := out.Evidence()
	switch {
	case s.AdjClose != nil:
		out.Applied |= applied & SplitsApplied
	case applied&SplitsApplied != 0:
		return nil, alreadyAdjusted("the lack of a jump on the days of the splits")
	case applied != 0:
		return nil, alreadyAdjusted("the lack of a drop on the days of the dividends")
	}
	return &out, out.CheckActions()
}

func alreadyAdjusted(witness string) error {
	return fault.Invalid("already_adjusted",
		"The prices are already adjusted, going by %s, and the actions would adjust them twice. "+
			"Import them without actions, or import prices as traded; if they are, check that each date is the ex-date.", witness)
}

// CheckActions refuses a dividend that would leave earlier prices at or below
// zero, and a split in the middle of a bar, which no one factor can adjust.
func (s *Series) CheckActions() error {
	if s.AdjClose != nil {
		return nil
	}
	for _, a := range s.Actions {
		i := s.exBar(a)
		if i < s.Len() && s.straddles(a, i) {
			return fault.Invalid("invalid_actions",
				"The split on %s falls within the %s bar of %s, which mixes prices from before and after it; "+
					"import daily bars, adjusted prices, or closes alone.", a.Date(), s.Interval, s.Date(i))
		}
		if i > 0 && i < s.Len() && s.priceFactor(a, i) <= 0 {
			return fault.Invalid("invalid_actions",
				"The dividend of %v on %s is not less than the close before it, %v; check its amount and currency.",
				a.Value, a.Date(), s.Close[i-1])
		}
	}
	return nil
}

// straddles reports whether a split that is still to be applied lies between the open and close of bar i.
func (s *Series) straddles(a Action, i int) bool {
	// A smaller split cannot be told from the bar's own move.
	const leastRatio = 1.2
	if a.Type != Split || !s.long() || s.Applied&SplitsApplied != 0 || max(a.Value, 1/a.Value) < leastRatio || (i == 0 && a.Day < s.Time[0]) {
		return false
	}
	fall := portable.Log(s.Open[i] / s.Close[i])
	return math.Abs(fall-portable.Log(a.Value)) < math.Abs(fall)
}

// mergeActions returns the union of two sorted lists, which must agree where they meet.
func mergeActions(stored, added []Action) ([]Action, error) {
	merged := slices.Clone(stored)
	for _, a := range added {
		i, found := slices.BinarySearchFunc(stored, a, CompareActions)
		if !found {
			merged = append(merged, a)
		} else if !agree(stored[i].Value, a.Value) {
			return nil, conflict("the %s on %s is %v, and was %v", a.Type, a.Date(), a.Value, stored[i].Value)
		}
	}
	slices.SortFunc(merged, CompareActions)
	return merged, nil
}
