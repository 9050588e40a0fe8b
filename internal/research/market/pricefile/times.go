package pricefile

import (
	"slices"
	"time"

	"assay/internal/engine/series"
	"assay/internal/extract/sheet"
	"assay/internal/platform/fault"
)

// intervalStamps is how many stamps of a file in order show its interval.
const intervalStamps = 1000

func instant(s sheet.Stamp) int64 { return s.Local - int64(s.Offset) }

// interval returns the interval that the option gives, or else the one that the stamps show.
func (t *table) interval(stamps []sheet.Stamp) (series.Interval, error) {
	falls := 0
	for i := 1; i < len(stamps); i++ {
		if stamps[i].Local < stamps[i-1].Local {
			falls++
		}
	}
	if falls == 0 {
		stamps = stamps[max(0, len(stamps)-intervalStamps):]
	}
	times := make([]int64, len(stamps))
	for i, stamp := range stamps {
		times[i] = instant(stamp)
	}
	slices.Sort(times)
	shown, given := series.InferInterval(times), t.options.Interval
	if given == "" {
		return shown, nil
	}
	// A few bars, or sparse ones, can look longer than they are, but many cannot look shorter.
	hasTimes := slices.ContainsFunc(stamps, func(s sheet.Stamp) bool { return s.Kind != sheet.DayOnly })
	if (len(times) > 2 && shown.Seconds() < given.Seconds()) || (given.Intraday() && !hasTimes) {
		return "", fault.Invalid("interval_mismatch", "The file's bars are %s apart, and not %s; leave interval out.", shown, given).At("interval")
	}
	return given, nil
}

// place gives a series its clock and times.
func (t *table) place(s *series.Series, r *records) error {
	s.Time = make([]int64, len(r.stamps))
	if !s.Interval.Intraday() {
		t.placeDays(s.Time, r.stamps)
		return nil
	}
	zones := zoneCache{zone: t.options.Zone}
	zoned := func(stamp sheet.Stamp) bool { return stamp.Kind == sheet.ZonedTime || t.utc }
	if s.Clock = series.Wall; zoned(r.stamps[0]) || zones.zone != nil {
		s.Clock = series.Instant
	}
	for i, stamp := range r.stamps {
		at, offset := instant(stamp), stamp.Offset
		switch {
		case zones.zone == nil:
			if zoned(stamp) != (s.Clock == series.Instant) {
				return badLine(int(r.lines[i]), "only some times have an offset from UTC. Set time_zone (--time-zone) for the others.").At("time_zone")
			}
		case zoned(stamp):
			offset = zones.offsetAt(at)
		default:
			var ok bool
			if at, ok = zones.instantOf(stamp.Local, s.Time[:i]); !ok {
				return badLine(int(r.lines[i]), "the clocks of %s skip %s. Check time_zone.",
					zones.zone, series.Wall.Append(nil, stamp.Local, 0)).At("time_zone")
			}
			offset = int32(stamp.Local - at)
		}
		if s.Time[i] = at; offset != 0 {
			if s.Offset == nil {
				s.Offset = make([]int32, len(s.Time))
			}
			s.Offset[i] = offset
		}
	}
	return nil
}

// placeDays finds the trading day of each daily or longer bar.
func (t *table) placeDays(days []int64, stamps []sheet.Stamp) {
	localMidnights, utcMidnights := true, true
	for i, stamp := range stamps {
		days[i] = stamp.Local
		localMidnights = localMidnights && stamp.Local%series.DaySeconds == 0
		utcMidnights = utcMidnights && instant(stamp)%series.DaySeconds == 0
	}
	if localMidnights {
		return
	}
	zones := zoneCache{zone: t.options.Zone}
	for i, stamp := range stamps {
		if utcMidnights {
			days[i] = instant(stamp)
		} else if zones.zone != nil && (stamp.Kind == sheet.ZonedTime || t.utc) {
			days[i] = instant(stamp) + int64(zones.offsetAt(instant(stamp)))
		}
	}
	// A session that opens in the evening, as currencies do and as Sydney does in
	// UTC, belongs to the next day. Its bars run from Sunday to Thursday.
	const halfDay = series.DaySeconds / 2
	shift := int64(0)
	if 4*onWeekends(days, halfDay) < onWeekends(days, 0) {
		shift = halfDay
	}
	for i, local := range days {
		days[i] = series.DayOf(local + shift)
	}
}

func onWeekends(times []int64, shift int64) int {
	n := 0
	for _, local := range times {
		if day := time.Unix(local+shift, 0).UTC().Weekday(); day == time.Saturday || day == time.Sunday {
			n++
		}
	}
	return n
}

// zoneCache answers for a zone, remembering the period between two changes of its clocks.
type zoneCache struct {
	zone     *time.Location
	from, to int64
	offset   int32
}

func (z *zoneCache) offsetAt(at int64) int32 {
	if at < z.from || at >= z.to {
		moment := time.Unix(at, 0).In(z.zone)
		_, offset := moment.Zone()
		from, to := moment.ZoneBounds()
		if z.from, z.to, z.offset = from.Unix(), to.Unix(), int32(offset); to.IsZero() {
			z.to = series.Latest
		}
	}
	return z.offset
}

// instantOf returns when the zone's clocks showed a time. They show an hour
// twice when they go back; the second is meant once the bars have passed the first.
func (z *zoneCache) instantOf(local int64, earlier []int64) (at int64, ok bool) {
	for _, probe := range [...]int64{local - series.DaySeconds, local + series.DaySeconds} {
		offset := z.offsetAt(probe)
		if candidate := local - int64(offset); z.offsetAt(candidate) == offset {
			if at, ok = candidate, true; len(earlier) == 0 || at > earlier[len(earlier)-1] {
				break
			}
		}
	}
	return at, ok
}
