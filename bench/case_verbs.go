package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"slices"
	"strings"
)

// growth is how many times the usual size the large workspace is.
const growth = 10

// job says how a verb's time may depend on the workspace's size, and how often it is called to find out.
type job struct {
	target target
	rounds int
}

// A job that grows with the workspace may slow as much. Any other has only a
// margin for noise, and is so short that it needs more rounds.
var (
	grows = job{atMost(growth), 5}
	flat  = job{atMost(2), 15}
)

// verbCall is a verb as an agent might call it.
type verbCall struct {
	verb, note string
	job        job
	// args may make calls of its own, which are not timed.
	args func(context.Context, *desk) (object, error)
	// runs says that the reply must be that of a run which succeeded.
	runs bool
}

// given returns arguments that need no call.
func given(args func(*desk) object) func(context.Context, *desk) (object, error) {
	return func(_ context.Context, d *desk) (object, error) { return args(d), nil }
}

var (
	nothing = given(func(*desk) object { return object{} })
	onePage = given(func(*desk) object { return object{"limit": usualItems} })
	theRun  = given(func(d *desk) object { return object{"run_id": d.run.RunID} })
)

// verbCalls lists reads before writes, which make the workspace larger.
var verbCalls = []verbCall{
	{verb: "list_sessions", job: flat, args: onePage},
	{verb: "list_strategies", job: flat, args: onePage},
	{verb: "list_runs", job: flat, args: onePage},
	{verb: "list_workspaces", job: flat, args: onePage},
	{verb: "get_usage", job: grows, args: nothing},
	{verb: "session_context", job: grows, args: nothing},
	{verb: "market_get_ohlcv", job: flat, args: given(func(*desk) object { return object{"symbol": "S0"} })},
	{verb: "get_strategy", job: flat, args: given(func(*desk) object { return object{"name": "S0"} })},
	{verb: "get_run", job: flat, args: theRun},
	{verb: "subscribe_run", job: flat, args: theRun},
	{verb: "cancel_run", note: "finished", job: flat, args: theRun},
	{verb: "get_dataset", note: "equity, sorted", job: grows, args: given(func(d *desk) object {
		return object{"dataset_id": d.run.Datasets.Equity, "sort": "equity"}
	})},
	{verb: "get_artifact", note: "first time", job: grows, args: func(ctx context.Context, d *desk) (object, error) {
		run, err := decode[backtestReply](succeeded(d.rest(ctx, "backtest_run", object{"spec": d.newSpec()})))
		return object{"run_id": run.RunID}, err
	}},
	{verb: "propose_strategy", job: flat, args: given(func(d *desk) object { return object{"spec": d.newSpec()} })},
	{verb: "backtest_run", job: grows, runs: true, args: given(func(d *desk) object { return object{"spec": d.newSpec()} })},
	{verb: "backtest_sweep", note: "100 cells", job: grows, runs: true, args: given(func(d *desk) object {
		return object{"spec": d.newSpec(), "grid": object{"fast": span(2, 20, 2), "slow": span(30, 120, 10)}}
	})},
	{verb: "import_bars", job: grows, args: given((*desk).newPrices)},
	{verb: "delete_bars", job: flat, args: func(ctx context.Context, d *desk) (object, error) {
		prices := d.newPrices()
		_, err := d.rest(ctx, "import_bars", prices)
		return object{"symbol": prices["symbol"]}, err
	}},
	{verb: "create_workspace", job: flat, args: given(func(d *desk) object { return object{"name": fmt.Sprint("team-", d.next())} })},
}

// surface is a way to call a verb.
type surface func(d *desk, ctx context.Context, verb string, args object) (reply, error)

func timeVerbs(ctx context.Context, l *lab) (rows []row, err error) {
	large, err := l.newDesk(ctx, growth)
	if err != nil {
		return nil, err
	}
	usual, err := l.newDesk(ctx, 1)
	if err != nil {
		return nil, err
	}
	tools, err := usual.survey(ctx)
	if err != nil {
		return nil, err
	}
	for _, v := range verbCalls {
		surfaces := []surface{nil, (*desk).rest, (*desk).cli}
		if slices.Contains(tools, v.verb) {
			surfaces[0] = (*desk).tool
		}
		r, err := v.time(ctx, surfaces, large, usual)
		if err != nil {
			return nil, err
		}
		rows = append(rows, r)
	}
	return rows, nil
}

// time returns one row for all surfaces, whose ratio is the worst of theirs. A nil surface lacks the verb.
func (v verbCall) time(ctx context.Context, surfaces []surface, large, usual *desk) (row, error) {
	var ours, theirs []string
	var worst float64
	for _, call := range surfaces {
		if call == nil {
			ours, theirs = append(ours, "–"), append(theirs, "–")
			continue
		}
		seconds, err := sampleInTurn(v.job.rounds, v.trial(ctx, call, large), v.trial(ctx, call, usual))
		if err != nil {
			return row{}, err
		}
		ours, theirs = append(ours, digits(1000*seconds[0])), append(theirs, digits(1000*seconds[1]))
		worst = max(worst, seconds[0]/seconds[1])
	}
	return row{
		measure: strings.TrimSuffix("`"+v.verb+"`, "+v.note, ", "), ours: strings.Join(ours, " / ") + " ms",
		against: "usual size", theirs: strings.Join(theirs, " / ") + " ms",
	}.withRatio(worst, v.job.target), nil
}

func (v verbCall) trial(ctx context.Context, call surface, d *desk) trial {
	return func(int) (float64, error) {
		args, err := v.args(ctx, d)
		if err != nil {
			return 0, err
		}
		r, err := call(d, ctx, v.verb, args)
		if v.runs {
			r, err = succeeded(r, err)
		}
		return r.seconds, err
	}
}

// survey returns the verbs that are MCP tools, and logs those of them that verbCalls lacks.
func (d *desk) survey(ctx context.Context) ([]string, error) {
	menu, err := decode[struct {
		Result struct{ Tools []struct{ Name string } }
	}](d.send(ctx, http.MethodPost, "/mcp", rpc("tools/list", object{})))
	var tools []string
	for _, tool := range menu.Result.Tools {
		tools = append(tools, tool.Name)
		if !slices.ContainsFunc(verbCalls, func(v verbCall) bool { return v.verb == tool.Name }) {
			log.Printf("the tool %s is not timed; add it to verbCalls", tool.Name)
		}
	}
	return tools, err
}
