package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
)

var soakFor = flag.Duration("soak", time.Minute, "how long the case soak lasts; its targets are set for 15m")

var opsCases = []benchCase{
	{"workers", "a million-cell sweep on one worker and on two, and another organisation's reads meanwhile", timeWorkers},
	{"soak", "memory and goroutines under a steady mixed load", timeSoak},
}

// inRole starts a server of the install. A worker has one core, and yields it to any other process.
func (in *install) inRole(ctx context.Context, role string) (*server, error) {
	return in.listen(ctx, func(ctx context.Context, port string) *exec.Cmd {
		cmd := in.assay(ctx, "serve", "--role", role, "--addr", "127.0.0.1:"+port)
		if role == "worker" {
			return command(ctx, append(cmd.Env, "GOMAXPROCS=1"), "nice", append([]string{"-n", "19"}, cmd.Args...)...)
		}
		return cmd
	})
}

// millionCells returns the arguments of the largest sweep there may be.
func millionCells(symbols []string, round int) object {
	return object{"spec": crossSpec(symbols, round), "grid": object{"fast": span(2, 1001, 1), "slow": span(1002, 2001, 1)}, "wait_s": 120}
}

// firm is a new install on PostgreSQL with a server of calls, some workers, and one symbol's prices.
func (l *lab) firm(ctx context.Context, workers int) (in *install, c client, symbols []string, err error) {
	paths, err := l.inputs("sweep")
	if err == nil {
		in, err = l.install(ctx, postgres)
	}
	if err == nil {
		_, err = in.importFiles(ctx, paths)
	}
	if err == nil {
		c.key, err = in.createKey(ctx, "analyst")
	}
	for i := 0; i < workers && err == nil; i++ {
		_, err = in.inRole(ctx, "worker")
	}
	if err == nil {
		c.server, err = in.inRole(ctx, "api")
	}
	return in, c, symbolsOf(paths), err
}

func timeWorkers(ctx context.Context, l *lab) ([]row, error) {
	if l.postgres == "" {
		log.Print("workers needs -postgres")
		return nil, nil
	}
	var (
		in      *install
		c       client
		symbols []string
		seconds [2]float64
		hashes  [2]string
	)
	for i := range seconds {
		var err error
		if in, c, symbols, err = l.firm(ctx, i+1); err != nil {
			return nil, err
		}
		r, err := succeeded(c.tool(ctx, "backtest_sweep", millionCells(symbols, 0)))
		result, err := decode[struct {
			Hash string `json:"result_hash"`
		}](r, err)
		if err != nil {
			return nil, err
		}
		seconds[i], hashes[i] = r.seconds, result.Hash
	}
	if hashes[0] != hashes[1] || hashes[0] == "" {
		return nil, fmt.Errorf("one worker gave %q, and two %q", hashes[0], hashes[1])
	}
	idle, busy, err := timeNeighbour(ctx, in, c, symbols)
	return []row{
		faster("A million cells on two one-core workers", seconds[1], peer{Name: "one worker", Seconds: seconds[0]}, atLeast(1.7)),
		beside("Another organisation's reads while the workers are full: 99th percentile", duration, busy, "idle", idle, atMost(3)),
	}, err
}

// timeNeighbour returns the 99th percentile of one organisation's reads, before and while another has more sweeps than there are slots.
func timeNeighbour(ctx context.Context, in *install, greedy client, symbols []string) (idle, busy float64, err error) {
	neighbour := client{server: greedy.server}
	if _, err := output(in.assay(ctx, "orgs", "create", "neighbour")); err != nil {
		return 0, 0, err
	}
	if err := outputJSON(in.assay(ctx, "keys", "create", "--json", "--org", "neighbour"), &neighbour.key); err != nil {
		return 0, 0, err
	}
	percentile := func() (float64, error) {
		times := make([]float64, 2000)
		for i := range times {
			r, err := neighbour.tool(ctx, "session_context", object{})
			if times[i] = r.seconds; err != nil {
				return 0, err
			}
			time.Sleep(time.Millisecond)
		}
		slices.Sort(times)
		return times[len(times)*99/100], nil
	}
	if idle, err = percentile(); err != nil {
		return 0, 0, err
	}
	for round := 1; round <= 12; round++ {
		arguments := millionCells(symbols, round)
		arguments["wait_s"] = 0
		if _, err := greedy.tool(ctx, "backtest_sweep", arguments); err != nil {
			return 0, 0, err
		}
	}
	if busy, err = percentile(); err != nil {
		return 0, 0, err
	}
	left, err := decode[struct{ Runs []object }](greedy.rest(ctx, "list_runs", object{"state": "queued"}))
	if err == nil && len(left.Runs) == 0 {
		err = errors.New("the workers were not full throughout")
	}
	return idle, busy, err
}

// soakStep makes one of each kind of call, with content that no cache has seen.
func soakStep(ctx context.Context, c client, symbols []string, round int) error {
	text := fmt.Sprintf("| Item | FY2023 |\n|---|---|\n| Revenue | %d |\n", 1000+round)
	document, err := decode[struct {
		ID string `json:"document_id"`
	}](c.rest(ctx, "ingest", object{"name": "a.md", "entity": "ACME", "text": text}))
	for _, call := range []struct {
		verb      string
		arguments object
	}{
		{"session_context", object{}},
		{"import_bars", object{"symbol": "FLUX", "replace": true, "text": fmt.Sprintf("date,open,high,low,close,volume\n2020-01-02,%d,%[1]d,%[1]d,%[1]d,1\n", 10+round)}},
		{"market_get_ohlcv", object{"symbol": "FLUX"}},
		{"backtest_run", object{"spec": crossSpec(symbols, round%100)}},
		{"backtest_sweep", object{"spec": crossSpec(symbols, round%100), "grid": object{"fast": span(2, 11, 1), "slow": span(20+round, 29+round, 1)}}},
		{"facts", object{"question": "ACME revenue"}},
		{"search", object{"query": "revenue"}},
		{"get_funds", object{}},
		{"delete_document", object{"document_id": document.ID}},
	} {
		if err == nil {
			_, err = c.rest(ctx, call.verb, call.arguments)
		}
	}
	return err
}

// gauge reads one of a server's metrics.
func gauge(metrics reply, name string) (float64, error) {
	found := regexp.MustCompile(`(?m)^` + name + ` (\S+)`).FindSubmatch(metrics.body)
	if found == nil {
		return 0, fmt.Errorf("there is no metric %s", name)
	}
	return strconv.ParseFloat(string(found[1]), 64)
}

// soak loads a server for the time asked, and compares the last third with the one before. The first fills the caches.
func soak(ctx context.Context, c client, db database, symbols []string) ([]row, error) {
	var memory, goroutines []float64
	for round, began := 0, time.Now(); time.Since(began) < *soakFor || round < 3; round++ {
		next := time.After(500 * time.Millisecond)
		if err := soakStep(ctx, c, symbols, round); err != nil {
			return nil, fmt.Errorf("%s, round %d: %w", db, round, err)
		}
		<-next
		metrics, err := c.send(ctx, http.MethodGet, "/metrics", nil)
		count, notCounted := gauge(metrics, "go_goroutines")
		resident, notMeasured := c.memory(residentNow)
		if err := errors.Join(err, notCounted, notMeasured); err != nil {
			return nil, err
		}
		memory, goroutines = append(memory, resident), append(goroutines, count)
	}
	flat := func(what string, in unit, values []float64) row {
		third := len(values) / 3
		return beside(fmt.Sprintf("%s, %d rounds in %s: %s in the last third", db, len(values), *soakFor, what),
			in, median(values[2*third:]), "the middle third", median(values[third:2*third]), atMost(1.1))
	}
	return []row{flat("memory", megabytes, memory), flat("goroutines", digits, goroutines)}, nil
}

func timeSoak(ctx context.Context, l *lab) ([]row, error) {
	paths, err := l.inputs("sweep")
	if err != nil {
		return nil, err
	}
	var servers []client
	for _, db := range l.databases() {
		in, err := l.install(ctx, db)
		if err == nil {
			_, err = in.importFiles(ctx, paths)
		}
		if err != nil {
			return nil, err
		}
		c, err := in.serve(ctx, "admin")
		if servers = append(servers, c); err != nil {
			return nil, err
		}
	}
	rows := make([][]row, len(servers))
	group, ctx := errgroup.WithContext(ctx)
	for i, c := range servers {
		group.Go(func() (err error) {
			rows[i], err = soak(ctx, c, l.databases()[i], symbolsOf(paths))
			return err
		})
	}
	err = group.Wait()
	return slices.Concat(rows...), err
}
