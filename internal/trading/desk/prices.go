package desk

import (
	"context"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/feed"
	"assay/internal/trading/ledger"
)

// Prices is all that a Sitting needs from outside the database, fetched before the account is locked.
type Prices struct {
	line *Line
	// quotes has an entry for each instrument that was asked about. It is zero for one without a quote, and failure may say why.
	quotes  map[broker.Key]broker.Quote
	failure error
	// Tapes holds a replay's series by symbol.
	Tapes map[string]*feed.Tape

	// actions, missed and finals bring a paper account up to date: splits and dividends, the bars
	// that its resting orders slept through, and the underlying's last close for what has expired.
	actions map[broker.Key][]series.Action
	missed  map[broker.Key]*series.Series
	finals  map[broker.Key]float64
	// unfetched holds the symbols whose missed bars could not be had, and must be asked for again.
	unfetched []string
	// outage is why a live account could not be held against its broker.
	outage error
}

// Prices fetches the prices of what an account holds and has ordered, and of some more instruments.
// A feed that fails is no error here: an order that needs the price is refused, and one that closes a position is not.
func (d *Desk) Prices(ctx context.Context, a *ledger.Account, more ...broker.Instrument) (p *Prices, err error) {
	if a.Replays() {
		symbols := make([]string, len(more))
		for i := range more {
			symbols[i] = more[i].Symbol
		}
		p = new(Prices)
		p.Tapes, err = d.Tapes(ctx, a, symbols)
		return p, err
	}
	p = new(Prices)
	if p.line, err = d.Line(ctx, a); err != nil {
		return nil, err
	}
	var resting []*ledger.Order
	if a.Mode() == ledger.Paper && a.DueAt != 0 {
		if resting, err = a.OpenOrders(ctx, d.DB); err != nil {
			return nil, err
		}
	}
	wanted := append(make([]broker.Instrument, 0, len(more)+len(a.Positions)+len(resting)), more...)
	for _, position := range a.Positions {
		wanted = append(wanted, position.Instrument)
	}
	for _, c := range a.Claims {
		wanted = append(wanted, c.Instrument)
	}
	for _, o := range resting {
		wanted = append(wanted, o.Instrument)
	}
	p.quotes, p.failure = p.line.Quotes.Get(ctx, wanted)
	for _, i := range wanted {
		p.quotes[i.Key] = p.quotes[i.Key] //nolint:staticcheck // It makes an entry where there is none.
	}
	if a.Mode() == ledger.Paper {
		d.fetchMissed(ctx, a, resting, p)
	}
	return p, ctx.Err()
}

// Tapes returns the stored series of some symbols, with nil for one that has none.
func (d *Desk) Tapes(ctx context.Context, a *ledger.Account, symbols []string) (map[string]*feed.Tape, error) {
	tapes := map[string]*feed.Tape{}
	if len(symbols) == 0 {
		return tapes, nil
	}
	for _, symbol := range symbols {
		tapes[symbol] = nil
	}
	refs, err := d.Market.Current(ctx, a.Workspace, symbols, 0)
	for i := 0; i < len(refs) && err == nil; i++ {
		tapes[refs[i].Symbol], err = feed.Load(ctx, d.Market, a.Org, refs[i])
	}
	return tapes, err
}

// Quote returns an instrument's latest quote at one of the account's times, or why there is none.
func (p *Prices) Quote(key broker.Key, at time.Time) (broker.Quote, error) {
	if p.Tapes != nil {
		return p.replayed(key.Symbol, at)
	}
	switch q := p.quotes[key]; {
	case !q.Last.IsZero():
		return q, nil
	case p.failure != nil:
		return q, p.failure
	default:
		return q, fault.NotFound("The feed has no quote for %s on %s; check the symbol and the exchange.", fault.Quote(key.Symbol), key.Exchange).At("symbol")
	}
}

// endedAfter is how long a series may have no bar before it is taken for ended. No market is shut so long.
const endedAfter = 7 * series.DaySeconds

func (p *Prices) replayed(symbol string, at time.Time) (broker.Quote, error) {
	bar, tape := -1, p.Tapes[symbol]
	if tape != nil {
		bar = feed.Complete(tape.Series, at.Unix()) - 1
	}
	if bar < 0 {
		return broker.Quote{}, fault.NotFound("No bar of %s is stored up to %s, the replay's clock. Add prices with import_bars, or move on with advance_clock.",
			fault.Quote(symbol), verb.DayOf(at)).At("symbol")
	}
	q := tape.Quote(bar)
	if at.Unix()-q.At.Unix() > endedAfter+tape.Interval.Seconds() {
		return q, fault.Unavailable("stale_feed", "The feed is stale: the last bar of %s is that of %s, and the replay's clock is at %s. Import later bars.",
			symbol, tape.Date(bar), verb.DayOf(at))
	}
	return q, nil
}

// Quote returns an instrument's latest quote, or why there is none.
func (s *Sitting) Quote(key broker.Key) (broker.Quote, error) {
	if q, ok := s.Pinned[key]; ok {
		return q, nil
	}
	if _, asked := s.prices.quotes[key]; !asked && !s.Replays() {
		// Another call has opened this position since the prices were fetched, so its mark is newer than they are.
		for _, p := range s.Positions {
			if p.Instrument.Key == key {
				return broker.Quote{Last: p.Mark, At: p.MarkedAt.Time()}, nil
			}
		}
	}
	return s.prices.Quote(key, s.At)
}
