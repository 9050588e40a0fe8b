package calendar_test

import (
	"testing"
	"time"

	"assay/internal/engine/calendar"
)

func TestTheNextSession(t *testing.T) {
	for _, c := range []struct {
		hours            calendar.Hours
		from, open, shut string
	}{
		{calendar.NewYork, "2025-03-07T21:00:00Z", "2025-03-10T13:30:00Z", "2025-03-10T20:00:00Z"}, // The clocks change over this weekend.
		{calendar.NewYork, "2025-11-26T22:00:00Z", "2025-11-28T14:30:00Z", "2025-11-28T18:00:00Z"},
		{calendar.NewYork, "2025-07-03T14:00:00Z", "2025-07-03T13:30:00Z", "2025-07-03T17:00:00Z"},
		{calendar.Mumbai, "2025-08-14T10:00:00Z", "2025-08-18T03:45:00Z", "2025-08-18T10:00:00Z"},
		{calendar.AroundTheClock, "2025-08-16T00:00:00Z", "2025-08-16T00:00:00Z", "2025-08-17T00:00:00Z"},
	} {
		from, _ := time.Parse(time.RFC3339, c.from)
		got := c.hours.Next(from)
		if open, shut := got.Open.UTC().Format(time.RFC3339), got.Close.UTC().Format(time.RFC3339); open != c.open || shut != c.shut || c.hours.IsOpen(from) != (c.open <= c.from) {
			t.Errorf("after %s: from %s to %s", c.from, open, shut)
		}
	}
}
