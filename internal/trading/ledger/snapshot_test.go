package ledger_test

import (
	"errors"
	"testing"

	"assay/internal/platform/store"
	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
	"assay/internal/trading/tradingtest"
)

func TestChangesThatAreRolledBackAreNotRemembered(t *testing.T) {
	t.Parallel()
	tradingtest.EachDatabase(t, func(t *testing.T, w *tradingtest.World) {
		w.Quote("AAA", tradingtest.Quote{Last: 100})
		account := w.Account(t, tradingtest.Args{"limits": tradingtest.Args{"max_orders_per_minute": 10}})
		w.Agent.Call(t, "place_order", tradingtest.Order(account, "BUY", 10, "AAA"))
		w.Agent.Call(t, "place_order", tradingtest.Order(account, "BUY", 5, "AAA", "price_type", "LIMIT", "price", 95))
		undo := errors.New("undo")
		for _, saved := range []bool{false, true, false} {
			err := w.Desk().DB.Write(t.Context(), func(tx *store.Tx) error {
				b, err := ledger.Lock(t.Context(), tx, "local", account, w.Now())
				if err != nil {
					return err
				}
				if len(b.Open) != 1 || b.Open[0].Quantity.String() != "5" || len(b.Open[0].History) != 2 || b.Positions[0].Quantity.String() != "10" || b.Minute.Orders["other"] != 0 {
					t.Errorf("the book has kept a change: %+v", b)
				}
				b.Positions[0].Quantity, b.Open[0].Quantity, b.Minute.Orders["other"] = money.One, money.One, 1
				if b.Set(b.Open[0], broker.New, "Changed."); saved {
					err = b.Save(t.Context())
				}
				return errors.Join(err, undo)
			})
			if !errors.Is(err, undo) {
				t.Fatal(err)
			}
		}
	})
}

func TestAnotherProcessesChangeToAnOrderIsSeen(t *testing.T) {
	t.Parallel()
	w := tradingtest.New(t)
	w.Agent.Call(t, "import_bars", tradingtest.Args{"symbol": "AAA", "text": "date,close\n2020-01-02,100\n2020-01-03,100"})
	account := w.Account(t, tradingtest.Args{"start": "2020-01-02"})
	id := w.Agent.Call(t, "place_order", tradingtest.Order(account, "BUY", 5, "AAA")).Text("order_id")
	// Nothing but the order changes, and this process is left with what it knew before.
	restore := ledger.KeepSnapshot(account)
	w.Agent.Call(t, "cancel_order", tradingtest.Args{"order_id": id})
	restore()
	tradingtest.Expect(t, w.Agent.Call(t, "advance_clock", tradingtest.Args{"account_id": account}), "fills", 0)
}
