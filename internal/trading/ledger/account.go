// Package ledger keeps accounts, their orders and their fills.
//
// Nothing changes outside a Book: one account, locked and loaded inside a
// transaction. Cash and positions move only when a Fill is booked, so they
// always equal the sum of the fills.
package ledger

import (
	"slices"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

// Mode says whose money is at stake.
type Mode string

// The modes. An account at any broker is live, a broker's own sandbox too.
const (
	Paper Mode = "paper"
	Live  Mode = "live"
)

// The feeds of a paper account.
const (
	LiveFeed   = "live"
	ReplayFeed = "replay"
)

// PaperBroker names the broker that Assay simulates.
const PaperBroker = "paper"

// Account is an account as it stood when it was read.
type Account struct {
	ID, Org, Workspace, Name string
	Profile
	Balance
	// Secrets are the broker's credentials, encrypted.
	Secrets []byte
	// OrgSwitch and Frozen are the organisation's.
	OrgSwitch Switch
	Frozen    bool
	// DueAt is when a worker must next look at the account, or 0.
	DueAt store.Time

	// snapshot is nil unless this process stored the balance.
	snapshot *snapshot
}

// Profile is what an admin has set.
type Profile struct {
	Broker   string `json:"broker"`
	Currency string `json:"currency"`
	// Exchange and Product serve an order that names none.
	Exchange string `json:"exchange"`
	Product  string `json:"product"`
	// Feed is a paper account's. FeedAccount is the live account whose broker gives its prices, if any.
	Feed        string `json:"feed,omitempty"`
	FeedAccount string `json:"feed_account_id,omitempty"`
	// Deposit is the cash that a paper account began with.
	Deposit money.Decimal `json:"deposit,omitzero"`
	Costs   Costs         `json:"costs,omitzero"`
	// URL is the broker's, where it is not the usual one, and Sandbox says that it holds no real money.
	URL     string `json:"url,omitempty"`
	Sandbox bool   `json:"sandbox,omitempty"`
	Limits  Limits `json:"limits"`
	Switch  Switch `json:"switch,omitzero"`
	// Grants are the ids of the credentials that may use a live account.
	Grants []string `json:"grants,omitempty"`
}

// Costs are what the paper broker charges, in hundredths of a percent.
type Costs struct {
	FeeBps      money.Decimal `json:"fee_bps"`
	SlippageBps money.Decimal `json:"slippage_bps"`
}

var basisPoint = money.New(1, -4)

// Fee returns the fee on a value.
func (c Costs) Fee(value money.Decimal) money.Decimal {
	return value.Mul(c.FeeBps).Mul(basisPoint).Round(money.CashPlaces)
}

// Slip returns a price moved against a side.
func (c Costs) Slip(price money.Decimal, side broker.Side) money.Decimal {
	return price.Add(price.Mul(c.SlippageBps).Mul(basisPoint).Signed(side.Sign())).Round(money.PricePlaces)
}

// Limits bound an account's orders. One that is nil does not apply.
type Limits struct {
	MaxOrderValue      *money.Decimal `json:"max_order_value,omitempty"`
	MaxOrderQuantity   *money.Decimal `json:"max_order_quantity,omitempty"`
	MaxPositionValue   *money.Decimal `json:"max_position_value,omitempty" doc:"Of one instrument, with its working orders."`
	MaxGrossExposure   *money.Decimal `json:"max_gross_exposure,omitempty" doc:"A multiple of equity. Default 1."`
	MaxDailyTurnover   *money.Decimal `json:"max_daily_turnover,omitempty"`
	MaxDailyLoss       *money.Decimal `json:"max_daily_loss,omitempty"`
	PriceCollar        *money.Decimal `json:"price_collar,omitempty" doc:"How far a limit price may be from the quote, as a fraction. Default 0.1 on paper, 0.05 live."`
	MaxQuoteAgeS       *money.Decimal `json:"max_quote_age_s,omitempty" doc:"Default 1200 on paper, 120 live."`
	MaxOrdersPerMinute *money.Decimal `json:"max_orders_per_minute,omitempty" doc:"For each credential. Default 120 live."`
	ApprovalThreshold  *money.Decimal `json:"approval_threshold,omitempty" doc:"A call that orders more than this value waits for a person. Default 0 live."`
	AllowedSymbols     []string       `json:"allowed_symbols,omitempty" max:"5000"`
}

// DefaultLimits returns the limits that hold in a mode until an admin sets others.
func DefaultLimits(mode Mode) Limits {
	if mode == Live {
		return Limits{
			MaxGrossExposure: new(money.One), PriceCollar: new(money.New(5, -2)), MaxQuoteAgeS: new(money.Int(120)),
			MaxOrdersPerMinute: new(money.Int(120)), ApprovalThreshold: new(money.Int(0)),
		}
	}
	// Free quotes are up to a quarter of an hour late.
	return Limits{MaxGrossExposure: new(money.One), PriceCollar: new(money.New(1, -1)), MaxQuoteAgeS: new(money.Int(1200))}
}

// Mode returns the account's mode.
func (a *Account) Mode() Mode {
	if a.Broker == PaperBroker {
		return Paper
	}
	return Live
}

// Replays reports whether the account trades stored bars on a clock of its own.
func (a *Account) Replays() bool { return a.Feed == ReplayFeed }

// Time returns the account's time: a replay's clock, or else now.
func (a *Account) Time(now time.Time) time.Time {
	if a.Replays() {
		return time.Unix(a.Clock, 0).UTC()
	}
	return now
}

// DayOf returns the day of one of the account's times, on its exchange's calendar.
func (a *Account) DayOf(t time.Time) verb.Day {
	if a.Replays() {
		return verb.DayOf(t.UTC())
	}
	return verb.DayOf(t.In(broker.Hours(a.Exchange).Zone()))
}

// Reaches reports whether a caller in the account's workspace may see and use it.
func (a *Account) Reaches(caller *access.Caller) bool {
	if caller.Token && !slices.Contains(caller.Accounts, a.ID) {
		return false
	}
	return a.Mode() == Paper || slices.Contains(a.Grants, caller.KeyID) || !caller.Token && caller.Can(access.Administer)
}

// HiddenBy reports whether the account is a replay that has gone past a cut, so that its figures would reveal later prices.
func (a *Account) HiddenBy(asOf verb.Day) bool {
	return a.Replays() && asOf.Hides(a.DayOf(time.Unix(max(a.Clock, a.Target), 0)))
}

// Visible refuses a call from which the account is hidden.
func (a *Account) Visible(call *verb.Call) error {
	if a.HiddenBy(call.AsOf) {
		return fault.Forbidden("hidden_by_as_of", "This replay has gone past %s, the as_of in force, so it is hidden. Use another account.", call.AsOf)
	}
	return nil
}

// Label names an account in a reply, and makes a live one unmistakable.
type Label struct {
	AccountID string `json:"account_id"`
	Mode      Mode   `json:"mode"`
}

// Label returns the account's label.
func (a *Account) Label() Label { return Label{a.ID, a.Mode()} }
