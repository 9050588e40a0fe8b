package analytics_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/identity"
	"assay/internal/research/skill/skilltest"
)

type args = apptest.Args

var symbols = []string{"MKT", "AAA", "BBB", "TWIN"}

// history returns 900 weekdays from 2019, and the closes of symbols: a market, a stock that
// follows it, one that leans against it, and one cointegrated with it. The noise is Park and
// Miller's generator from a seed of 1, so that another language can make the same prices.
func history() (days []string, closes [4][]float64) {
	state := int64(1)
	noise := func() float64 {
		state = state * 48271 % math.MaxInt32
		return float64(state)/math.MaxInt32 - 0.5
	}
	market, a, b, spread, shock := 100.0, 100.0, 100.0, 0.0, 0.0
	for day := time.Date(2019, 1, 1, 0, 0, 0, 0, time.UTC); len(days) < 900; day = day.AddDate(0, 0, 1) {
		if day.Weekday()%6 == 0 {
			continue
		}
		r := 0.0005 + 0.03*noise()
		market *= 1 + r
		a *= 1 + 0.0002 + 1.3*r + 0.02*noise()
		b *= 1 + 0.0003 - 0.2*r + 0.015*noise()
		next := noise()
		spread, shock = 0.9*spread+next+0.5*shock, next
		days = append(days, day.Format(time.DateOnly))
		for i, price := range []float64{market, a, b, 10 + 0.5*market + spread} {
			rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.4f", price), 64)
			closes[i] = append(closes[i], rounded)
		}
	}
	return days, closes
}

// desk is a server that holds the bars of history.
type desk struct {
	*skilltest.World
	published int
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	d := &desk{World: skilltest.New(t)}
	days, closes := history()
	for i, symbol := range symbols {
		d.store(t, symbol, days, closes[i], "USD")
	}
	return d
}

func (d *desk) store(t *testing.T, symbol string, days []string, closes []float64, currency string) {
	t.Helper()
	var csv strings.Builder
	csv.WriteString("date,open,high,low,close,volume\n")
	for i, day := range days {
		fmt.Fprintf(&csv, "%s,%[2]v,%[2]v,%[2]v,%[2]v,1000000\n", day, closes[i])
	}
	d.Client.Call(t, "import_bars", args{"symbol": symbol, "text": csv.String(), "currency": currency})
}

// dataset makes a dataset by publishing a skill that fetches its rows. Columns are written as "name:type".
func (d *desk) dataset(t *testing.T, columns string, rows ...[]any) string {
	t.Helper()
	var declared, records []args
	for column := range strings.FieldsSeq(columns) {
		name, kind, _ := strings.Cut(column, ":")
		declared = append(declared, args{"name": name, "type": kind})
	}
	for _, row := range rows {
		record := args{}
		for i, cell := range row {
			record[declared[i]["name"].(string)] = cell
		}
		records = append(records, record)
	}
	body, err := json.Marshal(records)
	if err != nil {
		t.Fatal(err)
	}
	d.published++
	id := fmt.Sprint("fixture.rows_", d.published)
	d.Answer("/"+id, 200, string(body))
	d.WithKey(t, identity.Key{Org: "local", Role: access.Admin}).Call(t, "publish_skill", args{"manifest": args{
		"id": id, "summary": "Rows.", "asset_classes": "equity", "intents": "prices", "columns": declared,
		"provider": args{"name": "fixture"},
		"sources":  args{"steps": args{"url": d.Provider + "/" + id, "map": ".[]"}},
	}})
	return d.Run(t, id, nil).Text("dataset_id")
}

// near requires a row's values. Numbers agree to a relative tolerance.
func near(t *testing.T, got map[string]any, tolerance float64, want args) {
	t.Helper()
	for name, value := range want {
		if n, ok := value.(int); ok {
			value = float64(n)
		}
		cell, has := got[name]
		a, isNumber := cell.(float64)
		b, wantsNumber := value.(float64)
		if !has || cell != value && (!isNumber || !wantsNumber || math.Abs(a-b) > tolerance*math.Abs(b)) {
			t.Errorf("%s = %v, want %v", name, cell, value)
		}
	}
}

// exact is the tolerance of a reference that was printed to ten digits.
const exact = 1e-8
