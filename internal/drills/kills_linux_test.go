package drills

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/store"
	"assay/internal/research/skill/catalogue"
	"assay/internal/testenv"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/money"
)

var (
	kills = flag.Int("kills", 6, "how many processes each drill kills")
	seed  = flag.Uint64("seed", 1, "chooses the victims, the pauses and the calls")
)

// ordeal is a mixed load, and the record of what was acknowledged under it.
type ordeal struct {
	t           *testing.T
	env         apptest.Env
	log         apptest.Buffer
	broker      *brokertest.Server
	paper, live string

	serial       atomic.Int64
	stopped      atomic.Bool
	callers      sync.WaitGroup
	mu           sync.Mutex
	acknowledged []acknowledgement
	unanswered   int
}

type acknowledgement struct {
	tool  string
	n     int
	reply apptest.Reply
}

func newOrdeal(t *testing.T, env apptest.Env) *ordeal {
	// The broker is on loopback, so the install cannot be offline. Every provider is led to a dead end.
	nowhere := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(nowhere.Close)
	env = env.With("ASSAY_OFFLINE", "false", "ASSAY_API_KEYS", adminKey+":local:admin", "ASSAY_LOG_LEVEL", "warn")
	for _, provider := range catalogue.Providers() {
		env = env.With(provider.Setting("URL"), nowhere.URL)
	}
	o := &ordeal{t: t, env: env, broker: brokertest.Open("alpaca", time.Now)}
	t.Cleanup(o.broker.Close)
	t.Cleanup(func() {
		if log := o.log.String(); t.Failed() {
			t.Log("the end of the log:\n" + log[max(0, len(log)-6000):])
		}
	})
	return o
}

// prepare stores prices, and opens a paper account and a live one in coins, whose market never shuts.
func (o *ordeal) prepare(url string) {
	t, admin := o.t, &apptest.Client{URL: url, Key: adminKey, Surface: "rest"}
	admin.Call(t, "import_bars", args{"symbol": "ACME", "text": apptest.Prices(1700, 50)})
	o.paper = admin.Call(t, "create_account", args{"name": "replay", "start": "2020-03-02", "cash": 1e9}).Text("account_id")
	o.live = admin.Call(t, "create_account", args{
		"name": "live", "broker": "alpaca", "url": o.broker.URL, "credentials": args{"api_key": brokertest.Key, "api_secret": brokertest.Secret},
		"grant":  admin.Do(t, http.MethodGet, "/v1/audit/events", nil).Text("events.0.caller_key_id"),
		"limits": args{"max_order_value": 1e6, "max_daily_loss": 1e5, "approval_threshold": 1e7, "max_orders_per_minute": 1e5},
	}).Text("account_id")
}

// next returns a call that its number tells from every other. Only a key that was granted the live account trades there.
func (o *ordeal) next(random *rand.Rand, n int, granted bool) (tool string, a args) {
	switch pick := random.IntN(12); {
	case pick < 3:
		return "import_bars", args{"symbol": fmt.Sprint("S", n), "text": apptest.Prices(30, float64(n))}
	case pick < 5:
		return "doc_ingest", args{"name": fmt.Sprint(n, ".md"), "entity": fmt.Sprint("E", n), "text": report(n), "wait_s": 0}
	case pick < 6:
		return "backtest_run", args{"spec": apptest.Cross("ACME", 2+n%50, 60+n%500), "wait_s": 0}
	case pick < 7:
		a = crosses("ACME", 10+490*(random.IntN(8)/7))
		a["wait_s"] = 0
		return "backtest_sweep", a
	case pick < 9 && granted:
		return "place_order", args{"account_id": o.live, "symbol": "BTC/USD", "exchange": brokertest.Bitcoin.Exchange, "action": "BUY", "quantity": money.New(int64(10_000+n), -5)}
	case pick < 10:
		return "place_order", args{"account_id": o.paper, "symbol": "ACME", "action": "BUY", "quantity": n}
	}
	return "list_runs", args{"limit": 1}
}

// load starts a caller who sends each try to any of some processes, and repeats a call under its key until it is answered.
func (o *ordeal) load(granted bool, through ...*process) {
	random := rand.New(rand.NewPCG(*seed, uint64(o.serial.Add(1))))
	o.callers.Go(func() {
		for ; !o.stopped.Load(); time.Sleep(50 * time.Millisecond) {
			n := int(o.serial.Add(1))
			tool, a := o.next(random, n, granted)
			if tool != "list_runs" {
				a["idempotency_key"] = fmt.Sprint(n)
			}
			encoded, _ := json.Marshal(a) // They are plain values.
			ctx, cancel := context.WithTimeout(o.t.Context(), time.Minute)
			reply, tries := apptest.Reply{}, 0
			for ; (reply.Status == 0 || reply.Status == http.StatusServiceUnavailable) && ctx.Err() == nil; tries++ {
				time.Sleep(time.Duration(min(tries, 10)) * 20 * time.Millisecond)
				reply = through[random.IntN(len(through))].call(ctx, tool, encoded)
			}
			if cancel(); reply.Status != http.StatusOK {
				o.t.Errorf("%s %d: %d %s", tool, n, reply.Status, reply.Body)
				return
			}
			o.mu.Lock()
			o.acknowledged, o.unanswered = append(o.acknowledged, acknowledgement{tool, n, reply}), o.unanswered+tries-1
			o.mu.Unlock()
		}
	})
}

// endure kills processes at random, with some other disasters spread among the kills, and then checks the install.
func (o *ordeal) endure(victims []*process, disasters ...func()) {
	defer o.callers.Wait()
	defer o.stopped.Store(true)
	random, total := rand.New(rand.NewPCG(*seed, 0)), len(disasters)
	for killed := 0; killed < *kills || len(disasters) > 0; {
		time.Sleep(time.Duration(100+random.IntN(700)) * time.Millisecond)
		if len(disasters) > 0 && killed >= *kills*(total-len(disasters)+1)/(total+1) {
			disasters[0]()
			disasters = disasters[1:]
		} else if victims[random.IntN(len(victims))].kill() {
			killed++
		}
	}
	o.stopped.Store(true)
	o.callers.Wait()
	o.audit()
}

func (o *ordeal) audit() {
	t, db := o.t, open(o.t, o.env).Dispatcher().DB
	apptest.Eventually(t, "no run is left unfinished", func() bool { return count(t, db, `SELECT COUNT(*) FROM runs WHERE finished_at = 0`) == 0 })
	// The one way in which a run may fail is by having been in too many of the processes killed.
	failures, err := store.Select[string](t.Context(), db, `SELECT error FROM runs WHERE state <> 'succeeded'`)
	check(t, err)
	if slices.ContainsFunc(failures, func(failure string) bool { return !strings.Contains(failure, "run_crashed") }) {
		t.Errorf("runs failed: %v", failures)
	}
	acknowledged := map[string]int{}
	for _, a := range o.acknowledged {
		acknowledged[a.tool]++
		once := func(query string, value any) {
			if n := count(t, db, `SELECT COUNT(*) FROM `+query, value); n != 1 {
				t.Errorf("%s %d is %d times in %s", a.tool, a.n, n, query)
			}
		}
		switch {
		case a.tool == "import_bars":
			once(`series WHERE symbol = $1`, fmt.Sprint("S", a.n))
		case a.tool == "place_order":
			once(`orders WHERE id = $1`, a.reply.Text("order_id"))
		case a.tool != "list_runs":
			once(`runs WHERE id = $1`, a.reply.Text("run_id"))
		}
		if a.tool != "list_runs" {
			once(`idempotency i JOIN audit_events e ON e.org = i.org AND e.id = i.event_id WHERE i.key = $1`, fmt.Sprint(a.n))
		}
		if a.reply.Header != nil {
			once(`audit_events WHERE org = 'local' AND request_id = $1`, a.reply.Header.Get("X-Request-Id"))
		}
	}
	for query, want := range map[string]int{
		`orders`: acknowledged["place_order"], `runs`: acknowledged["doc_ingest"] + acknowledged["backtest_run"] + acknowledged["backtest_sweep"],
		`documents WHERE added > 0`: count(t, db, `SELECT COUNT(*) FROM runs WHERE kind = 'ingest' AND state = 'succeeded'`),
	} {
		if got := count(t, db, `SELECT COUNT(*) FROM `+query); got != want {
			t.Errorf("%d %s, want %d", got, query, want)
		}
	}
	sent := map[string]bool{}
	o.broker.Do(func(s *brokertest.State) {
		for _, order := range s.Orders {
			if sent[order.Quantity.String()] {
				t.Errorf("the broker has two orders for %s", order.Quantity)
			}
			sent[order.Quantity.String()] = true
		}
	})
	if requests := len(o.broker.Requests("place")); requests != len(sent) {
		t.Errorf("%d orders were sent in %d requests", len(sent), requests)
	}
	// A backup reads every blob that a row names, and checks it against its hash.
	o.env.MustRun(t, "backup", filepath.Join(t.TempDir(), "after.backup"))
	t.Logf("%d kills, %d tries unanswered, %d runs given up, %d orders at the broker; acknowledged: %v\n%s",
		*kills, o.unanswered, len(failures), len(sent), acknowledged, o.env.MustRun(t, "audit", "verify"))
}

func TestAFirmLosesNothingToKillsAndOutages(t *testing.T) {
	t.Parallel()
	url, crashPostgres := ownPostgres(t)
	storage := cableTo(t, testenv.S3(t))
	o := newOrdeal(t, inBucket(apptest.NewEnv(t, url), storage.Addr().String(), ""))
	var all []*process
	for _, role := range []string{"worker", "worker", "all", "api", "api"} {
		p, url := serverProcess(t, machine(t, o.env), role, &o.log)
		if all = append(all, p); role == "all" {
			o.prepare(url)
		}
	}
	for range 4 {
		o.load(true, all[2:]...)
	}
	o.endure(all, crashPostgres, func() {
		storage.pull(true)
		time.Sleep(2 * time.Second)
		storage.pull(false)
	})
}

func TestALaptopLosesNothingToKills(t *testing.T) {
	t.Parallel()
	o := newOrdeal(t, apptest.NewEnv(t, ""))
	server, url := serverProcess(t, o.env, "all", &o.log)
	o.prepare(url)
	all := []*process{server, stdioProcess(t, o.env, &o.log), stdioProcess(t, o.env, &o.log), commandProcess(t, o.env, &o.log)}
	for _, p := range all {
		o.load(p == server, p)
	}
	o.endure(all)
}

func TestAFullDiskGives503AndRecovers(t *testing.T) {
	t.Parallel()
	disk := t.TempDir()
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=96m"); err != nil {
		t.Skipf("needs the right to mount a small disk: %v", err)
	}
	t.Cleanup(func() { check(t, syscall.Unmount(disk, syscall.MNT_DETACH)) })
	server := apptest.New(t, "ASSAY_DATA_DIR", disk)
	c := server.As(t, "local")
	importing := func(i int) args {
		return args{"symbol": fmt.Sprint("S", i), "text": apptest.Prices(300, float64(10+i))}
	}
	c.Call(t, "import_bars", importing(0))
	c.Call(t, "list_accounts", nil)
	check(t, server.Dispatcher().DB.KeepReserve())
	filler := filepath.Join(disk, "filler")
	if os.WriteFile(filler, make([]byte, 96<<20), 0o600) == nil {
		t.Fatal("the disk is not full")
	}
	for i := 1; i < 4; i++ {
		if reply := c.Try(t, "import_bars", importing(i)); reply.Status != http.StatusServiceUnavailable {
			t.Errorf("%d %s", reply.Status, reply.Body)
		}
	}
	c.Call(t, "halt_trading", nil)
	check(t, os.Remove(filler))
	apptest.Eventually(t, "it has recovered", func() bool { return c.Try(t, "import_bars", importing(4)).Status == http.StatusOK })
	if symbols := c.Call(t, "session_context", nil).Number("symbol_count"); symbols != 2 {
		t.Errorf("%v symbols are stored", symbols)
	}
	server.MustRun(t, "audit", "verify")
}
