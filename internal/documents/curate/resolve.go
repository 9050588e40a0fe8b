package curate

import (
	"context"
	"slices"

	"assay/internal/documents/library"
	"assay/internal/documents/vocabulary"
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

type resolveInput struct {
	FactID   string   `json:"fact_id" max:"200" doc:"The fact that holds. Those that conflict with it are set aside."`
	Entities []string `json:"entities" min:"2" max:"2" doc:"Two names, tickers or CIKs that are one entity. It keeps the first's name."`
	Reason   string   `json:"reason" max:"1000"`
}

type resolveOutput struct {
	Generation string   `json:"generation"`
	FactID     string   `json:"fact_id,omitempty"`
	Overruled  []string `json:"overruled,omitempty"`
	Entity     string   `json:"entity,omitempty"`
}

func (s *Service) resolveVerb() verb.Verb {
	return verb.New(spec("resolve", "Settle a conflict", access.Write,
		"Settle a conflict by naming the fact that holds, or declare two entities one. doc_state lists the conflicts."), s.resolve)
}

func (s *Service) resolve(ctx context.Context, call *verb.Call, in resolveInput) (out resolveOutput, err error) {
	if (in.FactID == "") == (in.Entities == nil) {
		return out, fault.Invalid("invalid_arguments", "Give either a fact_id or two entities.")
	}
	view, err := s.Library.Open(ctx, call, library.Moment{})
	if err != nil {
		return out, err
	}
	kind, change := library.Resolved, library.Change{Reason: in.Reason}
	if in.FactID != "" {
		err = overrule(ctx, view, in.FactID, &change, &out)
	} else {
		kind, err = library.Merged, merge(call, view, in.Entities, &change, &out)
	}
	if err != nil {
		return out, err
	}
	slices.Sort(change.Documents)
	change.Documents = slices.Compact(change.Documents)
	for _, seq := range change.Documents {
		call.Quote(view.Known(seq).ID)
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (resolveOutput, error) {
		g, err := library.Record(ctx, tx, call, kind, change)
		if err == nil {
			out.Generation = g.ID
		}
		return out, err
	})
}

// overrule sets aside the facts at a fact's address that give another value, other than those that it restates.
func overrule(ctx context.Context, view *library.View, id string, change *library.Change, out *resolveOutput) error {
	winner, err := view.Fact(ctx, id)
	if err != nil {
		return err
	}
	attribute, _ := view.Vocabulary.Find(winner.Attribute)
	facts, err := view.All(ctx, library.Query{Entities: []*library.Entity{winner.Entity}, Terms: append([]string{winner.Term}, attribute.Terms()...)})
	if err != nil {
		return err
	}
	slices.SortFunc(facts, func(a, b *library.Fact) int { return int(a.Key - b.Key) })
	change.Fact, change.Documents, out.FactID = winner.Key, []int64{winner.Document.Seq}, id
	for _, a := range library.Addresses(facts) {
		if !slices.ContainsFunc(a.Facts, func(f *library.Fact) bool { return f.Key == winner.Key }) {
			continue
		}
		for _, f := range a.Facts {
			restated := f.AvailableOn < winner.AvailableOn && f.Document.Dated && winner.Document.Dated || vocabulary.Superseded(f.Qualifiers)
			if !f.Agrees(winner) && !restated {
				change.Overruled, change.Documents = append(change.Overruled, f.Key), append(change.Documents, f.Document.Seq)
				out.Overruled = append(out.Overruled, f.ID())
			}
		}
	}
	if change.Overruled == nil {
		return fault.Conflict("no_conflict", "No fact conflicts with this one.").At("fact_id")
	}
	return nil
}

func merge(call *verb.Call, view *library.View, names []string, change *library.Change, out *resolveOutput) error {
	if call.Caller.SeesOnlyDocuments() {
		return fault.Forbidden("document_scoped_key_refused", "Entities are the whole workspace's, so a caller who is confined to documents cannot join them.")
	}
	var pair []*library.Entity
	for _, name := range names {
		found := view.Resolve(name)
		if len(found) == 0 {
			return fault.NotFound("No document is about %s.", fault.Quote(name)).At("entities")
		} else if len(found) > 1 {
			return fault.Invalid("ambiguous_entity", "%s can be more than one entity; give a ticker or a CIK.", fault.Quote(name)).At("entities")
		}
		pair, change.Entities = append(pair, found[0]), append(change.Entities, found[0].Key())
		change.Documents = append(change.Documents, found[0].Documents[0].Seq)
	}
	if pair[0] == pair[1] {
		return fault.Conflict("same_entity", "They are one entity already.").At("entities")
	}
	out.Entity = pair[0].String()
	return nil
}
