// Package reason answers questions from facts, with no model: one planner turns words
// into addresses and arithmetic, and one exact evaluator works that out.
//
// A wrong answer is far worse than none. A sentence is therefore understood only if
// every word in it is, and a figure is used only if its address holds just one.
package reason

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"assay/internal/documents/exact"
	"assay/internal/documents/library"
	"assay/internal/documents/vocabulary"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

// Reasoner works on one view for one call.
type Reasoner struct {
	View *library.View
	// Document, if set, is the only one that it reads.
	Document *library.Document

	call *verb.Call
	// named holds the attributes that a question defines for itself, by key, and defined their formulas.
	named     map[string]*vocabulary.Attribute
	defined   map[string]*exact.Formula
	addresses map[string][]*library.Address
	// onlyNamed keeps it to the vocabulary, and away from the labels of documents.
	onlyNamed bool
}

// New returns a reasoner.
func New(call *verb.Call, view *library.View, document *library.Document) *Reasoner {
	return &Reasoner{
		View: view, Document: document, call: call,
		named: map[string]*vocabulary.Attribute{}, defined: map[string]*exact.Formula{}, addresses: map[string][]*library.Address{},
	}
}

func (r *Reasoner) query(entities ...*library.Entity) library.Query {
	return library.Query{Entities: entities, Document: r.Document}
}

// Entities returns those in the reasoner's scope.
func (r *Reasoner) Entities() (entities []*library.Entity) {
	if r.Document == nil {
		return r.View.Entities
	}
	for i := range r.Document.Subjects {
		if e := r.View.EntityOf(r.Document, i); !slices.Contains(entities, e) {
			entities = append(entities, e)
		}
	}
	return entities
}

// Entity returns the one entity that a text names. No text names the only one in scope.
func (r *Reasoner) Entity(text string) (*library.Entity, error) {
	found := r.Entities()
	if text != "" {
		found = r.View.Resolve(text)
	}
	switch {
	case len(found) == 1:
		r.called(found[0])
		return found[0], nil
	case len(found) == 0 && text == "":
		return nil, gap(missing, "%s", r.noDocuments())
	case len(found) == 0:
		return nil, gap(missing, "No document is about %s. doc_documents lists the entities.", fault.Quote(text))
	}
	const listed = 5
	names := make([]string, len(found))
	for i, e := range found[:min(len(found), listed)] {
		names[i] = r.called(e)
	}
	return nil, gap(ambiguous, "Name the entity: it could be %s.", strings.TrimSuffix(fault.Some(names, listed), "."))
}

func (r *Reasoner) noDocuments() string {
	if r.View.AsOf != "" {
		return fmt.Sprintf("No document was public by %s, the as_of in force.", r.View.AsOf)
	}
	return "There are no documents; doc_ingest adds one."
}

// called returns an entity's name for a message, and declares the document that it was read from.
func (r *Reasoner) called(e *library.Entity) string {
	if len(e.Documents) > 0 {
		r.call.Quote(e.Documents[0].ID)
	}
	if e.String() == "" {
		return "the unnamed entity"
	}
	return e.String()
}

// Slot is one figure that is asked for.
type Slot struct {
	Entity *library.Entity
	Metric Metric
	When   When
}

func (s Slot) String() string {
	return strings.Join(slices.DeleteFunc([]string{s.Entity.String(), s.Metric.String(), s.When.String()}, func(part string) bool { return part == "" }), " ")
}

// lookUp returns every address of an entity's attribute that a metric admits.
func (r *Reasoner) lookUp(ctx context.Context, e *library.Entity, m Metric, a *vocabulary.Attribute) ([]*library.Address, error) {
	key := fmt.Sprintf("%p %s %q", e, a.Name, m.Within)
	if known, ok := r.addresses[key]; ok || len(a.Terms()) == 0 {
		return known, nil
	}
	q, named := r.query(e), r.View.Vocabulary.Named(a.Name) != nil
	q.Terms, q.Whole = a.Terms(), named && len(m.Within) == 0
	facts, err := r.View.All(ctx, q)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(facts, func(x, y *library.Fact) int { return int(x.Key - y.Key) })
	admitted := slices.DeleteFunc(slices.Clone(facts), func(f *library.Fact) bool { return !m.admits(f, false) })
	if len(admitted) == 0 && !named {
		// A line that only one segment has needs no more said. Where several have it, its address is ambiguous.
		admitted = slices.DeleteFunc(facts, func(f *library.Fact) bool { return !m.admits(f, true) })
	}
	addresses := library.Addresses(admitted)
	if slices.ContainsFunc(addresses, func(a *library.Address) bool { return a.Best.Standing == vocabulary.AtHome }) {
		// Where statements give the line, a passing mention is too easily of something else.
		addresses = slices.DeleteFunc(addresses, func(a *library.Address) bool {
			return a.Best.Standing == vocabulary.InSentence && a.Best.Correction == nil
		})
	}
	r.addresses[key] = addresses
	return addresses, nil
}

// Addresses returns the addresses of a slot's metric in every period.
func (r *Reasoner) Addresses(ctx context.Context, slot Slot) ([]*library.Address, error) {
	all, err := r.lookUp(ctx, slot.Entity, slot.Metric, slot.Metric.Attribute)
	if err == nil && r.View.Vocabulary.Named(slot.Metric.Name) == nil &&
		(topStanding(all) == vocabulary.InSentence || slices.ContainsFunc(all, func(a *library.Address) bool { return a.Best.Number().Sign() < 0 })) {
		return r.withSegment(ctx, slot, all)
	}
	if err != nil || slot.Metric.Printed == nil {
		return all, err
	}
	printed, err := r.lookUp(ctx, slot.Entity, slot.Metric, slot.Metric.Printed)
	if len(printed) > 0 && topStanding(printed) >= topStanding(all) {
		return printed, err
	}
	return all, err
}

// withSegment reads a label such as "gaming revenue" as a segment and a line too. Tables that give it so take the
// place of a sentence's rounded figure, and of a row that takes the same amount away, as a cash flow statement may.
func (r *Reasoner) withSegment(ctx context.Context, slot Slot, mentions []*library.Address) ([]*library.Address, error) {
	segment, ok := r.asSegment(slot.Metric)
	if !ok {
		return mentions, nil
	}
	tabled, err := r.lookUp(ctx, slot.Entity, segment, segment.Attribute)
	if topStanding(mentions) > vocabulary.InSentence {
		mentions = slices.Clone(mentions)
		for i, a := range mentions {
			for _, row := range tabled {
				if row.Best.Period.End == a.Best.Period.End && "-"+row.Best.Value == a.Best.Value {
					mentions[i] = row
				}
			}
		}
		return mentions, err
	}
	periods := periodsOf(tabled)
	return slices.Concat(tabled, keep(mentions, func(a *library.Address) bool {
		return !slices.ContainsFunc(periods, func(p library.Period) bool { return p.Label == a.Best.Period.Label })
	})), err
}

func topStanding(addresses []*library.Address) (top vocabulary.Standing) {
	for _, a := range addresses {
		top = max(top, a.Best.Standing)
	}
	return top
}

// Find returns the one address of a slot whose period is fixed. Its facts may be in conflict.
func (r *Reasoner) Find(ctx context.Context, slot Slot) (*library.Address, error) {
	all, err := r.Addresses(ctx, slot)
	if err != nil {
		return nil, err
	}
	flow := slot.Metric.Statement != "" && !slot.Metric.Balance()
	found := keep(all, func(a *library.Address) bool {
		return slices.ContainsFunc(a.Facts, func(f *library.Fact) bool { return slot.When.matches(f.Period, flow) })
	})
	if len(found) == 0 && slot.When.End == "" && slot.When.Part() == "FY" {
		// A lone table may date its columns and say nothing of fiscal years.
		found = keep(all, func(a *library.Address) bool {
			p := a.Best.Period
			return p.Label == "" && a.Best.Document.Form == "" && a.Best.Basis != library.Connected && len(p.End) > 4 &&
				p.End[:4] == slot.When.Label[2:] && (p.Start == "" || p.Months() == 12)
		})
		if periods := periodsOf(found); len(periods) > 1 && periods[0].End != periods[len(periods)-1].End {
			return nil, gap(ambiguous, "No one fact gives %s; name a day.%s", slot, listPeriods(periods))
		}
	}
	for _, better := range []func(*library.Address) bool{
		func(a *library.Address) bool { return slot.Metric.Statement != "" && a.Best.Period.Balance() != flow },
		func(a *library.Address) bool { return a.Best.Period.Label == slot.When.Label && slot.When.Label != "" },
		func(a *library.Address) bool { return slot.When.Label != "" && a.Best.Standing == topStanding(found) },
	} {
		if narrower := keep(found, better); len(narrower) > 0 {
			found = narrower
		}
	}
	switch {
	case len(found) == 0:
		return nil, gap(missing, "No fact gives %s.%s", slot, listPeriods(periodsOf(all)))
	case slices.ContainsFunc(found, func(a *library.Address) bool { return !a.Best.Agrees(found[0].Best) }):
		g := gap(ambiguous, "%s can be any of several figures; name the period by its dates, or the segment.", slot)
		for _, a := range found {
			g = g.cite(a.Best)
		}
		return nil, g
	}
	return found[0], nil
}

func keep[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !wanted(item) })
}

// periodsOf returns the distinct periods of some addresses, latest first.
func periodsOf(addresses []*library.Address) (periods []library.Period) {
	for _, a := range addresses {
		if p := a.Best.Period; p != (library.Period{}) && !slices.Contains(periods, p) {
			periods = append(periods, p)
		}
	}
	slices.SortStableFunc(periods, laterFirst)
	return periods
}

// laterFirst orders periods by their ends. Of two that end together a year comes first, then a quarter, then a year to date.
func laterFirst(a, b library.Period) int {
	rank := func(p library.Period) int { return map[int]int{12: 2, 3: 1}[p.Months()] }
	byLength := rank(b) - rank(a)
	if a.End == "" || b.End == "" {
		a.End, b.End = "", ""
	}
	return cmp.Or(strings.Compare(When{Period: b}.order(), When{Period: a}.order()), byLength)
}

func listPeriods(periods []library.Period) string {
	var names []string
	for _, p := range periods {
		names = append(names, p.String())
	}
	if names == nil {
		return ""
	}
	return " There are facts for " + fault.Some(slices.Compact(names), 8) + "."
}
