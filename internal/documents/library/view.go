package library

import (
	"context"
	"fmt"
	"maps"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"assay/internal/documents/vocabulary"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

// Moment holds the arguments that place a reading verb in time. Embed it in the verb's input.
type Moment struct {
	Generation string   `json:"generation" max:"200"`
	AsOf       verb.Day `json:"as_of" doc:"YYYY-MM-DD. Only what was public by then."`
}

// View is a workspace's documents as one caller may see them at one moment.
// Nothing in it depends on a document that the caller may not read. It is immutable.
type View struct {
	// Generation is the id of the latest change that it shows, or empty before any.
	Generation string
	Workspace  string
	AsOf       verb.Day
	// Documents are those in force, oldest first.
	Documents []*Document
	// Generations are the changes up to this one, oldest first.
	Generations []*Generation
	Vocabulary  *vocabulary.Vocabulary
	// Packs are those in force, by name.
	Packs map[string]vocabulary.Pack
	directory

	library *Library
	// known holds every document that the caller may know of, replaced and erased ones too.
	known map[int64]*Document
	byID  map[string]*Document
	// versions holds those not yet erased by their external ids, oldest first.
	versions map[string][]*Document
	// corrections holds the generation that last corrected each fact, and overruled the one that set it aside.
	corrections, overruled map[int64]*Generation
	memo                   *lru.Cache[any, any]
}

// Open returns the caller's view. The moment's as_of narrows the call's.
func (l *Library) Open(ctx context.Context, call *verb.Call, at Moment) (*View, error) {
	call.AsOf = call.AsOf.Earlier(at.AsOf)
	c, err := l.catalogue(ctx, call.Workspace)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprintf("%q %q %q %q", at.Generation, call.AsOf, call.Caller.Documents, call.Caller.Principals)
	if v, ok := c.views.Get(key); ok {
		return v, nil
	}
	v := &View{
		Workspace: call.Workspace, AsOf: call.AsOf, Packs: map[string]vocabulary.Pack{}, library: l,
		known: map[int64]*Document{}, byID: map[string]*Document{}, versions: map[string][]*Document{},
		corrections: map[int64]*Generation{}, overruled: map[int64]*Generation{},
	}
	v.memo, _ = lru.New[any, any](remembered) // It refuses only a size below 1.
	for _, d := range c.documents {
		if d.OpenTo(call.Caller) && !call.AsOf.Hides(d.AvailableOn) {
			if v.known[d.Seq], v.byID[d.ID] = d, d; d.ExternalID != "" && d.Erased == 0 {
				v.versions[d.ExternalID] = append(v.versions[d.ExternalID], d)
			}
		}
	}
	seq, merges := v.replay(c.generations, at.Generation)
	if at.Generation != "" && v.Generation != at.Generation {
		return nil, fault.NotFound("There is no generation %s; doc_generations lists them.", fault.Quote(at.Generation)).At("generation")
	}
	if at.Generation == "" {
		seq = c.head
	}
	for _, d := range c.documents {
		// A replacement that was not public by as_of has not yet replaced anything.
		replaced := d.Replaced != 0 && d.Replaced <= seq && !c.replacedAfter(d, call.AsOf)
		if v.known[d.Seq] != nil && d.Erased == 0 && d.Added <= seq && !replaced {
			v.Documents = append(v.Documents, d)
		}
	}
	v.directory = newDirectory(v.Documents, merges)
	v.Vocabulary, _ = v.WithPack(nil) // Each pack was checked when it was applied.
	c.views.Add(key, v)
	return v, nil
}

// replacedAfter reports whether every later version of a document became public after a day.
func (c *catalogue) replacedAfter(d *Document, day verb.Day) bool {
	return day != "" && !slices.ContainsFunc(c.documents, func(later *Document) bool {
		return later.ExternalID == d.ExternalID && later.Added >= d.Replaced && !day.Hides(later.AvailableOn)
	})
}

// replay applies the generations that the caller may see, up to one with an id if that is given.
func (v *View) replay(all []*Generation, until string) (seq int64, merges [][]string) {
	for _, g := range all {
		if slices.ContainsFunc(g.Documents, func(seq int64) bool { return v.known[seq] == nil }) {
			continue
		}
		v.Generations, v.Generation, seq = append(v.Generations, g), g.ID, g.Seq
		switch gone := slices.ContainsFunc(g.Documents, func(seq int64) bool { return v.known[seq].Erased != 0 }); {
		case g.Kind == Merged:
			merges = append(merges, g.Entities)
		case g.Kind == PackApplied:
			if v.Packs[g.Pack.Name] = *g.Pack; len(g.Pack.Attributes) == 0 {
				delete(v.Packs, g.Pack.Name)
			}
		case gone:
		case g.Kind == Corrected:
			v.corrections[g.Fact] = g
		case g.Kind == Resolved:
			delete(v.overruled, g.Fact)
			for _, key := range g.Overruled {
				v.overruled[key] = g
			}
		}
		if g.ID == until {
			break
		}
	}
	return seq, merges
}

// WithPack returns the vocabulary with the view's packs, and one more if it is not nil.
func (v *View) WithPack(pack *vocabulary.Pack) (*vocabulary.Vocabulary, fault.List) {
	var packs []vocabulary.Pack
	for _, name := range slices.Sorted(maps.Keys(v.Packs)) {
		if pack == nil || name != pack.Name {
			packs = append(packs, v.Packs[name])
		}
	}
	if pack != nil {
		packs = append(packs, *pack)
	}
	return vocabulary.Builtin().With(packs...)
}

func noDocument(id string) *fault.Error {
	return fault.NotFound("There is no document %s; doc_documents lists them.", fault.Quote(id)).At("document_id")
}

// holds reports whether a known document had been added by the view's generation, and has not been erased.
func (v *View) holds(d *Document) bool {
	return d.Erased == 0 && d.Added <= v.Generations[len(v.Generations)-1].Seq
}

// Document returns a document by its id, even one that has been replaced, or the one in force under an external id.
func (v *View) Document(id string) (*Document, error) {
	if d := v.byID[id]; d != nil && v.holds(d) {
		return d, nil
	}
	for _, d := range slices.Backward(v.Documents) {
		if id != "" && d.ExternalID == id {
			return d, nil
		}
	}
	return nil, noDocument(id)
}

// Readable is Document for a caller who wants its text. Under an as_of, that of rows that became public one by one is refused.
func (v *View) Readable(id string) (*Document, error) {
	d, err := v.Document(id)
	if err == nil && v.AsOf.Hides(d.CompleteOn) {
		return nil, fault.Forbidden("hidden_by_as_of", "Some of this document became public after %s, the as_of in force; doc_facts gives the rest.", v.AsOf)
	}
	return d, err
}

// BySHA256 returns the newest document, in force or replaced, whose file has a hash, or nil.
func (v *View) BySHA256(hash string) (found *Document) {
	for _, d := range v.known {
		if d.SHA256 == hash && v.holds(d) && (found == nil || d.Seq > found.Seq) {
			found = d
		}
	}
	return found
}

// Known returns a document that the caller may know of, whatever has become of it, or nil.
func (v *View) Known(seq int64) *Document { return v.known[seq] }

// KnownByID is Known for an id.
func (v *View) KnownByID(id string) *Document { return v.byID[id] }

// Versions returns the documents not yet erased that share a document's external id, with itself, oldest first.
func (v *View) Versions(d *Document) []*Document {
	if d.ExternalID == "" {
		return []*Document{d}
	}
	return v.versions[d.ExternalID]
}

// Corrections returns the latest correction of each fact of the documents in force, in no order.
func (v *View) Corrections() []*Generation {
	return slices.DeleteFunc(slices.Collect(maps.Values(v.corrections)), func(g *Generation) bool {
		_, inForce := slices.BinarySearchFunc(v.Documents, g.Documents[0], func(d *Document, seq int64) int { return int(d.Seq - seq) })
		return !inForce
	})
}

// remembered bounds what one view remembers.
const remembered = 1024

// Remember returns what compute gave for a key on this view, computing it the first time.
func Remember[T any](v *View, key any, compute func() (T, error)) (T, error) {
	if value, ok := v.memo.Get(key); ok {
		return value.(T), nil
	}
	value, err := compute()
	if err == nil {
		v.memo.Add(key, value)
	}
	return value, err
}
