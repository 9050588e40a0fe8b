package market

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sort"
	"strings"
	"time"

	"assay/internal/engine/series"
	"assay/internal/extract/sheet"
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/market/pricefile"
)

// usualBars is how many of the longest bars fit a default reply.
const usualBars = 70

type ohlcvInput struct {
	Symbol   string `json:"symbol" required:"true" max:"200" doc:"Such as SPY, VOD.L or BTC-USD."`
	Interval string `json:"interval" doc:"Such as 1m, 1h, 1d, 1w. By default the one stored, else 1d."`
	Start    string `json:"start" doc:"An ISO day or time, included."`
	End      string `json:"end" doc:"Included."`
	Adjusted bool   `json:"adjusted" default:"true" doc:"For splits and dividends."`
	Provider string `json:"provider" max:"40" doc:"Only this source: yahoo, tiingo, nasdaq, kraken, coinbase or binance."`
	verb.Page
}

type ohlcvOutput struct {
	Symbol     string          `json:"symbol"`
	Interval   series.Interval `json:"interval"`
	Count      int             `json:"count" doc:"The bars in the range, on all pages."`
	Bars       []pricefile.Bar `json:"bars"`
	NextCursor *string         `json:"next_cursor"`
	Source     string          `json:"source"`
	Adjusted   bool            `json:"adjusted" doc:"True if the prices are known to allow for splits and dividends."`
	Adjustment series.Basis    `json:"adjustment" enum:"none,actions,adjusted_close,vendor"`
	Currency   string          `json:"currency,omitempty"`
	DatasetID  string          `json:"dataset_id"`
	Notes      []string        `json:"notes,omitempty"`
}

func (s *Service) ohlcvVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "market_get_ohlcv", Title: "Read price bars", Tier: verb.Research,
		Summary:    "Read a symbol's bars, oldest first. A stock, fund or crypto pair that is not stored is fetched. Its dataset_id holds the whole range. Backtests load their own bars.",
		Permission: access.Read, Fetches: true,
	}, s.ohlcv)
}

func (s *Service) ohlcv(ctx context.Context, call *verb.Call, in ohlcvInput) (ohlcvOutput, error) {
	return Reread(func() (ohlcvOutput, error) { return s.page(ctx, call, in) })
}

func (s *Service) page(ctx context.Context, call *verb.Call, in ohlcvInput) (out ohlcvOutput, err error) {
	span, err := spanOf(in.Start, in.End)
	if err != nil {
		return out, err
	}
	offset, err := in.Offset()
	if err != nil {
		return out, err
	}
	ref, notes, err := s.current(ctx, call, in, span)
	if err != nil {
		return out, err
	}
	if in.Provider != "" && !strings.EqualFold(in.Provider, ref.Source) {
		return out, fault.Invalid("unknown_provider", "The stored bars of %s are from %s, not %s; leave provider out to read them.",
			ref.Symbol, fault.Quote(ref.Source), fault.Quote(in.Provider)).At("provider")
	}
	v := view{org: call.Org, hash: ref.Hash, asOf: call.AsOf, adjusted: in.Adjusted}
	bars, err := s.view(ctx, v, barColumns)
	if err != nil {
		return out, err
	}
	from, to := span.in(bars)
	out = ohlcvOutput{
		Symbol: ref.Symbol, Interval: ref.Interval, Count: to - from, Source: ref.Source, Adjustment: ref.Adjustment, Currency: ref.Currency,
		Adjusted: ref.Adjustment == series.ByVendor || (in.Adjusted && ref.Adjustment != series.AsGiven), DatasetID: barsID(v, from, to),
		Notes: notes,
	}
	offset = min(offset, out.Count)
	out.Bars = make([]pricefile.Bar, min(out.Count-offset, in.Size(usualBars)))
	for i := range out.Bars {
		out.Bars[i] = pricefile.BarAt(bars, from+offset+i)
	}
	out.NextCursor = verb.NextOffset(offset+len(out.Bars), out.Count)
	if caveat := ref.Adjustment.AsOfCaveat(); call.AsOf != "" && caveat != "" {
		out.Notes = append(out.Notes, caveat)
	}
	if out.Adjusted && !in.Adjusted {
		out.Notes = append(out.Notes, "The prices arrived adjusted, so those as traded are not known.")
	}
	if out.Count == 0 && bars.Len() > 0 {
		out.Notes = append(out.Notes, fmt.Sprintf("The stored bars run from %s to %s.", bars.Date(0), bars.Date(bars.Len()-1)))
	}
	return out, nil
}

// barColumns are those that a reply shows.
const barColumns = series.AllColumns &^ series.RawClose

// current returns the series that a read asks for and the notes on it, after fetching it if that is due.
func (s *Service) current(ctx context.Context, call *verb.Call, in ohlcvInput, span span) (Ref, []string, error) {
	found, err := s.lookUp(ctx, call, in.Symbol, in.Interval)
	if err != nil {
		return Ref{}, nil, err
	}
	want := Want{Interval: found.Interval, Start: dayAt(span.start), End: dayAt(span.end), Provider: strings.ToLower(strings.TrimSpace(in.Provider))}
	k := key{Symbol(in.Symbol), found.Interval}
	if len(found.Missing) > 0 && s.fetcher != nil && want.Provider != "" && skillFor(k, want.Provider) == "" {
		return Ref{}, nil, fault.Invalid("unknown_provider", "%s has no %s bars of %s. Daily bars come from tiingo, yahoo or nasdaq, shorter ones from yahoo, "+
			"and crypto from kraken, coinbase or binance.", fault.Quote(in.Provider), k.interval, fault.Quote(k.symbol)).At("provider")
	}
	// A later page keeps to the series that the first one showed.
	if (in.Cursor == "" || len(found.Missing) > 0) && len(s.dueOf(call, found, want)) > 0 {
		err := s.refresh(ctx, call, k, want)
		refusal, known := errors.AsType[*fault.Error](err)
		switch {
		case err == nil:
			if found, err = s.find(ctx, call.Workspace, []string{k.symbol}, k.interval); err != nil {
				return Ref{}, nil, err
			}
		case !known, len(found.Refs) > 0 && want.Provider != "" && want.Provider != found.Refs[0].Source:
			return Ref{}, nil, err
		case len(found.Refs) > 0:
			found.failures = map[string]*fault.Error{k.symbol: refusal}
		default:
			return Ref{}, nil, s.unfetched(ctx, call, k, refusal)
		}
	}
	ref, err := s.only(ctx, call, in.Symbol, found)
	return ref, notesOn(found.Refs, found.failures), err
}

// unfetched returns the refusal for a symbol that could not be fetched. One that no provider knows may be a stored one, mistyped.
func (s *Service) unfetched(ctx context.Context, call *verb.Call, k key, cause *fault.Error) error {
	refusal := *cause
	refusal.Message = fmt.Sprintf("Could not fetch %s bars of %s. %s", k.interval, k.symbol, cause.Message)
	if cause.Status == http.StatusNotFound {
		refusal = *fault.From(s.UnknownTo(ctx, call, "symbol", []string{k.symbol}, k.interval))
		refusal.Message += " None could be fetched: " + cause.Message
	}
	return &refusal
}

// Find resolves the symbol and interval arguments of a verb to a stored series that the call may see. It pins nothing.
func (s *Service) Find(ctx context.Context, call *verb.Call, symbol, interval string) (Ref, error) {
	found, err := s.lookUp(ctx, call, symbol, interval)
	if err != nil {
		return Ref{}, err
	}
	return s.only(ctx, call, symbol, found)
}

func (s *Service) lookUp(ctx context.Context, call *verb.Call, symbol, interval string) (Resolved, error) {
	parsed, err := optionalInterval(interval)
	if err != nil {
		return Resolved{}, err
	}
	return s.known.Get(call.Caller.Generation, [3]string{call.Workspace, symbol, interval}, func() (Resolved, error) {
		return s.find(ctx, call.Workspace, []string{symbol}, parsed)
	})
}

// only returns the series that was found for one symbol, if the call may see it.
func (s *Service) only(ctx context.Context, call *verb.Call, symbol string, found Resolved) (Ref, error) {
	if len(found.Missing) > 0 || call.AsOf.Hides(dayOf(found.Refs[0].First)) {
		return Ref{}, s.UnknownTo(ctx, call, "symbol", []string{Symbol(symbol)}, found.Interval)
	}
	return found.Refs[0], nil
}

// dayAt returns a stamp's day, which is empty for none.
func dayAt(stamp *sheet.Stamp) verb.Day {
	if stamp == nil {
		return ""
	}
	return verb.DayOf(time.Unix(stamp.Local, 0).UTC())
}

// span is a range of time with both ends included. A nil end is open.
type span struct{ start, end *sheet.Stamp }

func spanOf(start, end string) (span, error) {
	var faults fault.List
	read := func(field, text string) *sheet.Stamp {
		if text = strings.TrimSpace(text); text == "" {
			return nil
		}
		stamp, ok := new(sheet.DateFormat{Order: sheet.YearFirst}).Stamp([]byte(text))
		if !ok || len(text) < len("20240131") {
			faults.Add(field, fault.Quote(text)+" is not a day or a time.", "Write it like 2024-01-31 or 2024-01-31T09:30:00.")
		}
		return &stamp
	}
	s := span{read("start", start), read("end", end)}
	if len(faults) == 0 && s.start != nil && s.end != nil && series.DayOf(s.start.Local) > s.end.Local {
		faults.Add("end", "The end is before the start.", "Swap them.")
	}
	return s, faults.Err("invalid_arguments")
}

// in returns the indexes of the first bar in the span and of the first after it.
// A time without an offset is read on the market's own clock.
func (s span) in(bars *series.Series) (from, to int) {
	search := func(stamp *sheet.Stamp, later int64) int {
		if stamp.Kind != sheet.ZonedTime || bars.Clock != series.Instant {
			return bars.Search(stamp.Local + later)
		}
		return sort.Search(bars.Len(), func(i int) bool { return bars.Time[i] >= stamp.Local-int64(stamp.Offset)+later })
	}
	if s.start != nil {
		from = search(s.start, 0)
	}
	switch {
	case s.end == nil:
		to = bars.Len()
	case s.end.Kind == sheet.DayOnly:
		to = search(s.end, series.DaySeconds)
	default:
		to = search(s.end, 1)
	}
	return from, max(from, to)
}
