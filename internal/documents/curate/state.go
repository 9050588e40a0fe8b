package curate

import (
	"context"
	"maps"
	"slices"

	"assay/internal/documents/library"
	"assay/internal/documents/vocabulary"
	"assay/internal/platform/access"
	"assay/internal/platform/verb"
)

type stateInput struct {
	Entity string `json:"entity" max:"300" doc:"Look for conflicts only here."`
	library.Moment
	verb.Page
}

// Conflict is an address at which sources disagree, and none is known to be the later.
type Conflict struct {
	Entity    string          `json:"entity"`
	Attribute string          `json:"attribute"`
	Period    string          `json:"period"`
	Facts     []library.Shown `json:"facts" doc:"One for each value."`
}

type stateOutput struct {
	Generation     string     `json:"generation,omitempty"`
	Documents      int        `json:"documents"`
	Entities       int        `json:"entities"`
	Facts          int        `json:"facts"`
	PartlyUnread   int        `json:"documents_partly_unread"`
	Corrections    int        `json:"corrections"`
	Packs          []string   `json:"packs"`
	Restatements   int        `json:"restatements"`
	ConflictsTotal int        `json:"conflicts_total"`
	Conflicts      []Conflict `json:"conflicts"`
	NextCursor     *string    `json:"next_cursor"`
	Notice         string     `json:"notice"`
}

func (s *Service) stateVerb() verb.Verb {
	return verb.New(spec("state", "Show the state of the facts", access.Read,
		"Count the documents, entities, facts and corrections, and list the open conflicts between sources."), s.state)
}

const maxRivals = 5

func (s *Service) state(ctx context.Context, call *verb.Call, in stateInput) (out stateOutput, err error) {
	view, err := s.Library.Open(ctx, call, in.Moment)
	if err != nil {
		return out, err
	}
	out = stateOutput{
		Generation: view.Generation, Documents: len(view.Documents), Entities: len(view.Entities), Corrections: len(view.Corrections()),
		Packs: append([]string{}, slices.Sorted(maps.Keys(view.Packs))...), Notice: library.Notice,
	}
	_, out.PartlyUnread = library.UnreadIn(view.Documents)
	if out.Facts, err = view.Count(ctx, library.Query{}); err != nil {
		return out, err
	}
	entities := view.Entities
	if in.Entity != "" {
		entities = view.Resolve(in.Entity)
	}
	var conflicts []*library.Address
	for _, e := range entities {
		found, err := library.Remember(view, e, func() (disagreements, error) { return disagreementsOf(ctx, view, e) })
		if err != nil {
			return out, err
		}
		conflicts, out.Restatements = append(conflicts, found.conflicts...), out.Restatements+found.restatements
	}
	reader := view.Reader(call)
	defer reader.Close()
	out.ConflictsTotal = len(conflicts)
	out.Conflicts, out.NextCursor, err = window(in.Page, conflicts, 10, func(a *library.Address) (Conflict, error) {
		c := Conflict{Entity: a.Best.Entity.String(), Attribute: a.Best.Attribute, Period: a.Best.Period.String()}
		for _, f := range append([]*library.Fact{a.Best}, a.Rivals[:min(len(a.Rivals), maxRivals)]...) {
			c.Facts = append(c.Facts, reader.Show(ctx, f, library.ConflictingMark, false))
		}
		return c, nil
	})
	return out, err
}

type disagreements struct {
	conflicts    []*library.Address
	restatements int
}

// disagreementsOf settles every address of the whole entity. Within one document only the vocabulary's lines can conflict.
func disagreementsOf(ctx context.Context, view *library.View, e *library.Entity) (found disagreements, err error) {
	q := library.Query{Entities: []*library.Entity{e}, Whole: true}
	if len(e.Documents) == 1 {
		for _, name := range view.Vocabulary.Names() {
			q.Terms = append(q.Terms, view.Vocabulary.Named(name).Terms()...)
		}
	}
	facts, err := view.All(ctx, q)
	slices.SortFunc(facts, func(a, b *library.Fact) int { return int(a.Key - b.Key) })
	for _, a := range library.Addresses(facts) {
		named := view.Vocabulary.Named(a.Best.Attribute) != nil
		if a.Best.Period == (library.Period{}) {
			continue
		}
		if a.Earlier != nil && (named || a.Best.Standing == vocabulary.AtHome) {
			found.restatements++
		}
		if a.Rivals != nil && (named || a.AcrossDocuments()) {
			found.conflicts = append(found.conflicts, a)
		}
	}
	return found, err
}
