package analysis_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"assay/internal/trading/tradingtest"
)

type (
	args = tradingtest.Args
	near = tradingtest.Near
)

var expect = tradingtest.Expect

// store imports a bar a day from 2020, each reaching 1 above and below its close.
func store(t *testing.T, w *tradingtest.World, symbol string, closes ...float64) {
	text := "date,open,high,low,close,volume\n"
	for i, price := range closes {
		text += fmt.Sprintf("%s,%v,%v,%v,%[2]v,1000\n", time.Date(2020, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), price, price+1, price-1)
	}
	w.Agent.Call(t, "import_bars", args{"symbol": symbol, "text": text})
}

// hill rises by 1 a day from 100 to 149, and then falls as it rose.
func hill(t *testing.T) *tradingtest.World {
	t.Parallel()
	w, closes := tradingtest.New(t), make([]float64, 80)
	for i := range closes {
		closes[i] = float64(100 + min(i, 98-i))
	}
	store(t, w, "HILL", closes...)
	return w
}

func onHill(more ...any) args {
	a := args{"symbol": "HILL", "source": "db"}
	for i := 0; i < len(more); i += 2 {
		a[more[i].(string)] = more[i+1]
	}
	return a
}

func TestEveryIndicatorThatTheDocsNameHasValues(t *testing.T) {
	w := hill(t)
	page, err := os.ReadFile("../../../docs/openalgo.md")
	if err != nil {
		t.Fatal(err)
	}
	for name := range strings.SplitSeq(regexp.MustCompile("(?m)^`adl`.*`").FindString(string(page)), ", ") {
		var reply struct{ Values map[string]*float64 }
		w.Agent.Call(t, "calculate_indicator", onHill("indicator", strings.Trim(name, "`"), "inputs", []string{"close", "high"})).Into(t, &reply)
		for output, value := range reply.Values {
			if value == nil {
				t.Errorf("%s has no %s", name, output)
			}
		}
	}
	expect(t, w.Agent.Call(t, "calculate_indicator", onHill("indicator", "highest", "inputs", []string{"low"}, "params", args{"period": 3})), "values.highest", 120)
	expect(t, w.Agent.Call(t, "calculate_indicator", onHill("indicator", "sma(close, n) - 1", "params", args{"n": 3})), "values.value", 119)
	w.Agent.Refused(t, "calculate_indicator", onHill("indicator", "ichimoku"), 422, "not_supported")
	for _, params := range []args{{"length": 3}, {"period": 0}, {"period": 2.5}} {
		if reply := w.Agent.Try(t, "calculate_indicator", onHill("params", params)); reply.Status != 422 {
			t.Errorf("%v: %s", params, reply.Body)
		}
	}
}

// The true range is always 2, so the bands lie 6 from the close, and a close must pass the tightest so far.
func TestASupertrendTrailsTheCloseAndTurnsWhenItIsPassed(t *testing.T) {
	w := hill(t)
	expect(t, w.Agent.Call(t, "detect_signals", onHill("signal_type", "supertrend_flip")), "count", 2,
		"signals.0.signal", "bullish", "signals.0.close", 117, "signals.1.signal", "bearish", "signals.1.close", 142)
	expect(t, w.Agent.Call(t, "get_trend_snapshot", onHill()), "values.supertrend", 125, "values.direction", -1, "values.sma_200", nil)
	screen := args{"symbols": []args{{"symbol": "HILL"}, {"symbol": "NONE"}}, "source": "db", "condition": "supertrend_bearish"}
	expect(t, w.Agent.Call(t, "screen_instruments", screen), "matches", []string{"HILL"}, "results.1.matches", false)
	screen["account_id"] = "none"
	w.Agent.Refused(t, "screen_instruments", screen, 404, "not_found")
}

func TestBetaIsThatOfReturnsOnTheBarsInCommon(t *testing.T) {
	t.Parallel()
	w := tradingtest.New(t)
	store(t, w, "INDEX", 100, 110, 99, 103.95, 500)
	store(t, w, "BEAR", 100, 80, 96, 86.4)
	reply := w.Agent.Call(t, "correlation_beta", args{"symbol1": "BEAR", "symbol2": "INDEX", "source": "db"})
	expect(t, reply, "values.beta_overall", near(-2), "values.correlation_overall", near(-1), "values.beta", nil, "bars_read", 4)
}

func TestNoAnalysisSeesPastTheAsOfOrAReplaysClock(t *testing.T) {
	w := hill(t)
	replay := w.Account(t, args{"start": "2020-01-31"})
	expect(t, w.Agent.Call(t, "get_support_resistance", onHill("account_id", replay, "end_date", "2020-03-01")), "date", "2020-01-31", "values.highest_high", 131, "values.r1", 131)
	w.Agent.Call(t, "session_context", args{"as_of": "2020-01-21"})
	expect(t, w.Agent.Call(t, "get_momentum_snapshot", onHill("end_date", "2020-03-01")), "close", 120, "values.rsi_14", 100)
	expect(t, w.Agent.Call(t, "get_historical_data", onHill("bars", 1)), "bars.0.date", "2020-01-21")
}

func TestInputsAsOpenAlgoGivesThemChangeNoChannel(t *testing.T) {
	w := hill(t)
	plain := w.Agent.Call(t, "calculate_indicator", onHill("indicator", "keltner"))
	expect(t, w.Agent.Call(t, "calculate_indicator", onHill("indicator", "keltner", "inputs", []string{"high", "low", "close"})), "values", plain.Get("values"))
	w.Agent.Refused(t, "calculate_indicator", onHill("indicator", "correlation"), 422, "invalid_arguments")
}

func TestAnIntradayCorrelationIsDatedOnItsMarketsClock(t *testing.T) {
	t.Parallel()
	w := tradingtest.New(t)
	pair := args{"account_id": w.Live(t, "kite", nil).Account, "symbol1": "INFY", "symbol2": "NIFTY", "exchange2": "NSE_INDEX", "interval": "15m", "end_date": "2030-03-06"}
	expect(t, w.Agent.Call(t, "correlation_beta", pair), "date", "2030-03-06T15:15:00+05:30", "values.beta", near(1))
}

func TestTheLatestBarsAreAdjustedAsTheWholeSeriesIs(t *testing.T) {
	t.Parallel()
	w := tradingtest.New(t)
	w.Agent.Call(t, "import_bars", args{"symbol": "HILL", "text": "date,close,dividend,split\n2020-01-02,100,0,1\n2020-01-03,50,0,2\n2020-01-06,49,1,1\n2020-01-07,25,0,2\n2020-01-08,24,1,1"})
	whole := w.Agent.Call(t, "get_historical_data", onHill())
	expect(t, whole, "bars.0.close", near(25*0.98*0.96))
	for count := 1; count <= 5; count++ {
		expect(t, w.Agent.Call(t, "get_historical_data", onHill("bars", count)), "bars.0", whole.Get(fmt.Sprint("bars.", 5-count)))
	}
}

func TestSettingsThatWouldInvertAReadingAreRefused(t *testing.T) {
	w := hill(t)
	for _, name := range []string{"keltner", "supertrend"} {
		w.Agent.Refused(t, "calculate_indicator", onHill("indicator", name, "params", args{"multiplier": -2}), 422, "invalid_arguments")
	}
	for _, kind := range []string{"ema_cross", "sma_cross"} {
		w.Agent.Refused(t, "detect_signals", onHill("signal_type", kind, "fast", 10, "slow", 3), 422, "invalid_arguments")
	}
}

func TestAScreenTakesASupertrendsSideFromItsDirection(t *testing.T) {
	t.Parallel()
	w := tradingtest.New(t)
	// The last close touches the band above it, and does not pass it.
	store(t, w, "HILL", 100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 101, 102, 103, 104, 105, 106)
	expect(t, w.Agent.Call(t, "get_trend_snapshot", onHill()), "values.supertrend", 106, "values.direction", -1)
	screen := args{"symbols": []args{{"symbol": "HILL"}}, "source": "db", "condition": "supertrend_bearish"}
	expect(t, w.Agent.Call(t, "screen_instruments", screen), "matches", []string{"HILL"})
}
