package desk

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"assay/internal/platform/blob"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/ledger"
)

const (
	// RepeatWindow is how long the same call by the same caller counts as a repeat.
	RepeatWindow = 120 * time.Second
	// likeCalls is how many of the latest like calls are looked through for one that stands.
	likeCalls = 20
)

// repeated returns the print of a call, and the orders of the latest like call just before it that came to something.
func (s *Sitting) repeated(ctx context.Context, call *verb.Call, sub Submission) (mark string, earlier []*ledger.Order, err error) {
	// On a replay, the same order on a later bar is another order.
	encoded, err := json.Marshal([]any{s.ID, call.Caller.Owner(), s.Clock, sub.Asked})
	if err != nil {
		return "", nil, fmt.Errorf("encode an order: %w", err)
	}
	if mark = blob.Hash(encoded)[:32]; call.Keyed && s.Mode() == ledger.Paper {
		return mark, nil, nil
	}
	// SQLite plans a query anew each time if its limit is an argument.
	batches, err := store.Select[string](ctx, s.Tx, `SELECT id FROM orders WHERE print = $1 AND print <> '' AND id >= $2 ORDER BY id DESC LIMIT `+strconv.Itoa(likeCalls),
		mark, store.FirstID("ord", s.Now.Add(-RepeatWindow)))
	if err != nil {
		return "", nil, fmt.Errorf("look for a repeat: %w", err)
	}
	for _, batch := range batches {
		if earlier, err = s.batch(ctx, batch); err != nil || slices.ContainsFunc(earlier, stands) && under(earlier, sub.Products) {
			return mark, earlier, err
		}
	}
	return mark, nil, nil
}

// stands reports whether an order has had a fill, or may yet.
func stands(o *ledger.Order) bool { return !o.Status.Final() || o.Filled.Sign() > 0 }

// under reports whether some orders have the products that a call names for them.
func under(orders []*ledger.Order, products []string) bool {
	for i, product := range products {
		if product != "" && product != orders[i].Product {
			return false
		}
	}
	return true
}

// batch returns the book's own copies of the orders of one call.
func (s *Sitting) batch(ctx context.Context, id string) ([]*ledger.Order, error) {
	orders, err := ledger.Batch(ctx, s.Tx, s.ID, id)
	for i := 0; i < len(orders) && err == nil; i++ {
		orders[i], err = s.Order(ctx, orders[i].ID)
	}
	return orders, err
}
