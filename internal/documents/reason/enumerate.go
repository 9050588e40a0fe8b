package reason

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"assay/internal/documents/library"
	"assay/internal/documents/vocabulary"
	"assay/internal/platform/fault"
)

// enumerateEach is enumerate for all of a binding's metrics. What is worked out comes first, since a printed ratio only rounds it.
func (r *Reasoner) enumerateEach(ctx context.Context, b binding, best bool, offset, size int) (rows []row, exist int, err error) {
	if len(b.metrics) < 2 {
		return r.enumerate(ctx, b, best, offset, size)
	}
	var printed []row
	for _, m := range b.metrics {
		some, n, err := r.enumerate(ctx, b.of(m), best, 0, min(offset, library.MaxRead)+size)
		if err != nil {
			return nil, 0, err
		}
		exist += n
		for _, w := range some {
			if w.figure != nil {
				rows = append(rows, w)
			} else {
				printed = append(printed, w)
			}
		}
	}
	rows = append(rows, printed...)
	rows = rows[min(offset, len(rows)):]
	return rows[:min(size, len(rows))], exist, nil
}

// enumerate returns a page of what is at a binding, and how much is there in all.
func (r *Reasoner) enumerate(ctx context.Context, b binding, best bool, offset, size int) (rows []row, exist int, err error) {
	plain := len(b.periods) == 0 || len(b.periods) == 1 && b.periods[0] == When{Period: b.periods[0].Period}
	if plain && len(b.periods) == 1 {
		b.query.Period = b.periods[0].Period
	}
	defined := b.metric.Attribute != nil && len(b.metric.Definitions()) > 0
	if plain && !best && !defined && b.metric.Within == nil {
		return r.page(ctx, b.query, offset, size)
	}

	// The rest is more than the database can select by itself.
	q := b.query
	q.Whole = q.Whole || best && q.Qualifier == "" && b.metric.Within == nil && b.metric.Attribute != nil && r.View.Vocabulary.Named(b.metric.Name) != nil
	facts, err := r.View.Page(ctx, q, 0, library.MaxRead+1)
	if err == nil && len(facts) > library.MaxRead {
		err = library.ErrTooMany
	}
	if err != nil {
		return nil, 0, err
	}
	facts = keep(facts, func(f *library.Fact) bool {
		return (b.metric.Within == nil || b.metric.admits(f, true)) && (plain || b.wants(f.Period))
	})
	if defined && b.query.Qualifier == "" {
		if rows, err = r.derived(ctx, b); err != nil {
			return nil, 0, err
		}
	}
	rows = append(rows, rowsOf(facts, facts)...)
	if slices.ContainsFunc(b.periods, func(w When) bool { return w.Latest != "" }) {
		latest := bestRows(rows)
		rows = keep(rows, func(w row) bool {
			return slices.ContainsFunc(latest, func(l row) bool { return l.entity() == w.entity() && l.period() == w.period() })
		})
	}
	if exist = len(rows); best {
		rows = bestRows(rows)
	}
	return rows[min(offset, len(rows)):min(offset+size, len(rows))], exist, nil
}

// wants reports whether a period is among those asked for. For the latest, it is whether it is of the right length.
func (b binding) wants(p library.Period) bool {
	return len(b.periods) == 0 || slices.ContainsFunc(b.periods, func(w When) bool {
		switch {
		case w.Latest == "year":
			return p.Part() == "FY" || p.Months() == 12
		case w.Latest == "quarter":
			return p.Months() == 3 || p.Balance() || strings.HasPrefix(p.Label, "Q")
		case w.Calendar:
			return w.holdsMostOf(p)
		}
		return w.Latest != "" || w.matches(p, false)
	})
}

// page returns the rows that the database selects, each beside the other facts at its address.
func (r *Reasoner) page(ctx context.Context, q library.Query, offset, size int) (rows []row, exist int, err error) {
	facts, err := r.View.Page(ctx, q, offset, size)
	if exist = offset + len(facts); err == nil && (len(facts) == size || len(facts) == 0 && offset > 0) {
		exist, err = r.View.Count(ctx, q)
	}
	if err != nil || len(facts) == 0 {
		return nil, exist, err
	}
	if exist == len(facts) && (q.Document == nil || len(r.View.Documents) == 1) {
		return rowsOf(facts, facts), exist, nil
	}
	around := library.Query{Whole: true}
	for _, f := range facts {
		around.Entities, around.Terms, around.Ends = append(around.Entities, f.Entity), append(around.Terms, f.Term), append(around.Ends, f.Period.End)
		around.Whole = around.Whole && !f.Narrowed()
	}
	around.Entities = slices.Compact(around.Entities)
	around.Terms, around.Ends = slices.Compact(slices.Sorted(slices.Values(around.Terms))), slices.Compact(slices.Sorted(slices.Values(around.Ends)))
	siblings, err := r.View.All(ctx, around)
	return rowsOf(facts, siblings), exist, err
}

// rowsOf places facts among their siblings. One of a replaced document has none.
func rowsOf(facts, siblings []*library.Fact) []row {
	byKey := map[int64]*library.Address{}
	for _, a := range library.Addresses(siblings) {
		// Lines that only share a vague label, such as Other, do not contradict one another.
		if a.Rivals != nil && !vocabulary.IsNamed(a.Best.Term) && !a.AcrossDocuments() {
			a.Rivals = nil
		}
		for _, f := range a.Facts {
			byKey[f.Key] = a
		}
	}
	rows := make([]row, len(facts))
	for i, f := range facts {
		if rows[i] = (row{fact: f, address: byKey[f.Key]}); rows[i].address == nil {
			rows[i].address = library.Settle([]*library.Fact{f})
		}
	}
	return rows
}

func (w row) entity() *library.Entity {
	if w.figure != nil {
		return w.figure.Entity
	}
	return w.fact.Entity
}

func (w row) period() library.Period {
	if w.figure != nil {
		return w.figure.Period()
	}
	return w.fact.Period
}

// bestRows returns, for each entity and attribute, the fact that holds in its latest period.
func bestRows(rows []row) (best []row) {
	type key struct {
		entity    *library.Entity
		attribute string
	}
	rank := func(w row) (whole, standing int) {
		if w.figure != nil {
			return 1, int(w.figure.standing())
		}
		if !w.fact.Narrowed() {
			whole = 1
		}
		return whole, int(w.fact.Standing)
	}
	places := map[key]int{}
	for _, w := range rows {
		k := key{entity: w.entity()}
		if w.figure != nil {
			k.attribute = w.figure.Metric.Name
		} else {
			w.fact, k.attribute = w.address.Best, w.fact.Attribute
		}
		i, seen := places[k]
		if !seen {
			places[k], best = len(best), append(best, w)
			continue
		}
		whole, standing := rank(w)
		heldWhole, heldStanding := rank(best[i])
		if cmp.Or(whole-heldWhole, min(standing, 1)-min(heldStanding, 1), laterFirst(best[i].period(), w.period()), standing-heldStanding) > 0 {
			best[i] = w
		}
	}
	return best
}

// maxDerivedEntities bounds the entities for which one call works a formula out.
const maxDerivedEntities = 2000

// derived returns a formula's figure for each entity and period in which it is not simply printed.
func (r *Reasoner) derived(ctx context.Context, b binding) (rows []row, err error) {
	entities := b.query.Entities
	if entities == nil {
		entities = r.Entities()
	}
	if len(entities) > maxDerivedEntities {
		return nil, fault.TooLarge("too_many_entities", "A formula is worked out for up to %d entities at once; name one.", maxDerivedEntities)
	}
	for _, e := range entities {
		periods, err := r.Periods(ctx, e, b.metric)
		if err != nil {
			return nil, err
		}
		var done []When
		for _, p := range keep(periods, b.wants) {
			if slices.Contains(done, WhenOf(p)) {
				continue
			}
			done = append(done, WhenOf(p))
			figure, err := r.Figure(ctx, Slot{e, b.metric, WhenOf(p)})
			if err != nil && AsGap(err) == nil {
				return nil, err
			}
			if err == nil && figure.Address == nil {
				rows = append(rows, row{figure: figure})
			}
		}
	}
	return rows, nil
}
