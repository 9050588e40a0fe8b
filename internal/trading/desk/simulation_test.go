package desk_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/store"
	"assay/internal/trading/broker"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
	"assay/internal/trading/tradingtest"
)

var (
	operations = flag.Int("operations", 1200, "how many operations the simulation makes")
	seed       = flag.Uint64("seed", 1, "the seed of the simulation")
)

type (
	args  = tradingtest.Args
	world = tradingtest.World
)

// Everything trades at one price, so that the limit on a position's value is one on its quantity.
var (
	price = money.Int(100)
	coins = []string{"BTC/USD", "ETH/USD", "SOL/USD"}
)

const (
	mostHeld = 30
	callers  = 4
	// restarts is how often the servers are stopped and started.
	restarts = 6
)

type simulation struct {
	*world
	t           *testing.T
	broker      *flaky
	second      *apptest.App
	paper, live string

	mu sync.Mutex
	// placed holds the order that each key was answered with, and recent some calls that may be made again.
	placed  map[string]string
	recent  []recentCall
	answers map[string]int
}

type recentCall struct {
	caller    *access.Caller
	verb      string
	arguments args
	order     string
}

func TestNoOrderIsDoubledOrLostAndNoLimitPassed(t *testing.T) {
	tradingtest.EachDatabase(t, func(t *testing.T, w *world) {
		s := newSimulation(t, w)
		for round := range restarts {
			var all sync.WaitGroup
			for caller := range callers {
				random := rand.New(rand.NewPCG(*seed, uint64(round*callers+caller)))
				all.Go(func() {
					for i := 0; i < (*operations+restarts*callers-1)/restarts/callers && !t.Failed(); i++ {
						s.operate(random, caller)
					}
				})
			}
			all.Wait()
			w.CheckBooks(t, s.paper)
			w.CheckBooks(t, s.live)
			s.second.Stop()
			w.Restart(t, time.Duration(round)*time.Minute)
			s.connect()
		}
		s.settle()
		s.check()
		t.Logf("answers: %v; faults: %v", s.answers, s.broker.faults)
	})
}

func newSimulation(t *testing.T, w *world) *simulation {
	s := &simulation{world: w, t: t, placed: map[string]string{}, answers: map[string]int{}}
	s.broker = &flaky{
		Exchange: brokertest.NewExchange(w.Now), t: t, random: rand.New(rand.NewPCG(*seed, 0)), byClient: map[string]*brokertest.Order{}, faults: map[string]int{},
	}
	s.broker.Slow = true
	for _, symbol := range coins {
		s.broker.Prices[broker.Key{Symbol: symbol, Exchange: broker.Coins}] = price
		w.Market.SetQuote(symbol[:3]+"-USD", tradingtest.Quote{Last: 100, Bid: 100, Ask: 100})
	}
	s.connect()
	limits := args{"max_position_value": 100 * mostHeld, "max_order_value": 1000, "max_daily_loss": 1e6, "approval_threshold": 1e6, "max_orders_per_minute": 1e6}
	s.paper = w.Account(t, args{"limits": limits, "cash": 1e6})
	s.live = w.Account(t, args{"broker": "alpaca", "limits": limits, "grant": []string{"key_0", "key_1", "key_2", "key_3"}})
	return s
}

// connect starts a second server on the install, and gives both the flaky broker.
func (s *simulation) connect() {
	s.second = s.Another(s.t, s.Env)
	for _, app := range []*apptest.App{s.App, s.second} {
		app.Desk().Vendors["alpaca"] = broker.Vendor{
			Currency: "USD", Exchange: broker.Coins, Lacks: func(broker.Connection) string { return "" }, Connect: func(broker.Connection) broker.Broker { return s.broker },
		}
	}
}

func (s *simulation) pass(d time.Duration) {
	s.Pass(d)
	s.second.Advance(d)
}

func (s *simulation) operate(random *rand.Rand, who int) {
	on := []*apptest.App{s.App, s.second}[random.IntN(2)]
	c := recentCall{caller: &access.Caller{KeyID: fmt.Sprint("key_", who), Org: "local", Role: access.Analyst}, verb: "place_order"}
	account := []string{s.paper, s.live, s.live}[random.IntN(3)]
	c.arguments = tradingtest.Order(account, []string{"BUY", "SELL"}[random.IntN(2)], 1+random.IntN(10), coins[random.IntN(len(coins))])
	s.mu.Lock()
	earlier := c
	if len(s.recent) > 0 {
		earlier = s.recent[random.IntN(len(s.recent))]
	}
	s.mu.Unlock()
	switch roll := random.IntN(100); {
	case roll < 25:
	case roll < 35:
		c.arguments["price_type"], c.arguments["price"] = "LIMIT", 100
	case roll < 39:
		delete(c.arguments, "idempotency_key")
	case roll < 43:
		c.verb, c.arguments["split_size"] = "place_split_order", 3
	case roll < 47:
		c.verb, c.arguments["position_size"] = "place_smart_order", random.IntN(21)-10
	case roll < 62:
		c = earlier
	case roll < 74:
		c.verb, c.arguments = "cancel_order", args{"order_id": cmp.Or(earlier.order, "none")}
	case roll < 80:
		c.verb, c.arguments = "modify_order", args{"order_id": cmp.Or(earlier.order, "none"), "quantity": 1 + random.IntN(10)}
	case roll < 82:
		c.verb, c.arguments = []string{"cancel_all_orders", "close_all_positions"}[roll%2], args{"account_id": account}
	case roll < 83:
		c.verb, c.arguments = "halt_trading", args{"account_id": account, "state": []string{"halted", "reduce_only"}[random.IntN(2)], "cancel_orders": random.IntN(2) == 0}
	case roll < 88:
		c.caller, c.verb, c.arguments = tradingtest.Person(), "resume_trading", args{"account_id": account}
	case roll < 92:
		c.verb, c.arguments = "get_position_book", args{"account_id": account}
	default:
		s.pass(time.Duration(random.IntN(1500)) * time.Millisecond)
		if err := on.Desk().Work(s.t.Context(), s.Now()); err != nil {
			s.t.Error(err)
		}
		return
	}
	died := new(bool)
	if reply := s.CallOn(context.WithValue(s.t.Context(), mortal{}, died), s.t, on, c.caller, c.verb, c.arguments); reply.Status == 200 || !*died {
		s.note(c, reply)
	}
}

// note requires that a key is always answered with the same order.
func (s *simulation) note(c recentCall, reply apptest.Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answers[cmp.Or(reply.Text("detail.guard"), reply.Text("detail.type"), reply.Text("status"), "ok")]++
	key, keyed := c.arguments["idempotency_key"].(string)
	if c.order = reply.Text("order_id"); reply.Status == 500 {
		s.t.Errorf("%s: %s", c.verb, reply.Body)
	}
	if reply.Status != 200 || !keyed {
		return
	}
	if first, again := s.placed[key]; again && first != c.order {
		s.t.Errorf("the key %s was answered with %s and then with %s", key, first, c.order)
	}
	s.placed[key], s.recent = c.order, append(s.recent[max(len(s.recent)-20, 0):], c)
}

// settle ends the faults and cancels everything, and gives the workers time to learn what happened.
func (s *simulation) settle() {
	s.broker.Do(func(*brokertest.State) { s.broker.calm = true })
	s.Admin.Call(s.t, "halt_trading", args{"cancel_orders": true})
	for range 5 {
		s.pass(time.Minute)
		s.Admin.Call(s.t, "reconcile_account", args{"account_id": s.live})
	}
}

func (s *simulation) check() {
	t, ctx, db := s.t, s.t.Context(), s.Desk().DB
	orders, err := ledger.SelectOrders(ctx, db, `account_id IN ($1, $2)`, s.live, s.paper)
	if err != nil {
		t.Fatal(err)
	}
	journal, found := map[string]bool{"": true}, 0
	s.broker.Do(func(*brokertest.State) {
		for _, o := range orders {
			journal[o.ID] = true
			switch theirs := s.broker.byClient[o.ID]; {
			case !o.Status.Final():
				t.Errorf("%s is still %s: %v", o.ID, o.Status, o.History)
			case theirs != nil:
				if found++; !report(theirs).Filled.Equal(o.Filled) || theirs.Status != o.Status {
					t.Errorf("%s is %s with %s filled, and at the broker %+v: %v", o.ID, o.Status, o.Filled, report(theirs), o.History)
				}
			case o.Account == s.live && o.Filled.Sign() > 0:
				t.Errorf("%s is filled, and the broker never had it", o.ID)
			}
		}
	})
	if found != s.broker.Count() || found < *operations/20 {
		t.Errorf("the journal has %d of the broker's %d orders", found, s.broker.Count())
	}
	for key, id := range s.placed {
		if !journal[id] {
			t.Errorf("the order %s, which answered the key %s, is lost", id, key)
		}
	}
	if found, err := store.Select[string](ctx, db, `SELECT message FROM incidents`); err != nil || len(found) > 0 {
		t.Errorf("reconciliation found %q, %v", found, err)
	}
	held := map[string]money.Decimal{}
	for _, trade := range s.Trades(t, s.paper, true) {
		if held[trade.Symbol] = held[trade.Symbol].Add(trade.Change); held[trade.Symbol].Abs().Above(money.Int(mostHeld)) {
			t.Fatalf("the paper account came to hold %s of %s", held[trade.Symbol], trade.Symbol)
		}
	}
	s.CheckBooks(t, s.paper)
	s.CheckBooks(t, s.live)
	a, err := ledger.Get(ctx, db, s.live)
	if err != nil {
		t.Fatal(err)
	}
	s.broker.Do(func(theirs *brokertest.State) {
		if !a.Cash.Equal(theirs.Cash) || !a.Equity().Equal(theirs.Equity()) || len(a.Positions) != len(theirs.Positions) {
			t.Errorf("the journal has cash %s in equity %s, and the broker %s in %s", a.Cash, a.Equity(), theirs.Cash, theirs.Equity())
		}
	})
}
