package market

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

const (
	// fetchers is how many series are fetched at once. The provider's rate sets the pace.
	fetchers = 4
	// failuresInARow is how often providers may fail, other than for an unknown symbol, before the rest are left for another try.
	failuresInARow = 12
	// shownReasons and reasonBytes bound what is said of many symbols, so that it fits in a reply.
	shownReasons, reasonBytes = 4, 600
	// listedFailures is how many symbols a failure names.
	listedFailures = 500
)

// ErrFetchDue says that some series must be fetched, which may take long.
var ErrFetchDue = errors.New("some series must be fetched first")

// Stored is Resolve, unless a series is missing or stale and can be fetched. Then it pins nothing and returns ErrFetchDue.
// It does not show a call its own writes.
func (s *Service) Stored(ctx context.Context, call *verb.Call, symbols []string, want Want) (Resolved, error) {
	found, err := s.findUniverse(ctx, call, symbols, want.Interval)
	switch {
	case err != nil:
		return found, err
	case len(s.dueOf(call, found, want)) > 0:
		return found, ErrFetchDue
	case !s.arePinned(call.Workspace, found.Refs):
		found, err = s.Resolve(ctx, call.Workspace, symbols, found.Interval)
	}
	found.Notes = notesOn(found.Refs, nil)
	return found, err
}

// dueOf returns the symbols that must be fetched.
func (s *Service) dueOf(call *verb.Call, found Resolved, want Want) (due []string) {
	for _, symbol := range found.Missing {
		if s.due(call, key{symbol, found.Interval}, Ref{}, want) {
			due = append(due, symbol)
		}
	}
	for _, ref := range found.Refs {
		if s.due(call, key{ref.Symbol, ref.Interval}, ref, want) {
			due = append(due, ref.Symbol)
		}
	}
	return due
}

// Fetch is Resolve, after fetching the series that are missing or stale. Each is stored as it arrives,
// so another try fetches only the rest. A symbol that cannot be fetched is among the Missing, and one
// that cannot be refreshed keeps its bars and gets a note. Report is told how many are done.
func (s *Service) Fetch(ctx context.Context, call *verb.Call, symbols []string, want Want, report func(done, total int64)) (Resolved, error) {
	return s.fetch(ctx, call, symbols, want, report, s.Resolve)
}

// FetchUnpinned is Fetch for a caller who reads the series once, within Reread.
func (s *Service) FetchUnpinned(ctx context.Context, call *verb.Call, symbols []string, want Want, report func(done, total int64)) (Resolved, error) {
	return s.fetch(ctx, call, symbols, want, report, s.find)
}

type resolver func(ctx context.Context, workspace string, symbols []string, interval series.Interval) (Resolved, error)

func (s *Service) fetch(ctx context.Context, call *verb.Call, symbols []string, want Want, report func(done, total int64), resolve resolver) (Resolved, error) {
	found, err := s.find(ctx, call.Workspace, symbols, want.Interval)
	if err != nil {
		return found, err
	}
	want.Interval = found.Interval
	failures, halted := s.refreshAll(ctx, call, s.dueOf(call, found, want), want, report)
	if err := ctx.Err(); err != nil {
		return found, err
	}
	if found, err = resolve(ctx, call.Workspace, symbols, want.Interval); err != nil {
		return found, err
	}
	found.failures, found.Notes = failures, notesOn(found.Refs, failures)
	// No run goes on without symbols for which nobody was asked.
	if halted != nil && len(found.Missing) > 0 {
		if refusal, ok := errors.AsType[*fault.Error](halted); ok {
			return found, found.refusal(refusal)
		}
		return found, halted
	}
	return found, nil
}

// refreshAll returns why each symbol failed, and the failure that made it stop early, if one did.
func (s *Service) refreshAll(ctx context.Context, call *verb.Call, symbols []string, want Want, report func(done, total int64)) (failures map[string]*fault.Error, halted error) {
	var (
		mu           sync.Mutex
		group        errgroup.Group
		done, streak int64
	)
	failures = map[string]*fault.Error{}
	group.SetLimit(fetchers)
	if len(symbols) > 0 {
		report(0, int64(len(symbols)))
	}
	for _, symbol := range symbols {
		group.Go(func() error {
			mu.Lock()
			skipped := halted != nil
			mu.Unlock()
			var err error = errNotTried
			if !skipped {
				err = s.refresh(ctx, call, key{symbol, want.Interval}, want)
			}
			mu.Lock()
			defer mu.Unlock()
			done++
			report(done, int64(len(symbols)))
			refusal, known := errors.AsType[*fault.Error](err)
			if err != nil {
				failures[symbol] = fault.From(err)
			}
			if streak++; err == nil || known && refusal.Status == http.StatusNotFound {
				streak = 0
			} else if !known || refusal.Status == http.StatusPaymentRequired || streak >= failuresInARow {
				halted = cmp.Or(halted, err)
			}
			return nil
		})
	}
	_ = group.Wait() // No task returns an error.
	return failures, halted
}

var errNotTried = fault.Unavailable("provider_unavailable", "Not tried, after the failures before.")

// Failure returns the refusal that says why the Missing could not be fetched, or nil if none was tried.
func (r Resolved) Failure() *fault.Error {
	var gravest *fault.Error
	for _, symbol := range r.Missing {
		if failure := r.failures[symbol]; failure != nil && (gravest == nil || gravest.Status == http.StatusNotFound) {
			gravest = failure
		}
	}
	if gravest == nil {
		return nil
	}
	return r.refusal(gravest)
}

// refusal lists the Missing by reason, with the status and type of a cause.
func (r Resolved) refusal(cause *fault.Error) *fault.Error {
	var reasons remarks
	for _, symbol := range r.Missing {
		reason := "No provider has such a symbol at this interval."
		if failure := r.failures[symbol]; failure != nil {
			// A provider that quotes the symbol still gives one reason for all.
			reason = strings.ReplaceAll(failure.Message, "'"+symbol+"'", "it")
		}
		reasons.add(reason, symbol)
	}
	refusal := cause.With("missing", r.Missing[:min(len(r.Missing), listedFailures)]).With("missing_count", len(r.Missing))
	refusal.Message = fmt.Sprintf("Could not fetch %s bars. %s Whatever was fetched is stored, so another try fetches only the rest; or add prices with import_bars.",
		r.Interval, strings.Join(reasons.lines(), " "))
	return refusal
}

// notesOn returns what must be said of fetched series: how each was got, and why any could not be refreshed.
func notesOn(refs []Ref, failures map[string]*fault.Error) []string {
	var stale, origins remarks
	for _, ref := range refs {
		if failure := failures[ref.Symbol]; failure != nil {
			stale.add("The stored bars may not cover the range, and no more could be fetched. "+failure.Message, ref.Symbol)
		}
		for _, note := range ref.origin().Notes {
			origins.add(note, ref.Symbol)
		}
	}
	return append(stale.lines(), origins.lines()...)
}

// remarks gathers symbols under what is said of them.
type remarks struct {
	texts   []string
	symbols map[string][]string
}

func (r *remarks) add(text, symbol string) {
	if r.symbols == nil {
		r.symbols = map[string][]string{}
	}
	if r.symbols[text] == nil {
		r.texts = append(r.texts, text)
	}
	r.symbols[text] = append(r.symbols[text], symbol)
}

// lines gives the commonest remarks first.
func (r *remarks) lines() (lines []string) {
	slices.SortStableFunc(r.texts, func(a, b string) int { return len(r.symbols[b]) - len(r.symbols[a]) })
	var others []string
	for i, text := range r.texts {
		if i < shownReasons {
			lines = append(lines, fmt.Sprintf("%s: %.*s", fault.Some(r.symbols[text], listedSymbols), reasonBytes, text))
		} else {
			others = append(others, r.symbols[text]...)
		}
	}
	if len(others) > 0 {
		lines = append(lines, fault.Some(others, listedSymbols)+": market_get_ohlcv says more of each.")
	}
	return lines
}
