package market_test

import (
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"testing"

	"assay/internal/apptest"
	"assay/internal/testenv"
)

func TestVendorsExports(t *testing.T) {
	dir := testenv.Shared(t, "data/prices/exports")
	data, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	must(t, err)
	var expected map[string]struct {
		Rows        float64
		First, Last map[string]any
	}
	must(t, json.Unmarshal(data, &expected))
	env := apptest.NewEnv(t, "")
	for name, want := range expected {
		var got struct {
			BarCount float64 `json:"bar_count"`
			Series   []struct {
				Symbol      string
				First, Last map[string]any
			}
		}
		importFiles(t, env, filepath.Join(dir, name)).Into(t, &got)
		first, last := got.Series[0], got.Series[len(got.Series)-1]
		if _, named := want.First["symbol"]; named {
			first.First["symbol"], last.Last["symbol"] = first.Symbol, last.Symbol
			delete(want.First, "series")
			delete(want.Last, "series")
		}
		if got.BarCount != want.Rows || !maps.Equal(first.First, want.First) || !maps.Equal(last.Last, want.Last) {
			t.Errorf("%s: got %v bars from %v to %v, want %+v", name, got.BarCount, first.First, last.Last, want)
		}
	}
}

func TestPricesAsTradedWithActionsEqualAdjustedOnes(t *testing.T) {
	dir := testenv.Shared(t, "data/prices")
	app := apptest.New(t)
	c := app.As(t, "local")
	all := func(symbol string) (reply struct{ Bars []map[string]any }) {
		c.Call(t, "market_get_ohlcv", args{"symbol": symbol, "limit": 10000}).Into(t, &reply)
		return reply
	}
	for _, symbol := range []string{"AAA", "AAPL", "AIG", "EEM", "IBM", "SPY", "USO"} {
		path := func(kind string) string { return filepath.Join(dir, kind, symbol+".csv") }
		importFiles(t, app.Env, path("unadjusted"), "--actions", path("actions"))
		importFiles(t, app.Env, path("clean"), "--symbol", "CLEAN", "--replace")
		got, want := all(symbol).Bars, all("CLEAN").Bars
		expect(t, len(got), len(want))
		for i := range want {
			for name, value := range want[i] {
				// The reference has six decimals, and rounds half a share either way.
				slack := map[bool]float64{false: 5.1e-7, true: 1}[name == "volume"]
				if number, ok := value.(float64); (ok && math.Abs(got[i][name].(float64)-number) > slack) || (!ok && got[i][name] != value) {
					t.Fatalf("%s: got %v, want %v", symbol, got[i], want[i])
				}
			}
		}
		twice := app.Run(t, "import", "--json", path("clean"), "--symbol", "TWICE", "--actions", path("actions"))
		expect(t, apptest.Reply{Body: []byte(twice.Stdout)}.Text("detail.type"), "already_adjusted")
	}
}
