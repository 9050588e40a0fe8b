package account

import (
	"context"
	"slices"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/notify"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
)

func (s *Service) haltVerbs() []verb.Verb {
	return []verb.Verb{
		verb.New(verb.Spec{
			Name: "halt_trading", Title: "Halt trading", Tier: verb.Trading, AlsoIn: []verb.Tier{verb.Orders}, Permission: access.Trade, Scope: access.WriteOrders,
			Summary: "The kill switch: stop new orders at once. Only an admin can lift it.",
			Writes:  true, AllowedWhenFrozen: true, Urgent: true, Idempotent: true, KeepsBodies: true,
		}, s.halt),
		verb.New(verb.Spec{
			Name: "resume_trading", Title: "Resume trading", Permission: access.Administer, Writes: true, Idempotent: true, KeepsBodies: true,
			Summary: "Loosen the kill switch of an account or of the organisation. Without account_id it loosens the workspace's paper accounts; a live one must be named.",
		}, s.resume),
	}
}

type haltInput struct {
	AccountID    string       `json:"account_id" max:"200" doc:"Default: every account you reach."`
	State        ledger.State `json:"state" enum:"halted,reduce_only" default:"halted" doc:"reduce_only still lets positions be closed."`
	CancelOrders bool         `json:"cancel_orders" doc:"Also cancel working orders, except deployments' stops."`
	Reason       string       `json:"reason" max:"500"`
	Organisation bool         `json:"organisation" doc:"Admins only: every workspace."`
}

type resumeInput struct {
	AccountID    string       `json:"account_id" max:"200"`
	State        ledger.State `json:"state" enum:"active,reduce_only" default:"active"`
	Reason       string       `json:"reason" max:"500"`
	Organisation bool         `json:"organisation" doc:"Loosen the organisation's switch. Each account keeps its own."`
}

// Switched is the reply of halt_trading and resume_trading.
type Switched struct {
	// State is the loosest in force on what was named.
	State        ledger.State  `json:"state"`
	Accounts     []Standing    `json:"accounts" doc:"The first 100."`
	AccountCount int           `json:"account_count"`
	Organisation ledger.Switch `json:"organisation"`
	Cancelled    int           `json:"cancelled_orders"`
}

// Standing is the kill switch in force on one account.
type Standing struct {
	ledger.Label
	Name  string       `json:"name"`
	State ledger.State `json:"state"`
}

const listedAccounts = 100

// move is a change of kill switches.
type move struct {
	to            ledger.Switch
	loosens       bool
	cancels, wide bool
}

func (m move) apply(from ledger.Switch) ledger.Switch {
	if m.loosens && from.State.Tighter(m.to.State) || !m.loosens && m.to.State.Tighter(from.State) {
		return m.to
	}
	return from
}

func switchTo(call *verb.Call, state ledger.State, reason string) ledger.Switch {
	return ledger.Switch{State: state, Reason: strings.TrimSpace(reason), By: call.Caller.KeyID, At: store.At(call.Now)}
}

func (s *Service) halt(ctx context.Context, call *verb.Call, in haltInput) (Switched, error) {
	return s.move(ctx, call, in.AccountID, move{to: switchTo(call, in.State, in.Reason), cancels: in.CancelOrders, wide: in.Organisation})
}

func (s *Service) resume(ctx context.Context, call *verb.Call, in resumeInput) (Switched, error) {
	return s.move(ctx, call, in.AccountID, move{to: switchTo(call, in.State, in.Reason), loosens: true, wide: in.Organisation})
}

// concerned returns the accounts that a move is about, in the order of their ids, which is that of taking their locks.
func (s *Service) concerned(ctx context.Context, call *verb.Call, name string, m move) ([]*ledger.Account, error) {
	switch c := call.Caller; {
	case m.wide && name != "":
		return nil, fault.Invalid("invalid_arguments", "Give account_id or organisation, not both.").At("organisation")
	case m.wide && !c.Can(access.Administer):
		return nil, c.Require(access.Administer)
	case m.wide && (c.Token || len(c.Workspaces) > 0):
		return nil, fault.Forbidden("organisation_forbidden", "This credential is confined to some workspaces or accounts, so it cannot move the organisation's switch.")
	case m.wide:
		return ledger.Select(ctx, s.DB, `a.org = $1 ORDER BY a.id`, call.Org)
	case name != "":
		a, err := ledger.Find(ctx, s.DB, call, name)
		return []*ledger.Account{a}, err
	}
	if _, err := ledger.First(ctx, s.DB, call); err != nil {
		return nil, err
	}
	accounts, err := ledger.Reached(ctx, s.DB, call)
	return slices.DeleteFunc(accounts, func(a *ledger.Account) bool { return m.loosens && a.Mode() == ledger.Live }), err
}

// move needs no feed and no broker until it is durable, so that neither can hold a halt up.
func (s *Service) move(ctx context.Context, call *verb.Call, name string, m move) (Switched, error) {
	accounts, err := s.concerned(ctx, call, name, m)
	if err != nil {
		return Switched{}, err
	}
	var sittings []*desk.Sitting
	out, err := verb.Commit(ctx, call, func(tx *store.Tx) (out Switched, err error) {
		if out.Organisation, err = s.moveOrg(ctx, tx, call, m); err != nil {
			return out, err
		}
		out.State, out.Accounts, out.AccountCount, sittings = ledger.Halted, []Standing{}, len(accounts), nil
		for _, a := range accounts {
			sitting, err := s.Sit(ctx, tx, a, nil, func(s *desk.Sitting) error { return m.on(ctx, s, &out) })
			if err != nil {
				return out, err
			}
			if sittings = append(sittings, sitting); len(out.Accounts) < listedAccounts {
				out.Accounts = append(out.Accounts, Standing{a.Label(), a.Name, sitting.InForce().State})
			}
			if state := sitting.InForce().State; out.State.Tighter(state) {
				out.State = state
			}
		}
		if m.wide || len(accounts) == 0 {
			out.State = out.Organisation.State
		}
		return out, nil
	})
	for i := 0; i < len(sittings) && err == nil; i++ {
		sittings[i].Deliver(ctx)
	}
	return out, err
}

func (s *Service) moveOrg(ctx context.Context, tx *store.Tx, call *verb.Call, m move) (ledger.Switch, error) {
	if !m.wide {
		return ledger.OrgSwitch(ctx, tx, call.Org)
	}
	now, err := ledger.MoveOrgSwitch(ctx, tx, call.Org, m.apply)
	if err != nil || now != m.to {
		return now, err
	}
	return now, s.Notices.Send(ctx, tx, notify.Notice{Type: m.notice(), Org: call.Org, Data: now, Text: "Every account of " + call.Org + ": " + m.words()})
}

func (m move) on(ctx context.Context, s *desk.Sitting, out *Switched) error {
	if next := m.apply(s.Switch); !m.wide && next != s.Switch {
		s.Switch = next
		s.Tell(m.notice(), Standing{s.Label(), s.Name, next.State}, "%s", m.words())
		if err := s.SaveProfile(ctx); err != nil {
			return err
		}
	}
	if !m.cancels {
		return nil
	}
	cancelled, err := s.CancelAll(ctx, func(*ledger.Order) bool { return true }, "Cancelled by the kill switch.")
	out.Cancelled += len(cancelled)
	return err
}

func (m move) notice() string {
	if m.loosens {
		return "trading.resumed"
	}
	return "trading.halted"
}

func (m move) words() string {
	return strings.TrimSpace("trading is " + string(m.to.State) + ", by " + m.to.By + ". " + m.to.Reason)
}
