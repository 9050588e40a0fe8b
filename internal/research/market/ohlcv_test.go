package market_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/verb"
)

func TestRangesAndPages(t *testing.T) {
	c, text := apptest.New(t).As(t, "acme"), "time,open,high,low,close,volume\n"
	start := time.Date(2024, 1, 2, 22, 0, 0, 0, time.FixedZone("", -5*3600))
	for i := range 200 {
		text += fmt.Sprintf("%s,%[2]v,999.1234567890123,%[2]v,%[3]d,%[2]v\n", start.Add(time.Duration(i)*time.Minute).Format(time.RFC3339), 1.0/3e4, i+1)
	}
	c.Call(t, "import_bars", args{"symbol": "A", "text": text})
	first := c.Call(t, "market_get_ohlcv", args{"symbol": "A"})
	expect(t, fmt.Sprintln(first.Get("interval"), first.Get("count"), first.Get("bars.0.date"), len(first.Body) < verb.MaxReplyBytes),
		"1m 200 2024-01-02T22:00:00-05:00 true\n")
	rest := c.Call(t, "market_get_ohlcv", args{"symbol": "A", "cursor": first.Text("next_cursor"), "limit": 1000})
	expect(t, fmt.Sprint(first.Len("bars")+rest.Len("bars"), rest.Get("next_cursor")), "200 <nil>")

	expect(t, closes(t, c, args{"symbol": "A", "start": "2024-01-02T23:58", "end": "2024-01-02"}), "[119 120]")
	expect(t, closes(t, c, args{"symbol": "A", "start": "2024-01-03T03:01:00Z", "end": "2024-01-03T03:02:00Z"}), "[2 3]")
	expect(t, closes(t, c, args{"symbol": "A", "start": "2025-01-01"}), "[]")
	refused(t, c, "market_get_ohlcv", args{"symbol": "A", "start": "01/02/2024"}, 422, "invalid_arguments")
	refused(t, c, "market_get_ohlcv", args{"symbol": "A", "start": "2024-02-01", "end": "2024-01-01"}, 422, "invalid_arguments")
	mentions(t, c.Refused(t, "market_get_ohlcv", args{"symbol": "A", "interval": "1d"}, 404, "not_found"), "stored at the interval 1m")

	next := args{"symbol": "A", "text": "time,close\n2024-01-04T09:30:00-05:00,5\n"}
	refused(t, c, "import_bars", next, 422, "interval_required")
	next["interval"] = "1m"
	expect(t, c.Call(t, "import_bars", next).Number("series.0.stored_count"), 201)

	c.Call(t, "import_bars", args{"symbol": "A", "text": bars(1, 7)})
	expect(t, closes(t, c, args{"symbol": "A"}), "[7]")
}

func TestAsOfHidesLaterBarsAndActions(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	c.Call(t, "import_bars", args{"symbol": "A", "text": bars(1, 100, 100, 50), "actions": split})
	c.Call(t, "import_bars", args{"symbol": "B", "text": bars(1, 5, 6, 7.75)})
	c.Call(t, "import_bars", args{"symbol": "LATE", "text": bars(3, 5)})
	whole := c.Call(t, "market_get_ohlcv", args{"symbol": "A"}).Text("dataset_id")

	held := c.Call(t, "session_context", args{"as_of": "2024-01-02"})
	expect(t, fmt.Sprintln(held.Get("symbol_count"), held.Get("symbols.0.last"), held.Get("symbols.0.count")), "2 2024-01-02 <nil>\n")
	session := held.Text("session_id")
	expect(t, closes(t, c, args{"symbol": "A", "session_id": session}), "[100 100]")
	rows := c.Call(t, "get_dataset", args{"dataset_id": whole, "session_id": session})
	expect(t, fmt.Sprint(rows.Get("count"), rows.Get("rows.0.close")), "2 100")
	expect(t, c.Call(t, "market_get_ohlcv", args{"symbol": "A", "session_id": session}).Len("notes"), 0)
	expect(t, c.Call(t, "market_get_ohlcv", args{"symbol": "B", "session_id": session}).Len("notes"), 1)
	probe := c.Refused(t, "import_bars", args{"symbol": "B", "text": bars(3, 1), "session_id": session}, 409, "series_conflict")
	expect(t, strings.Contains(probe.Message, "7.75"), false)

	// A dividend that is too large is refused with the close before it, which here is hidden.
	c.Call(t, "import_bars", args{"symbol": "B", "text": bars(4, 8), "session_id": session})
	probe = c.Refused(t, "import_bars", args{"symbol": "B", "actions": "2024-01-04,dividend,999", "session_id": session}, 422, "invalid_actions")
	expect(t, strings.Contains(probe.Message, "7.75"), false)
	expect(t, c.Call(t, "import_bars", args{"symbol": "B", "text": bars(1, 5), "session_id": session}).Number("series.0.stored_count"), 2)
	refused(t, c, "market_get_ohlcv", args{"symbol": "LATE", "session_id": session}, 404, "not_found")
	expect(t, strings.Contains(string(c.Try(t, "market_get_ohlcv", args{"symbol": "LATER", "session_id": session}).Body), `"LATE"`), false)
}

func TestASplitInsideAWeeklyBar(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	const wednesday = "2024-01-10,split,4"
	for symbol, text := range map[string]string{
		"MONDAYS": "date,close\n2024-01-01,100\n2024-01-08,25\n2024-01-15,26\n",
		"FRIDAYS": "date,close\n2024-01-05,100\n2024-01-12,25\n2024-01-19,26\n",
	} {
		c.Call(t, "import_bars", args{"symbol": symbol, "text": text, "actions": wednesday})
		expect(t, closes(t, c, args{"symbol": symbol}), "[25 25 26]")
	}
	const mixed = "date,open,high,low,close\n2024-01-01,100,100,100,100\n2024-01-08,100,100,25,25\n2024-01-15,25,26,25,26\n"
	mentions(t, c.Refused(t, "import_bars", args{"symbol": "A", "text": mixed, "actions": wednesday}, 422, "invalid_actions"), "bar of 2024-01-08")
}
