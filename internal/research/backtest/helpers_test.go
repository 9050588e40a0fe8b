package backtest_test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"fmt"
	"io/fs"
	"math"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/run"
	"assay/internal/research/backtest"
	"assay/internal/research/backtest/attest"
)

type args = apptest.Args

// prices writes a bar for each close, one a day from 2020-01-01, that opens where it closes.
func prices(closes ...float64) string {
	var text strings.Builder
	text.WriteString("date,open,high,low,close,volume\n")
	for i, c := range closes {
		fmt.Fprintf(&text, "%s,%v,%[2]v,%[2]v,%[2]v,1000000\n", time.Date(2020, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), c)
	}
	return text.String()
}

// wave returns closes that rise and fall again over a period, on a slow climb.
// They are whole numbers, so that they are the same on any machine.
func wave(bars, period int) []float64 {
	closes := make([]float64, bars)
	for i := range closes {
		closes[i] = float64(200 + i/10 + 2*min(i%period, period-i%period) + i*7%3)
	}
	return closes
}

func store(t *testing.T, c *apptest.Client, symbol string, closes ...float64) {
	t.Helper()
	c.Call(t, "import_bars", args{"symbol": symbol, "text": prices(closes...)})
}

// cross is a spec that trades often on a wave.
func cross(symbols ...string) args {
	return args{"name": "cross", "universe": symbols, "signals": args{
		"enter_long": "cross_above(close, sma(close, 5))", "exit_long": "cross_below(close, sma(close, 5))",
	}}
}

func succeed(t *testing.T, c *apptest.Client, arguments args) backtest.Reply {
	t.Helper()
	var reply backtest.Reply
	if c.Call(t, "backtest_run", arguments).Into(t, &reply); reply.State != run.Succeeded {
		t.Fatalf("the run is %s: %s", reply.State, reply.Error)
	}
	return reply
}

func checkOf(t *testing.T, reply backtest.Reply, name string) attest.Check {
	t.Helper()
	for _, check := range reply.Attestation.Checks {
		if check.Name == name {
			return check
		}
	}
	t.Fatalf("there is no check %s", name)
	return attest.Check{}
}

// zipOf follows the link to a run's bundle, without a key.
func zipOf(t *testing.T, c *apptest.Client, runID string) []byte {
	t.Helper()
	url := c.Call(t, "get_artifact", args{"run_id": runID}).Text("download.url")
	reply := (&apptest.Client{}).Do(t, http.MethodGet, url, nil)
	if reply.Status != http.StatusOK {
		t.Fatalf("download: status %d: %s", reply.Status, reply.Body)
	}
	return reply.Body
}

func bundleOf(t *testing.T, c *apptest.Client, runID string) fs.FS {
	t.Helper()
	zipped := zipOf(t, c, runID)
	archive, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

func read(t *testing.T, folder fs.FS, name string) string {
	t.Helper()
	content, err := fs.ReadFile(folder, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func rows(t *testing.T, text string) [][]string {
	t.Helper()
	all, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func near(got, want float64) bool { return math.Abs(got-want) <= 1e-9*max(1, math.Abs(want)) }

// sameTable compares two CSV texts: numbers to 1e-9, and other cells exactly.
func sameTable(t *testing.T, name, gotText, wantText string) {
	t.Helper()
	got, want := rows(t, gotText), rows(t, wantText)
	if len(got) != len(want) || len(got[0]) != len(want[0]) {
		t.Fatalf("%s has %d rows, want %d:\n%.1000s", name, len(got), len(want), gotText)
	}
	for i := range want {
		for k, cell := range want[i] {
			g, gotErr := strconv.ParseFloat(got[i][k], 64)
			w, wantErr := strconv.ParseFloat(cell, 64)
			if got[i][k] != cell && (gotErr != nil || wantErr != nil || !near(g, w)) {
				t.Fatalf("%s, line %d: got %v, want %v", name, i+1, got[i], want[i])
			}
		}
	}
}

func parse(t *testing.T, cell string) float64 {
	t.Helper()
	v, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		t.Fatal(err)
	}
	return v
}
