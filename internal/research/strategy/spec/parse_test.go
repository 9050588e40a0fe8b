package spec

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"assay/internal/engine/calendar"
	"assay/internal/engine/simulate"
	"assay/internal/platform/fault"
)

func mustParse(t testing.TB, text string) *Spec {
	t.Helper()
	s, err := Parse([]byte(text), Options{})
	if err != nil {
		t.Fatalf("%s: %v", text, fault.From(err).Faults)
	}
	return s
}

func faultsOf(t *testing.T, text string) fault.List {
	t.Helper()
	_, err := Parse([]byte(text), Options{})
	if fault.Code(err) != "invalid_spec" {
		t.Fatalf("%s: error = %v", text, err)
	}
	return fault.From(err).Faults
}

const golden = `{"spec_version":"1.0","name":"cross","universe":["AAPL","MSFT"],"on_missing":"fail","params":{"fast":20},` +
	`"signals":{"enter_long":"close > sma(close, fast)","stop_loss":0.07,"max_bars":"fast"},` +
	`"risk":{"max_gross":1,"max_net":1,"max_name_weight":1},` +
	`"execution":{"cash":100000,"cost_bps":5,"slippage_bps":5,"fractional":true,"borrow_bps":0}}`

func TestEverySpellingOfASpecHasOneCanonicalForm(t *testing.T) {
	short := `{"name":"cross","universe":["AAPL","MSFT"],"params":{"fast":20},"signals":{"enter_long":"close > sma(close, fast)","stop_loss":0.07,"max_bars":"fast"}}`
	for _, text := range []string{
		golden, short, string(compact(short)),
		`{"signals":{"max_bars":" fast ","stop_loss":"7%","enter_long":" close > sma(close, fast)\n","exit_long":null,"priority":""},
		  "params":{"fast":"2e1"},"universe":[" msft","AAPL","aapl"],"name":" cross ","spec_version":1.0,"rank":null,"on_missing":"FAIL",
		  "execution":{"cash":"100_000","fractional":"True","borrow_bps":-0.0},"risk":{},"allocate":{"weights":null},"$schema":"x"}`,
		`{"name":"cross","universe":"AAPL, MSFT","params":"{\"fast\":20}",
		  "signals":"{\"enter_long\":\"close > sma(close, fast)\",\"stop_loss\":\"0.07\",\"max_bars\":\"fast\"}"}`,
	} {
		if got := string(mustParse(t, text).Canonical()); got != golden {
			t.Errorf("%s\nbecame %s", text, got)
		}
	}
}

func TestEachSlipGetsOneFaultThatSaysWhatToWrite(t *testing.T) {
	const head, rule = `"name":"a","universe":["X"],`, `"signals":{"enter_long":"close > open"`
	for _, c := range []struct{ members, field, advice string }{
		{head + rule + `,"stop_los":0.05}`, "spec.signals.stop_los", `"stop_loss"`},
		{head + rule + `,"stopLoss":0.05}`, "spec.signals.stopLoss", `"stop_loss"`},
		{head + rule + `},"stop_loss":0.05`, "spec.stop_loss", "into signals"},
		{head + rule + `,"benchmark":"SPY"}`, "spec.signals.benchmark", "top level"},
		{head + rule + `},"commission":0.001`, "spec.commission", `execution, as "cost_bps". It is in basis points`},
		{head + rule + `},"start":"2020-01-01"`, "spec.start", "backtest_run"},
		{head + `"rank":{"score":"close","top":1,"stop_loss":0.1}`, "spec.rank.stop_loss", "only signals has stop_loss"},
		{head + `"allocate":{"weights":{"X":1}},"rebalance":"weekly"`, "spec.rebalance", "into allocate"},
		{head + `"rules":{"enter_long":"close > open"}`, "spec.rules", `"signals"`},
		{head + rule + `},"zzzzzz":1`, "spec.zzzzzz", "universe"},
		{head + `"signals":{"entry":"close > open"}`, "spec.signals.entry", `"enter_long"`},
		{head + `"enter_long":"close > open"`, "spec.enter_long", "into signals"},
		{`"name":"a","symbols":["X"],` + rule + `}`, "spec.symbols", `"universe"`},
		{head + rule + `,"stop_loss":5}`, "spec.signals.stop_loss", "0.05"},
		{head + rule + `,"stop_loss":"0,05"}`, "spec.signals.stop_loss", "decimal point"},
		{head + rule + `,"take_profit":15}`, "spec.signals.take_profit", `0.15 for 15%, or "1500%"`},
		{head + `"params":{"tp":2},` + rule + `,"take_profit":"tp"}`, "spec.signals.take_profit", "0.02"},
		{head + `"params":{"stop":0.1},` + rule + `,"stop_loss":"stopp"}`, "spec.signals.stop_loss", "stop"},
		{head + `"params":{"n":[1,2]},` + rule + `,"stop_loss":"n"}`, "spec.params.n", "sweep"},
		{head + `"params":{"stop_loss":0.1},` + rule + `}`, "spec.params.stop_loss", "to signals"},
		{head + rule + `},"rank":{"score":"close","top":1}`, "spec", "rank.where"},
		{head + rule + `,"enter_long":"close < open"}`, "spec.signals.enter_long", "Keep one"},
		{head + rule + `},"risk":{"max_drawdown":20}`, "spec.risk.max_drawdown", "0.2 for 20%"},
		{head + rule + `},"risk":{"max_drawdown":-0.2}`, "spec.risk.max_drawdown", "0.2 is 20%"},
		{head + rule + `},"risk":{"max_name_weight":10}`, "spec.risk.max_name_weight", "0.1 for 10%"},
		{head + rule + `},"execution":{"cost_bps":0.001}`, "spec.execution.cost_bps", "10 for 0.1%"},
		{head + rule + `},"execution":{"cash":"100,000"}`, "spec.execution.cash", "without separators"},
		{head + rule + `},"execution":{"cash":"NaN"}`, "spec.execution.cash", "digits"},
		{head + rule + `},"execution":{"fractional":2}`, "spec.execution.fractional", "true or false"},
		{head + rule + `},"interval":"often"`, "spec.interval", "1d"},
		{head + rule + `},"spec_version":"2.0"`, "spec.spec_version", "1.0"},
		{head + `"signals":["close > open"]`, "spec.signals", "enter_long"},
		{head + `"rank":{"score":"close","top":1,"rebalance":"month"}`, "spec.rank.rebalance", `"monthly"`},
		{head + `"allocate":{"weights":{"X":60}}`, "spec.allocate.weights.X", "0.6 for 60%"},
		{head + `"allocate":{"weights":{"X":0.5,"x":0.2}}`, "spec.allocate.weights.X", "Keep one"},
		{head + `"allocate":{"weights":{"Y":0.5}}`, "spec.allocate.weights.Y", "Add it to universe"},
		{`"universe":["X"],` + rule + `}`, "spec.name", `"name"`},
		{`"name":"a","universe":[],` + rule + `}`, "spec.universe", `["AAPL"]`},
		{`"name":"a","universe":["X",null],` + rule + `}`, "spec.universe[1]", "quotes"},
		{`"name":"a","universe":["X,Y"],` + rule + `}`, "spec.universe[0]", "on its own"},
		{`"name":"a","universe":["X"]`, "spec", "signals"},
	} {
		faults := faultsOf(t, "{"+c.members+"}")
		if len(faults) != 1 || faults[0].Field != c.field || !strings.Contains(faults[0].Suggestion, c.advice) {
			t.Errorf("%s\n got %q\nwant one fault at %s that suggests %s", c.members, faults, c.field, c.advice)
		}
	}
}

func TestEveryFaultComesAtOnce(t *testing.T) {
	var got []string
	for _, f := range faultsOf(t, `{"univers":["X"],"params":{"fast":"x"},"capital":-1,"risk":{"stop_loss":0.1},
		"signals":{"enter_long":"close > smaa(close, fast)","exit":" close < sma(close, slow)","stop_loss":5}}`) {
		if got = append(got, fmt.Sprint(f.Field, ":", f.Column)); f.Suggestion == "" {
			t.Errorf("no suggestion for %s", f)
		}
	}
	slices.Sort(got)
	want := []string{
		"spec.capital:0", "spec.execution.cash:0", "spec.name:0", "spec.params.fast:0", "spec.risk.stop_loss:0", "spec.signals.enter_long:9",
		"spec.signals.exit:0", "spec.signals.exit_long:21", "spec.signals.stop_loss:0", "spec.univers:0",
	}
	if !slices.Equal(got, want) {
		t.Errorf("faults at %q, want %q", got, want)
	}
}

func TestLimitsAreRefusedByName(t *testing.T) {
	symbols := make([]string, MaxSymbols+1)
	for i := range symbols {
		symbols[i] = fmt.Sprint("S", i)
	}
	with := func(symbols []string) string {
		return `{"name":"a","rank":{"score":"close","top":1},"universe":` + string(compact(symbols)) + "}"
	}
	mustParse(t, with(symbols[1:]))
	for text, want := range map[string]string{
		with(symbols):                        "at most 5000",
		strings.Repeat("[", 5000):            "16 levels",
		strings.Repeat(" ", MaxBytes) + "{}": "1024 KiB",
		"{\n\"name\": 'a'}":                  "line 2, column 9",
		"{} {}":                              "more text follows",
		"7":                                  "must be an object",
	} {
		if _, err := Parse([]byte(text), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: error %v lacks %q", text, err, want)
		}
	}
}

func TestADatasetsSymbolsAreFrozenIn(t *testing.T) {
	outage := errors.New("the disk is gone")
	parse := func(universe string) (*Spec, error) {
		return Parse([]byte(`{"rank":{"score":"close","top":1},"universe":`+universe+`}`), Options{
			DefaultName: "given",
			Symbols: func(id string) ([]string, error) {
				return []string{"b", "A", "B"}, map[string]error{"ds_none": fault.NotFound("No such dataset."), "ds_down": outage}[id]
			},
		})
	}
	for _, universe := range []string{`{"dataset_id":"ds_1"}`, `"ds_1"`} {
		if s, err := parse(universe); err != nil || s.Name != "given" || !slices.Equal(s.Universe, []string{"A", "B"}) {
			t.Errorf("%s: %+v, %v", universe, s, err)
		}
	}
	if _, err := parse(`"ds_none"`); fault.From(err).Field != "spec.universe" {
		t.Errorf("an unknown dataset: %v", err)
	}
	if _, err := parse(`"ds_down"`); !errors.Is(err, outage) {
		t.Errorf("an outage: %v", err)
	}
}

func TestEveryFieldReachesTheEngine(t *testing.T) {
	const common = `"name":"a","universe":["X","Y"],"params":{"n":3},"risk":{"max_gross":2,"max_net":0.5,"max_name_weight":0.25},
		"execution":{"cash":7,"cost_bps":1,"slippage_bps":2,"borrow_bps":3,"fractional":false,"max_volume_share":0.1},`
	number := func(v float64) simulate.Number { return simulate.Number{Value: v} }
	for rules, want := range map[string]simulate.Strategy{
		`"signals":{"enter_long":"close>1","exit_long":"close>2","enter_short":"close>3","exit_short":"close>4","stop_loss":0.1,
			"take_profit":"150%","trailing_stop":0.3,"max_bars":"n","max_positions":2,"priority":"volume"}`: {Signals: &simulate.Signals{
			EnterLong: "close>1", ExitLong: "close>2", EnterShort: "close>3", ExitShort: "close>4", StopLoss: number(0.1),
			TakeProfit: number(1.5), TrailingStop: number(0.3), MaxBars: simulate.Number{Param: "n"}, MaxPositions: number(2), Priority: "volume",
		}},
		`"rank":{"score":"close","where":"close>1","top":1,"bottom":2,"weights":"Inverse Volatility","rebalance":"Weekly"}`: {Rank: &simulate.Rank{
			Score: "close", Where: "close>1", Top: number(1), Bottom: number(2), Weights: simulate.InverseVolatility, Rebalance: calendar.Weekly,
		}},
		`"allocate":{"weights":{"x":"60%","Y":"1 / n"}}`: {Allocate: &simulate.Allocate{
			Weights: map[string]string{"X": "0.6", "Y": "1 / n"}, Rebalance: calendar.Monthly,
		}},
	} {
		want.Params = map[string]float64{"n": 3}
		want.Risk = simulate.Risk{MaxGross: 2, MaxNet: 0.5, MaxNameWeight: 0.25}
		want.Execution = simulate.Execution{Cash: 7, CostBps: 1, SlippageBps: 2, BorrowBps: 3, MaxVolumeShare: 0.1}
		stored, err := Load(mustParse(t, "{"+common+rules+"}").Canonical())
		if err != nil {
			t.Fatal(err)
		}
		if got := stored.Strategy(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s\nbecame %s", rules, compact(got))
		}
	}
}

func TestAPercentageSurvivesBeingStored(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Float64Range(1.0000001, 1e6).Draw(t, "gain")
		if got, ok := parsePercent(asPercent(want)); !ok || got != want {
			t.Fatalf("%v became %s and then %v", want, asPercent(want), got)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(golden)
	f.Add(`{"name":"a","allocate":{"weights":{"x":"60%","Y":"1 / 3"}},"interval":"daily"}`)
	f.Add("name: a\nuniverse: &u [ON, 0700]\nrank: {score: close, top: 1}\n")
	f.Fuzz(func(t *testing.T, text string) {
		converted, err := ReadFile("fuzz", strings.NewReader(text))
		if err != nil {
			return
		}
		if !json.Valid(converted) {
			t.Fatalf("the file became %q", converted)
		}
		s, err := Parse(converted, Options{})
		if err != nil {
			if fault.From(err).Status >= 500 {
				t.Fatal(err)
			}
			return
		}
		if first, again := s.Canonical(), mustParse(t, string(s.Canonical())).Canonical(); string(first) != string(again) {
			t.Fatalf("%s\nparses to %s", first, again)
		}
	})
}
