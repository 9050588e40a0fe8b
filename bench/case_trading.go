package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"assay/internal/trading/broker/brokertest"
)

var tradingCases = []benchCase{
	{"orders", "a guarded paper order, with and without 100,000 before it", timePaperOrders},
	{"live-orders", "a live order, to a broker that answers at once", timeLiveOrders},
}

const (
	// orderTarget is half of OpenAlgo's published 2.9 ms, in seconds.
	orderTarget = 0.0014
	// timedOrders is how many orders a median is taken over, and pastOrders how many a full journal has at scale 1.
	timedOrders = 1000
	pastOrders  = 100_000
	// heldSymbols is how many positions the account has while it is timed.
	heldSymbols = 10
	// Each of liveAccounts takes liveBurst timed orders, which with its first and its reconciliation fit in one burst of Alpaca's rate.
	liveAccounts, liveBurst = 150, 3
	// liveSyncs counts a live order's commits: the journal with the turn under the rate, and the broker's answer with the reply.
	liveSyncs = 2
)

// serveQuotes stands in for a provider that quotes every symbol at 100.
func (l *lab) serveQuotes() string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var quotes []object
		for symbol := range strings.SplitSeq(r.URL.Query().Get("symbols"), ",") {
			quotes = append(quotes, object{"symbol": symbol, "regularMarketPrice": 100, "bid": 99.99, "ask": 100.01, "currency": "USD", "regularMarketTime": time.Now().Unix()})
		}
		_ = json.NewEncoder(w).Encode(object{"quoteResponse": object{"result": quotes}}) // An order without its quote fails the case.
	}))
	l.later(func() error { server.Close(); return nil })
	return server.URL
}

// trader places orders on one account, each under a new key.
type trader struct {
	client
	account string
	// symbols are traded in turn, and status is what each order must come back as.
	symbols []string
	status  string
	placed  int
}

// order makes two purchases for each sale, so that most orders face every guard.
func (t *trader) order(ctx context.Context) (float64, error) {
	t.placed++
	args := object{"account_id": t.account, "symbol": t.symbols[t.placed%len(t.symbols)], "action": "BUY", "quantity": 1 + float64(t.placed)/1e6, "idempotency_key": fmt.Sprint(t.account, t.placed)}
	if (t.placed-1)/len(t.symbols)%3 == 2 {
		args["action"] = "SELL"
	}
	r, err := t.tool(ctx, "place_order", args)
	got, err := decode[struct{ Status string }](r, err)
	if err == nil && got.Status != t.status {
		err = fmt.Errorf("the order is not %s: %s", t.status, r.body)
	}
	return r.seconds, err
}

// fillJournal places orders, a hundred to a call.
func (t *trader) fillJournal(ctx context.Context, orders int) error {
	for i := range orders / 100 {
		args := object{"account_id": t.account, "symbol": t.symbols[0], "action": []string{"BUY", "SELL"}[i%2], "quantity": 100, "split_size": 1, "idempotency_key": fmt.Sprint("past ", i)}
		if _, err := t.rest(ctx, "place_split_order", args); err != nil {
			return err
		}
	}
	return nil
}

// syncTrial returns a trial of the disk's time to flush what a commit writes, in a file that is rewritten as the database's log is.
func (l *lab) syncTrial() (trial, error) {
	const commitBytes, logBytes = 64 << 10, 16 << 20
	dir, err := l.folder()
	if err != nil {
		return nil, err
	}
	file, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return nil, err
	}
	l.later(file.Close)
	_, err = file.Write(make([]byte, logBytes))
	return func(round int) (float64, error) {
		_, err := file.WriteAt(make([]byte, commitBytes), int64(round*commitBytes%logBytes))
		began := time.Now()
		err = errors.Join(err, file.Sync())
		return time.Since(began).Seconds(), err
	}, errors.Join(err, file.Sync())
}

// paperTrader serves a new install with a paper account under every limit.
func (l *lab) paperTrader(ctx context.Context, quotes string) (*trader, error) {
	c, err := l.tradingServer(ctx, "ASSAY_PROVIDER_YAHOO_URL="+quotes)
	if err != nil {
		return nil, err
	}
	t, err := newTrader(ctx, c, object{"name": "timed", "cash": 1e9})
	for i := 0; i < heldSymbols && err == nil; i++ {
		t.symbols, t.status = append(t.symbols, "S"+strconv.Itoa(i)), "filled"
	}
	return t, err
}

func (l *lab) tradingServer(ctx context.Context, settings ...string) (c client, err error) {
	in, err := l.install(ctx, sqlite)
	if err != nil {
		return c, err
	}
	return in.serve(ctx, "admin", append(settings, "ASSAY_OFFLINE=false")...)
}

func newTrader(ctx context.Context, c client, account object) (*trader, error) {
	account["limits"] = object{
		"max_order_value": 1e6, "max_order_quantity": 1e4, "max_position_value": 1e8, "max_daily_turnover": 1e12, "max_daily_loss": 1e8,
		"max_orders_per_minute": 1e7, "approval_threshold": 1e6,
	}
	made, err := decode[struct {
		ID string `json:"account_id"`
	}](c.rest(ctx, "create_account", account))
	return &trader{client: c, account: made.ID}, err
}

func timePaperOrders(ctx context.Context, l *lab) ([]row, error) {
	quotes := l.serveQuotes()
	fresh, err := l.paperTrader(ctx, quotes)
	if err != nil {
		return nil, err
	}
	full, err := l.paperTrader(ctx, quotes)
	if err != nil {
		return nil, err
	}
	past := int(pastOrders * l.scale)
	if err := full.fillJournal(ctx, past); err != nil {
		return nil, err
	}
	flush, err := l.syncTrial()
	if err != nil {
		return nil, err
	}
	seconds, err := sampleInTurn(timedOrders, func(int) (float64, error) { return fresh.order(ctx) }, func(int) (float64, error) { return full.order(ctx) }, flush)
	if err != nil {
		return nil, err
	}
	return []row{
		beside("Paper order over MCP, less one sync", duration, seconds[0]-seconds[2], "OpenAlgo, as published", 0.0029, target{}).judge(seconds[0]-seconds[2], atMost(orderTarget), duration),
		alone("The disk's sync", duration, seconds[2], target{}),
		beside(fmt.Sprintf("The same order after %d others, sync included", past), duration, seconds[1], "a new account", seconds[0], atMost(1.1)),
	}, nil
}

// liveTrader opens an account at a new stand-in for Alpaca, and places its first order. A coin's market never closes.
func (l *lab) liveTrader(ctx context.Context, c client, name string) (*trader, error) {
	alpaca := brokertest.Open("alpaca", time.Now)
	l.later(func() error { alpaca.Close(); return nil })
	t, err := newTrader(ctx, c, object{"name": name, "broker": "alpaca", "url": alpaca.URL, "credentials": object{"api_key": brokertest.Key, "api_secret": brokertest.Secret}})
	if err == nil {
		t.symbols, t.status = []string{brokertest.Bitcoin.Symbol}, "filled"
		_, err = t.order(ctx)
	}
	return t, err
}

// standInTrial returns a trial of the time that a stand-in for Alpaca itself takes over an order.
func (l *lab) standInTrial(ctx context.Context) trial {
	alpaca := brokertest.Open("alpaca", time.Now)
	l.later(func() error { alpaca.Close(); return nil })
	c := client{server: &server{url: alpaca.URL}, header: http.Header{"Apca-Api-Key-Id": {brokertest.Key}, "Apca-Api-Secret-Key": {brokertest.Secret}}}
	return func(round int) (float64, error) {
		r, err := c.send(ctx, http.MethodPost, "/v2/orders", object{
			"client_order_id": fmt.Sprint(round), "symbol": brokertest.Bitcoin.Symbol, "qty": "1", "side": "buy", "type": "market", "time_in_force": "gtc",
		})
		return r.seconds, err
	}
}

func timeLiveOrders(ctx context.Context, l *lab) ([]row, error) {
	c, err := l.tradingServer(ctx)
	if err != nil {
		return nil, err
	}
	flush, err := l.syncTrial()
	if err != nil {
		return nil, err
	}
	var t *trader
	seconds, err := sampleInTurn(liveAccounts*liveBurst, func(round int) (_ float64, err error) {
		if t == nil || t.placed > liveBurst {
			if t, err = l.liveTrader(ctx, c, fmt.Sprint("live ", round)); err != nil {
				return 0, err
			}
		}
		return t.order(ctx)
	}, flush, l.standInTrial(ctx))
	if err != nil {
		return nil, err
	}
	overhead := seconds[0] - liveSyncs*seconds[1]
	return []row{
		beside("Live order over MCP, less two syncs", duration, overhead, "OpenAlgo, as published", 0.0029, target{}).judge(overhead, atMost(orderTarget), duration),
		alone("The same, syncs included", duration, seconds[0], target{}),
		alone("An order sent straight to the fake, whose time both include", duration, seconds[2], target{}),
	}, nil
}
