package deploy

import (
	"cmp"
	"context"
	"slices"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/desk"
	"assay/internal/trading/guard"
	"assay/internal/trading/ledger"
)

func (s *Service) controlVerbs() []verb.Verb {
	stopping := func(name, title, summary string) verb.Spec {
		return verb.Spec{
			Name: name, Title: title, Summary: summary, Tier: verb.Orders, Permission: access.Trade, Scope: access.WriteOrders,
			Writes: true, Idempotent: true, Urgent: true, AllowedWhenFrozen: true, KeepsBodies: true,
		}
	}
	stop := stopping("stop_deployment", "Stop a deployment", "Stop a deployment for good. Its positions and their stops become the account's own, unless you close them.")
	stop.AlsoIn, stop.Destructive = []verb.Tier{verb.Trading}, true
	return []verb.Verb{
		verb.New(stop, s.stop),
		verb.New(stopping("pause_deployment", "Pause a deployment", "Keep a deployment from deciding and trading. Its positions and stops stay. Only an admin resumes it."), s.pause),
		verb.New(verb.Spec{
			Name: "resume_deployment", Title: "Resume a deployment", Permission: access.Administer, Writes: true, Idempotent: true, KeepsBodies: true,
			Summary: "Let a paused or reduce-only deployment trade again. It moves to its present target, and its drawdown is measured from here.",
		}, s.resume),
	}
}

// Controlled is the reply of the verbs that stop, pause and resume.
type Controlled struct {
	*Summary
	// Orders are those that close its positions, or the first of them.
	Orders []desk.View `json:"orders,omitempty"`
}

// control runs a change to a deployment that has not been stopped, under its account's lock.
func (s *Service) control(ctx context.Context, call *verb.Call, in reference, priced bool, change func(*trader) ([]*ledger.Order, error)) (out Controlled, err error) {
	d, a, err := s.find(ctx, call, in.DeploymentID)
	if err != nil {
		return out, err
	}
	var prices *desk.Prices
	if priced {
		if a, prices, err = s.Ready(ctx, a, newLive(d).instruments()...); err != nil {
			return out, err
		}
	}
	return desk.Commit(ctx, s.Desk, call, a, prices, func(s *desk.Sitting) (orders []*ledger.Order, err error) {
		a = s.Account
		if err := d.reload(ctx, s.Tx); err != nil || d.Stopped {
			return nil, err
		}
		if orders, err = change(d.at(s)); err != nil {
			return nil, err
		}
		if d.DueAt = 0; !d.Stopped && !a.Replays() {
			d.DueAt = store.At(s.Now)
		}
		return orders, d.save(ctx, s.Tx)
	}, func(orders []*ledger.Order) Controlled {
		if a.HiddenBy(call.AsOf) {
			orders = nil
		}
		return Controlled{d.shown(call, a), verb.Fit(desk.ShowAll(a, orders), verb.PageBytes)}
	})
}

func (t *trader) cancelOwn(ctx context.Context, why string) error {
	_, err := t.s.CancelAll(ctx, func(o *ledger.Order) bool { return o.Deployment == t.ID && o.Owner == "" }, why)
	return err
}

func (s *Service) pause(ctx context.Context, call *verb.Call, in reference) (Controlled, error) {
	return s.control(ctx, call, in, false, func(t *trader) ([]*ledger.Order, error) {
		t.sleeve().Paused = cmp.Or(t.sleeve().Paused, "Paused by "+call.Caller.KeyID+".")
		return nil, t.cancelOwn(ctx, "The deployment was paused.")
	})
}

func (s *Service) resume(ctx context.Context, call *verb.Call, in reference) (Controlled, error) {
	return s.control(ctx, call, in, false, func(t *trader) ([]*ledger.Order, error) {
		if sleeve := t.sleeve(); sleeve.Paused != "" || sleeve.ReduceOnly != "" {
			sleeve.Paused, sleeve.ReduceOnly = "", ""
			t.Behind, t.Problem, t.Peak = true, "", t.s.SleeveEquity(t.ID).Float()
		}
		return nil, nil
	})
}

type stopInput struct {
	reference
	Close bool `json:"close_positions" doc:"Also close its positions at the market."`
}

func (s *Service) stop(ctx context.Context, call *verb.Call, in stopInput) (Controlled, error) {
	return s.control(ctx, call, in.reference, in.Close, func(t *trader) (orders []*ledger.Order, err error) {
		if err := t.cancelOwn(ctx, "The deployment was stopped."); err != nil {
			return nil, err
		}
		if in.Close {
			if orders, err = t.closeAll(ctx, call); err != nil {
				return nil, err
			}
		}
		t.Stopped, t.StoppedAt, t.Final, t.Plan = true, store.At(t.s.Now), t.sleeve(), nil
		t.s.Dissolve(t.ID)
		return orders, nil
	})
}

func (t *trader) closeAll(ctx context.Context, call *verb.Call) ([]*ledger.Order, error) {
	s := t.s
	held := slices.DeleteFunc(slices.Clone(s.Positions), func(p *ledger.Position) bool { return p.Deployment != t.ID })
	orders, err := s.Closing(ctx, held, "stop_deployment")
	if err != nil || len(orders) == 0 {
		return nil, err
	}
	s.Number(orders)
	for _, o := range orders {
		o.Owner, o.Session, o.Strategy = call.Caller.Owner(), call.Session, t.terms.Backtest.Name
	}
	if _, err := s.Judge(guard.Request{Orders: orders, Overrides: desk.Overrides(call)}); err != nil {
		refusal := *fault.From(err)
		refusal.Message += " The deployment was not stopped; without close_positions it will be."
		return nil, &refusal
	}
	s.Journal(orders)
	return orders, s.Release(ctx)
}
