package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"golang.org/x/sync/errgroup"
)

var consoleCases = []benchCase{
	{"console", "each page with a million events stored, and a million-bar curve in a browser", timeConsole},
	{"tokens", "calls a second with an OAuth token, against a key", timeTokens},
}

const (
	// longSession is the calls of the session that is shown, at scale 1.
	longSession = 10_000
	pageRounds  = 15
	workspace   = "/w/default/"
)

// namedPage is the path of a page that is timed.
type namedPage struct{ name, path string }

func timeConsole(ctx context.Context, l *lab) (rows []row, err error) {
	for _, db := range l.databases() {
		more, err := l.timePages(ctx, db)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", db, err)
		}
		rows = append(rows, more...)
	}
	return rows, nil
}

func (l *lab) timePages(ctx context.Context, db database) (rows []row, err error) {
	t, err := l.newTrail(ctx, db, max(smallTrail, int(largeTrail*l.scale)))
	if err != nil {
		return nil, err
	}
	long, err := l.inputs("long")
	if err == nil {
		_, err = t.in.importFiles(ctx, long)
	}
	if err == nil {
		err = t.fill(ctx)
	}
	if err != nil {
		return nil, err
	}
	agent, err := t.in.serve(ctx, "analyst")
	if err != nil {
		return nil, err
	}
	defer agent.stop()
	admin, err := t.in.signIn(ctx, agent.server)
	if err != nil {
		return nil, err
	}
	w := &walk{ctx: ctx, agent: agent, admin: admin}
	w.research(int(longSession * l.scale))
	w.trade()
	w.file()
	// The curve is drawn before any page of it has been asked for, so the time includes rebuilding the run.
	w.link("A backtest of a million bars", "backtest_run", object{"spec": crossSpec(symbolsOf(long), 0), "wait_s": 120})
	if w.err != nil {
		return nil, w.err
	}
	seconds, err := admin.draw(ctx, w.pages[len(w.pages)-1].path)
	if err != nil {
		return nil, err
	}
	rows = append(rows, alone("A million-bar curve, first drawn in Chromium, "+string(db), duration, seconds, atMost(1)))
	w.pages = append(w.pages, namedPage{"Prices of a million bars", workspace + "series?symbol=" + symbolsOf(long)[0]},
		namedPage{"An audit event", workspace + "audit/" + t.middle.ID}, namedPage{"Audit trail, by a rare verb", workspace + "audit?verb=" + rareVerb})
	for path := range strings.FieldsSeq(`. sessions calls approvals trading strategies strategies/new runs prices documents skills audit account
		admin/users admin/keys admin/workspaces admin/remote admin/settings`) {
		w.pages = append(w.pages, namedPage{"`/" + strings.TrimPrefix(path, ".") + "`", workspace + strings.TrimPrefix(path, ".")})
	}
	for _, page := range w.pages {
		seconds, err := sample(pageRounds, func(int) (float64, error) {
			shown, err := admin.open(ctx, page.path, nil)
			return shown.seconds, err
		})
		if err != nil {
			return nil, err
		}
		rows = append(rows, alone(page.name+", "+string(db), duration, seconds, atMost(0.05)))
	}
	return rows, nil
}

// walk makes one of everything and notes its page. After a failure it does nothing.
type walk struct {
	ctx   context.Context
	agent client
	admin visitor
	pages []namedPage
	runID string
	err   error
}

// linked is as much of any reply as a walk reads.
type linked struct {
	URL    string `json:"console_url"`
	RunID  string `json:"run_id"`
	Orders []struct {
		ID string `json:"order_id"`
	}
	Deployments []struct {
		ID string `json:"deployment_id"`
	}
	// Facts is a count in one reply, and a list in another.
	Facts json.RawMessage
}

func (w *walk) call(verb string, args object) (out linked) {
	if w.err == nil {
		out, w.err = decode[linked](w.agent.rest(w.ctx, verb, args))
	}
	return out
}

func (w *walk) link(name, verb string, args object) (path string, out linked) {
	out = w.call(verb, args)
	path = strings.TrimPrefix(out.URL, w.admin.origin)
	w.pages = append(w.pages, namedPage{name, path})
	return path, out
}

func (w *walk) post(path string, form url.Values) (out visit) {
	if w.err == nil {
		out, w.err = w.admin.open(w.ctx, path, form)
	}
	return out
}

func (w *walk) research(calls int) {
	session, _ := w.link("A session of 10,000 calls", "session_context", object{"prompt": "Look at everything."})
	w.pages = append(w.pages, namedPage{"Its first calls", session + "?from=evt_"}, namedPage{"Its refused calls", session + "?refused=true"})
	var group errgroup.Group
	group.SetLimit(16)
	for i := 0; i < calls && w.err == nil; i++ {
		group.Go(func() error { _, err := w.agent.getFiveBars(w.ctx); return err })
	}
	w.err = cmp.Or(w.err, group.Wait())
	spec := crossSpec([]string{fiveBars["symbol"].(string)}, 0)
	w.link("A dataset", "market_get_ohlcv", object{"symbol": fiveBars["symbol"]})
	w.link("A skill", "describe_skill", object{"skill_id": "market.quote"})
	w.link("A sweep of 10,000 trials", "backtest_sweep", object{"spec": spec, "grid": object{"fast": span(2, 101, 1), "slow": span(102, 201, 1)}})
	w.link("A strategy", "propose_strategy", object{"spec": spec})
	_, first := w.link("A backtest", "backtest_run", object{"spec": spec})
	w.runID = first.RunID
	second := w.call("backtest_run", object{"spec": crossSpec([]string{fiveBars["symbol"].(string)}, 1)})
	w.pages = append(w.pages, namedPage{"Its bundle", workspace + "runs/" + w.runID + "/bundle"}, namedPage{"A comparison", workspace + "compare?run=" + w.runID + "&run=" + second.RunID})
}

func (w *walk) trade() {
	var bars struct{ Bars []struct{ Date string } }
	if w.err == nil {
		bars, w.err = decode[struct{ Bars []struct{ Date string } }](w.agent.rest(w.ctx, "market_get_ohlcv", object{"symbol": fiveBars["symbol"], "limit": 1}))
	}
	if w.err != nil {
		return
	}
	account := w.post(workspace+"accounts/new", url.Values{"do": {"create"}, "name": {"replay"}, "start": {bars.Bars[0].Date}}).location
	approval, _ := w.link("An approval", "request_promotion", object{"run_id": w.runID, "account_id": "replay"})
	w.post(approval, url.Values{"do": {"approve"}, "note": {"To be timed."}})
	w.call("advance_clock", object{"account_id": "replay", "bars": 500})
	w.pages = append(w.pages, namedPage{"An account", account})
	orders, deployments := w.call("get_order_book", object{"account_id": "replay"}).Orders, w.call("list_deployments", nil).Deployments
	if len(orders) == 0 || len(deployments) == 0 {
		w.err = cmp.Or(w.err, errors.New("the deployment placed no order"))
		return
	}
	w.pages = append(w.pages, namedPage{"An order", workspace + "orders/" + orders[0].ID}, namedPage{"A deployment", workspace + "deployments/" + deployments[0].ID})
}

func (w *walk) file() {
	text := "# Acme Corporation\n\nIn millions of US dollars.\n\n| | FY2023 | FY2022 |\n|-|-|-|\n| Revenue | 1,250 | 1,100 |\n"
	for i := range 300 {
		text += fmt.Sprintf("| Item %c%c | %d | %d |\n", 'A'+i/26, 'a'+i%26, 100+i, 90+i)
	}
	w.link("A document", "ingest", object{"name": "acme.md", "text": text})
	var facts []struct {
		ID string `json:"fact_id"`
	}
	if json.Unmarshal(w.call("facts", object{"question": "revenue"}).Facts, &facts) != nil || len(facts) == 0 {
		w.err = cmp.Or(w.err, errors.New("the document gave no fact"))
		return
	}
	w.pages = append(w.pages, namedPage{"A fact", workspace + "facts/" + facts[0].ID}, namedPage{"A search of documents", workspace + "documents?q=revenue"})
}

// draw returns the seconds from asking a browser for a backtest's page to the frame after its charts were drawn.
func (v visitor) draw(ctx context.Context, path string) (float64, error) {
	ctx, stop := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WindowSize(1360, 860))...)
	defer stop()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	origin, _ := url.Parse(v.origin) // The harness made it.
	for _, cookie := range v.Jar.Cookies(origin) {
		if _, err := chromedp.Call(ctx, network.SetCookie, network.SetCookieParams{Name: cookie.Name, Value: cookie.Value, URL: v.origin}); err != nil {
			return 0, err
		}
	}
	// A person comes to a backtest from another page, in a browser that has started.
	if err := chromedp.Do(ctx, chromedp.Navigate(v.origin+workspace+"runs")); err != nil {
		return 0, err
	}
	began := time.Now()
	if err := chromedp.Do(ctx, chromedp.Navigate(v.origin+path)); err != nil {
		return 0, err
	}
	charts, err := chromedp.Run(ctx, chromedp.Evaluate[int](
		`new Promise(done => requestAnimationFrame(() => setTimeout(() => done(document.querySelectorAll("canvas").length))))`, chromedp.EvalAwaitPromise))
	if err == nil && charts != 3 {
		err = fmt.Errorf("the page drew %d charts, not three", charts)
	}
	return time.Since(began).Seconds(), err
}
