package apptest

import (
	"bufio"
	"fmt"
	"math"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// Prices returns CSV of weekday bars from 2020-01-01 that swing around a level, so that averages cross.
func Prices(bars int, level float64) string {
	var out strings.Builder
	out.WriteString("date,open,high,low,close,volume\n")
	for day, i := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), 0; i < bars; day = day.AddDate(0, 0, 1) {
		if day.Weekday() != time.Saturday && day.Weekday() != time.Sunday {
			open, last := level*(1+0.2*math.Sin(float64(i)/9)), level*(1+0.2*math.Sin(float64(i+1)/9))
			fmt.Fprintf(&out, "%s,%.4f,%.4f,%.4f,%.4f,1000000\n", day.Format(time.DateOnly), open, max(open, last)*1.01, min(open, last)*0.99, last)
			i++
		}
	}
	return out.String()
}

// Cross returns the spec of a moving-average cross on one symbol.
func Cross(symbol string, fast, slow int) Args {
	return Args{
		"spec_version": "1.0", "name": "cross", "universe": []string{symbol}, "params": Args{"fast": fast, "slow": slow},
		"signals": Args{
			"enter_long": "cross_above(sma(close, fast), sma(close, slow))",
			"exit_long":  "cross_below(sma(close, fast), sma(close, slow))",
		},
	}
}

// Eventually waits for a condition that background work will bring about.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

// Process is `assay serve` in a process of its own.
type Process struct {
	*exec.Cmd
	URL string
	// Banner is what it printed on starting.
	Banner string
	Log    *Buffer
}

// Spawn starts `assay serve` on a free port and waits until it listens.
func (e Env) Spawn(t testing.TB) *Process {
	t.Helper()
	p := &Process{Cmd: e.Command(t, "serve", "--addr", "127.0.0.1:0"), Log: new(Buffer)}
	p.Stderr = p.Log
	stdout, err := p.StdoutPipe()
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Wait() }) // The end of the test has killed it.
	for lines := bufio.NewScanner(stdout); !strings.Contains(p.Banner, "assay connect"); p.Banner += lines.Text() + "\n" {
		if !lines.Scan() {
			t.Fatalf("assay serve ended: %s%s", p.Banner, p.Log)
		}
	}
	p.URL = regexp.MustCompile(`https?://\S+`).FindString(p.Banner)
	return p
}
