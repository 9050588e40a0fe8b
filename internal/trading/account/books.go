package account

import (
	"context"

	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/guard"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

func (s *Service) bookVerbs() []verb.Verb {
	return []verb.Verb{
		verb.New(desk.Reading("get_funds", "Read funds", "Return an account's cash, equity, buying power and profit. Amounts are decimal strings.", verb.Trading), s.funds),
		verb.New(desk.Reading("get_position_book", "List positions", "List an account's open positions at the latest prices, its deployments' among them.", verb.Trading), s.positions),
		verb.New(desk.Reading("get_holdings", "List holdings", "List the shares and coins that an account holds for delivery, with their cost and profit."), s.holdings),
		verb.New(desk.Reading("get_open_position", "Read one position", "Return how much of one instrument an account holds: negative for a short, 0 for none."), s.position),
	}
}

// known returns an account that is up to date. It refuses a live one that its broker has never
// described, whose journal would pass for an account with nothing in it.
func (s *Service) known(ctx context.Context, call *verb.Call, c desk.Choice) (*ledger.Account, error) {
	a, err := s.Current(ctx, call, c)
	if err == nil && a.Mode() == ledger.Live && (a.SyncedAt == 0 || a.Problem != "" && len(a.Positions) == 0) {
		return nil, fault.Unavailable("broker_unavailable", "%s", a.Problem).With("mode", a.Mode())
	}
	return a, err
}

// Funds is the reply of get_funds.
type Funds struct {
	ledger.Label
	Currency string        `json:"currency"`
	Cash     money.Decimal `json:"cash"`
	Equity   money.Decimal `json:"equity"`
	// BuyingPower is what the account's own new orders may use: on paper, after margin and deployments; live, the broker's figure.
	BuyingPower   money.Decimal `json:"buying_power"`
	GrossExposure money.Decimal `json:"gross_exposure" doc:"With working orders."`
	MarginUsed    money.Decimal `json:"margin_used,omitzero"`
	Deployed      money.Decimal `json:"deployed" doc:"The equity that belongs to deployments."`
	Realized      money.Decimal `json:"realized_pnl" doc:"Before fees and dividends."`
	Unrealized    money.Decimal `json:"unrealized_pnl"`
	Fees          money.Decimal `json:"fees"`
	Today         money.Decimal `json:"day_pnl"`
	State         ledger.State  `json:"state"`
	desk.Freshness
}

func (s *Service) funds(ctx context.Context, call *verb.Call, in desk.Choice) (Funds, error) {
	a, err := s.known(ctx, call, in)
	if err != nil {
		return Funds{}, err
	}
	open, err := a.OpenOrders(ctx, s.DB)
	if err != nil {
		return Funds{}, err
	}
	totals, equity := guard.Measure(a, open).Totals(), a.Equity()
	f := Funds{
		Label: a.Label(), Currency: a.Currency, Cash: a.Cash, Equity: equity, BuyingPower: totals.Free(equity).Positive(), GrossExposure: totals.Gross,
		MarginUsed: totals.Margin, Deployed: a.Deployed(), Realized: a.Realized, Fees: a.Fees, Today: equity.Sub(a.Today.Equity), State: a.InForce().State, Freshness: desk.FreshnessOf(a),
	}
	if a.Today.Day == "" {
		f.Today = money.Decimal{}
	}
	for _, p := range a.Positions {
		f.Unrealized = f.Unrealized.Add(p.Value().Sub(p.Cost))
	}
	if a.Mode() == ledger.Live {
		f.Cash, f.Equity, f.BuyingPower, f.MarginUsed = a.Funds.Cash, a.Funds.Equity, a.Funds.Available, money.Decimal{}
	}
	return f, nil
}

type bookInput struct {
	desk.Choice
	verb.Page
}

// Positions is the reply of get_position_book.
type Positions struct {
	ledger.Label
	Positions  []desk.Holding `json:"positions"`
	Count      int            `json:"count"`
	NextCursor *string        `json:"next_cursor"`
	desk.Freshness
}

func (s *Service) positions(ctx context.Context, call *verb.Call, in bookInput) (out Positions, err error) {
	a, err := s.known(ctx, call, in.Choice)
	if err != nil {
		return out, err
	}
	all := desk.Holdings(a, func(*ledger.Position) bool { return true })
	out = Positions{Label: a.Label(), Count: len(all), Freshness: desk.FreshnessOf(a)}
	out.Positions, out.NextCursor, err = desk.Page(in.Page, all)
	return out, err
}

type holdings struct {
	ledger.Label
	Holdings   []desk.Holding `json:"holdings"`
	Count      int            `json:"count"`
	Value      money.Decimal  `json:"total_value"`
	Profit     money.Decimal  `json:"total_pnl"`
	NextCursor *string        `json:"next_cursor"`
	desk.Freshness
}

func (s *Service) holdings(ctx context.Context, call *verb.Call, in bookInput) (out holdings, err error) {
	a, err := s.known(ctx, call, in.Choice)
	if err != nil {
		return out, err
	}
	all := desk.Holdings(a, func(p *ledger.Position) bool {
		return p.Product == broker.Delivery && p.Quantity.Sign() > 0 && p.Instrument.Expiry == ""
	})
	out = holdings{Label: a.Label(), Count: len(all), Freshness: desk.FreshnessOf(a)}
	for _, h := range all {
		out.Value, out.Profit = out.Value.Add(h.Value), out.Profit.Add(h.Profit)
	}
	out.Holdings, out.NextCursor, err = desk.Page(in.Page, all)
	return out, err
}

type positionInput struct {
	Symbol   string `json:"symbol" required:"true" max:"60"`
	Exchange string `json:"exchange" max:"20"`
	Product  string `json:"product" enum:"CNC,MIS,NRML"`
	Strategy string `json:"strategy" max:"100" doc:"Ignored: a position is the account's."`
	desk.Choice
}

type position struct {
	ledger.Label
	broker.Key
	Product  string        `json:"product"`
	Quantity money.Decimal `json:"quantity"`
	// Parts are the account's own position and each deployment's.
	Parts    []desk.Holding `json:"positions"`
	SyncedAt store.Time     `json:"synced_at,omitzero"`
}

func (s *Service) position(ctx context.Context, call *verb.Call, in positionInput) (out position, err error) {
	a, err := s.Current(ctx, call, in.Choice)
	if err != nil {
		return out, err
	}
	// A caller acts on this one number, so an outage must not read as flat.
	if a.Mode() == ledger.Live && a.Problem != "" {
		return out, fault.Unavailable("broker_unavailable", "%s", a.Problem).With("mode", a.Mode())
	}
	i, err := s.Instrument(ctx, a, in.Symbol, in.Exchange)
	if err != nil {
		return out, err
	}
	out = position{Label: a.Label(), Key: i.Key, Product: desk.Product(a, &i, in.Product), SyncedAt: desk.FreshnessOf(a).SyncedAt}
	out.Parts = desk.Holdings(a, func(p *ledger.Position) bool { return p.Instrument.Key == i.Key && p.Product == out.Product })
	for _, part := range out.Parts {
		out.Quantity = out.Quantity.Add(part.Quantity)
	}
	return out, nil
}
