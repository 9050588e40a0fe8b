package ledger

import (
	"encoding/json"

	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

// Order is an entry of the journal.
type Order struct {
	broker.Order
	Account string `json:"account"`
	// Deployment is the one whose position the order changes. Once that is stopped, it is kept as Former.
	Deployment string `json:"deployment,omitempty"`
	Former     string `json:"former,omitempty"`
	// Batch is the id of the first order of the call that made this one. Print, on that one, is how a repeat of the call is known.
	Batch string `json:"batch"`
	Print string `json:"print,omitempty"`
	// Owner is the credential that asked, and Strategy the label that it gave.
	Owner    string `json:"owner,omitempty"`
	Session  string `json:"session,omitempty"`
	Strategy string `json:"strategy,omitempty"`
	Approval string `json:"approval,omitempty"`
	// Reason is why Assay itself made the order, and Signal what a deployment saw.
	Reason string          `json:"reason,omitempty"`
	Signal json.RawMessage `json:"signal,omitempty"`

	// After lists orders that must have ended before this one is sent, and Needs those that must have been filled.
	After []string `json:"after,omitempty"`
	Needs []string `json:"needs,omitempty"`
	// Closes says that the order is cut, as it is sent, to what is left of its position.
	Closes bool `json:"closes,omitempty"`
	// Reduces is the guards' finding that the order only lessens a position.
	Reduces bool `json:"reduces,omitempty"`
	// Reference is the price at which the guards value it, and Quoted the market's at the time.
	Reference money.Decimal `json:"reference,omitzero"`
	Quoted    money.Decimal `json:"quoted,omitzero"`
	Checks    []Check       `json:"checks,omitempty"`
	// Costs, if set, replace the paper broker's own, so that a replay costs what its backtest did.
	Costs *Costs `json:"costs,omitempty"`

	Status  broker.Status `json:"status"`
	Message string        `json:"message,omitempty"`
	// Filled is the quantity filled, for Value and Fees.
	Filled money.Decimal `json:"filled,omitzero"`
	Value  money.Decimal `json:"value,omitzero"`
	Fees   money.Decimal `json:"fees,omitzero"`
	// AveragePrice weighs every fill.
	AveragePrice money.Decimal `json:"average_price,omitzero"`
	// Fills holds the ids of the fills.
	Fills []string `json:"fills,omitempty"`
	// Triggered says that a paper stop has been touched. It stays so when the price goes back.
	Triggered bool `json:"triggered,omitempty"`
	// Through is the last day whose splits a paper order allows for.
	Through verb.Day `json:"through"`
	// Change holds the terms that the broker has been asked for, until it answers.
	Change *broker.Terms `json:"change,omitempty"`
	// Cancelling says that a cancel has been asked for.
	Cancelling bool `json:"cancelling,omitempty"`
	// Outlived marks an unknown order whose session is over. It can be filled no more, and the broker's positions have what it was.
	Outlived bool `json:"outlived,omitempty"`

	// PlacedAt and FilledAt are on the account's clock, and the other times on the wall's.
	PlacedAt  store.Time `json:"placed_at"`
	FilledAt  store.Time `json:"filled_at,omitzero"`
	CreatedAt store.Time `json:"created_at"`
	UpdatedAt store.Time `json:"updated_at"`
	History   []Event    `json:"history"`

	stored bool
}

// Check is one guard's finding on an order that passed it.
type Check struct {
	Guard string `json:"guard"`
	Limit string `json:"limit,omitempty"`
	Value string `json:"value"`
}

// Event is a change in an order's status.
type Event struct {
	At      store.Time    `json:"at"`
	Status  broker.Status `json:"status"`
	Message string        `json:"message,omitempty"`
}

// Slot returns the position that the order changes.
func (o *Order) Slot() Slot { return Slot{o.Instrument.Key, o.Product, o.Deployment} }

// Remaining returns the most that may still be filled, whichever way a pending change goes.
func (o *Order) Remaining() money.Decimal {
	quantity := o.Quantity
	if o.Change != nil {
		quantity = quantity.Max(o.Change.Quantity)
	}
	return quantity.Sub(o.Filled).Positive()
}

// Working reports whether the order may yet be filled without a person's word.
func (o *Order) Working() bool { return !o.Status.Final() && o.Status != broker.Held }

// Unsent reports whether the order is admitted, and no broker has heard of it.
func (o *Order) Unsent() bool { return o.Status == broker.PendingNew && o.SentAt == 0 }

// Kind is what moved cash or a position.
type Kind string

// The kinds of fill.
const (
	Trade    Kind = "trade"
	Split    Kind = "split"
	Dividend Kind = "dividend"
	// Borrow is a deployment's charge for its shorts.
	Borrow Kind = "borrow"
	// Settlement closes a future or an option at its expiry.
	Settlement Kind = "settlement"
	// Reconciliation takes on a broker's figure.
	Reconciliation Kind = "reconciliation"
)

// Fill is one change to an account's cash and positions.
type Fill struct {
	ID           string `json:"trade_id"`
	OrderID      string `json:"order_id,omitempty"`
	DeploymentID string `json:"deployment_id,omitempty"`
	Kind         Kind   `json:"kind"`
	Symbol       string `json:"symbol,omitempty"`
	Exchange     string `json:"exchange,omitempty"`
	Product      string `json:"product,omitempty"`
	// Change is to the position, and Cash to the cash, after the Fee.
	Change money.Decimal `json:"position_change"`
	Price  money.Decimal `json:"price"`
	Fee    money.Decimal `json:"fee"`
	Cash   money.Decimal `json:"cash_change"`
	At     store.Time    `json:"time"`
}
