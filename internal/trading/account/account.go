// Package account holds the verbs that make, show, limit and halt trading accounts.
package account

import (
	"context"
	"slices"

	"assay/internal/platform/access"
	"assay/internal/platform/session"
	"assay/internal/platform/verb"
	"assay/internal/trading/approval"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// Service serves the verbs about accounts.
type Service struct{ *desk.Desk }

// New returns the service, and has it carry out decisions on going live.
func New(d *desk.Desk) *Service {
	s := &Service{d}
	d.Approvals.Handle(approval.GoLive, approval.Handler{Describe: s.describeGoLive, Decide: s.decideGoLive})
	return s
}

// Verbs returns the verbs about accounts.
func (s *Service) Verbs() []verb.Verb {
	return slices.Concat([]verb.Verb{s.listVerb(), s.alertVerb()}, s.bookVerbs(), s.haltVerbs(), s.adminVerbs(), s.incidentVerbs(), s.analyzerVerbs())
}

// View is an account as replies show it. It never holds a secret.
type View struct {
	ledger.Label
	Name     string `json:"name"`
	Broker   string `json:"broker"`
	Currency string `json:"currency"`
	Exchange string `json:"exchange"`
	Product  string `json:"product"`
	Feed     string `json:"feed,omitempty"`
	// FeedAccountID is the live account whose broker gives a paper account its prices.
	FeedAccountID string `json:"feed_account_id,omitempty"`
	// Sandbox marks a live account at a broker's own paper endpoint.
	Sandbox bool `json:"sandbox,omitempty"`
	// State is the tighter of the account's kill switch, which is Switch, and its organisation's.
	State  ledger.State  `json:"state" enum:"active,reduce_only,halted"`
	Switch ledger.Switch `json:"kill_switch"`
	Limits ledger.Limits `json:"limits"`
	// AllowedCount is how many symbols are allowed. Only an admin is shown more than the first of them.
	AllowedCount int          `json:"allowed_symbol_count,omitempty"`
	Costs        ledger.Costs `json:"costs,omitzero"`
	// Cash and Equity are as last seen. A replay that the as_of hides has neither.
	Cash   *money.Decimal `json:"cash,omitempty"`
	Equity *money.Decimal `json:"equity,omitempty"`
	desk.Freshness
	Default bool `json:"default,omitempty"`
	// URL and Grants are shown to admins.
	URL    string   `json:"url,omitempty"`
	Grants []string `json:"grants,omitempty"`
}

// allowedBytes bounds the allowed symbols in an agent's reply. An admin edits the list, and needs it whole.
const allowedBytes = 4000

func show(call *verb.Call, a *ledger.Account) View {
	v := View{
		Label: a.Label(), Name: a.Name, Broker: a.Broker, Currency: a.Currency, Exchange: a.Exchange, Product: a.Product, Feed: a.Feed,
		FeedAccountID: a.FeedAccount, Sandbox: a.Sandbox, State: a.InForce().State, Switch: a.Switch.Shown(), Limits: a.Limits, Costs: a.Costs,
	}
	if !a.HiddenBy(call.AsOf) {
		v.Cash, v.Equity, v.Freshness = new(a.Cash), new(a.Equity()), desk.FreshnessOf(a)
	}
	if v.AllowedCount = len(a.Limits.AllowedSymbols); call.Caller.Can(access.Administer) && !call.Caller.Token {
		v.URL, v.Grants = a.URL, a.Grants
	} else {
		v.Limits.AllowedSymbols = verb.Fit(a.Limits.AllowedSymbols, allowedBytes)
	}
	return v
}

// List is the reply of list_accounts.
type List struct {
	Accounts     []View        `json:"accounts"`
	Organisation ledger.Switch `json:"organisation" doc:"The organisation's kill switch."`
	NextCursor   *string       `json:"next_cursor"`
}

func (s *Service) listVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "list_accounts", Title: "List trading accounts", Tier: verb.Account, Permission: access.Read, Scope: access.ReadAccount,
		Summary: "List the accounts that you reach: paper or live, with their limits, kill switch and equity as last seen.",
	}, s.list)
}

func (s *Service) list(ctx context.Context, call *verb.Call, in verb.Page) (out List, err error) {
	views, err := s.views(ctx, call)
	if err != nil {
		return out, err
	}
	if out.Accounts, out.NextCursor, err = desk.Page(in, views); err != nil {
		return out, err
	}
	out.Organisation, err = ledger.OrgSwitch(ctx, s.DB, call.Org)
	return out, err
}

func (s *Service) views(ctx context.Context, call *verb.Call) ([]View, error) {
	if _, err := ledger.First(ctx, s.DB, call); err != nil {
		return nil, err
	}
	accounts, err := ledger.Reached(ctx, s.DB, call)
	if err != nil {
		return nil, err
	}
	// A token may have no default, and then none is marked.
	usual, _ := ledger.Find(ctx, s.DB, call, "")
	views := make([]View, len(accounts))
	for i, a := range accounts {
		views[i] = show(call, a)
		views[i].Default = usual != nil && usual.ID == a.ID
	}
	return views, nil
}

// Describe is the session.Part that lists the caller's accounts.
func (s *Service) Describe(ctx context.Context, call *verb.Call) (map[string]any, error) {
	type brief struct {
		ledger.Label
		Name     string       `json:"name"`
		Currency string       `json:"currency"`
		Feed     string       `json:"feed,omitempty"`
		Clock    string       `json:"clock,omitempty"`
		State    ledger.State `json:"state"`
		Default  bool         `json:"default,omitempty"`
	}
	if !call.Caller.Has(access.ReadAccount) {
		return map[string]any{}, nil
	}
	views, err := s.views(ctx, call)
	briefs := make([]brief, len(views))
	for i, v := range views {
		briefs[i] = brief{v.Label, v.Name, v.Currency, v.Feed, v.Clock, v.State, v.Default}
	}
	return map[string]any{"accounts": verb.Fit(briefs, session.PartBytes/4), "account_count": len(briefs)}, err
}
