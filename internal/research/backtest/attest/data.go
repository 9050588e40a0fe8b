package attest

import (
	"maps"
	"slices"
	"strings"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/research/backtest/figure"
)

const (
	// namedSymbols is how many symbols a sentence names.
	namedSymbols = 5
	// A series has gaps worth a warning from this share of its sessions, or this many in a row.
	gapShare = 0.01
	gapRun   = 3
	// holidayShare is more of the weekdays than any exchange closes on.
	holidayShare = 0.1
	// leastSurvivors is the size from which a universe is a selection that hindsight can flatter.
	leastSurvivors = 3
)

// worst returns the source for which a measure is largest, and how many have it above zero.
func worst(sources []Source, measure func(Source) int) (found Source, count int) {
	largest := 0
	for _, s := range sources {
		if m := measure(s); m > 0 {
			if count++; m > largest {
				found, largest = s, m
			}
		}
	}
	return found, count
}

// likewise ends a sentence about one series with the number of others like it.
func likewise(count int) string {
	if count <= 1 {
		return ""
	}
	return " (and likewise " + figure.Count(count-1, "other symbol") + ")"
}

func day(seconds int64) string { return time.Unix(seconds, 0).UTC().Format(time.DateOnly) }

func (e *Evidence) gaps() Check {
	const name = "gaps"
	missing, unsure := 0, 0
	s, count := worst(e.Sources, func(s Source) int {
		g := s.Survey.Gaps
		missing, unsure = missing+g.Missing, unsure+g.Unsure
		share := func(days int) float64 { return float64(days) / float64(max(g.Sessions, 1)) }
		certain := g.Missing - g.Unsure
		if min(g.Longest, certain) >= gapRun || share(certain) > gapShare || share(g.Unsure) > holidayShare {
			return g.Missing
		}
		return 0
	})
	switch g := s.Survey.Gaps; {
	case count > 0:
		return check(name, Warn, missing, "%s has no bar on %d of %s, up to %d in a row from %s%s.",
			s.Symbol, g.Missing, figure.Count(g.Sessions, "session"), g.Longest, day(g.LongestFrom), likewise(count))
	case unsure > 0:
		return check(name, Pass, missing, "Bars are missing on %s in all, of which %d may be holidays that Assay does not know.",
			figure.Count(missing, "weekday"), unsure)
	case missing > 0:
		return check(name, Pass, missing, "Bars are missing on %s in all, too few to matter.", figure.Count(missing, "session"))
	}
	return check(name, Pass, 0, "No session is missing from any series.")
}

func (e *Evidence) stale() Check {
	const name = "stale_data"
	s, count := worst(e.Sources, func(s Source) int { return s.Survey.Frozen })
	if count == 0 {
		return check(name, Pass, 0, "No close stands still for a week.")
	}
	return check(name, Warn, s.Survey.Frozen, "%s repeats one close for %s from %s%s, as a halted or filled-in series does.",
		s.Symbol, figure.Count(s.Survey.Frozen, "bar"), s.Bars.Date(s.Survey.FrozenFrom), likewise(count))
}

// slack is how far, in seconds, bars may stop short of a date and still reach it: a long weekend and more.
func (e *Evidence) slack() int64 { return 6*series.DaySeconds + e.Result.Dates.Interval.Seconds() }

// coverage measures the days of the period asked for that have no bars, at either end.
func (e *Evidence) coverage() Check {
	const name = "coverage"
	dates := e.Result.Dates
	first, last := dates.Local(0), dates.Local(dates.Len()-1)
	var short int64
	if !e.Start.IsZero() && first-e.Start.Unix() > e.slack() {
		short += first - e.Start.Unix()
	}
	if !e.End.IsZero() && e.End.Unix()-last > e.slack() {
		short += e.End.Unix() - last
	}
	if days := int(short / series.DaySeconds); days > 0 {
		return check(name, Warn, days, "The bars run only from %s to %s, which leaves out %s of the period asked for.",
			day(first), day(last), figure.Count(days, "day"))
	}
	for _, s := range e.Sources[len(e.Result.Symbols):] {
		if n := s.Bars.Len(); n == 0 || s.Bars.Local(0)-first > e.slack() || last-s.Bars.Local(n-1) > e.slack() {
			short = last - first
			if n > 0 {
				short -= s.Bars.Local(n-1) - s.Bars.Local(0)
			}
			days := int(short / series.DaySeconds)
			return check(name, Warn, days, "%s, which the run compares with or reads, lacks %s of the period from %s to %s.",
				s.Symbol, figure.Count(days, "day"), day(first), day(last))
		}
	}
	return check(name, Pass, 0, "The bars cover the period, from %s to %s.", day(first), day(last))
}

func (e *Evidence) synthetic() Check {
	const name = "synthetic_data"
	var symbols []string
	for _, s := range e.Sources {
		if s.Synthetic {
			symbols = append(symbols, s.Symbol)
		}
	}
	if len(symbols) == 0 {
		return check(name, Pass, 0, "No series is labelled synthetic.")
	}
	return check(name, Warn, len(symbols), "The prices of %s are generated, so the result says nothing about real markets.",
		fault.Some(symbols, namedSymbols))
}

func (e *Evidence) splits() Check {
	const name = "unrecorded_splits"
	jumps := 0
	s, count := worst(e.Sources, func(s Source) int {
		jumps += s.Survey.Jumps
		return s.Survey.Jumps
	})
	if count == 0 {
		return check(name, Pass, 0, "No overnight jump looks like a split.")
	}
	return check(name, Warn, jumps,
		"%s jumps by %s overnight on %s%s, which the run took as a real move; if that was a split, import its actions, and if a bad price, correct it.",
		s.Symbol, figure.Percent(s.Survey.JumpRatio-1), s.Bars.Date(s.Survey.JumpAt), likewise(count))
}

// survivors counts the symbols whose bars stop before the run does.
func (e *Evidence) survivors() Check {
	const name = "survivors"
	dates := e.Result.Dates
	last := dates.Local(dates.Len() - 1)
	var ended []string
	for _, s := range e.universe() {
		if n := s.Bars.Len(); n > 0 && last-s.Bars.Local(n-1) > e.slack() {
			ended = append(ended, s.Symbol)
		}
	}
	switch size := len(e.universe()); {
	case len(ended) > 0:
		return check(name, Pass, len(ended), "The universe is not only survivors: the bars of %s stop early.", fault.Some(ended, namedSymbols))
	case size < leastSurvivors:
		return check(name, Pass, 0, "With %s there is no selection to test, though a symbol picked today is known to have lasted.",
			figure.Count(size, "symbol"))
	default:
		return check(name, Warn, 0, "All %s last to the end, so any that failed on the way are missing and returns may be flattered.",
			figure.Count(size, "symbol"))
	}
}

// dropped counts the symbols that took no part: those left out, and those without a bar in the period.
func (e *Evidence) dropped() Check {
	const name = "dropped_symbols"
	absent := slices.Clone(e.Dropped)
	for _, s := range e.universe() {
		if s.Bars.Len() == 0 {
			absent = append(absent, s.Symbol)
		}
	}
	if len(absent) == 0 {
		return check(name, Pass, 0, "Every symbol of the universe has data.")
	}
	return check(name, Warn, len(absent), "%s of the universe took no part, for want of data: %s.",
		figure.Count(len(absent), "symbol"), fault.Some(absent, namedSymbols))
}

var basisPhrases = map[series.Basis]string{
	series.AsGiven:      "used as given, with no splits or dividends known",
	series.FromActions:  "adjusted by known splits and dividends",
	series.FromAdjClose: "scaled by the vendor's adjusted close",
	series.ByVendor:     "adjusted by the vendor",
}

// adjustment counts the different ways in which the series are adjusted.
func (e *Evidence) adjustment() Check {
	const name = "adjustment_bases"
	examples := map[series.Basis]string{}
	for _, s := range slices.Backward(e.Sources) {
		examples[s.Basis] = s.Symbol
	}
	if len(examples) == 1 {
		return check(name, Pass, 1, "All prices are %s.", basisPhrases[e.Sources[0].Basis])
	}
	var parts []string
	for _, basis := range slices.Sorted(maps.Keys(examples)) {
		parts = append(parts, examples[basis]+" is "+basisPhrases[basis])
	}
	return check(name, Warn, len(examples), "The series may not be comparable: %s.", strings.Join(parts, "; "))
}
