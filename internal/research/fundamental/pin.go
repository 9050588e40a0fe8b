// Package fundamental brings the facts of documents to research: to fact() in formulas, and to skills.
package fundamental

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	lru "github.com/hashicorp/golang-lru/v2"

	"assay/internal/documents/exact"
	"assay/internal/documents/history"
	"assay/internal/documents/library"
	"assay/internal/engine/formula"
	"assay/internal/engine/series"
	"assay/internal/platform/access"
	"assay/internal/platform/blob"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/internal/parallel"
	"assay/internal/research/market"
)

// cachedSnapshots bounds the snapshots that a process keeps decoded.
const cachedSnapshots = 16

// Service gives research the facts of a workspace.
type Service struct {
	library   *library.Library
	blobs     *blob.Store
	snapshots *lru.Cache[[2]string, *snapshot]
}

// New returns the service.
func New(l *library.Library, blobs *blob.Store) *Service {
	snapshots, _ := lru.New[[2]string, *snapshot](cachedSnapshots) // It refuses only a size below 1.
	return &Service{library: l, blobs: blobs, snapshots: snapshots}
}

// Ref names the facts that a run reads, so that it finds them again whatever is ingested, corrected or deleted later.
type Ref struct {
	// Blob is the hash of the snapshot. Hash is that of its days and numbers alone, which is the same in any workspace.
	Blob       string `json:"blob"`
	Hash       string `json:"hash"`
	Generation string `json:"generation"`
}

// Stored returns the blob that a run's row must name to keep it, or "" for no facts.
func (r *Ref) Stored() string {
	if r == nil {
		return ""
	}
	return r.Blob
}

// kept is a snapshot's blob, and when it was written.
type kept struct {
	*Ref
	at time.Time
}

// snapshot is the stored form of the facts of some symbols. It has numbers and receipts, and none of a document's words.
type snapshot struct {
	Companies map[string]*company `json:"companies"`
	// generation is that of the view it was taken from, and stored is set once it is a blob.
	generation string
	stored     atomic.Pointer[kept]
}

type company struct {
	Facts  series.Facts         `json:"facts"`
	Splits []series.Restatement `json:"splits,omitempty"`
	// Sources holds, for each fact's each step, what it was worked out from.
	Sources map[string][][]citation `json:"sources"`
	Origins []origin                `json:"origins"`
	// currencies are those of its facts.
	currencies []string
}

// open returns the caller's view of the documents.
func (s *Service) open(ctx context.Context, call *verb.Call) (*library.View, error) {
	if err := call.Caller.RequireScope(access.ReadDocuments); err != nil {
		return nil, err
	}
	return s.library.Open(ctx, call, library.Moment{})
}

// entityOf returns the entity that trades under a symbol, or nil. One without a ticker may have it as its name.
func entityOf(view *library.View, symbol string) (*library.Entity, error) {
	found := view.ByTicker(symbol)
	if found == nil {
		found = slices.DeleteFunc(slices.Clone(view.ByName(symbol)), func(e *library.Entity) bool { return e.Ticker != "" })
	}
	if len(found) > 1 {
		return nil, fault.Invalid("ambiguous_entity", "The documents of more than one company give the ticker %s; if they are one, say so with doc_resolve.", symbol)
	} else if len(found) == 0 {
		return nil, nil
	}
	return found[0], nil
}

// Read takes a snapshot of the facts that formulas ask of some series, and returns notes on what is lacking.
// Like a series, it holds what the call's as_of hides, and a formula reads nothing before its day.
func (s *Service) Read(ctx context.Context, call *verb.Call, refs []market.Ref, wanted []formula.Fact) (*Pinned, []string, error) {
	unbounded := *call
	unbounded.AsOf = ""
	view, err := s.open(ctx, &unbounded)
	if err != nil {
		return nil, nil, err
	}
	var key strings.Builder
	for _, ref := range refs {
		key.WriteString(ref.Symbol + " ")
	}
	taken, err := library.Remember(view, blob.Hash(fmt.Append([]byte(key.String()), wanted)), func() (*snapshot, error) { return take(ctx, view, refs, wanted) })
	if err != nil {
		return nil, nil, err
	}
	notes, err := taken.check(call.AsOf, refs, wanted)
	return &Pinned{taken}, notes, err
}

// Pin is Read for a run that is kept, and stores the snapshot.
func (s *Service) Pin(ctx context.Context, call *verb.Call, refs []market.Ref, wanted []formula.Fact) (*Ref, []string, error) {
	read, notes, err := s.Read(ctx, call, refs, wanted)
	if err != nil {
		return nil, nil, err
	}
	stored := read.stored.Load()
	// An older blob may have been collected, if the run that it was written for came to nothing.
	if stored == nil || call.Now.Sub(stored.at) > blob.SetAsideAfter {
		stored = &kept{at: call.Now}
		if stored.Ref, err = s.keep(ctx, call.Org, read.snapshot); err != nil {
			return nil, nil, err
		}
		read.stored.Store(stored)
	}
	s.snapshots.Add([2]string{call.Org, stored.Blob}, read.snapshot)
	return stored.Ref, notes, nil
}

var frequencies = map[string]history.Frequency{formula.Annual: history.Annual, formula.Quarterly: history.Quarterly, formula.Trailing: history.Trailing}

func take(ctx context.Context, view *library.View, refs []market.Ref, wanted []formula.Fact) (*snapshot, error) {
	companies := make([]*company, len(refs))
	err := parallel.Each(ctx, len(refs), func(i int) error {
		entity, err := entityOf(view, refs[i].Symbol)
		if entity != nil {
			companies[i], err = companyOf(ctx, history.Of(view, entity), wanted)
		}
		return err
	})
	taken := &snapshot{Companies: map[string]*company{}, generation: view.Generation}
	for i, c := range companies {
		if c != nil {
			taken.Companies[refs[i].Symbol] = c
		}
	}
	return taken, err
}

func companyOf(ctx context.Context, filed *history.Company, wanted []formula.Fact) (*company, error) {
	c, byShare := &company{Facts: series.Facts{}, Sources: map[string][][]citation{}}, false
	for _, want := range wanted {
		steps, err := filed.Steps(ctx, want.Attribute, frequencies[want.Frequency], want.Back)
		if err != nil {
			return nil, err
		}
		h, key := new(series.History), want.String()
		for _, step := range steps {
			terms, sources := c.termsOf(h, step, filed.SharesIn(want.Attribute))
			h.Steps, c.Sources[key] = append(h.Steps, series.Step{Day: step.Day.Start().Unix(), Terms: terms}), append(c.Sources[key], sources)
		}
		c.Facts[key], byShare = h, byShare || h.Shares != 0
	}
	if !byShare {
		return c, nil
	}
	splits, err := filed.Splits(ctx)
	for _, split := range splits {
		c.Splits = append(c.Splits, series.Restatement{After: split.After.Start().Unix(), By: split.By.Start().Unix(), Ratio: split.Ratio})
	}
	return c, err
}

// termsOf returns a step's figure as the engine takes it, with its sources, and notes its unit.
func (c *company) termsOf(h *series.History, step history.Step, shares int) (terms []series.Term, sources []citation) {
	if step.Figure == nil {
		return nil, nil
	}
	h.Shares = cmp.Or(shares, step.Unit.Power("shares"))
	if currency, _, _ := strings.Cut(step.Unit.String(), "/"); exact.IsCurrency(currency) && !slices.Contains(c.currencies, currency) {
		c.currencies = append(c.currencies, currency)
	}
	var latest verb.Day
	for _, t := range step.Terms {
		sources, latest = append(sources, c.cite(t.Fact)), max(latest, t.AvailableOn)
	}
	// The terms are kept apart only where a split between their filings would change their sum.
	if h.Shares == 0 || !step.Additive || len(step.Terms) == 1 {
		value, _ := step.Value.Float64()
		return []series.Term{{Filed: latest.Start().Unix(), Value: value}}, sources
	}
	for _, t := range step.Terms {
		value, _ := t.Number().Float64()
		terms = append(terms, series.Term{Filed: t.AvailableOn.Start().Unix(), Value: value * float64(t.Sign)})
	}
	return terms, sources
}

func (s *Service) keep(ctx context.Context, org string, taken *snapshot) (*Ref, error) {
	var numbers []byte
	for _, symbol := range slices.Sorted(maps.Keys(taken.Companies)) {
		c := taken.Companies[symbol]
		encoded, err := json.Marshal([]any{symbol, c.Facts, c.Splits}, json.Deterministic(true))
		if err != nil {
			return nil, fmt.Errorf("encode facts: %w", err)
		}
		numbers = append(numbers, encoded...)
	}
	encoded, err := json.Marshal(taken, json.Deterministic(true), json.FormatNilSliceAsNull(true))
	if err != nil {
		return nil, fmt.Errorf("encode facts: %w", err)
	}
	hash, err := s.blobs.Put(ctx, org, encoded)
	return &Ref{Blob: hash, Hash: blob.Hash(numbers), Generation: taken.generation}, err
}

// check refuses a fact that no symbol has, or one in another currency than its prices, and names the symbols that lack one.
func (taken *snapshot) check(asOf verb.Day, refs []market.Ref, wanted []formula.Fact) (notes []string, err error) {
	for _, want := range wanted {
		var lacking []string
		key := want.String()
		for _, ref := range refs {
			c := taken.Companies[ref.Symbol]
			if c == nil || len(c.Facts[key].Steps) == 0 || asOf != "" && c.Facts[key].Steps[0].Day > asOf.Start().Unix() {
				lacking = append(lacking, ref.Symbol)
			} else if ref.Currency != "" && slices.ContainsFunc(c.currencies, func(currency string) bool { return currency != ref.Currency }) {
				return nil, fault.Invalid("mixed_currencies", "%s has prices in %s and facts in %s, and a formula converts nothing.",
					ref.Symbol, ref.Currency, strings.Join(c.currencies, " and "))
			}
		}
		if len(lacking) == len(refs) {
			return nil, fault.Invalid("no_facts", "No document gives %s for %s. Run the skill company.statements and give its dataset_id to doc_connect, "+
				"or ingest filings; doc_facts shows the attributes.", key, fault.Some(lacking, 5))
		} else if lacking != nil {
			notes = append(notes, fmt.Sprintf("No document gives %s for %s, so it is undefined there.", key, fault.Some(lacking, 10)))
		}
	}
	return notes, nil
}
