package pricefile

import (
	"math"
	"slices"

	"assay/internal/engine/series"
	"assay/internal/extract/sheet"
)

// maxPartialPercent bounds the share of a symbol's rows that are left out for a
// missing price. Past it the gaps are the file's nature and no slip, and the rest would mislead.
const maxPartialPercent = 10

// looseAction is a split or dividend on a row that was left out. It still moves the prices before it.
type looseAction struct {
	owner int32
	stamp sheet.Stamp
	series.Action
}

// actionRoles gives the column of each type of action.
var actionRoles = map[role]series.ActionType{splitRole: series.Split, dividendRole: series.Dividend}

// isAction reports whether a value in a column of actions stands for one.
func isAction(kind series.ActionType, value float64) bool {
	return value > 0 && (kind == series.Dividend || value != 1)
}

// looseActions appends the actions of record i.
func (r *records) looseActions(list []looseAction, i int, owner int32, stamp sheet.Stamp) []looseAction {
	for kept, kind := range actionRoles {
		if column := r.values[kept]; column != nil && isAction(kind, column[i]) {
			list = append(list, looseAction{owner, stamp, series.Action{Type: kind, Value: column[i]}})
		}
	}
	return list
}

// dropUnadjusted leaves out the bars that lack the adjusted close which others have.
func dropUnadjusted(b *Bars, r *records, loose []looseAction) []looseAction {
	column := r.values[adjCloseRole]
	if !slices.ContainsFunc(column, math.IsNaN) || !slices.ContainsFunc(column, func(price float64) bool { return price > 0 }) {
		return loose
	}
	kept := make([]int32, 0, len(column))
	for i, price := range column {
		if math.IsNaN(price) {
			b.Skipped, loose = addSkip(b.Skipped, skipPartial, int(r.lines[i])), r.looseActions(loose, i, 0, r.stamps[i])
		} else {
			kept = append(kept, int32(i))
		}
	}
	*r = r.pick(kept)
	return loose
}

// checkPartial refuses a symbol of which too many rows lack a price. A single one is always forgiven beside a bar.
func checkPartial(skipped []Skip, bars int) error {
	for _, skip := range skipped {
		if rows := bars + skip.Count; skip.Reason == skipPartial && (bars == 0 || (skip.Count > 1 && 100*skip.Count > maxPartialPercent*rows)) {
			return badLine(skip.Lines[0], "a price is missing, as in %d of %d rows, which is too many to leave out. "+
				"Fill them in, remove those rows, or give the close alone.", skip.Count, rows)
		}
	}
	return nil
}

// placeLoose dates the actions of rows that were left out, by the rule that dates the bars.
func (t *table) placeLoose(loose []looseAction, s *series.Series, stamps []sheet.Stamp) []series.Action {
	if len(loose) == 0 {
		return nil
	}
	all := slices.Clone(stamps)
	for _, a := range loose {
		all = append(all, a.stamp)
	}
	days, actions := make([]int64, len(all)), make([]series.Action, len(loose))
	t.placeDays(days, all)
	for i, a := range loose {
		if a.Day = days[len(stamps)+i]; s.Interval.Intraday() {
			a.Day = series.DayOf(a.stamp.Local)
		}
		actions[i] = a.Action
	}
	return actions
}
