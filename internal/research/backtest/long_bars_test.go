package backtest_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"assay/internal/apptest"
)

// storeEvery imports 60 bars of a wave, the first on a day of January 2020 and each so many months and days after the last.
func storeEvery(t *testing.T, c *apptest.Client, symbol string, first, months, days int) {
	t.Helper()
	var text strings.Builder
	text.WriteString("date,close\n")
	for i, price := range wave(60, 7) {
		fmt.Fprintf(&text, "%s,%v\n", time.Date(2020, time.Month(1+i*months), first+i*days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), price)
	}
	c.Call(t, "import_bars", args{"symbol": symbol, "text": text.String()})
}

func TestWeeksAndMonthsLineUpHoweverTheyAreStamped(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	for name, step := range map[string]struct{ early, late, months, days int }{"weeks": {6, 10, 0, 7}, "months": {1, 28, 1, 0}} {
		early, late, twin := name+"-early", name+"-late", name+"-twin"
		storeEvery(t, c, early, step.early, step.months, step.days)
		storeEvery(t, c, late, step.late, step.months, step.days)
		storeEvery(t, c, twin, step.late, step.months, step.days)
		held := succeed(t, c, args{"spec": args{"allocate": args{"weights": args{early: 1}}, "benchmark": late}})
		if beta := *held.Metrics.Beta; beta < 0.9 {
			t.Errorf("%s: beta against the same prices is %v", name, beta)
		}
		rank := args{"score": "roc(close, 1)", "top": 2}
		mixed := succeed(t, c, args{"spec": args{"universe": []string{early, late}, "rank": rank}})
		alike := succeed(t, c, args{"spec": args{"universe": []string{twin, late}, "rank": rank}})
		if mixed.Bars != 60 || mixed.Metrics.FinalEquity != alike.Metrics.FinalEquity {
			t.Errorf("%s: %d bars end at %v, want 60 and %v", name, mixed.Bars, mixed.Metrics.FinalEquity, alike.Metrics.FinalEquity)
		}
	}
	storeEvery(t, c, "sundays", 5, 0, 7)
	if reply := c.Call(t, "backtest_run", args{"spec": cross("sundays", "weeks-early")}); reply.Text("error.type") != "mixed_intervals" {
		t.Errorf("weeks from a Sunday were lined up: %.300s", reply.Body)
	}
}

func TestARunIsHiddenUntilItsLastMonthHasEnded(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	storeEvery(t, c, "A", 1, 1, 0)
	runID := succeed(t, c, args{"spec": cross("A"), "end": "2022-06-01"}).RunID
	for day, visible := range map[string]bool{"2022-06-29": false, "2022-06-30": true} {
		session := c.Call(t, "session_context", args{"as_of": day}).Text("session_id")
		reply := c.Try(t, "get_artifact", args{"run_id": runID, "name": "equity.csv", "session_id": session})
		if (reply.Status == http.StatusOK) != visible {
			t.Errorf("as of %s: status %d", day, reply.Status)
		}
	}
}

func TestFortnightsAndHalfYearsAreNotTakenForDays(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	storeEvery(t, c, "26", 3, 0, 14)
	storeEvery(t, c, "2", 1, 6, 0)
	for _, periods := range []string{"26", "2"} {
		if got := succeed(t, c, args{"spec": cross(periods)}).Metrics.PeriodsPerYear; fmt.Sprint(got) != periods {
			t.Errorf("a year has %v bars, want %s", got, periods)
		}
	}
}
