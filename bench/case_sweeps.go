package main

import (
	"context"
	"fmt"
)

// otherSweeps have no peer. They show whether the speed of `sweep` is general.
var otherSweeps = []struct {
	name, inputs string
	symbols      int
	args         func(symbols []string, round int) object
}{
	{"RSI with stops", "sweep", 1, func(symbols []string, round int) object {
		rules := object{
			"enter_long": "rsi(close, n) < level", "exit_long": "rsi(close, n) > 100 - level", "stop_loss": "stop", "take_profit": 0.2,
		}
		shift := nudge(round)
		return object{
			"spec": spec(symbols, round, object{"n": 14, "level": 30, "stop": 0.05}, "signals", rules),
			"grid": object{"n": span(5+shift, 29+shift, 1), "level": span(21, 40, 1), "stop": span(0.01, 0.2, 0.01)},
		}
	}},
	{"Rotation of 50 symbols", "wide", 50, func(symbols []string, round int) object {
		shift := nudge(round)
		return object{"spec": rotationSpec(symbols, round), "grid": object{"lookback": span(20+shift, 218+shift, 2), "held": span(1, 10, 1)}}
	}},
}

func timeOtherSweeps(ctx context.Context, l *lab) (rows []row, err error) {
	for _, s := range otherSweeps {
		paths, err := l.inputs(s.inputs)
		if err != nil {
			return nil, err
		}
		paths = paths[:min(s.symbols, len(paths))]
		c, stored, err := l.serveFiles(ctx, sqlite, paths)
		if err != nil {
			return nil, err
		}
		var sweep sweepReply
		seconds, err := sample(5, func(round int) (float64, error) {
			r, err := succeeded(c.tool(ctx, "backtest_sweep", s.args(symbolsOf(paths), round)))
			sweep, err = decode[sweepReply](r, err)
			return r.seconds, err
		})
		if err != nil {
			return nil, err
		}
		c.stop()
		// The stored bars are those of every symbol together.
		millions := float64(sweep.Trials) * float64(stored.Bars) / 1e6
		rows = append(rows,
			alone(fmt.Sprintf("%s, %d cells: MCP call", s.name, sweep.Trials), duration, seconds, target{}),
			alone(s.name+": millions of cells × symbols × bars", perSecond, millions/seconds, target{}))
	}
	return rows, nil
}
