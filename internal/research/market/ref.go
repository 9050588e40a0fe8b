package market

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// Synthetic is the source of generated prices.
const Synthetic = "synthetic"

const (
	// listedSymbols is how many symbols a refusal names.
	listedSymbols = 50
	// comparedSymbols is how many stored symbols are searched for a near miss.
	comparedSymbols = 10_000
	// rowsPerStatement keeps a statement within both databases' limits on arguments.
	rowsPerStatement = 1000
)

// Ref names one version of a symbol's bars. It describes the whole stored
// series, whatever an as-of day hides.
type Ref struct {
	Symbol   string          `json:"symbol"`
	Interval series.Interval `json:"interval"`
	// Hash is the SHA-256 of the stored bars. Equal bars have one hash under any symbol.
	Hash string `json:"hash"`
	// Source is "import", Synthetic, the label that the import gave, or the provider.
	Source     string       `json:"source"`
	Adjustment series.Basis `json:"adjustment"`
	// Currency is empty where it is not known.
	Currency string `json:"currency,omitempty"`
	Count    int    `json:"count"`
	// First and Last are the ISO 8601 times of the first and last bar.
	First string `json:"first"`
	Last  string `json:"last"`

	// fetched is the series' origin as JSON, and is empty for an import.
	fetched string
}

// Resolved is what a list of symbols stands for.
type Resolved struct {
	Interval series.Interval
	// Refs are in the order asked, without the missing.
	Refs []Ref
	// Missing are the symbols that have no bars at the interval.
	Missing []string
	// Notes say how series were fetched, and which are out of date. Resolve leaves them empty.
	Notes []string

	// failures holds why each symbol could not be fetched or refreshed.
	failures map[string]*fault.Error
}

// Symbol returns a symbol as it is stored: trimmed and in capitals.
func Symbol(text string) string { return strings.ToUpper(strings.TrimSpace(text)) }

// Resolve returns the current series of symbols in a workspace, for a run. It
// pins them, so that they outlive a replacement or a deletion. A version's first
// pin is a write, so Resolve must not be called inside a transaction.
//
// An empty interval means the one that most of them are stored at, and in a tie
// daily, or else the shortest.
func (s *Service) Resolve(ctx context.Context, workspace string, symbols []string, interval series.Interval) (Resolved, error) {
	look := func(db store.Reader) (Resolved, error) { return findIn(ctx, db, workspace, symbols, interval) }
	found, err := look(s.db)
	if err != nil || s.arePinned(workspace, found.Refs) {
		return found, err
	}
	return s.findAndPin(ctx, workspace, look)
}

// find is Resolve without the pins.
func (s *Service) find(ctx context.Context, workspace string, symbols []string, interval series.Interval) (Resolved, error) {
	return findIn(ctx, s.db, workspace, symbols, interval)
}

func findIn(ctx context.Context, db store.Reader, workspace string, symbols []string, interval series.Interval) (Resolved, error) {
	names := make([]string, len(symbols))
	for i, symbol := range symbols {
		names[i] = Symbol(symbol)
	}
	stored, err := selectRefs(ctx, db, workspace, names)
	if err != nil {
		return Resolved{}, err
	}
	out := Resolved{Interval: cmp.Or(interval, usualInterval(stored)), Refs: make([]Ref, 0, len(names))}
	for _, name := range names {
		if ref, ok := stored[key{name, out.Interval}]; ok {
			out.Refs = append(out.Refs, ref)
		} else {
			out.Missing = append(out.Missing, name)
		}
	}
	return out, nil
}

// key names a series within a workspace.
type key struct {
	symbol   string
	interval series.Interval
}

func usualInterval(stored map[key]Ref) series.Interval {
	counts := map[series.Interval]int{}
	for k := range stored {
		counts[k.interval]++
	}
	best := series.Daily
	for interval, count := range counts {
		if count > counts[best] || (count == counts[best] && best != series.Daily && interval.Seconds() < best.Seconds()) {
			best = interval
		}
	}
	return best
}

const refColumns = `symbol, bar_interval, hash, source, adjustment, currency, bars, first_bar, last_bar, fetched`

// selectRefs returns the series of symbols at every interval.
func selectRefs(ctx context.Context, db store.Reader, workspace string, symbols []string) (map[key]Ref, error) {
	found := make(map[key]Ref, len(symbols))
	for some := range slices.Chunk(symbols, rowsPerStatement) {
		values := make([]any, len(some))
		for i, symbol := range some {
			values[i] = symbol
		}
		args := store.Args{workspace}
		where := `symbol IN ` + args.List(values...)
		refs, err := queryRefs(ctx, db, where, args...)
		if err != nil {
			return nil, err
		}
		for _, ref := range refs {
			found[key{ref.Symbol, ref.Interval}] = ref
		}
	}
	return found, nil
}

// queryRefs returns the series of workspace $1 that meet a condition.
func queryRefs(ctx context.Context, db store.Reader, where string, args ...any) ([]Ref, error) {
	// Watching for cancellation would cost more than the look-up.
	rows, err := db.Query(context.WithoutCancel(ctx), `SELECT `+refColumns+` FROM series WHERE workspace_id = $1 AND `+where, args...)
	if err != nil {
		return nil, fmt.Errorf("select series: %w", err)
	}
	defer rows.Close()
	var refs []Ref
	var r Ref
	for rows.Next() {
		if err := rows.Scan(&r.Symbol, (*string)(&r.Interval), &r.Hash, &r.Source, (*string)(&r.Adjustment),
			&r.Currency, &r.Count, &r.First, &r.Last, &r.fetched); err != nil {
			return nil, fmt.Errorf("scan series: %w", err)
		}
		refs = append(refs, r)
	}
	return refs, rows.Err()
}

// UnknownTo returns the refusal for symbols that have no bars at an interval: a 404 not_found that lists
// them and the stored ones, but none whose bars all come after the call's as_of. Field names the argument.
func (s *Service) UnknownTo(ctx context.Context, call *verb.Call, field string, missing []string, interval series.Interval) error {
	refs, err := s.visible(ctx, call, comparedSymbols)
	if err != nil {
		return err
	}
	symbols, labels, hint := []string{}, []string{}, ""
	for _, ref := range refs {
		label := ref.Symbol
		if ref.Interval != interval {
			label += " (" + string(ref.Interval) + ")"
		}
		symbols, labels = append(symbols, ref.Symbol), append(labels, label)
		if ref.Symbol == missing[0] {
			hint = fmt.Sprintf(" %s is stored at the interval %s.", ref.Symbol, ref.Interval)
		}
	}
	symbols = slices.Compact(symbols)
	if near := fault.Nearest(missing[0], symbols); hint == "" && near != "" {
		hint = fmt.Sprintf(" Did you mean %q?", near)
	}
	held := "Nothing is stored yet"
	if len(labels) > 0 {
		held = "Stored: " + fault.Some(labels, listedSymbols)
	}
	if call.AsOf != "" {
		hint += fmt.Sprintf(" Bars after %s, the as_of in force, are hidden.", call.AsOf)
	}
	if s.fetcher == nil {
		held += ", and ASSAY_OFFLINE forbids fetching"
	}
	return fault.NotFound("No %s bars are stored for %s.%s %s. Add prices with import_bars.",
		interval, fault.Some(missing, listedSymbols), hint, held).At(field).
		With("missing", missing[:min(len(missing), listedSymbols)]).With("missing_count", len(missing)).
		With("stored", symbols[:min(len(symbols), listedSymbols)])
}
