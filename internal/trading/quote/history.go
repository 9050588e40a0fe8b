package quote

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/market"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/feed"
	"assay/internal/trading/ledger"
)

// Window is the arguments that say which bars to read.
type Window struct {
	Start        verb.Day `json:"start_date"`
	End          verb.Day `json:"end_date"`
	LookbackDays int      `json:"lookback_days" min:"1" max:"36500" doc:"In place of start_date."`
	Source       string   `json:"source" enum:"api,db" default:"api" doc:"api is the account's feed, and db the workspace's stored bars."`
	desk.Choice
}

// Interval reads an interval, also as OpenAlgo writes a day: D.
func Interval(text string) (series.Interval, error) {
	if text = cmp.Or(strings.TrimSpace(text), "D"); slices.Contains([]string{"D", "d", "W", "M"}, text) {
		text = "1" + text
	}
	interval, err := series.ParseInterval(text)
	if err != nil {
		return "", fault.From(err).At("interval")
	}
	return interval, nil
}

// Bars returns an instrument's bars in a window, adjusted as of its end, and without any that the as_of or a
// replay's clock hides. Unless the window has a start, they are the latest count.
func (s Service) Bars(ctx context.Context, call *verb.Call, a *ledger.Account, named Named, interval series.Interval, w Window, count int) (_ *series.Series, err error) {
	today := a.DayOf(a.Time(call.Now))
	end, start := today.Earlier(w.End).Earlier(call.AsOf), w.Start
	if start == "" && w.LookbackDays > 0 {
		start = end.Add(-w.LookbackDays)
	}
	if end.Hides(start) {
		return nil, fault.Invalid("invalid_arguments", "%s is after %s, the last day that can be read.", start, end).At("start_date")
	}
	var stored *series.Series
	if a.Replays() || w.Source == "db" {
		stored, err = s.stored(ctx, call, market.Symbol(named.Symbol), interval)
	} else {
		stored, err = s.fetched(ctx, a, named, interval, cmp.Or(start, end.Add(-daysFor(interval, count))), end == today, end)
	}
	if err != nil {
		return nil, err
	}
	to := stored.KnownBy(end.Start().Unix())
	if a.Replays() {
		to = min(to, feed.Complete(stored, a.Clock))
	}
	from := max(to-count, 0)
	if start != "" {
		from = min(stored.Search(start.Start().Unix()), to)
	}
	if from == to {
		return nil, fault.NotFound("%s has no %s bars in that period, up to %s.", fault.Quote(named.Symbol), interval, end).At("symbol")
	}
	// A bar is adjusted only for what came after it, so the earlier ones are cut off first.
	return stored.Slice(from, stored.Len()).Adjusted(series.AllColumns, end.Start().Unix()).Slice(0, to-from), nil
}

// daysFor returns a number of days that holds so many bars, with room for weekends, holidays and short sessions.
func daysFor(interval series.Interval, count int) int {
	const shortestSession, mostDays = 6 * 3600, 36500
	sessions := float64(count) * float64(interval.Seconds()) / series.DaySeconds
	if interval.Intraday() {
		sessions *= series.DaySeconds / shortestSession
	}
	return min(int(math.Ceil(sessions*1.55))+6, mostDays)
}

func (s Service) stored(ctx context.Context, call *verb.Call, symbol string, interval series.Interval) (*series.Series, error) {
	return market.Reread(func() (*series.Series, error) {
		ref, err := s.Market.Find(ctx, call, symbol, string(interval))
		if err != nil {
			return nil, err
		}
		return s.Market.LoadWhole(ctx, call.Org, ref)
	})
}

func (s Service) fetched(ctx context.Context, a *ledger.Account, named Named, interval series.Interval, start verb.Day, untilNow bool, end verb.Day) (*series.Series, error) {
	line, i, err := s.Find(ctx, a, named)
	if err != nil {
		return nil, err
	}
	// A day early and a day late covers every time zone. The bars are cut to the day afterwards.
	to := end.Add(2).Start()
	if untilNow || to.After(s.Now()) {
		to = s.Now()
	}
	return line.Feed.Bars(ctx, i, interval, start.Add(-1).Start(), to)
}

// Find returns an account's line, and an instrument on it.
func (s Service) Find(ctx context.Context, a *ledger.Account, named Named) (*desk.Line, broker.Instrument, error) {
	line, err := s.LineOf(ctx, a)
	if err != nil {
		return nil, broker.Instrument{}, err
	}
	i, err := s.Instrument(ctx, a, named.Symbol, named.Exchange)
	return line, i, err
}

// LineOf returns an account's line, and refuses a replay, which has only bars.
func (s Service) LineOf(ctx context.Context, a *ledger.Account) (*desk.Line, error) {
	if a.Replays() {
		return nil, broker.Unsupported("A replay", "give this, as it has only stored bars; session_context lists those")
	}
	return s.Line(ctx, a)
}

type historyInput struct {
	Named
	Interval string `json:"interval" max:"10" doc:"Such as 1m, 5m, 1h or D, the default."`
	Bars     int    `json:"bars" min:"1" max:"10000" default:"20" doc:"How many of the latest bars to return."`
	Window
}

// Bar is one bar in a reply.
type Bar struct {
	Date   string   `json:"date"`
	Open   float64  `json:"open"`
	High   float64  `json:"high"`
	Low    float64  `json:"low"`
	Close  float64  `json:"close"`
	Volume *float64 `json:"volume"`
}

// Defined returns a number for a reply, or nil if it is undefined.
func Defined(value float64) *float64 {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	return &value
}

type history struct {
	Symbol   string          `json:"symbol"`
	Interval series.Interval `json:"interval"`
	// Bars are the latest of Count, oldest first. The last may be unfinished.
	Bars  []Bar `json:"bars"`
	Count int   `json:"count"`
}

func (s Service) history(ctx context.Context, call *verb.Call, in historyInput) (out history, err error) {
	if out.Interval, err = Interval(in.Interval); err != nil {
		return out, err
	}
	a, err := s.Feeding(ctx, call, in.Choice)
	if err != nil {
		return out, err
	}
	bars, err := s.Bars(ctx, call, a, in.Named, out.Interval, in.Window, in.Bars)
	if err != nil {
		return out, err
	}
	out.Symbol, out.Count = market.Symbol(in.Symbol), bars.Len()
	for i := max(bars.Len()-in.Bars, 0); i < bars.Len(); i++ {
		out.Bars = append(out.Bars, Bar{bars.Date(i), bars.Open[i], bars.High[i], bars.Low[i], bars.Close[i], Defined(bars.Volume[i])})
	}
	return out, nil
}

type intervals struct {
	Intervals []series.Interval `json:"intervals"`
}

func (s Service) intervals(ctx context.Context, call *verb.Call, in desk.Choice) (out intervals, err error) {
	_, line, err := s.line(ctx, call, in)
	if err != nil {
		return out, err
	}
	return intervals{line.Feed.Intervals()}, nil
}

type importInput struct {
	Named
	Interval string   `json:"interval" max:"10" doc:"Default D."`
	Start    verb.Day `json:"start" doc:"Default: ten years back, or 59 days for intraday bars."`
	Replace  bool     `json:"replace" doc:"Replace the stored series instead of extending it."`
	desk.Choice
}

func (s Service) importBars(ctx context.Context, call *verb.Call, in importInput) (out market.Adopted, err error) {
	interval, err := Interval(in.Interval)
	if err != nil {
		return out, err
	}
	a, err := s.Account(ctx, call, in.Choice)
	if err != nil {
		return out, err
	}
	line, i, err := s.Find(ctx, a, in.Named)
	if err != nil {
		return out, err
	} else if line.Broker == nil {
		return out, broker.Unsupported("An account without a broker", "give a broker's bars; market_get_ohlcv stores the providers'")
	}
	var from time.Time
	if in.Start != "" {
		from = in.Start.Start()
	}
	bars, err := line.Feed.Bars(ctx, i, interval, from, call.Now)
	if err != nil {
		return out, err
	}
	if bars = broker.Finished(bars, broker.Hours(i.Exchange), call.Now); bars.Len() == 0 {
		return out, fault.NotFound("No bar of %s has been finished since then.", i.Symbol).At("start")
	}
	return s.Market.Adopt(ctx, call, market.Ref{Symbol: i.Symbol, Source: line.Name, Currency: a.Currency}, bars, in.Replace)
}
