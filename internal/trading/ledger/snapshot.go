package ledger

import (
	"context"
	"maps"
	"slices"
	"strings"

	fastjson "github.com/go-json-experiment/json"
	lru "github.com/hashicorp/golang-lru/v2"

	"assay/internal/platform/store"
)

// snapshot is an account's balance and open orders as one Save left them, kept so that they need not be decoded again.
// It serves only a reader who finds the very same text stored, whose Revision stands for the orders. It is never changed.
type snapshot struct {
	stored  string
	balance Balance
	open    []*Order
}

// rememberedAccounts bounds the snapshots. One with the most open orders takes about 4 MB.
const rememberedAccounts = 32

// snapshots holds the latest of each account by its id. New refuses only a size below one.
var snapshots, _ = lru.New[string, *snapshot](rememberedAccounts)

// profiles holds those that were read last, by their stored text.
var profiles, _ = lru.New[string, Profile](rememberedAccounts)

// readProfile gives the account its profile. The limits are shared, since they are only ever replaced.
func (a *Account) readProfile(stored []byte) error {
	p, known := profiles.Get(string(stored))
	if !known {
		if err := fastjson.Unmarshal(stored, &p); err != nil {
			return err
		}
		profiles.Add(string(stored), p)
	}
	a.Profile, a.Grants = p, slices.Clone(p.Grants)
	return nil
}

// recall gives the account its balance from a snapshot, if there is one of the stored text.
func (a *Account) recall(stored []byte) bool {
	s, ok := snapshots.Get(a.ID)
	if ok = ok && s.stored == string(stored); ok {
		a.Balance, a.snapshot = s.balance.clone(), s
	}
	return ok
}

// remember keeps a snapshot of the book as it has just been stored. Written holds its changed orders that are still open.
func (b *Book) remember(stored string, written []*Order) {
	open := slices.DeleteFunc(slices.Clone(b.read), func(o *Order) bool { return b.changed[o.ID] != nil })
	open = append(open, written...)
	slices.SortFunc(open, func(x, y *Order) int { return strings.Compare(x.ID, y.ID) })
	b.snapshot = &snapshot{stored, b.clone(), open}
	snapshots.Add(b.ID, b.snapshot)
}

// OpenOrders returns the account's orders that have not ended, oldest first. They are no older than its balance, and must not be changed.
func (a *Account) OpenOrders(ctx context.Context, r store.Reader) ([]*Order, error) {
	if a.snapshot != nil {
		return a.snapshot.open, nil
	}
	return OpenOrders(ctx, r, a.ID)
}

// clone returns a balance that shares nothing with this one.
func (b *Balance) clone() Balance {
	c := *b
	c.Positions, c.Claims, c.Sleeves, c.Minute.Orders = copies(b.Positions), copies(b.Claims), maps.Clone(b.Sleeves), maps.Clone(b.Minute.Orders)
	for id, sleeve := range c.Sleeves {
		c.Sleeves[id] = new(*sleeve)
	}
	return c
}

// copies returns a shallow copy of each of some values.
func copies[T any](all []*T) []*T {
	values, out := make([]T, len(all)), make([]*T, len(all))
	for i, v := range all {
		values[i], out[i] = *v, &values[i]
	}
	return out
}
