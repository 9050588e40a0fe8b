package order

import (
	"context"

	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/research/market"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

func (s Service) bookVerbs() []verb.Verb {
	return []verb.Verb{
		verb.New(desk.Reading("get_order_book", "List orders", "List an account's orders, newest first.", verb.Trading), s.orders),
		verb.New(desk.Reading("get_trade_book", "List fills",
			"List an account's fills, newest first. With everything, also the splits, dividends and corrections from which its cash and positions follow."), s.trades),
		verb.New(desk.Reading("get_order_status", "Read an order", "Return one order as it now stands."), s.status),
	}
}

type ordersInput struct {
	Status       string `json:"status" enum:"open,held,unknown,filled,cancelled,rejected,expired" doc:"open is any that has not ended."`
	Symbol       string `json:"symbol" max:"60"`
	DeploymentID string `json:"deployment_id" max:"200"`
	desk.Choice
	verb.Page
}

// Book is the reply of get_order_book.
type Book struct {
	ledger.Label
	Orders     []desk.View `json:"orders"`
	NextCursor *string     `json:"next_cursor"`
	desk.Freshness
}

// filter returns the conditions that orders and fills share, with their arguments.
func filter(a *ledger.Account, p verb.Page, symbol, deployment string) (string, store.Args) {
	args := store.Args{a.ID, p.Before()}
	where := `account_id = $1 AND id < $2`
	if symbol = market.Symbol(symbol); symbol != "" {
		pair, _ := broker.Pair(symbol)
		where += ` AND symbol IN ` + args.List(symbol, pair)
	}
	if deployment != "" {
		where += ` AND deployment_id <> '' AND deployment_id = ` + args.Add(deployment)
	}
	return where, args
}

func (s Service) orders(ctx context.Context, call *verb.Call, in ordersInput) (out Book, err error) {
	if err := in.CheckID("ord"); err != nil {
		return out, err
	}
	a, err := s.Current(ctx, call, in.Choice)
	if err != nil {
		return out, err
	}
	where, args := filter(a, in.Page, in.Symbol, in.DeploymentID)
	if status := broker.Status(in.Status); status != "" && !status.Final() {
		where += ` AND open = 1`
	}
	if in.Status != "" && in.Status != "open" {
		where += ` AND status = ` + args.Add(in.Status)
	}
	size := in.Size(desk.UsualRows)
	where += ` ORDER BY id DESC LIMIT ` + args.Add(size+1)
	orders, err := ledger.SelectOrders(ctx, s.DB, where, args...)
	out = Book{Label: a.Label(), Freshness: desk.FreshnessOf(a)}
	out.Orders, out.NextCursor = verb.Cut(in.Page, desk.ShowAll(a, orders), size, func(v desk.View) string { return v.ID })
	return out, err
}

type tradesInput struct {
	Symbol       string `json:"symbol" max:"60"`
	DeploymentID string `json:"deployment_id" max:"200"`
	Everything   bool   `json:"everything"`
	desk.Choice
	verb.Page
}

// Trade is a fill as replies show it.
type Trade struct {
	ledger.Fill
	Action   broker.Side   `json:"action,omitempty"`
	Quantity money.Decimal `json:"quantity"`
	Date     verb.Day      `json:"date"`
}

// ShowTrades returns the views of some of an account's fills. It is never nil.
func ShowTrades(a *ledger.Account, fills []ledger.Fill) []Trade {
	trades := make([]Trade, len(fills))
	for i, f := range fills {
		if trades[i] = (Trade{Fill: f, Quantity: f.Change.Abs(), Date: a.DayOf(f.At.Time())}); f.Kind == ledger.Trade {
			trades[i].Action = broker.SideOf(f.Change)
		}
	}
	return trades
}

// Trades is the reply of get_trade_book.
type Trades struct {
	ledger.Label
	Trades     []Trade `json:"trades"`
	NextCursor *string `json:"next_cursor"`
	desk.Freshness
}

func (s Service) trades(ctx context.Context, call *verb.Call, in tradesInput) (out Trades, err error) {
	if err := in.CheckID("fil"); err != nil {
		return out, err
	}
	a, err := s.Current(ctx, call, in.Choice)
	if err != nil {
		return out, err
	}
	where, args := filter(a, in.Page, in.Symbol, in.DeploymentID)
	if !in.Everything {
		where += ` AND kind = 'trade'`
	}
	size := in.Size(desk.UsualRows)
	where += ` ORDER BY id DESC LIMIT ` + args.Add(size+1)
	fills, err := ledger.SelectFills(ctx, s.DB, where, args...)
	out = Trades{Label: a.Label(), Freshness: desk.FreshnessOf(a)}
	out.Trades, out.NextCursor = verb.Cut(in.Page, ShowTrades(a, fills), size, func(t Trade) string { return t.ID })
	return out, err
}

type statusOutput struct {
	desk.View
	desk.Freshness
}

func (s Service) status(ctx context.Context, call *verb.Call, in reference) (statusOutput, error) {
	o, a, err := s.find(ctx, call, in)
	if err == nil && !o.Status.Final() {
		if a, err = s.Refresh(ctx, a); err == nil {
			o, err = ledger.GetOrder(ctx, s.DB, o.ID)
		}
	}
	if err != nil {
		return statusOutput{}, err
	}
	return statusOutput{desk.Show(a, o), desk.FreshnessOf(a)}, nil
}
