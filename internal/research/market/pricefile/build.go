package pricefile

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"assay/internal/engine/series"
	"assay/internal/extract/sheet"
	"assay/internal/platform/fault"
)

// build turns a table's records into a series for each listing.
func (t *table) build(all *scanned) ([]Bars, error) {
	if err := checkRanges(&all.records); err != nil {
		return nil, err
	}
	owned := all.byOwner(len(all.listings))
	longest := slices.MaxFunc(owned, func(a, b records) int { return len(a.stamps) - len(b.stamps) })
	interval, err := t.interval(longest.stamps)
	if err != nil {
		return nil, err
	}
	listed := map[string]int{}
	for _, l := range all.listings {
		listed[l.symbol]++
	}
	loose := map[int32][]looseAction{}
	for _, a := range all.loose {
		loose[a.owner] = append(loose[a.owner], a)
	}
	var found []Bars
	for i, l := range all.listings {
		if len(owned[i].stamps) == 0 {
			all.unowned = AddSkips(all.unowned, all.skipped[i]...)
			continue
		}
		b := Bars{Symbol: l.symbol, Skipped: all.skipped[i], Notes: slices.Clone(t.notes)}
		if listed[l.symbol] > 1 && l.series != "" {
			b.Symbol += "-" + l.series
		}
		if b.Currency, err = t.currencyOf(l); err != nil {
			return nil, err
		}
		if err := t.fill(&b, owned[i], interval, loose[int32(i)]); err != nil {
			return nil, err
		}
		found = append(found, b)
	}
	found[0].Skipped = AddSkips(found[0].Skipped, all.unowned...)
	return found, nil
}

// byOwner returns each listing's records.
func (r *records) byOwner(listings int) []records {
	if listings == 1 {
		return []records{*r}
	}
	indexes := make([][]int32, listings)
	for i, owner := range r.owners {
		indexes[owner] = append(indexes[owner], int32(i))
	}
	r.owners = nil
	owned := make([]records, listings)
	for owner := range owned {
		owned[owner] = r.pick(indexes[owner])
	}
	return owned
}

func (t *table) currencyOf(l listing) (Currency, error) {
	stated, err := ParseCurrency(l.currency)
	if err != nil || stated.Code == "" {
		stated = currencyIn(row{cells: t.header}.cell(t.groups[0].columns[closeRole]))
	}
	return t.options.Currency.and(stated)
}

// outsideRange counts the bars whose open or close lies outside their low and high, and returns the first one's line.
func outsideRange(r *records) (count, line int) {
	// The slack forgives the rounding of adjusted prices.
	const slack = 1 + 1e-6
	open, high, low := r.values[openRole], r.values[highRole], r.values[lowRole]
	for i, closing := range r.values[closeRole] {
		if top, bottom := high[i]*slack, low[i]/slack; open[i] > top || closing > top || open[i] < bottom || closing < bottom {
			count, line = count+1, cmp.Or(line, int(r.lines[i]))
		}
	}
	return count, line
}

// checkRanges refuses a file in which most bars are impossible, as its columns cannot be what they seem.
func checkRanges(r *records) error {
	// The start of a file is enough to tell.
	head := r.window(0, min(len(r.stamps), 500))
	if count, line := outsideRange(&head); count > 2 && 2*count > len(head.stamps) {
		return badLine(line, "the open or close lies outside the low and high, here and in most rows. Check the columns' names and order.")
	}
	return nil
}

// fill puts one symbol's records in order and makes its series.
func (t *table) fill(b *Bars, r records, interval series.Interval, loose []looseAction) error {
	loose = dropUnadjusted(b, &r, loose)
	if err := checkPartial(b.Skipped, len(r.stamps)); err != nil {
		return err
	}
	if first, last := r.stamps[0], r.stamps[len(r.stamps)-1]; instant(first) > instant(last) {
		r.reverse()
	}
	s := &series.Series{Interval: interval}
	if err := t.place(s, &r); err != nil {
		return err
	}
	if err := t.order(b, s, &r); err != nil {
		return err
	}
	s.Open, s.High, s.Low, s.Close = r.values[openRole], r.values[highRole], r.values[lowRole], r.values[closeRole]
	var err error
	if s.Volume, err = volumes(&r, t.volumeScale); err != nil {
		return err
	}
	if s.AdjClose, err = adjustedCloses(&r); err != nil {
		return err
	}
	if count, line := outsideRange(&r); count > 0 {
		b.Notes = append(b.Notes, fmt.Sprintf(
			"The open or close lies outside the low and high in %d of the bars, such as line %d. They are kept as given.", count, line))
	}
	b.Series, b.First, b.Last = s, barAsWritten(s, &r, 0), barAsWritten(s, &r, s.Len()-1)
	if s.Actions, err = actionColumns(s, &r, t.placeLoose(loose, s, r.stamps)); err != nil {
		return err
	}
	if b.Currency.Hundredths {
		for _, column := range [][]float64{s.Open, s.High, s.Low, s.Close, s.AdjClose} {
			for i, price := range column {
				column[i] = hundredth(price)
			}
		}
		s.Actions = InMainUnit(s.Actions)
	}
	s.Applied = t.applied(s)
	return s.CheckActions()
}

// order sorts the bars by time, and leaves one for each.
func (t *table) order(b *Bars, s *series.Series, r *records) error {
	rising := true
	for i := 1; i < len(s.Time) && rising; i++ {
		rising = s.Time[i-1] < s.Time[i]
	}
	if rising {
		return nil
	}
	indexes := make([]int32, len(s.Time))
	for i := range indexes {
		indexes[i] = int32(i)
	}
	slices.SortFunc(indexes, func(i, j int32) int {
		return cmp.Or(cmp.Compare(s.Time[i], s.Time[j]), cmp.Compare(r.lines[i], r.lines[j]))
	})
	kept := indexes[:1]
	for _, i := range indexes[1:] {
		switch before := &kept[len(kept)-1]; {
		case s.Time[i] != s.Time[*before]:
			kept = append(kept, i)
		case r.same(i, *before):
			b.Skipped = addSkip(b.Skipped, skipRepeat, int(r.lines[i]))
		case t.options.Duplicates == KeepFirst:
			b.Skipped = addSkip(b.Skipped, skipOverruled, int(r.lines[i]))
		case t.options.Duplicates == KeepLast:
			b.Skipped, *before = addSkip(b.Skipped, skipOverruled, int(r.lines[*before])), i
		default:
			return disagreement(s, int(i), int(r.lines[i]), int(r.lines[*before]))
		}
	}
	*r, s.Time = r.pick(kept), picker[int64](kept)(s.Time)
	if s.Offset != nil {
		s.Offset = picker[int32](kept)(s.Offset)
	}
	return nil
}

func disagreement(s *series.Series, i, line, other int) error {
	remedy := ""
	if s.Clock == series.Wall {
		remedy = " If the clocks went back then, set time_zone (--time-zone) instead."
	}
	return fault.Invalid("conflicting_rows", "Line %d: its bar for %s differs from that of line %d. "+
		"Remove one, or set duplicates (--duplicates) to first or last.%s", line, s.Date(i), other, remedy).
		At("duplicates").With("line", line)
}

// volumes returns the volume, or the count of ticks where a currency feed has no other. It is NaN where unknown.
// Scale is the power of ten that its heading gives as its unit.
func volumes(r *records, scale int) ([]float64, error) {
	column := r.values[volumeRole]
	if ticks := r.values[tickVolumeRole]; ticks != nil && !slices.ContainsFunc(column, func(v float64) bool { return v > 0 }) {
		column = ticks
	}
	if column == nil {
		return slices.Repeat([]float64{math.NaN()}, len(r.stamps)), nil
	}
	for i, volume := range column {
		switch {
		case volume == -1:
			column[i] = math.NaN()
		case volume < 0:
			return nil, badLine(int(r.lines[i]), "the volume is %v, and cannot be below zero.", volume)
		case scale != 0 && volume > 0:
			column[i] = shifted(volume, scale)
		}
	}
	return column, nil
}

// adjustedCloses returns the adjusted closes, which every bar has or none.
func adjustedCloses(r *records) ([]float64, error) {
	column := r.values[adjCloseRole]
	if !slices.ContainsFunc(column, func(price float64) bool { return price > 0 }) {
		return nil, nil
	}
	for i, price := range column {
		if err := checkPrice(int(r.lines[i]), adjCloseRole, price); err != nil {
			return nil, err
		}
	}
	return column, nil
}

// barAsWritten returns bar i with the file's own stamp.
func barAsWritten(s *series.Series, r *records, i int) Bar {
	bar, stamp := BarAt(s, i), r.stamps[i]
	clock := [...]series.Clock{sheet.DayOnly: series.Day, sheet.WallTime: series.Wall, sheet.ZonedTime: series.Instant}[stamp.Kind]
	bar.Date = string(clock.Append(nil, instant(stamp), stamp.Offset))
	return bar
}

// applied decides which kinds of action the prices already allow for. What the
// prices themselves show on the ex-dates overrules what the headings suggest.
func (t *table) applied(s *series.Series) series.Applied {
	const both = series.SplitsApplied | series.DividendsApplied
	if t.adjusted {
		return both
	}
	applied, pending := s.Evidence()
	if t.adjustedByDefault || applied&series.DividendsApplied != 0 {
		applied = both &^ pending
	}
	if s.AdjClose != nil {
		// A close beside an adjusted close never allows for dividends.
		applied &= series.SplitsApplied
	}
	return applied
}
