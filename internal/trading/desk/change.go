package desk

import (
	"context"
	"fmt"
	"slices"

	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/trading/approval"
	"assay/internal/trading/broker"
	"assay/internal/trading/broker/paper"
	"assay/internal/trading/guard"
	"assay/internal/trading/ledger"
)

// Cancel cancels an order, or has its broker asked to. No guard stands in its way.
func (s *Sitting) Cancel(ctx context.Context, o *ledger.Order, why string) error {
	switch {
	case o.Status.Final():
	case o.Status == broker.Held:
		return s.drop(ctx, o.Approval, broker.Cancelled, why)
	case s.Mode() == ledger.Paper, o.Unsent():
		s.Set(o, broker.Cancelled, why)
	case o.BrokerID == "", o.Outlived:
		// It is cancelled as soon as the broker is found to have it.
		o.Cancelling = true
		s.Touch(o)
	default:
		o.Cancelling = true
		s.Set(o, broker.PendingCancel, why)
		s.errands = append(s.errands, errand{cancelling, []broker.Order{o.Order}})
	}
	return nil
}

// drop ends the orders that wait for an approval, and with them the request.
func (s *Sitting) drop(ctx context.Context, id string, status broker.Status, why string) error {
	for _, o := range s.Working(func(o *ledger.Order) bool { return o.Approval == id && o.Status == broker.Held }) {
		s.Set(o, status, why)
	}
	return approval.Withdraw(ctx, s.Tx, id, why)
}

// CancelAll cancels the open orders that meet a condition, and returns them. It spares
// the stops and targets of deployments, without which their positions would be unprotected.
func (s *Sitting) CancelAll(ctx context.Context, where func(*ledger.Order) bool, why string) ([]*ledger.Order, error) {
	orders := s.Working(func(o *ledger.Order) bool { return (!o.Protective || o.Deployment == "") && where(o) })
	for _, o := range orders {
		if err := s.Cancel(ctx, o, why); err != nil {
			return nil, err
		}
	}
	return orders, nil
}

// Modify gives a working order new terms, if the guards would admit an order with those.
func (s *Sitting) Modify(call *verb.Call, o *ledger.Order, terms broker.Terms) error {
	switch {
	case o.Status != broker.New && o.Status != broker.PartiallyFilled:
		return fault.Conflict("order_not_modifiable", "The order is %s, and only one that is new or partially_filled can be modified.", o.Status).At("order_id")
	case o.Protective || o.Closes:
		return fault.Conflict("order_not_modifiable", "Assay placed this order to protect or close a position; cancel it and place another.").At("order_id")
	case s.Mode() == ledger.Live && o.Filled.Sign() > 0:
		// No broker's documents say whether the new quantity would count what is filled.
		return fault.Conflict("order_not_modifiable", "The order is partly filled, and a broker might then fill too much of a changed one; cancel it and place another.").At("order_id")
	case !terms.Quantity.Above(o.Filled):
		return fault.Invalid("invalid_arguments", "%s of the order are filled, so its quantity must be more than that.", o.Filled).At("quantity")
	case terms.Equal(o.Terms) && terms.Disclosed.Equal(o.Disclosed):
		// It would be taken for made at once, and could then reach a broker after a later change and undo that.
		return nil
	case o.Quantity.Above(terms.Quantity) && slices.ContainsFunc(s.Open, func(sale *ledger.Order) bool { return sale.Unsent() && slices.Contains(sale.Needs, o.ID) }):
		return fault.Conflict("order_not_modifiable",
			"A sale waits for this purchase, and less of it would not cover that sale. Cancel it, which cancels the sale, and place the legs anew.").At("quantity")
	}
	next := *o
	next.Terms = terms
	added, err := s.Judge(guard.Request{Orders: []*ledger.Order{&next}, Replaces: o, Credential: call.Caller.KeyID, Refuse: s.hides(call)})
	if err != nil {
		return err
	}
	// A person approved the order as it was. Less of it on the same terms needs no second look.
	lesser := o.Terms
	if lesser.Quantity = terms.Quantity.Min(o.Quantity); !lesser.Equal(terms) && s.needsApproval([]*ledger.Order{&next}, added, false) != "" {
		limit := s.Limits.ApprovalThreshold.String()
		return fault.Conflict("approval_required", "The guard approval refuses this change: the order would be worth %s, and above %s a person approves. "+
			"Cancel it and place the new order, which is then held for them.", added, limit).With("guard", "approval").With("limit", limit).With("value", added)
	}
	change := fmt.Sprintf("Modified from %s to %s.", describe(o.Order), describe(next.Order))
	o.Checks, o.Reduces, o.Quoted = next.Checks, next.Reduces, next.Quoted
	if s.Touch(o); s.Mode() == ledger.Live {
		o.Change, o.Reference = &terms, o.Reference.Max(next.Reference)
		s.Set(o, broker.PendingReplace, change)
		s.errands = append(s.errands, errand{modifying, []broker.Order{next.Order}})
		return nil
	}
	o.Triggered = o.Triggered && terms.Type.HasTrigger() && terms.Trigger.Equal(o.Trigger)
	o.Terms, o.Reference = terms, next.Reference
	s.Set(o, o.Status, change)
	if q, ok := s.dealable(o.Instrument.Key); ok {
		paper.Match(s.Book, o, q, false)
	}
	return nil
}

// Describe puts an order into a few words.
func Describe(side broker.Side, symbol string, t broker.Terms) string {
	text := fmt.Sprintf("%s %s %s %s", side, t.Quantity, symbol, t.Type)
	if t.Type.HasLimit() {
		text += " at " + t.Price.String()
	}
	if t.Type.HasTrigger() {
		text += " triggered at " + t.Trigger.String()
	}
	return text
}

func describe(o broker.Order) string { return Describe(o.Side, o.Instrument.Symbol, o.Terms) }
