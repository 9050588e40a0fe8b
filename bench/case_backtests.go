package main

import (
	"context"
	"errors"
	"fmt"
)

// workload is a backtest or sweep that is timed as a whole MCP call, as the
// engine alone, and in a peer.
type workload struct {
	// name is that of the peers' workload and of its folder of inputs.
	name, library, tool string
	// args gives a round its arguments. Those of round 0 are the peer's.
	args func(symbols []string, round int) object
	// read finds the peer's results in the tool's reply.
	read   func(context.Context, client, reply) (results, error)
	engine engineBenchmark

	callTarget, engineTarget, memoryTarget target
}

// backtestRounds is the number of timed calls of a workload.
const backtestRounds = 15

var longWorkload = workload{
	name: "long", library: "vectorbt", tool: "backtest_run",
	args:       func(symbols []string, round int) object { return object{"spec": crossSpec(symbols, round)} },
	read:       readBacktest(365 * 24 * 60), // The minute bars run round the clock.
	engine:     engineBenchmark{"simulate", "^BenchmarkLong$/^engine$", backtestLog},
	callTarget: atLeast(2), engineTarget: atLeast(8), memoryTarget: atMost(0.25),
}

var wideWorkload = workload{
	name: "wide", library: "vectorbt-sparse", tool: "backtest_run",
	args:       func(symbols []string, round int) object { return object{"spec": rotationSpec(symbols, round)} },
	read:       readBacktest(peerPeriods),
	engine:     engineBenchmark{"simulate", "^BenchmarkWide$/^engine$", backtestLog},
	callTarget: atLeast(2), engineTarget: atLeast(3), memoryTarget: atMost(0.5),
}

var sweepWorkload = workload{
	name: "sweep", library: "vectorbt", tool: "backtest_sweep",
	args: func(symbols []string, round int) object {
		grid := object{"fast": span(2, 101, 1), "slow": span(102+nudge(round), 201+nudge(round), 1)}
		return object{"spec": crossSpec(symbols, round), "grid": grid}
	},
	read:       readSweep,
	engine:     engineBenchmark{"sweep", "^BenchmarkCross$", sweepLog},
	callTarget: atLeast(25), memoryTarget: atMost(0.25),
}

func (w workload) time(ctx context.Context, l *lab) ([]row, error) {
	paths, err := l.inputs(w.name)
	if err != nil {
		return nil, err
	}
	c, _, err := l.serveFiles(ctx, sqlite, paths)
	if err != nil {
		return nil, err
	}
	var first reply
	callSeconds, err := sample(backtestRounds, func(round int) (float64, error) {
		r, err := succeeded(c.tool(ctx, w.tool, w.args(symbolsOf(paths), round)))
		if round == 0 {
			first = r
		}
		return r.seconds, err
	})
	if err != nil {
		return nil, err
	}
	peakMB, err := c.memory(residentPeak)
	if err != nil {
		return nil, err
	}
	called, err := w.read(ctx, c, first)
	if err != nil {
		return nil, err
	}
	c.stop()

	engineSeconds, computed, err := w.engine.time(ctx, l)
	if err != nil {
		return nil, err
	}
	p, err := l.timePeer(ctx, w.name, w.library)
	if err != nil {
		return nil, err
	}
	if err := agree(computed, p.Results); err != nil {
		return nil, fmt.Errorf("the engine alone: %w", err)
	}
	return []row{
		faster("MCP call", callSeconds, p, w.callTarget),
		faster("Engine alone", engineSeconds, p, w.engineTarget),
		faster("First MCP call, which loads the bars", first.seconds, p, target{}),
		beside("Server's peak memory", megabytes, peakMB, p.Name, p.PeakMB, w.memoryTarget),
	}, agree(called, p.Results)
}

// backtestReply is the reply of backtest_run.
type backtestReply struct {
	RunID    string `json:"run_id"`
	Metrics  metrics
	Datasets struct{ Equity string }
}

func readBacktest(periodsPerYear float64) func(context.Context, client, reply) (results, error) {
	return func(_ context.Context, _ client, r reply) (results, error) {
		run, err := decode[backtestReply](r, nil)
		return run.Metrics.results(periodsPerYear), err
	}
}

// sweepReply is the reply of backtest_sweep.
type sweepReply struct {
	Trials    int
	DatasetID string `json:"dataset_id"`
	Best      []struct {
		Params  struct{ Fast, Slow float64 }
		Metrics metrics
	}
}

// readSweep returns the best cell's results, and totals over every cell.
func readSweep(ctx context.Context, c client, r reply) (results, error) {
	sweep, err := decode[sweepReply](r, nil)
	if err != nil {
		return nil, err
	}
	if len(sweep.Best) == 0 {
		return nil, errors.New("the sweep has no best cell")
	}
	cells, err := decode[struct{ Rows []metrics }](c.tool(ctx, "get_dataset", object{
		"dataset_id": sweep.DatasetID, "columns": []string{"orders", "final_equity"}, "limit": sweep.Trials,
	}))
	best := sweep.Best[0]
	found := best.Metrics.results(peerPeriods)
	found["fast"], found["slow"], found["all_orders"], found["mean_equity"] = best.Params.Fast, best.Params.Slow, 0, 0
	for _, cell := range cells.Rows {
		found["all_orders"] += cell.Orders
		found["mean_equity"] += cell.FinalEquity / float64(sweep.Trials)
	}
	return found, err
}
