package desk

import (
	"context"
	"fmt"

	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
)

// The kinds of incident.
const (
	UnknownOrder = "unknown_order"
	LateOrder    = "late_order"
	OutsideOrder = "outside_order"
	Overfill     = "overfill"
	Difference   = "position_difference"
)

// Incident is something about a live account that a person should see.
type Incident struct {
	ID        string `json:"incident_id"`
	AccountID string `json:"account_id"`
	Kind      string `json:"kind" enum:"unknown_order,late_order,outside_order,overfill,position_difference"`
	// Subject is the order's id, the broker's id of an outside order, or the id of the fill that took on a difference.
	Subject    string     `json:"subject"`
	Message    string     `json:"message"`
	CreatedAt  store.Time `json:"created_at"`
	ResolvedAt store.Time `json:"resolved_at"`
	ResolvedBy string     `json:"resolved_by,omitempty"`
	Note       string     `json:"note,omitempty"`

	likeness string
}

// Report records an incident and tells people of it, unless its subject has been reported before.
func (s *Sitting) Report(ctx context.Context, i Incident, format string, args ...any) error {
	i.ID, i.AccountID, i.CreatedAt, i.Message = store.NewID("inc", s.Now), s.ID, store.At(s.Now), fmt.Sprintf(format, args...)
	added, err := s.Tx.Exec(ctx, `INSERT INTO incidents (id, account_id, kind, subject, message, created_at, resolved_at, note, likeness)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING`, i.ID, i.AccountID, i.Kind, i.Subject, i.Message, i.CreatedAt, i.ResolvedAt, i.Note, i.likeness)
	if err != nil {
		return fmt.Errorf("record an incident: %w", err)
	}
	if added > 0 && i.ResolvedAt == 0 {
		s.Tell("account.incident", struct {
			Mode ledger.Mode `json:"mode"`
			Incident
		}{s.Mode(), i}, "%s", i.Message)
	}
	return nil
}

// Resolve records what a person has found out about an unknown order: the broker's id of it, or that it is not working.
func (s *Sitting) Resolve(ctx context.Context, orderID, brokerID string, notWorking bool, by string) error {
	o, err := s.Order(ctx, orderID)
	switch {
	case err != nil || o.Status != broker.Unknown:
		return err
	case (brokerID != "") == notWorking:
		return fault.Invalid("invalid_arguments", "The order is still unknown. Look it up at the broker, and give either its broker_order_id or not_working.").At("broker_order_id")
	case notWorking:
		s.Set(o, broker.Cancelled, by+" found that it is not working at the broker.")
		return nil
	}
	// Only an order that reconciliation has seen, and that is like this one, can be it. Another's fills would be booked wrongly.
	claimed, err := s.Tx.Exec(ctx, `UPDATE incidents SET resolved_at = $1, resolved_by = $2, note = $3
		WHERE account_id = $4 AND kind = $5 AND subject = $6 AND likeness = $7 AND NOT EXISTS (SELECT 1 FROM orders WHERE account_id = $4 AND broker_id = $6 AND broker_id <> '')`,
		store.At(s.Now), by, "It is "+o.ID+".", s.ID, OutsideOrder, brokerID, likeness(o.Order))
	if err == nil && claimed == 0 {
		err = fault.Conflict("order_differs", "The broker has shown no order %s that is a %s and is not another of the journal's. Check the id, or run reconcile_account first.",
			fault.Quote(brokerID), likeness(o.Order)).At("broker_order_id")
	}
	o.BrokerID = brokerID
	s.Set(o, workingStatus(o), by+" found it at the broker.")
	return err
}

// likeness is what an order must share with a broker's to be the same one. Brokers restate the price of a market order.
func likeness(o broker.Order) string {
	return fmt.Sprintf("%s of %s %s", o.Side, o.Quantity, o.Instrument.Symbol)
}

// closeIncident resolves the incident of an unknown order that the broker has since accounted for.
func (s *Sitting) closeIncident(ctx context.Context, o *ledger.Order) error {
	_, err := s.Tx.Exec(ctx, `UPDATE incidents SET resolved_at = $1, note = 'The broker has accounted for it.' WHERE account_id = $2 AND kind = $3 AND subject = $4 AND resolved_at = 0`,
		store.At(s.Now), s.ID, UnknownOrder, o.ID)
	return err
}
