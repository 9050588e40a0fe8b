package analytics_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/engine/formula"
	"assay/internal/engine/options"
)

func TestGreeksMatchSciPy(t *testing.T) {
	d := newDesk(t)
	// The price is the closed form on SciPy's normal distribution, and the greeks are its central differences.
	put := args{"type": "put", "spot": 100, "strike": 105, "days": 90, "rate": 0.04, "dividend_yield": 0.02, "volatility": 0.3}
	want := args{"price": 8.530858902, "volatility": 0.3, "delta": -0.584149317, "gamma": 0.0260117163, "vega": 0.1924154415, "theta": -0.02793353344, "rho": -0.1650718124}
	near(t, d.Run(t, "options.greeks", put).Rows[0], 1e-6, want)
	put["price"] = 8.530858902
	d.Fails(t, "options.greeks", put, "invalid_input", "either volatility or price")
	delete(put, "volatility")
	near(t, d.Run(t, "options.greeks", put).Rows[0], 1e-6, want)
	put["price"] = 4
	d.Fails(t, "options.greeks", put, "invalid_input", "No volatility")
	// The worked example of Hull's Options, Futures, and Other Derivatives.
	near(t, d.Run(t, "options.greeks", args{"type": "call", "spot": 42, "strike": 40, "days": 182.5, "rate": 0.1, "volatility": 0.2}).Rows[0], 1e-3, args{"price": 4.76})
}

func TestTheSurfaceRecoversTheSmileThatPricedAChain(t *testing.T) {
	d := newDesk(t)
	rows := [][]any{{"2024-01-02", "call", 100, 1, 2, 0.9, 100, "2024-01-02"}, {"2024-03-15", "put", 50, 0, 0.05, 3, 100, "2024-01-02"}}
	for strike := 80.0; strike <= 120; strike++ {
		for _, kind := range []string{"call", "put"} {
			price := options.Option{Put: kind == "put", Spot: 100, Strike: strike, Years: 0.2, Rate: 0.05}.Value(0.25 - 0.002*(strike-100)).Price
			rows = append(rows, []any{"2024-03-15", kind, strike, price * 0.99, price * 1.01, nil, 100, "2024-01-02T15:00:00Z"})
		}
	}
	chain := args{"rate": 0.05, "dataset_id": d.dataset(t,
		"expiry:date type:text strike:number bid:number ask:number iv:number underlying_price:number quoted_at:date", rows...)}
	// The 25-delta strikes were solved for with SciPy's brentq.
	got := d.Run(t, "options.vol_surface", chain).Rows[0]
	near(t, got, exact, args{"days": 73, "forward": 101.0050167, "atm_iv": 0.2479899666, "straddle": 8.907044419})
	near(t, got, 2e-4, args{"put_25d_iv": 0.2620572176, "call_25d_iv": 0.2321649981, "expected_move": 0.11090})
	chain["by"] = "strike"
	near(t, d.Run(t, "options.vol_surface", chain).Rows[0], exact, args{"strike": 80, "type": "put", "iv": 0.29})
}

func TestBondsMatchPublishedExamples(t *testing.T) {
	d := newDesk(t)
	for _, c := range []struct{ input, want args }{
		// The examples in Microsoft's documentation of Excel's PRICE, YIELD, DURATION and MDURATION.
		{args{"settlement": "2008-02-15", "maturity": "2017-11-15", "coupon": 0.0575, "yield": 0.065, "day_count": "30/360"}, args{"price": 94.63436, "accrued": 1.4375}},
		{args{"settlement": "2008-02-15", "maturity": "2016-11-15", "coupon": 0.0575, "price": 95.04287, "day_count": "30/360"}, args{"yield": 0.065}},
		{args{"settlement": "2018-07-01", "maturity": "2048-01-01", "coupon": 0.08, "yield": 0.09}, args{"macaulay_duration": 10.9191453}},
		{args{"settlement": "2008-01-01", "maturity": "2016-01-01", "coupon": 0.08, "yield": 0.09}, args{"modified_duration": 5.73567}},
		// A plain sum of discounted payments in Python, and its second difference.
		{args{"settlement": "2023-02-28", "years": 10, "coupon": 0.04, "yield": 0.05}, args{"price": 92.20541886, "accrued": 0, "convexity": 77.11164, "shifted_price": 85.12252514}},
		// One day of the 184 from February's end to August's.
		{args{"settlement": "2024-03-01", "maturity": "2026-08-31", "coupon": 0.04, "yield": 0}, args{"accrued": 2.0 / 184, "dirty_price": 110}},
	} {
		near(t, d.Run(t, "rates.bond_math", c.input).Rows[0], 1e-6, c.want)
	}
	d.Fails(t, "rates.bond_math", args{"coupon": 0.04, "maturity": "2001-01-01", "yield": 0.05}, "invalid_input", "after the settlement")
	d.Fails(t, "rates.bond_math", args{"coupon": 4, "years": 10, "yield": 0.05}, "invalid_input")
}

func TestHoldingsAreSummedAndMatchedByCUSIP(t *testing.T) {
	d := newDesk(t)
	manager := "1"
	filing := func(period string, rows ...[]any) string {
		for i := range rows {
			rows[i] = append([]any{manager, period, period}, rows[i]...)
		}
		return d.dataset(t, "cik:text period:date filed:date issuer:text cusip:text put_call:text shares:number value:number", rows...)
	}
	before := filing("2024-03-31", []any{"A", "a1", nil, 60, 600}, []any{"A", "A1", nil, 40, 400}, []any{"B", "B1", nil, 10, 50}, []any{"C", "C1", nil, 5, 100})
	after := filing("2024-06-30", []any{"A INC", "A1", nil, 75, 900}, []any{"A INC", "A1", "put", 10, 120}, []any{"C", "C1", nil, 20, 100})
	r := d.Run(t, "sec.holdings_changes", args{"dataset_id": before, "previous_dataset_id": after})
	near(t, r.Rows[0], exact, args{"issuer": "A INC", "change": "reduced", "shares_before": 100, "shares_change": -0.25, "traded_value": -300, "weight": 900.0 / 1120})
	r.Has(t, args{"put_call": "put", "change": "new", "shares_change": nil, "traded_value": 120})
	r.Has(t, args{"cusip": "B1", "change": "closed", "traded_value": -50})
	if !strings.HasPrefix(r.Text("notes.0"), "C may have split") {
		t.Errorf("%s", r.Body)
	}
	r.Has(t, args{"cusip": "C1", "change": "unclear", "shares_change": nil, "traded_value": nil})
	d.Fails(t, "sec.holdings_changes", args{"dataset_id": after}, "invalid_input", "another quarter")
	manager = "2"
	other := filing("2024-09-30", []any{"C", "C1", nil, 2, 100})
	d.Fails(t, "sec.holdings_changes", args{"dataset_id": after, "previous_dataset_id": other}, "invalid_input", "two managers")
}

func TestTheStrategyLanguageFitsInOneReply(t *testing.T) {
	d := newDesk(t)
	reply := d.Client.Call(t, "describe_skill", args{"skill_id": "strategy.spec"})
	count := len(formula.Functions())
	if len(reply.Body) > 16_000 || reply.Get("reference.schema.properties.signals") == nil || reply.Len("reference.functions") != count ||
		len(d.Run(t, "strategy.spec", nil).Rows) != count {
		t.Errorf("%d bytes: %s", len(reply.Body), reply.Body)
	}
	for i := range 4 {
		d.Client.Call(t, "propose_strategy", args{"spec": reply.Get("reference.examples").([]any)[i]})
	}
}

func TestABacktestsEquityHasItsOwnFigures(t *testing.T) {
	d := newDesk(t)
	ran := d.Client.Call(t, "backtest_run", args{"spec": apptest.Cross("AAA", 10, 30)})
	near(t, d.Run(t, "analytics.performance", args{"dataset_id": ran.Text("datasets.equity")}).Rows[0], 1e-4,
		args{"symbol": "equity", "sharpe": ran.Number("metrics.sharpe"), "max_drawdown": ran.Number("metrics.max_drawdown")})
}

func TestEveryExampleRuns(t *testing.T) {
	d := newDesk(t)
	days, closes := history()
	for i, symbol := range []string{"SPY", "QQQ", "TLT", "GLD", "KO", "PEP", "AAPL"} {
		d.store(t, symbol, days, closes[i%4], "USD")
	}
	for _, id := range slices.AppendSeq([]string{"risk.stress", "options.greeks", "rates.bond_math"}, maps.Keys(everySkill())) {
		var described struct{ Example json.RawMessage }
		d.Client.Call(t, "describe_skill", args{"skill_id": id}).Into(t, &described)
		var input args
		if err := json.Unmarshal([]byte(strings.ReplaceAll(string(described.Example), "2024-", "2021-")), &input); err != nil {
			t.Fatal(err)
		}
		d.Run(t, id, input)
	}
}
