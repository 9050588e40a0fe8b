// Package desk is the one path that every order takes, from a tool or a
// deployment, on paper or live: authority, validity, limits, approval, journal, broker.
//
// The first five happen in one transaction, a Sitting, under the account's
// lock. The paper broker acts inside it too. A live broker is called only once
// the journal is durable, and its answer is recorded by another Sitting.
package desk

import (
	"cmp"
	"context"
	"crypto/cipher"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/notify"
	"assay/internal/platform/outbound"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/research/market"
	"assay/internal/trading/approval"
	"assay/internal/trading/broker"
	"assay/internal/trading/feed"
	"assay/internal/trading/ledger"
)

const (
	// How long a quote is reused. The providers' own are minutes old.
	providerQuoteLife = 5 * time.Second
	brokerQuoteLife   = 2 * time.Second
	// rememberedSetbacks covers the positions of many accounts.
	rememberedSetbacks = 10_000
)

// Parts are the services that the desk stands on.
type Parts struct {
	DB        *store.DB
	Client    *outbound.Client
	Market    *market.Service
	Providers feed.Providers
	Approvals *approval.Service
	Notices   *notify.Service
	// Vendors are the live brokers, by name.
	Vendors map[string]broker.Vendor
	// Cipher encrypts their credentials.
	Cipher cipher.AEAD
	Log    *slog.Logger
	Now    func() time.Time
}

// Desk takes the orders of every account.
type Desk struct {
	Parts
	providers *Line
	// lines holds each live account's *Line by its id.
	lines sync.Map
	// setbacks holds when an instrument's splits and dividends last could not be fetched.
	setbacks *lru.Cache[broker.Key, time.Time]
}

// New returns the desk, and has it carry out decisions on held orders.
func New(parts Parts) *Desk {
	d := &Desk{Parts: parts, providers: &Line{Feed: parts.Providers, Name: "providers", Quotes: feed.Remember(parts.Providers, providerQuoteLife, parts.Now)}}
	d.setbacks, _ = lru.New[broker.Key, time.Time](rememberedSetbacks) // New refuses only a size below one.
	parts.Approvals.Handle(approval.Order, approval.Handler{Describe: d.describeHeld, Decide: d.decideHeld})
	return d
}

// Reading returns the spec of a verb that reads an account, and is among OpenAlgo's tools.
func Reading(name, title, summary string, more ...verb.Tier) verb.Spec {
	return verb.Spec{
		Name: name, Title: title, Summary: summary, Tier: verb.Account, AlsoIn: append(more, verb.OpenAlgo),
		Permission: access.Read, Scope: access.ReadAccount, Fetches: true,
	}
}

// Choice is the argument that names an account. Embed it in a verb's input.
type Choice struct {
	AccountID string `json:"account_id" max:"200" doc:"Default: your paper account."`
}

// Account returns the account that a call names, if the caller reaches it and its as_of does not hide it.
func (d *Desk) Account(ctx context.Context, call *verb.Call, c Choice) (*ledger.Account, error) {
	a, err := ledger.Find(ctx, d.DB, call, c.AccountID)
	if err != nil {
		return nil, err
	}
	return a, a.Visible(call)
}

// Current is Account, brought up to date.
func (d *Desk) Current(ctx context.Context, call *verb.Call, c Choice) (*ledger.Account, error) {
	a, err := d.Account(ctx, call, c)
	if err != nil {
		return nil, err
	}
	return d.Refresh(ctx, a)
}

// Instrument finds what a symbol stands for on an account. What is held is known without asking, so that it can always be closed.
func (d *Desk) Instrument(ctx context.Context, a *ledger.Account, symbol, exchange string) (broker.Instrument, error) {
	symbol, exchange = market.Symbol(symbol), broker.ExchangeNamed(exchange)
	if symbol == "" {
		return broker.Instrument{}, fault.Invalid("invalid_symbol", "The symbol is empty; give one such as AAPL.").At("symbol")
	}
	if a.Replays() {
		return broker.Instrument{Key: broker.Key{Symbol: symbol, Exchange: a.Exchange}, Kind: broker.Equity}, nil
	}
	key := broker.Key{Symbol: symbol, Exchange: exchange}
	if pair, ok := broker.Pair(symbol); ok {
		key = broker.Key{Symbol: pair, Exchange: broker.Coins}
	} else if exchange == "" {
		key.Exchange = a.Exchange
	}
	for _, p := range a.Positions {
		if p.Instrument.Key == key {
			return p.Instrument, nil
		}
	}
	line, err := d.Line(ctx, a)
	if err != nil {
		return broker.Instrument{}, err
	}
	return line.Feed.Instrument(ctx, key.Symbol, key.Exchange)
}

// Product returns the product of an order that may name none: the one that the instrument is already held under, if
// there is only one, and else the account's. A future or an option is never held for delivery.
func Product(a *ledger.Account, i *broker.Instrument, named string) string {
	held := map[string]bool{}
	for _, p := range a.Positions {
		if p.Instrument.Key == i.Key {
			held[p.Product] = true
		}
	}
	if named == "" && len(held) == 1 {
		return slices.Collect(maps.Keys(held))[0]
	}
	switch product := cmp.Or(named, a.Product); {
	case product == broker.Intraday:
		return product
	case i.Expiry != "":
		return broker.Overnight
	}
	return broker.Delivery
}
