package desk

import (
	"context"
	"fmt"
	"slices"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/approval"
	"assay/internal/trading/broker"
	"assay/internal/trading/guard"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// HoldFor is how long an order waits for a person. After that its price is too old to have been approved.
const HoldFor = 15 * time.Minute

// needsApproval returns why orders that the guards have admitted must wait for a person, or "".
func (s *Sitting) needsApproval(orders []*ledger.Order, added money.Decimal, repeats bool) string {
	threshold := s.Limits.ApprovalThreshold
	switch {
	case !slices.ContainsFunc(orders, func(o *ledger.Order) bool { return !o.Reduces }):
		return ""
	case threshold != nil && threshold.IsZero():
		return "A person approves every order on this account that adds to a position."
	case threshold != nil && added.Above(*threshold):
		return fmt.Sprintf("It is worth %s, and above %s a person approves.", added, threshold)
	case repeats:
		return fmt.Sprintf("It repeats, under a new idempotency_key, an order of the last %.0f seconds.", RepeatWindow.Seconds())
	}
	return ""
}

// Held is the subject of an approval of orders.
type Held struct {
	// Why says what holds them.
	Why string `json:"why"`
	// Value is what they put at stake, in the account's currency.
	Value  money.Decimal `json:"value"`
	Orders []View        `json:"orders"`
}

func (s *Sitting) hold(ctx context.Context, call *verb.Call, orders []*ledger.Order, why string) error {
	held, words := Held{Why: why, Value: guard.Stake(orders)}, []string{}
	for _, o := range orders {
		s.Add(o, broker.Held, why)
		held.Orders, words = append(held.Orders, Show(s.Account, o)), append(words, describe(o.Order))
	}
	const listed = 4
	request := &approval.Approval{Kind: approval.Order, Reason: orders[0].Strategy, Summary: fmt.Sprintf("%s on %s, worth %s %s.",
		fault.Some(words, listed), s.Name, held.Value.Round(2), s.Currency)}
	if s.Replays() {
		request.Through = s.Day()
	}
	if err := s.desk.Approvals.File(ctx, s.Tx, call, s.Account, request, held, HoldFor); err != nil {
		return err
	}
	for _, o := range orders {
		o.Approval = request.ID
	}
	return nil
}

func (d *Desk) describeHeld(_ context.Context, _ *verb.Call, a *approval.Approval) (any, error) {
	var held Held
	return &held, a.Read(&held)
}

func (d *Desk) decideHeld(ctx context.Context, _ *verb.Call, request *approval.Approval) (action approval.Action, err error) {
	var held Held
	if err := request.Read(&held); err != nil {
		return action, err
	}
	batch := held.Orders[0].ID
	a, err := ledger.Get(ctx, d.DB, request.AccountID)
	if err != nil {
		return action, err
	}
	var prices *Prices
	if request.State == approval.Approved {
		orders, err := ledger.Batch(ctx, d.DB, a.ID, batch)
		if err != nil {
			return action, err
		}
		if a, prices, err = d.Ready(ctx, a, Instruments(orders)...); err != nil {
			return action, err
		}
	}
	var s *Sitting
	action.After = func(ctx context.Context) { s.Deliver(ctx) }
	action.Commit = func(tx *store.Tx) (err error) {
		s, err = d.Sit(ctx, tx, a, prices, func(s *Sitting) error { return s.decide(request, batch, len(held.Orders)) })
		return err
	}
	return action, nil
}

// decide releases or ends the orders of an approval. They face the guards again, at the prices and limits of now.
func (s *Sitting) decide(request *approval.Approval, batch string, count int) error {
	orders := s.Working(func(o *ledger.Order) bool { return o.Batch == batch && o.Status == broker.Held })
	if len(orders) != count {
		return fault.Conflict("approval_expired", "The order has been cancelled or has expired; ask again.")
	}
	status, message := broker.Rejected, "Denied by "+request.DecidedBy+"."
	if request.State == approval.Approved {
		if _, err := s.Judge(guard.Request{Orders: orders}); err != nil {
			return err
		}
		status, message = broker.PendingNew, "Approved by "+request.DecidedBy+"."
	}
	for _, o := range orders {
		o.PlacedAt = store.At(s.At)
		s.Set(o, status, message)
	}
	return nil
}

// Withdraw ends all that a credential has waiting for approval on the account, since it has lost that.
func (s *Sitting) Withdraw(ctx context.Context, keyID string) error {
	const why = "The credential that asked no longer has the account."
	if _, err := s.CancelAll(ctx, func(o *ledger.Order) bool {
		return o.Status == broker.Held && access.OwnedBy(s.Org, o.Owner).KeyID == keyID
	}, why); err != nil {
		return err
	}
	return approval.WithdrawAll(ctx, s.Tx, s.Account, keyID, why)
}

// Instruments returns those of some orders.
func Instruments(orders []*ledger.Order) []broker.Instrument {
	instruments := make([]broker.Instrument, len(orders))
	for i, o := range orders {
		instruments[i] = o.Instrument
	}
	return instruments
}
