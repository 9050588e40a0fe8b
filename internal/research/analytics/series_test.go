package analytics_test

import (
	"slices"
	"strings"
	"testing"
)

// The expected values here were computed on the prices of history with pandas 3.0.6, SciPy 1.18.1 and statsmodels 0.15.0.

var sixtyForty = args{"AAA": 0.6, "bbb": 0.4}

func TestPerformanceDrawdownsAndVolatilityMatchPandas(t *testing.T) {
	d := newDesk(t)
	near(t, d.Run(t, "analytics.performance", args{"symbols": "aaa", "benchmark": "MKT", "risk_free": 0.03}).Rows[0], exact, args{
		"symbol": "AAA", "returns": 899, "total_return": 2.440020677, "annual_return": 0.4138528468, "annual_volatility": 0.1991147022,
		"sharpe": 1.691390601, "beta": 1.299231456, "alpha": 0.1272575952, "information_ratio": 1.678169581,
	})
	near(t, d.Run(t, "analytics.performance", args{"symbols": "AAA", "end": "2019-12-31"}).Rows[0], exact, args{"total_return": 0.09289637142, "beta": nil})
	falls := d.Run(t, "analytics.drawdowns", args{"symbols": "AAA", "top": 1}).Rows
	near(t, falls[0], exact, args{"depth": -0.2421831148, "peak": "2019-03-15", "trough": "2019-08-15", "recovery": "2020-06-17", "days": 460})
	near(t, falls[1], exact, args{"recovery": nil, "current": -0.01355168886})
	for _, history := range []bool{false, true} {
		rows := d.Run(t, "analytics.volatility", args{"symbols": "AAA", "history": history}).Rows
		near(t, rows[len(rows)-1], exact, args{
			"date": "2022-06-13", "realized": 0.238057045, "ewma": 0.2161845053, "whole_period": 0.1991147022, "percentile": 0.9647326507,
		})
	}
}

func TestCorrelationAndSeasonalityMatchPandas(t *testing.T) {
	d := newDesk(t)
	pair := []string{"AAA", "BBB"}
	d.Run(t, "analytics.correlation", args{"symbols": symbols}).Has(t, args{"symbol": "AAA", "other": "BBB", "correlation": -0.3333432769})
	d.Run(t, "analytics.correlation", args{"symbols": pair, "window": 60}).Has(t, args{"date": "2022-06-13", "correlation": -0.2850551637})
	d.Run(t, "analytics.correlation", args{"symbols": pair, "frequency": "monthly"}).Has(t, args{"date": "2022-05-31", "correlation": -0.3328404864})

	months := d.Run(t, "analytics.seasonality", args{"symbols": "AAA"}).Rows
	near(t, months[2], exact, args{"period": "March", "count": 4, "mean": 0.06059518231, "median": 0.0240703709, "positive": 0.75, "p_value": 0.3094870349})
	// The last June is not over.
	near(t, months[5], exact, args{"period": "June", "count": 3, "mean": 0.01389525163, "median": 0.02523146677})
	near(t, d.Run(t, "analytics.seasonality", args{"symbols": "AAA", "by": "weekday"}).Rows[0], exact,
		args{"period": "Monday", "count": 180, "mean": 0.002182559074, "p_value": 0.02093758546})
}

// factors makes a dataset of daily or monthly factors, with a risk-free rate of 0.001.
func (d *desk) factors(t *testing.T, monthly bool) string {
	days, closes := history()
	var rows [][]any
	previous := -1
	for i, day := range days {
		if monthly && i+1 < len(days) && days[i+1][:7] == day[:7] {
			continue
		}
		if monthly {
			day = day[:8] + "28"
		}
		if previous >= 0 {
			rows = append(rows, []any{day, closes[0][i]/closes[0][previous] - 1 - 0.001, closes[2][i]/closes[2][previous] - 1, nil, 0.001})
		}
		previous = i
	}
	return d.dataset(t, "date:date mkt_rf:number smb:number hml:number rf:number", rows...)
}

func TestRegressionMatchesStatsmodels(t *testing.T) {
	d := newDesk(t)
	monthly := d.factors(t, true)
	// OLS with cov_type HAC, use_correction and use_t.
	for _, c := range []struct{ input, alpha, market args }{
		{
			args{"factors": []string{"MKT", "BBB"}}, args{"observations": 899, "estimate": 0.1112417161, "standard_error": 0.04947391208, "p_value": 0.02478713054},
			args{"term": "MKT", "estimate": 1.297403413, "t_stat": 52.15735809, "r_squared": 0.7833807686},
		},
		{
			args{"factors_dataset_id": monthly}, args{"observations": 40, "estimate": 0.07393594779, "p_value": 0.2038259452, "end": "2022-05-31"},
			args{"term": "mkt_rf", "estimate": 1.542364956, "t_stat": 11.53325357},
		},
		{args{"factors_dataset_id": d.factors(t, false)}, args{"observations": 899, "estimate": 0.1861873761}, args{"estimate": 1.297403413, "t_stat": 52.15735809}},
	} {
		c.input["symbols"] = "AAA"
		rows := d.Run(t, "analytics.factor_regression", c.input).Rows
		near(t, rows[0], exact, c.alpha)
		near(t, rows[1], exact, c.market)
	}
	// A column of returns compounds to the prices that it came from, and lines up with daily bars by month.
	near(t, d.Run(t, "analytics.correlation", args{"symbols": "AAA", "dataset_id": monthly, "column": "smb", "values": "returns"}).Rows[0], exact,
		args{"symbol": "smb", "correlation": -0.3328404864})
	d.Fails(t, "analytics.performance", args{"dataset_id": monthly, "column": "smb"}, "invalid_input", `"returns"`)
	d.Fails(t, "analytics.factor_regression", args{"symbols": "AAA", "factors_dataset_id": monthly, "factors": []string{"smb", "smb"}}, "degenerate_data")
}

func TestEventStudyMatchesStatsmodels(t *testing.T) {
	d := newDesk(t)
	events := d.dataset(t, "symbol:text reported:date", []any{"AAA", "2021-05-12"}, []any{"AAA", "2020-08-08"}, []any{"AAA", "2020-02-03"}, []any{"AAA", "2019-02-01"})
	for _, input := range []args{{"symbols": "AAA", "dates": []string{"2020-02-03", "2020-08-08", "2021-05-12", "2022-06-10"}}, {"events_dataset_id": events}} {
		input["benchmark"] = "MKT"
		r := d.Run(t, "analytics.event_study", input)
		near(t, r.Rows[5], exact, args{"day": 0, "abnormal": 0.00086880365})
		near(t, r.Rows[10], exact, args{"day": 5, "cumulative": 0.01502523575, "t_stat": 1.411329497, "p_value": 0.2936153392})
		if !strings.Contains(r.Text("notes.0"), "1 of 4") {
			t.Errorf("%s", r.Body)
		}
		input["each_event"] = true
		d.Run(t, "analytics.event_study", input).Has(t, args{"day": 5, "date": "2020-08-10", "cumulative": 0.02624517176})
	}
}

func TestPairsMatchStatsmodelsCoint(t *testing.T) {
	d := newDesk(t)
	rows := d.Run(t, "analytics.pairs", args{"symbols": []string{"TWIN", "BBB", "MKT"}}).Rows
	near(t, rows[0], exact, args{
		"other": "MKT", "hedge_ratio": 0.4974668662, "adf_statistic": -7.67197839, "p_value": 1.989986094e-10, "lags": 3, "half_life": 10.16029337, "z_score": -0.6206625254,
	})
	near(t, d.Run(t, "analytics.pairs", args{"symbols": []string{"TWIN", "BBB"}}).Rows[0], exact, args{"adf_statistic": -1.866529269, "p_value": 0.5968810609, "lags": 1})
	near(t, d.Run(t, "analytics.pairs", args{"symbols": []string{"AAA", "BBB"}}).Rows[0], exact, args{"adf_statistic": -0.8773409287, "p_value": 0.9237529472, "lags": 0})
	near(t, d.Run(t, "analytics.pairs", args{"symbols": []string{"TWIN", "MKT"}, "history": true}).Rows[899], exact, args{"z_score": -0.6206625254})
}

func TestRiskMatchesNumPyAndSciPy(t *testing.T) {
	d := newDesk(t)
	rows := d.Run(t, "risk.var", args{"weights": sixtyForty, "value": 1000}).Rows
	near(t, rows[0], exact, args{"method": "historical", "value_at_risk": 0.01090074109, "expected_shortfall_amount": 13.29133297})
	near(t, rows[1], exact, args{"method": "normal", "value_at_risk": 0.01085563883, "expected_shortfall": 0.01383091656})
	held := d.dataset(t, "symbol:text weight:number", []any{"BBB", 0.4}, []any{"AAA", 0.6})
	rows = d.Run(t, "risk.var", args{"dataset_id": held, "confidence": 0.99, "horizon": 10}).Rows
	near(t, rows[0], exact, args{"value_at_risk": 0.04331159389, "expected_shortfall": 0.04942102456, "value_at_risk_amount": nil})
	near(t, rows[1], exact, args{"value_at_risk": 0.04381888331, "expected_shortfall": 0.05144890907})

	stress := d.Run(t, "risk.stress", args{"weights": sixtyForty})
	stress.Has(t, args{"scenario": "Covid crash", "return": 0.03270952926, "max_drawdown": -0.02539436948, "worst_holding": "BBB", "worst_contribution": 0.006564041089})
	stress.Has(t, args{"scenario": "Inflation and rate rises", "return": nil, "missing": "AAA, BBB"})
	days, closes := history()
	d.store(t, "YOUNG", days[800:], closes[2][800:], "USD")
	young := args{"weights": args{"AAA": 0.6, "YOUNG": 0.4}, "start": "2020-02-19", "end": "2020-03-23"}
	d.Fails(t, "risk.stress", young, "history_too_short")
	young["proxy"] = "MKT"
	near(t, d.Run(t, "risk.stress", young).Rows[0], exact, args{"return": 0.0415092057, "missing": "YOUNG"})
}

func TestWeightsMatchSciPy(t *testing.T) {
	d := newDesk(t)
	// SLSQP, and for risk parity a root of the equal-risk conditions.
	for _, c := range []struct {
		input args
		want  []float64
	}{
		{args{}, []float64{0.1897676124, 0, 0.6842753651, 0.1259570225}},
		{args{"max_weight": 0.4}, []float64{0.3047356669, 0, 0.4, 0.2952643331}},
		{args{"method": "max_sharpe", "risk_free": 0.02}, []float64{0, 0.7697613198, 0.2302386802, 0}},
		{args{"method": "risk_parity"}, []float64{0.1566836964, 0.1075721212, 0.5714219493, 0.1643222331}},
	} {
		c.input["symbols"] = symbols
		for i, row := range d.Run(t, "portfolio.optimize", c.input).Rows {
			near(t, row, 1e-6, args{"symbol": symbols[i], "weight": c.want[i]})
		}
	}
	d.Fails(t, "portfolio.optimize", args{"symbols": symbols, "max_weight": 0.2}, "invalid_input", "cannot add up")
	d.Fails(t, "portfolio.optimize", args{"symbols": symbols, "method": "max_sharpe", "risk_free": 0.5}, "degenerate_data", "risk-free")
}

func TestIndicatorsAndScreensMatchPandas(t *testing.T) {
	d := newDesk(t)
	near(t, d.Run(t, "analytics.indicators", args{"symbols": "AAA"}).Rows[19], exact, args{"date": "2022-06-13", "sma_50": 321.903392})
	formulas := []string{"sma(close, 50)", "up = close > 0", `same = close == of("aaa", close)`, "late = close > sma(close, 500)"}
	near(t, d.Run(t, "analytics.indicators", args{"symbols": "AAA", "formulas": formulas, "start": "2019-12-31", "end": "2019-12-31"}).Rows[0], exact,
		args{"sma_close_50": 105.468104, "up": 1, "same": 1, "late": nil})
	d.Fails(t, "analytics.indicators", args{"symbols": "AAA", "formulas": "rsy(close, 14)"}, "invalid_input", "rsi")

	days, closes := history()
	d.store(t, "GONE", days[:700], closes[1][:700], "USD")
	r := d.Run(t, "analytics.screen", args{"where": "roc(close, 126) > 5", "score": "roc(close, 126)", "show": "place = cs_rank(roc(close, 126))", "top": 2})
	near(t, r.Rows[0], exact, args{"symbol": "AAA", "rank": 1, "score": 47.55401937, "place": 1})
	near(t, r.Rows[1], exact, args{"symbol": "MKT", "rank": 2, "score": 16.85271826, "place": 0.75})
	if len(r.Rows) != 2 || r.Number("meta.passed") != 3 || !strings.Contains(r.Text("notes.0"), "GONE") {
		t.Errorf("%s", r.Body)
	}
	list := d.dataset(t, "symbol:text size:number", []any{"AAA", 1}, []any{"BBB", 5}, []any{"TWIN", 9}, []any{"NONE", 7})
	near(t, d.Run(t, "analytics.screen", args{"dataset_id": list, "filter": "size < 9", "sort": "-size"}).Rows[0], 0, args{"symbol": "NONE", "size": 7})
	near(t, d.Run(t, "analytics.screen", args{"dataset_id": list, "filter": "size > 2", "score": "roc(close, 126)"}).Rows[0], exact, args{"symbol": "TWIN", "score": 13.39665427})
	if r := d.Run(t, "analytics.performance", args{"dataset_id": list}); len(r.Rows) != 3 || !strings.Contains(string(r.Body), "NONE") {
		t.Errorf("%s", r.Body)
	}
}

// everySkill holds an input for each skill that reads bars.
func everySkill() map[string]args {
	all := map[string]args{
		"analytics.factor_regression": {"factors": "TWIN"}, "analytics.seasonality": {"by": "weekday"}, "analytics.screen": {"score": "roc(close, 100)"},
		"analytics.event_study": {"dates": []string{"2020-02-03", "2020-06-29", "2021-05-12"}}, "analytics.indicators": {}, "analytics.performance": {},
		"analytics.drawdowns": {}, "analytics.volatility": {}, "analytics.correlation": {}, "analytics.pairs": {}, "risk.var": {}, "portfolio.optimize": {},
	}
	for _, input := range all {
		input["symbols"] = symbols[:3]
	}
	return all
}

func TestAnAsOfGivesWhatTheBarsUpToItWould(t *testing.T) {
	d := newDesk(t)
	whole := d.Run(t, "analytics.volatility", args{"symbols": "AAA", "history": true}).Text("dataset_id")
	ended := map[string]string{}
	for id, input := range everySkill() {
		input["end"] = "2020-06-30"
		ended[id] = d.Run(t, id, input).Text("hash")
	}
	d.Client.Call(t, "session_context", args{"as_of": "2020-06-30"})
	for id, input := range everySkill() {
		if r := d.Run(t, id, input); r.Text("hash") != ended[id] || strings.Contains(string(r.Body), "2022-") {
			t.Errorf("%s saw past the as_of: %.600s", id, r.Body)
		}
	}
	near(t, d.Run(t, "risk.stress", args{"weights": sixtyForty}).Rows[0], exact, args{"scenario": "Covid crash"})
	d.Fails(t, "analytics.drawdowns", args{"dataset_id": whole, "column": "ewma"}, "hidden_by_as_of")
	days, closes := history()
	near(t, d.Run(t, "options.greeks", args{"type": "call", "symbol": "AAA", "strike": 100, "expiry": "2020-07-30", "rate": 0, "volatility": 0.2}).Rows[0], 0,
		args{"days": 30, "spot": closes[1][slices.Index(days, "2020-06-30")]})
}

func TestTooLittleDataIsAnError(t *testing.T) {
	d := newDesk(t)
	for _, end := range []string{"2018-01-01", "2019-01-01", "2019-01-08"} {
		for id, input := range everySkill() {
			if input["end"] = end; id != "analytics.drawdowns" || end != "2019-01-08" {
				d.Fails(t, id, input, "history_too_short")
			}
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	d := newDesk(t)
	days, closes := history()
	d.store(t, "EURO", days, closes[0], "EUR")
	d.store(t, "FLAT", days, slices.Repeat([]float64{5}, len(days)), "USD")
	d.Fails(t, "analytics.performance", args{}, "invalid_input", "symbols or a dataset_id")
	d.Fails(t, "analytics.performance", args{"symbols": []string{"AAA", "NONE"}}, "not_found", "NONE")
	d.Fails(t, "analytics.correlation", args{"symbols": []string{"AAA", "aaa"}}, "invalid_input", "two series")
	d.Fails(t, "risk.var", args{"weights": args{"AAA": 60, "BBB": 40}}, "invalid_input", "fractions")
	d.Fails(t, "risk.var", args{"symbols": []string{"AAA", "EURO"}}, "mixed_currencies")
	for _, pair := range [][]string{{"AAA", "FLAT"}, {"FLAT", "AAA"}, {"MKT", "EURO"}} {
		d.Fails(t, "analytics.pairs", args{"symbols": pair}, "degenerate_data")
	}
	d.Fails(t, "portfolio.optimize", args{"symbols": []string{"AAA", "FLAT"}}, "degenerate_data", "FLAT")
	near(t, d.Run(t, "analytics.correlation", args{"symbols": []string{"AAA", "FLAT"}}).Rows[0], 0, args{"correlation": nil})
	d.Fails(t, "analytics.drawdowns", args{"dataset_id": d.dataset(t, "date:date value:number", []any{days[0], 1}, []any{days[0], 2})}, "invalid_input", "repeats")
}
