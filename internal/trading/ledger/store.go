package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	fastjson "github.com/go-json-experiment/json"

	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/trading/money"
)

const selectAccounts = `SELECT a.id, a.org, a.workspace_id, a.name, a.profile, a.secrets, a.balance, a.due_at, o.frozen, COALESCE(h.switch, '{}')
	FROM accounts a JOIN organisations o ON o.name = a.org LEFT JOIN trading_halts h ON h.org = a.org WHERE `

// Select returns the accounts that meet a condition on the table a.
func Select(ctx context.Context, r store.Reader, where string, args ...any) ([]*Account, error) {
	// Watching for cancellation would cost more than the look-up.
	rows, err := r.Query(context.WithoutCancel(ctx), selectAccounts+where, args...)
	if err != nil {
		return nil, fmt.Errorf("select accounts: %w", err)
	}
	defer rows.Close()
	var accounts []*Account
	for rows.Next() {
		a := new(Account)
		var profile, balance, halt sql.RawBytes
		if err := rows.Scan(&a.ID, &a.Org, &a.Workspace, &a.Name, &profile, &a.Secrets, &balance, &a.DueAt, &a.Frozen, &halt); err != nil {
			return nil, fmt.Errorf("scan an account: %w", err)
		}
		if !a.recall(balance) {
			err = fastjson.Unmarshal(balance, &a.Balance)
		}
		if err := errors.Join(err, a.readProfile(profile), fastjson.Unmarshal(halt, &a.OrgSwitch)); err != nil {
			return nil, fmt.Errorf("decode account %s: %w", a.ID, err)
		}
		accounts = append(accounts, a)
	}
	return accounts, rows.Err()
}

// Get returns an account by its id, whoever's it is.
func Get(ctx context.Context, r store.Reader, id string) (*Account, error) {
	accounts, err := Select(ctx, r, `a.id = $1`, id)
	if err != nil {
		return nil, err
	}
	if len(accounts) == 0 {
		return nil, NoAccount(id)
	}
	return accounts[0], nil
}

// NoAccount is the refusal for an account that does not exist, or that the caller does not reach.
func NoAccount(name string) error {
	return fault.NotFound("There is no account %s that this credential reaches; list_accounts shows those it does, and an admin grants live ones.",
		fault.Quote(name)).At("account_id")
}

// Insert stores a new account, and reports false if its name is taken.
func Insert(ctx context.Context, tx *store.Tx, a *Account, now time.Time) (bool, error) {
	a.ID, a.Cash = store.NewID("acc", now), a.Deposit
	added, err := tx.Exec(ctx, `INSERT INTO accounts (id, org, workspace_id, name, profile, secrets, balance, due_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT DO NOTHING`, a.ID, a.Org, a.Workspace, a.Name, text(a.Profile), a.Secrets, text(a.Balance), a.DueAt)
	if err != nil {
		return false, fmt.Errorf("insert an account: %w", err)
	}
	return added > 0, nil
}

// text encodes one of this package's own values, which hold nothing that JSON cannot.
func text(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// SaveProfile stores a change to the account's profile or secrets.
func (b *Book) SaveProfile(ctx context.Context) error {
	_, err := b.Tx.Exec(ctx, `UPDATE accounts SET profile = $1, secrets = $2 WHERE id = $3`, text(b.Profile), b.Secrets, b.ID)
	return err
}

// Save stores the balance, and every order and fill that is new or changed. It is called once.
func (b *Book) Save(ctx context.Context) error {
	if slices.ContainsFunc(b.amounts(), money.Decimal.TooLong) {
		return fault.Invalid("amount_too_large", "An amount or a price on the account %s would have more than 18 digits before the point or 40 after it, which is the limit. "+
			"Check its prices, stop its deployments, or use a new account.", fault.Quote(b.Name))
	}
	open, err := b.saveOrders(ctx)
	if err != nil {
		return err
	}
	for i := range b.Fills {
		f := &b.Fills[i]
		_, err := b.Tx.Exec(ctx, `INSERT INTO fills (account_id, `+fillColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`,
			b.ID, f.ID, f.OrderID, f.DeploymentID, string(f.Kind), f.Symbol, f.Exchange, f.Product, f.Change, f.Price, f.Fee, f.Cash, f.At)
		if err != nil {
			return fmt.Errorf("store a fill: %w", err)
		}
	}
	stored := text(b.Balance)
	if b.snapshot != nil && b.snapshot.stored == stored && b.DueAt == b.dueAt {
		return nil
	}
	if _, err := b.Tx.Exec(ctx, `UPDATE accounts SET balance = $1, due_at = $2 WHERE id = $3`, stored, b.DueAt, b.ID); err != nil {
		return fmt.Errorf("store a balance: %w", err)
	}
	b.remember(stored, open)
	return nil
}

// amounts returns the figures that come from prices or grow by compounding. An account could not be read again if one were too long.
// Its equity is among them, since the next day begins with that.
func (b *Book) amounts() []money.Decimal {
	all := make([]money.Decimal, 0, 3*len(b.Positions)+len(b.Sleeves)+16)
	all = append(all, b.Equity(), b.Cash, b.Realized, b.Fees, b.Today.Equity, b.Today.Turnover, b.Today.Costs, b.Funds.Cash, b.Funds.Equity, b.Funds.Available)
	for _, p := range b.Positions {
		all = append(all, p.Quantity, p.Cost, p.Mark)
	}
	for _, c := range b.Claims {
		all = append(all, c.Mark)
	}
	for _, sleeve := range b.Sleeves {
		all = append(all, sleeve.Cash, sleeve.Fees)
	}
	for _, o := range b.changed {
		all = append(all, o.Quantity, o.Price, o.Trigger, o.Reference, o.Quoted, o.Value, o.AveragePrice)
	}
	return all
}

// saveOrders stores the changed orders, and returns those that are open as they would be read again.
func (b *Book) saveOrders(ctx context.Context) (open []*Order, err error) {
	if len(b.changed) > 0 {
		b.Revision = rand.Text()
	}
	for _, o := range b.changed {
		body := text(o)
		if err = b.saveOrder(ctx, o, body); err == nil && !o.Status.Final() {
			var again *Order
			again, err = decodeOrder([]byte(body))
			open = append(open, again)
		}
		if err != nil {
			return nil, fmt.Errorf("store order %s: %w", o.ID, err)
		}
	}
	return open, nil
}

func (b *Book) saveOrder(ctx context.Context, o *Order, body string) (err error) {
	open := 1
	if o.Status.Final() {
		open = 0
	}
	if o.stored {
		_, err = b.Tx.Exec(ctx, `UPDATE orders SET broker_id = $1, status = $2, open = $3, body = $4 WHERE id = $5`, o.BrokerID, string(o.Status), open, body, o.ID)
		return err
	}
	_, err = b.Tx.Exec(ctx, `INSERT INTO orders (id, account_id, deployment_id, batch, print, broker_id, symbol, status, open, body)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`, o.ID, b.ID, cmp.Or(o.Deployment, o.Former), o.Batch, o.Print, o.BrokerID, o.Instrument.Symbol, string(o.Status), open, body)
	return err
}

func decodeOrder(body []byte) (*Order, error) {
	o := &Order{stored: true}
	err := fastjson.Unmarshal(body, o)
	// Its copies share these, and one that adds to them must get its own.
	o.History, o.Fills, o.Checks = slices.Clip(o.History), slices.Clip(o.Fills), slices.Clip(o.Checks)
	return o, err
}

// SelectOrders returns the orders that meet a condition.
func SelectOrders(ctx context.Context, r store.Reader, where string, args ...any) ([]*Order, error) {
	rows, err := r.Query(context.WithoutCancel(ctx), `SELECT body FROM orders WHERE `+where, args...)
	if err != nil {
		return nil, fmt.Errorf("select orders: %w", err)
	}
	defer rows.Close()
	var orders []*Order
	for rows.Next() {
		var body sql.RawBytes
		if err := rows.Scan(&body); err != nil {
			return nil, fmt.Errorf("scan an order: %w", err)
		}
		o, err := decodeOrder(body)
		if err != nil {
			return nil, fmt.Errorf("decode an order: %w", err)
		}
		orders = append(orders, o)
	}
	return orders, rows.Err()
}

// OpenOrders returns an account's orders that have not ended, oldest first.
func OpenOrders(ctx context.Context, r store.Reader, account string) ([]*Order, error) {
	return SelectOrders(ctx, r, `account_id = $1 AND open = 1 ORDER BY id`, account)
}

// Batch returns the orders of one call, in their order.
func Batch(ctx context.Context, r store.Reader, account, batch string) ([]*Order, error) {
	return SelectOrders(ctx, r, `account_id = $1 AND id >= $2 AND batch = $2 ORDER BY id`, account, batch)
}

// GetOrder returns an order by its id, whoever's it is.
func GetOrder(ctx context.Context, r store.Reader, id string) (*Order, error) {
	orders, err := SelectOrders(ctx, r, `id = $1`, id)
	if err != nil {
		return nil, err
	}
	if len(orders) == 0 {
		return nil, NoOrder(id)
	}
	return orders[0], nil
}

// NoOrder is the refusal for an order that does not exist, or is not the caller's to see.
func NoOrder(id string) error {
	return fault.NotFound("There is no order %s; get_order_book lists them.", fault.Quote(id)).At("order_id")
}

const fillColumns = `id, order_id, deployment_id, kind, symbol, exchange, product, change, price, fee, cash, at`

// SelectFills returns the fills that meet a condition.
func SelectFills(ctx context.Context, r store.Reader, where string, args ...any) ([]Fill, error) {
	fills, err := store.Select[Fill](ctx, r, `SELECT `+fillColumns+` FROM fills WHERE `+where, args...)
	if err != nil {
		return nil, fmt.Errorf("select fills: %w", err)
	}
	return fills, nil
}
