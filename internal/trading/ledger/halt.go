package ledger

import (
	"context"
	"encoding/json"

	"assay/internal/platform/store"
)

// State is a position of the kill switch.
type State string

// The states, loosest first.
const (
	Active     State = "active"
	ReduceOnly State = "reduce_only"
	Halted     State = "halted"
)

// Tighter reports whether s allows less than another state. The empty state is Active.
func (s State) Tighter(than State) bool {
	return s == Halted && than != Halted || s == ReduceOnly && than != Halted && than != ReduceOnly
}

// Switch is a kill switch, and who last moved it. The zero value is active.
type Switch struct {
	State  State      `json:"state"`
	Reason string     `json:"reason,omitempty"`
	By     string     `json:"by,omitempty"`
	At     store.Time `json:"at,omitzero"`
}

// Shown returns the switch with its state spelled out.
func (s Switch) Shown() Switch {
	if s.State == "" {
		s.State = Active
	}
	return s
}

// InForce returns the tighter of the account's switch and its organisation's.
func (a *Account) InForce() Switch {
	if a.OrgSwitch.State.Tighter(a.Switch.State) {
		return a.OrgSwitch
	}
	return a.Switch.Shown()
}

// OrgSwitch returns an organisation's kill switch.
func OrgSwitch(ctx context.Context, r store.Reader, org string) (s Switch, err error) {
	stored, err := store.Get[[]byte](ctx, r, `SELECT switch FROM trading_halts WHERE org = $1`, org)
	if store.IsNoRows(err) {
		return s.Shown(), nil
	} else if err == nil {
		err = json.Unmarshal(stored, &s)
	}
	return s, err
}

// MoveOrgSwitch sets an organisation's kill switch to what move makes of it.
func MoveOrgSwitch(ctx context.Context, tx *store.Tx, org string, move func(Switch) Switch) (Switch, error) {
	if err := tx.Lock(ctx, "trading "+org); err != nil {
		return Switch{}, err
	}
	s, err := OrgSwitch(ctx, tx, org)
	if err != nil {
		return s, err
	}
	s = move(s)
	_, err = tx.Exec(ctx, `INSERT INTO trading_halts (org, switch) VALUES ($1, $2) ON CONFLICT (org) DO UPDATE SET switch = excluded.switch`, org, text(s))
	return s, err
}
