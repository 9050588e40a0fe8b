package market

import (
	"context"
	"fmt"
	"sort"
	"strings"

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
	Symbol   string `json:"symbol" required:"true" max:"200"`
	Interval string `json:"interval" doc:"Such as 1m, 1h, 1d, 1w. By default the one stored."`
	Start    string `json:"start" doc:"An ISO day or time, included."`
	End      string `json:"end" doc:"Included."`
	Adjusted bool   `json:"adjusted" default:"true" doc:"For splits and dividends."`
	Provider string `json:"provider" max:"40" doc:"Refuse bars from any other source."`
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
		Summary:    "Read a symbol's stored bars, oldest first, a page at a time. Its dataset_id holds the whole range. Backtests load their own bars.",
		Permission: access.Read,
	}, s.ohlcv)
}

// readAttempts bounds the reads of a symbol whose version is replaced between its look-up and its load.
const readAttempts = 3

func (s *Service) ohlcv(ctx context.Context, call *verb.Call, in ohlcvInput) (out ohlcvOutput, err error) {
	for range readAttempts {
		if out, err = s.page(ctx, call, in); !mayBeSwept(err) {
			break
		}
	}
	return out, err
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
	ref, err := s.one(ctx, call, in.Symbol, in.Interval)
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

// one resolves the symbol and interval arguments of a verb.
func (s *Service) one(ctx context.Context, call *verb.Call, symbol, interval string) (Ref, error) {
	parsed, err := optionalInterval(interval)
	if err != nil {
		return Ref{}, err
	}
	found, err := s.known.Get(call.Caller.Generation, [3]string{call.Workspace, symbol, interval}, func() (Resolved, error) {
		return find(ctx, s.db, call.Workspace, []string{symbol}, parsed)
	})
	if err != nil {
		return Ref{}, err
	}
	if len(found.Missing) > 0 || call.AsOf.Hides(dayOf(found.Refs[0].First)) {
		return Ref{}, s.UnknownTo(ctx, call, "symbol", []string{Symbol(symbol)}, found.Interval)
	}
	return found.Refs[0], nil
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
