package curate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"assay/internal/documents/library"
	"assay/internal/platform/access"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

type generation struct {
	Generation  string       `json:"generation"`
	At          store.Time   `json:"at"`
	CallerKeyID string       `json:"caller_key_id"`
	Change      library.Kind `json:"change" enum:"ingested,deleted,access_changed,corrected,resolved,entities_merged,pack_applied"`
	DocumentIDs []string     `json:"document_ids,omitempty"`
	// Name is that of the document or the pack.
	Name   string `json:"name,omitempty"`
	Reason string `json:"reason,omitempty"`
}

type generationsOutput struct {
	Generations []generation `json:"generations"`
	Total       int          `json:"total"`
	NextCursor  *string      `json:"next_cursor"`
}

func (s *Service) generationsVerb() verb.Verb {
	return verb.New(spec("generations", "List generations", access.Read,
		"List the changes to the workspace's documents, newest first. A reading verb takes any one's id as generation."), s.generations)
}

func (s *Service) generations(ctx context.Context, call *verb.Call, in struct {
	library.Moment
	verb.Page
},
) (out generationsOutput, err error) {
	view, err := s.Library.Open(ctx, call, in.Moment)
	if err != nil {
		return out, err
	}
	all := slices.Clone(view.Generations)
	slices.Reverse(all)
	out.Total = len(all)
	out.Generations, out.NextCursor, err = window(in.Page, all, 50, func(g *library.Generation) (generation, error) {
		shown := generation{Generation: g.ID, At: g.At, CallerKeyID: g.Caller, Change: g.Kind, Reason: g.Reason}
		for _, seq := range g.Documents {
			d := view.Known(seq)
			if shown.DocumentIDs, shown.Name = append(shown.DocumentIDs, d.ID), cmp.Or(shown.Name, d.Name); d.Erased != 0 {
				shown.Reason = ""
			} else {
				call.Quote(d.ID)
			}
		}
		if g.Pack != nil {
			shown.Name = g.Pack.Name
		}
		return shown, nil
	})
	return out, err
}

type diffInput struct {
	From string   `json:"from" required:"true" max:"200" doc:"A generation."`
	To   string   `json:"to" max:"200" doc:"The latest by default."`
	AsOf verb.Day `json:"as_of"`
	verb.Page
}

// change is a fact as it was and as it is. One of the two is nil for a fact that was added or removed.
type change struct{ before, after *library.Fact }

type changed struct {
	Before library.Shown `json:"before"`
	After  library.Shown `json:"after"`
}

type diffOutput struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Counts struct {
		Added   int `json:"added"`
		Removed int `json:"removed"`
		Changed int `json:"changed"`
	} `json:"counts"`
	// A page runs through the changed facts, then the removed, then the added.
	Changed []changed       `json:"changed"`
	Removed []library.Shown `json:"removed"`
	Added   []library.Shown `json:"added"`
	// Deleted lists the documents that were erased in between. Their facts are in no generation.
	Deleted    []string `json:"deleted_documents,omitempty"`
	NextCursor *string  `json:"next_cursor"`
	Notice     string   `json:"notice"`
}

func (s *Service) diffVerb() verb.Verb {
	return verb.New(spec("diff", "Compare generations", access.Read, "List the facts that were changed, removed and added between two generations."), s.diff)
}

func (s *Service) diff(ctx context.Context, call *verb.Call, in diffInput) (out diffOutput, err error) {
	from, err := s.Library.Open(ctx, call, library.Moment{Generation: in.From, AsOf: in.AsOf})
	if err != nil {
		return out, err
	}
	to, err := s.Library.Open(ctx, call, library.Moment{Generation: in.To})
	if err != nil {
		return out, err
	}
	changes, err := changesBetween(ctx, from, to)
	if err != nil {
		return out, err
	}
	out = diffOutput{From: from.Generation, To: to.Generation, Changed: []changed{}, Removed: []library.Shown{}, Added: []library.Shown{}, Notice: library.Notice}
	for _, g := range to.Generations[min(len(from.Generations), len(to.Generations)):] {
		if g.Kind == library.Deleted {
			out.Deleted = append(out.Deleted, to.Known(g.Documents[0]).ID)
		}
	}
	for _, c := range changes {
		*[]*int{&out.Counts.Changed, &out.Counts.Removed, &out.Counts.Added}[c.kind()]++
	}
	reader := to.Reader(call)
	defer reader.Close()
	var page [][]library.Shown
	page, out.NextCursor, err = window(in.Page, changes, 30, func(c change) (pair []library.Shown, _ error) {
		for _, f := range []*library.Fact{c.before, c.after} {
			if f != nil {
				pair = append(pair, reader.Show(ctx, f, "", false))
			}
		}
		return pair, nil
	})
	offset, _ := in.Offset() // The window has checked it.
	for i, pair := range page {
		switch c := changes[offset+i]; {
		case len(pair) == 2:
			out.Changed = append(out.Changed, changed{pair[0], pair[1]})
		case c.after == nil:
			out.Removed = append(out.Removed, pair[0])
		default:
			out.Added = append(out.Added, pair[0])
		}
	}
	return out, err
}

func (c change) kind() int {
	switch {
	case c.before == nil:
		return 2
	case c.after == nil:
		return 1
	}
	return 0
}

// changesBetween pairs the facts of a document's two versions by their addresses, and those of a correction by their ids.
func changesBetween(ctx context.Context, from, to *library.View) (changes []change, err error) {
	before, err := onlyIn(ctx, from, to)
	if err != nil {
		return nil, err
	}
	after, err := onlyIn(ctx, to, from)
	if err != nil {
		return nil, err
	}
	address := func(f *library.Fact) string {
		return fmt.Sprintf("%q %v %q %q %v", cmp.Or(f.Document.ExternalID, f.Document.ID), f.Document.Subjects[f.Subject], f.Term, f.Qualifiers, f.Period)
	}
	gone := map[string][]*library.Fact{}
	for _, f := range before {
		gone[address(f)] = append(gone[address(f)], f)
	}
	// Facts that kept their value are paired off first, so that a changed one finds its own predecessor.
	paired := map[*library.Fact]bool{}
	for _, sameValue := range []bool{true, false} {
		for _, f := range after {
			olds := gone[address(f)]
			i := slices.IndexFunc(olds, func(old *library.Fact) bool { return !sameValue || old.Value == f.Value && old.Unit == f.Unit })
			if paired[f] || i < 0 {
				continue
			}
			if paired[f], paired[olds[i]] = true, true; !sameValue {
				changes = append(changes, change{olds[i], f})
			}
			olds[0], olds[i] = olds[i], olds[0]
			gone[address(f)] = olds[1:]
		}
	}
	for _, f := range before {
		if !paired[f] {
			changes = append(changes, change{before: f})
		}
	}
	for _, f := range after {
		if !paired[f] {
			changes = append(changes, change{after: f})
		}
	}
	return changes, nil
}

// onlyIn returns the facts of a view's documents that another lacks, and those that either has corrected.
func onlyIn(ctx context.Context, view, other *library.View) (facts []*library.Fact, err error) {
	inOther, shared := map[int64]bool{}, map[int64]bool{}
	for _, d := range other.Documents {
		inOther[d.Seq] = true
	}
	for _, d := range view.Documents {
		if shared[d.Seq] = inOther[d.Seq]; shared[d.Seq] {
			continue
		}
		more, err := view.Page(ctx, library.Query{Document: d}, 0, library.MaxRead+1-len(facts))
		if facts = append(facts, more...); err == nil && len(facts) > library.MaxRead {
			err = library.ErrTooMany
		}
		if err != nil {
			return nil, err
		}
	}
	var corrected []int64
	for _, g := range slices.Concat(view.Corrections(), other.Corrections()) {
		if shared[g.Documents[0]] {
			corrected = append(corrected, g.Fact)
		}
	}
	more, err := view.ByKeys(ctx, corrected)
	return append(more, facts...), err
}
