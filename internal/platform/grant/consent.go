package grant

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// The states of an organisation's review of a client.
const (
	Pending  = "pending"
	Approved = "approved"
	Revoked  = "revoked"
)

var (
	errShut   = fault.NotFound("Remote access is off. The operator turns it on with ASSAY_REMOTE=true.")
	errHalted = fault.Forbidden("remote_access_halted", "The remote kill switch is engaged, so nothing can be granted until an admin lifts it.")
)

// needs holds the permission without which a scope would allow nothing.
var needs = map[access.Scope]access.Permission{access.WriteResearch: access.Write, access.WriteDocuments: access.Write, access.WriteOrders: access.Trade}

type requestInput struct {
	Request string `json:"request" required:"true" max:"16000" doc:"The query of the authorization request."`
}

// Offer is the reply of review_request: what a person is asked to allow.
type Offer struct {
	ClientID     string `json:"client_id"`
	ClientName   string `json:"client_name"`
	Publisher    string `json:"publisher,omitempty"`
	RedirectHost string `json:"redirect_host"`
	// Local is true where the code goes to a program on the person's own machine.
	Local bool `json:"local"`
	// Scopes are those asked for that the person's role could use.
	Scopes []access.Scope `json:"scopes"`
	Review string         `json:"review" enum:"pending,approved,revoked"`
	// Admitted is true if the client may be granted access as its review stands.
	Admitted bool `json:"admitted"`
	Halted   bool `json:"halted"`
}

func (s *Service) request(ctx context.Context, call *verb.Call, query string) (Request, []access.Scope, error) {
	if !s.Open() {
		return Request{}, nil, errShut
	}
	parameters, err := url.ParseQuery(query)
	if err != nil {
		return Request{}, nil, refuse("invalid_request", "The request's query cannot be read.")
	}
	r, err := s.ReadRequest(ctx, parameters)
	return r, slices.DeleteFunc(r.Scopes, func(scope access.Scope) bool { return needs[scope] != "" && !call.Caller.Can(needs[scope]) }), err
}

func (s *Service) admits(review string) bool {
	return review == Approved || review == Pending && !s.RequireApproval
}

// meet puts a client before an organisation's admins if it is new to them, and returns how
// things stand. It holds off the kill switch and reviews until the transaction ends.
func meet(ctx context.Context, tx *store.Tx, org, clientID string) (review string, halted bool, err error) {
	if err := tx.Lock(ctx, "oauth "+org); err != nil {
		return "", false, err
	}
	if _, err := tx.Exec(ctx, `INSERT INTO oauth_reviews (org, client_id, state) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, org, clientID, Pending); err != nil {
		return "", false, err
	}
	err = tx.QueryRow(ctx, `SELECT state, EXISTS (SELECT 1 FROM oauth_halts WHERE org = $1) FROM oauth_reviews WHERE org = $1 AND client_id = $2`,
		org, clientID).Scan(&review, &halted)
	return review, halted, err
}

// Trusts reports whether an admin of an organisation has approved a client.
func (s *Service) Trusts(ctx context.Context, org, clientID string) bool {
	state, _ := store.Get[string](ctx, s.parts.DB, `SELECT state FROM oauth_reviews WHERE org = $1 AND client_id = $2`, org, clientID) // In doubt it is not.
	return state == Approved
}

func (s *Service) offer(ctx context.Context, call *verb.Call, in requestInput) (Offer, error) {
	r, scopes, err := s.request(ctx, call, in.Request)
	if err != nil {
		return Offer{}, err
	}
	out := Offer{ClientID: r.Client.ID, ClientName: r.Client.Name, Publisher: r.Client.Publisher(), Scopes: scopes}
	to, _ := url.Parse(r.RedirectURI) // It has been checked.
	if out.RedirectHost, out.Local = to.Host, IsLoopback(to.Hostname()); to.Scheme != "http" && to.Scheme != "https" {
		out.RedirectHost, out.Local = to.Scheme+"://"+to.Host, true
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (Offer, error) {
		out.Review, out.Halted, err = meet(ctx, tx, call.Org, r.Client.ID)
		out.Admitted = s.admits(out.Review)
		return out, err
	})
}

type consentInput struct {
	requestInput
	Scopes     []string `json:"scopes" max:"20"`
	Workspaces []string `json:"workspaces" max:"100"`
	Accounts   []string `json:"accounts" max:"100" doc:"The trading accounts that the client may reach."`
	Approve    bool     `json:"approve_client" doc:"An admin approves the client in the same step."`
}

type consented struct {
	GrantID string `json:"grant_id"`
	// Redirect carries the code, so the audit trail does not keep it.
	Redirect string `json:"redirect,omitempty"`
}

func (s *Service) consent(ctx context.Context, call *verb.Call, in consentInput) (consented, error) {
	r, offered, err := s.request(ctx, call, in.Request)
	if err != nil {
		return consented{}, err
	}
	scopes, workspaces, err := s.checkChoice(ctx, call, offered, in)
	if err != nil {
		return consented{}, err
	}
	id := store.NewID(Prefix, call.Now)
	code, hash := access.NewSecret("")
	call.Recorded = consented{GrantID: id}
	return verb.Commit(ctx, call, func(tx *store.Tx) (out consented, err error) {
		review, halted, err := meet(ctx, tx, call.Org, r.Client.ID)
		if err == nil && in.Approve && review == Pending {
			review, err = Approved, setReview(ctx, tx, call.Org, r.Client.ID, Approved)
		}
		switch {
		case err != nil:
			return out, err
		case halted:
			return out, errHalted
		case !s.admits(review):
			return out, fault.Forbidden("client_not_approved", "An admin must approve this client first, under Admin, Remote access.")
		}
		ends := store.At(call.Now.Add(CodeLifetime))
		if _, err := tx.Exec(ctx, `INSERT INTO oauth_grants (id, org, user_id, client_id, name, scopes, workspaces, accounts, created_at, expires_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`, id, call.Org, call.Caller.KeyID, r.Client.ID, r.Client.Name,
			strings.ReplaceAll(Join(scopes), " ", "+"), strings.Join(workspaces, "+"), strings.Join(in.Accounts, "+"), store.At(call.Now), ends); err != nil {
			return out, err
		}
		_, err = tx.Exec(ctx, `INSERT INTO oauth_tickets (hash, grant_id, redirect_uri, challenge, expires_at) VALUES ($1, $2, $3, $4, $5)`,
			hash, id, r.RedirectURI, r.challenge, ends)
		return consented{GrantID: id, Redirect: r.Answer(code, nil)}, err
	})
}

// checkChoice refuses what the person was not offered, and returns their scopes and the ids of their workspaces.
func (s *Service) checkChoice(ctx context.Context, call *verb.Call, offered []access.Scope, in consentInput) (scopes []access.Scope, workspaces []string, err error) {
	switch scopes = among(offered, in.Scopes); {
	case len(scopes) == 0 || len(in.Workspaces) == 0:
		return nil, nil, fault.Invalid("invalid_arguments", "Tick at least one thing that it may do, and one workspace.")
	case len(scopes) != len(in.Scopes):
		return nil, nil, fault.Invalid("invalid_scope", "Only these can be granted here: %s.", Join(offered)).At("scopes")
	case slices.Contains(scopes, access.WriteOrders) && !call.Caller.FreshCode:
		return nil, nil, verb.ErrCodeRequired
	case in.Approve && !call.Caller.Can(access.Administer):
		return nil, nil, call.Caller.Require(access.Administer)
	}
	for _, name := range in.Workspaces {
		workspace, err := s.parts.Identities.Resolve(ctx, call.Caller, name)
		if err != nil {
			return nil, nil, err
		}
		workspaces = append(workspaces, workspace.ID)
	}
	for _, account := range in.Accounts {
		if err := s.parts.CheckAccount(ctx, call.Caller, workspaces, account); err != nil {
			return nil, nil, err
		}
	}
	return scopes, workspaces, nil
}
