package attest

import (
	"math"
	"slices"

	"assay/internal/engine/calendar"
	"assay/internal/engine/series"
)

// Survey is what a pass over one series finds. It depends on the bars alone, so
// it can be kept for as long as they are.
type Survey struct {
	Gaps calendar.Gaps
	// Frozen counts the bars of the longest stale spell, and FrozenFrom is its first.
	Frozen, FrozenFrom int
	// Jumps counts the opens that look like a split. JumpAt is the bar of the
	// largest, and JumpRatio its open over the close before.
	Jumps, JumpAt int
	JumpRatio     float64
}

// A close is stale once it has stood still for a trading week: that many bars, over that many days.
const (
	staleBars    = 5
	staleSeconds = 4 * series.DaySeconds
)

// Surveyor surveys series of one interval and clock. Its zero value is ready.
type Surveyor struct {
	// seen holds a series of each length with its gaps. Most symbols of a
	// universe share their dates, and holding dates against calendars is the slow part.
	seen map[int]dated
}

type dated struct {
	bars *series.Series
	gaps calendar.Gaps
}

func (v *Surveyor) gaps(s *series.Series) calendar.Gaps {
	like, ok := v.seen[s.Len()]
	if !ok || !slices.Equal(like.bars.Time, s.Time) || !slices.Equal(like.bars.Offset, s.Offset) {
		if v.seen == nil {
			v.seen = map[int]dated{}
		}
		like = dated{s, calendar.MissingSessions(s)}
		v.seen[s.Len()] = like
	}
	return like.gaps
}

// Inspect surveys a series, which must have its opens and closes.
func (v *Surveyor) Inspect(s *series.Series) Survey {
	if s.Len() == 0 {
		return Survey{}
	}
	survey := Survey{Gaps: v.gaps(s)}
	still, largest := 0, 0.0
	for i := 1; i < len(s.Close); i++ {
		before := s.Close[i-1]
		if s.Close[i] != before {
			still = i
		} else if bars := i - still + 1; bars >= staleBars && bars > survey.Frozen && s.Time[i]-s.Time[still] >= staleSeconds {
			survey.Frozen, survey.FrozenFrom = bars, still
		}
		if open := s.Open[i]; open > leastSplit*before || before > leastSplit*open {
			if size := max(open/before, before/open); likeSplit(size) {
				if survey.Jumps++; size > largest {
					largest, survey.JumpAt, survey.JumpRatio = size, i, open/before
				}
			}
		}
	}
	return survey
}

// leastSplit is a little under three for two, the smallest split that stands out from an ordinary night.
const leastSplit = 1.45

// likeSplit reports whether a jump is within a night's usual move of a split's
// ratio. Three for two and five for two must be met more closely, as news makes
// jumps of that size more often than splits do.
func likeSplit(size float64) bool {
	near := func(ratio, tolerance float64) bool { return math.Abs(size/ratio-1) <= tolerance }
	return near(math.Round(size), 0.08) || near(1.5, 0.03) || near(2.5, 0.03)
}
