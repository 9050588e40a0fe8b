package account

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
)

func (s *Service) incidentVerbs() []verb.Verb {
	return []verb.Verb{
		verb.New(verb.Spec{
			Name: "list_incidents", Title: "List incidents", Tier: verb.Account, Permission: access.Read, Scope: access.ReadAccount,
			Summary: "List what reconciliation has found on live accounts and a person should see: unknown orders, outside orders, overfills and differences in positions.",
		}, s.incidents),
		verb.New(verb.Spec{
			Name: "resolve_incident", Title: "Resolve an incident", Permission: access.Administer, Writes: true, KeepsBodies: true, AllowedWhenFrozen: true,
			Summary: "Mark an incident as seen. For an unknown order, say what the broker's own screen shows: the order's id there, or that it has ended or was never placed.",
		}, s.resolve),
		verb.New(verb.Spec{
			Name: "reconcile_account", Title: "Reconcile an account", Permission: access.Administer, Fetches: true,
			Summary: "Hold an account against its broker or its feed now, without waiting for the schedule.",
		}, s.reconcile),
		verb.New(verb.Spec{
			Name: "broker_login", Title: "Sign in to a broker", Permission: access.Administer, Writes: true, Fetches: true, AllowedWhenFrozen: true,
			Summary: "The daily login at Kite. Without a token it returns the login_url to open; with the one that Kite then sends back, it stores the day's session.",
		}, s.login),
	}
}

type incidentsInput struct {
	AccountID string `json:"account_id" max:"200" doc:"Default: every account you reach."`
	Resolved  bool   `json:"resolved" doc:"List those that have been resolved, in place of the open ones."`
	verb.Page
}

// Incidents is the reply of list_incidents.
type Incidents struct {
	Incidents  []desk.Incident `json:"incidents"`
	NextCursor *string         `json:"next_cursor"`
}

const selectIncidents = `SELECT id, account_id, kind, subject, message, created_at, resolved_at, resolved_by, note FROM incidents WHERE `

func (s *Service) incidents(ctx context.Context, call *verb.Call, in incidentsInput) (out Incidents, err error) {
	if err := in.CheckID("inc"); err != nil {
		return out, err
	}
	accounts, err := ledger.NamedOrReached(ctx, s.DB, call, in.AccountID)
	if err != nil {
		return out, err
	}
	state, size := `resolved_at = 0`, in.Size(desk.UsualRows)
	if in.Resolved {
		state = `resolved_at > 0`
	}
	args := store.Args{in.Before(), size + 1}
	query := selectIncidents + state + ` AND id < $1 AND account_id IN ` + args.List(ledger.IDs(accounts)...) + ` ORDER BY id DESC LIMIT $2`
	rows, err := store.Select[desk.Incident](ctx, s.DB, query, args...)
	if err != nil {
		return out, fmt.Errorf("select incidents: %w", err)
	}
	out.Incidents, out.NextCursor = verb.Cut(in.Page, rows, size, func(i desk.Incident) string { return i.ID })
	return out, nil
}

type resolveInput struct {
	IncidentID string `json:"incident_id" required:"true" max:"200"`
	BrokerID   string `json:"broker_order_id" max:"100" doc:"For an unknown order that the broker has: its id there. Its fills are then booked."`
	NotWorking bool   `json:"not_working" doc:"For an unknown order that was never placed, or has ended. Any fill then shows as a difference in positions."`
	Note       string `json:"note" max:"2000"`
}

func (s *Service) resolve(ctx context.Context, call *verb.Call, in resolveInput) (out desk.Incident, err error) {
	absent := fault.NotFound("There is no incident %s; list_incidents shows them.", fault.Quote(in.IncidentID)).At("incident_id")
	if out, err = store.Get[desk.Incident](ctx, s.DB, selectIncidents+`id = $1`, strings.TrimSpace(in.IncidentID)); store.IsNoRows(err) {
		return out, absent
	} else if err != nil {
		return out, err
	}
	a, err := ledger.Find(ctx, s.DB, call, out.AccountID)
	if err != nil {
		return out, absent
	}
	out.ResolvedAt, out.ResolvedBy, out.Note = store.At(call.Now), call.Caller.KeyID, in.Note
	out, err = desk.Commit(ctx, s.Desk, call, a, nil, func(sitting *desk.Sitting) ([]*ledger.Order, error) {
		if out.Kind == desk.UnknownOrder {
			if err := sitting.Resolve(ctx, out.Subject, strings.TrimSpace(in.BrokerID), in.NotWorking, call.Caller.KeyID); err != nil {
				return nil, err
			}
		}
		_, err := sitting.Tx.Exec(ctx, `UPDATE incidents SET resolved_at = $1, resolved_by = $2, note = $3 WHERE id = $4 AND resolved_at = 0`,
			out.ResolvedAt, out.ResolvedBy, out.Note, out.ID)
		return nil, err
	}, func([]*ledger.Order) desk.Incident { return out })
	if err == nil && in.BrokerID != "" {
		_, _, err = s.Poll(ctx, a)
	}
	return out, err
}

func (s *Service) reconcile(ctx context.Context, call *verb.Call, in desk.Choice) (View, error) {
	a, err := ledger.Find(ctx, s.DB, call, in.AccountID)
	var outage error
	if err == nil && a.Mode() == ledger.Live {
		a, outage, err = s.Reconcile(ctx, a)
	} else if err == nil {
		a, err = s.Refresh(ctx, a)
	}
	if err != nil {
		return View{}, err
	}
	return show(call, a), outage
}

type loginInput struct {
	AccountID string `json:"account_id" required:"true" max:"200"`
	// The audit trail removes a member of this name.
	Token string `json:"token" max:"1000" doc:"The request_token, or the whole address that Kite sent the browser to."`
}

// Login is the reply of broker_login.
type Login struct {
	ledger.Label
	LoginURL string `json:"login_url"`
	SignedIn bool   `json:"signed_in" doc:"True if this call stored a session."`
}

func (s *Service) login(ctx context.Context, call *verb.Call, in loginInput) (out Login, err error) {
	a, err := ledger.Find(ctx, s.DB, call, in.AccountID)
	if err != nil {
		return out, err
	}
	line, err := s.Line(ctx, a)
	if err != nil {
		return out, err
	}
	daily, ok := line.Broker.(broker.DailyLogin)
	if !ok || a.Mode() == ledger.Paper {
		return out, broker.Unsupported("The broker "+a.Broker, "be signed in to from here, as it has no daily login")
	}
	out, token := Login{Label: a.Label(), LoginURL: daily.LoginURL()}, strings.TrimSpace(in.Token)
	if u, err := url.Parse(token); err == nil && u.Query().Has("request_token") {
		token = u.Query().Get("request_token")
	}
	if token == "" {
		return out, nil
	}
	session, err := daily.Login(ctx, token)
	if err != nil {
		return out, err
	}
	out.SignedIn = true
	return desk.Commit(ctx, s.Desk, call, a, nil, func(sitting *desk.Sitting) ([]*ledger.Order, error) {
		s.setSecrets(sitting.Account, broker.Secrets{AccessToken: session}, new(fault.List))
		sitting.Problem = ""
		return nil, sitting.SaveProfile(ctx)
	}, func([]*ledger.Order) Login { return out })
}
