package main

import (
	"path/filepath"
	"strings"
)

// peerCash is the cash that the peers start with.
const peerCash = 100_000

// execution returns the peers' costs. Each round has its own cash, so that not
// even one cell of a sweep repeats an earlier one; round 0 has the peers'.
func execution(round int) object {
	return object{"cash": peerCash + round, "cost_bps": 5, "slippage_bps": 5}
}

// spec returns a round's strategy, whose kind is "signals" or "rank".
func spec(symbols []string, round int, params object, kind string, rules object) object {
	return object{"name": "bench", "universe": symbols, "params": params, kind: rules, "execution": execution(round)}
}

// crossSpec buys when the 20-bar average crosses above that of about 50 bars.
func crossSpec(symbols []string, round int) object {
	return spec(symbols, round, object{"fast": 20, "slow": 50 + nudge(round)}, "signals", object{
		"enter_long": "cross_above(sma(close, fast), sma(close, slow))",
		"exit_long":  "cross_below(sma(close, fast), sma(close, slow))",
	})
}

// rotationSpec holds, each month, the 50 symbols that rose most over about 126 bars.
func rotationSpec(symbols []string, round int) object {
	return spec(symbols, round, object{"lookback": 126 + nudge(round), "held": 50}, "rank", object{
		"score": "close / lag(close, lookback) - 1", "top": "held", "rebalance": "monthly",
	})
}

// span is an axis of a sweep's grid.
func span[T int | float64](from, to, step T) object {
	return object{"from": from, "to": to, "step": step}
}

// symbolsOf returns the symbols under which price files are imported.
func symbolsOf(paths []string) []string {
	symbols := make([]string, len(paths))
	for i, path := range paths {
		symbols[i] = strings.TrimSuffix(filepath.Base(path), ".csv")
	}
	return symbols
}
