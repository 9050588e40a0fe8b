package curate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"assay/internal/documents/library"
	"assay/internal/platform/access"
	"assay/internal/platform/verb"
)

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
	offset, err := in.Offset()
	if err != nil {
		return out, err
	}
	stretches, err := stretchesBetween(ctx, from, to)
	if err != nil {
		return out, err
	}
	changes, err := changesAt(ctx, stretches, offset, in.Size(usualChanges))
	if err != nil {
		return out, err
	}
	out = diffOutput{From: from.Generation, To: to.Generation, Changed: []changed{}, Removed: []library.Shown{}, Added: []library.Shown{}, Notice: library.Notice}
	for _, g := range to.Generations[min(len(from.Generations), len(to.Generations)):] {
		if g.Kind == library.Deleted {
			out.Deleted = append(out.Deleted, to.Known(g.Documents[0]).ID)
		}
	}
	for _, s := range stretches {
		*[]*int{&out.Counts.Changed, &out.Counts.Removed, &out.Counts.Added}[s.kind] += s.count
	}
	reader := to.Reader(call)
	defer reader.Close()
	page, _, err := window(verb.Page{Limit: in.Limit}, changes, usualChanges, func(c change) (pair []library.Shown, _ error) {
		for _, f := range []*library.Fact{c.before, c.after} {
			if f != nil {
				pair = append(pair, reader.Show(ctx, f, "", false))
			}
		}
		return pair, nil
	})
	out.NextCursor = verb.NextOffset(offset+len(page), out.Counts.Changed+out.Counts.Removed+out.Counts.Added)
	for i, pair := range page {
		switch c := changes[i]; {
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

const usualChanges = 30

// The kinds of change, in the order of a reply.
const (
	wasChanged = iota
	wasRemoved
	wasAdded
)

// stretch is a run of changes of one kind. That of a document which only one view has, in
// any version, is all its facts, and those are read only when a page reaches them.
type stretch struct {
	kind, count int
	changes     []change
	view        *library.View
	document    *library.Document
}

func stretchesBetween(ctx context.Context, from, to *library.View) ([]stretch, error) {
	before, removed, err := onlyIn(ctx, from, to, wasRemoved)
	if err != nil {
		return nil, err
	}
	after, added, err := onlyIn(ctx, to, from, wasAdded)
	if err != nil {
		return nil, err
	}
	var paired []stretch
	for kind, changes := range match(before, after) {
		paired = append(paired, stretch{kind: kind, count: len(changes), changes: changes})
	}
	return slices.Concat(paired[:wasAdded], removed, paired[wasAdded:], added), nil
}

// changesAt returns up to size changes from an offset.
func changesAt(ctx context.Context, stretches []stretch, offset, size int) (changes []change, err error) {
	for _, s := range stretches {
		n := min(s.count-offset, size-len(changes))
		switch {
		case n <= 0:
		case s.document == nil:
			changes = append(changes, s.changes[offset:offset+n]...)
		default:
			facts, err := s.view.Page(ctx, library.Query{Document: s.document}, offset, n)
			if err != nil {
				return nil, err
			}
			for _, f := range facts {
				if s.kind == wasAdded {
					changes = append(changes, change{after: f})
				} else {
					changes = append(changes, change{before: f})
				}
			}
		}
		offset = max(0, offset-s.count)
	}
	return changes, nil
}

// match pairs the facts of two versions of documents by their addresses, and returns the changes by kind.
func match(before, after []*library.Fact) (changes [3][]change) {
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
				changes[wasChanged] = append(changes[wasChanged], change{olds[i], f})
			}
			olds[0], olds[i] = olds[i], olds[0]
			gone[address(f)] = olds[1:]
		}
	}
	for _, f := range before {
		if !paired[f] {
			changes[wasRemoved] = append(changes[wasRemoved], change{before: f})
		}
	}
	for _, f := range after {
		if !paired[f] {
			changes[wasAdded] = append(changes[wasAdded], change{after: f})
		}
	}
	return changes
}

// onlyIn returns what a view has and another lacks: the facts of documents that the other has in another
// version, with those that either has corrected; and a stretch for each document that it has in none.
func onlyIn(ctx context.Context, view, other *library.View, kind int) (facts []*library.Fact, whole []stretch, err error) {
	inOther, versioned, shared := map[int64]bool{}, map[string]bool{}, map[int64]bool{}
	for _, d := range other.Documents {
		inOther[d.Seq], versioned[d.ExternalID] = true, d.ExternalID != ""
	}
	for _, d := range view.Documents {
		if shared[d.Seq] = inOther[d.Seq]; shared[d.Seq] {
			continue
		}
		if !versioned[d.ExternalID] {
			count, err := view.Count(ctx, library.Query{Document: d})
			if err != nil {
				return nil, nil, err
			}
			whole = append(whole, stretch{kind: kind, count: count, view: view, document: d})
			continue
		}
		more, err := view.Page(ctx, library.Query{Document: d}, 0, library.MaxRead+1-len(facts))
		if facts = append(facts, more...); err == nil && len(facts) > library.MaxRead {
			err = library.ErrTooMany
		}
		if err != nil {
			return nil, nil, err
		}
	}
	var corrected []int64
	for _, g := range slices.Concat(view.Corrections(), other.Corrections()) {
		if shared[g.Documents[0]] {
			corrected = append(corrected, g.Fact)
		}
	}
	more, err := view.ByKeys(ctx, corrected)
	return append(more, facts...), whole, err
}
