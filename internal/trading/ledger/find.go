package ledger

import (
	"context"
	"slices"
	"strings"

	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

// FirstName is the name of the paper account that a workspace gets on first use.
const FirstName = "paper"

// NewPaper returns a paper account as it is until an admin says otherwise. Its costs are a backtest's.
func NewPaper(org, workspace, name string) *Account {
	return &Account{Org: org, Workspace: workspace, Name: name, Profile: Profile{
		Broker: PaperBroker, Currency: "USD", Exchange: broker.US, Product: broker.Delivery, Feed: LiveFeed,
		Deposit: money.Int(100_000), Costs: Costs{FeeBps: money.Int(5), SlippageBps: money.Int(5)}, Limits: DefaultLimits(Paper),
	}}
}

// First returns the workspace's first account, making it if this is its first use. Call it outside any transaction.
func First(ctx context.Context, db *store.DB, call *verb.Call) (*Account, error) {
	for {
		found, err := Select(ctx, db, `a.workspace_id = $1 AND a.name = $2`, call.Workspace, FirstName)
		if err != nil {
			return nil, err
		} else if len(found) > 0 {
			return found[0], nil
		}
		if err := db.Write(ctx, func(tx *store.Tx) error {
			_, err := Insert(ctx, tx, NewPaper(call.Org, call.Workspace, FirstName), call.Now)
			return err
		}); err != nil {
			return nil, err
		}
	}
}

// Find returns an account that the caller reaches, by its id or its name, or the caller's default if that is empty.
// It may make the first account, so call it outside any transaction.
func Find(ctx context.Context, db *store.DB, call *verb.Call, name string) (*Account, error) {
	var found []*Account
	var err error
	if name = strings.TrimSpace(name); name != "" {
		found, err = Select(ctx, db, `a.workspace_id = $1 AND (a.id = $2 OR a.name = $2)`, call.Workspace, name)
	} else {
		found, err = Select(ctx, db, `a.id = COALESCE((SELECT account_id FROM default_accounts WHERE workspace_id = $1 AND owner = $2),
			(SELECT id FROM accounts WHERE workspace_id = $1 AND name = $3))`, call.Workspace, call.Caller.Owner(), FirstName)
	}
	if err == nil && len(found) == 0 && (name == "" || name == FirstName) {
		found = make([]*Account, 1)
		found[0], err = First(ctx, db, call)
	}
	switch {
	case err != nil:
		return nil, err
	case len(found) > 0 && found[0].Reaches(call.Caller):
		return found[0], nil
	case name != "":
		return nil, NoAccount(name)
	}
	// A token that was given one paper account means that one. A live one is never a default unless a person has made it so.
	reached, err := Reached(ctx, db, call)
	if reached = slices.DeleteFunc(reached, func(a *Account) bool { return a.Mode() == Live }); err == nil && call.Caller.Token && len(reached) == 1 {
		return reached[0], nil
	} else if err != nil {
		return nil, err
	}
	return nil, NoAccount("default")
}

// Reached returns the workspace's accounts that the caller reaches, oldest first.
func Reached(ctx context.Context, r store.Reader, call *verb.Call) ([]*Account, error) {
	all, err := Select(ctx, r, `a.workspace_id = $1 ORDER BY a.id`, call.Workspace)
	return slices.DeleteFunc(all, func(a *Account) bool { return !a.Reaches(call.Caller) }), err
}

// NamedOrReached returns the account that a call names, or if it names none all that the caller reaches. Call it outside any transaction.
func NamedOrReached(ctx context.Context, db *store.DB, call *verb.Call, name string) ([]*Account, error) {
	if name == "" {
		return Reached(ctx, db, call)
	}
	a, err := Find(ctx, db, call, name)
	return []*Account{a}, err
}

// IDs returns the ids of accounts as a query's arguments. There is always one, as SQL has no empty list.
func IDs(accounts []*Account) []any {
	ids := []any{""}
	for _, a := range accounts {
		ids = append(ids, a.ID)
	}
	return ids
}

// SetDefault makes an account the one that serves an owner who names none.
func SetDefault(ctx context.Context, tx *store.Tx, a *Account, owner string) error {
	_, err := tx.Exec(ctx, `INSERT INTO default_accounts (workspace_id, owner, account_id) VALUES ($1, $2, $3)
		ON CONFLICT (workspace_id, owner) DO UPDATE SET account_id = excluded.account_id`, a.Workspace, owner, a.ID)
	return err
}

// FindOrder returns an order of an account that the caller reaches, and that account.
func FindOrder(ctx context.Context, r store.Reader, call *verb.Call, id string) (*Order, *Account, error) {
	o, err := GetOrder(ctx, r, strings.TrimSpace(id))
	if err != nil {
		return nil, nil, err
	}
	a, err := Get(ctx, r, o.Account)
	if err != nil {
		return nil, nil, err
	}
	if a.Workspace != call.Workspace || !a.Reaches(call.Caller) {
		return nil, nil, NoOrder(id)
	}
	return o, a, a.Visible(call)
}
