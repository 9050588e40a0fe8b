package analytics_test

import (
	"testing"
)

func TestAMissingSymbolIsFetched(t *testing.T) {
	d := newDesk(t)
	d.Answer("/chart/ACME", 200, `{"chart": {"result": [{"meta": {"currency": "USD", "exchangeTimezoneName": "America/New_York"},
		"timestamp": [1709562600, 1709649000, 1709735400], "indicators": {"quote": [
		{"open": [100, 80, 90], "high": [100, 80, 90], "low": [100, 80, 90], "close": [100, 80, 90], "volume": [1, 1, 1]}]}}]}}`)
	near(t, d.Run(t, "analytics.drawdowns", args{"symbols": "acme"}).Rows[0], exact, args{"depth": -0.2, "trough": "2024-03-05", "current": -0.1})
}

func TestARecordedChainHasASurface(t *testing.T) {
	d := newDesk(t)
	d.Replay(t, "/options/_RUT.json", "cboe/options_RUT.json.gz")
	r := d.Run(t, "options.vol_surface", args{"dataset_id": d.Run(t, "options.chain", args{"symbol": "^RUT"}).Text("dataset_id")})
	for _, row := range r.Rows {
		// A straddle costs about 0.8 of a standard deviation, which ties the provider's volatilities to its prices.
		if straddle, ok := row["straddle"].(float64); ok && row["days"].(float64) > 5 && row["days"].(float64) < 100 {
			near(t, row, 0.05, args{"expected_move_amount": straddle / 0.7979})
		}
	}
	if len(r.Rows) < 5 {
		t.Errorf("%s", r.Body)
	}
}

func TestADatasetOfBarsIsReadAsItStandsWithItsDividends(t *testing.T) {
	d := newDesk(t)
	const columns = "date:date symbol:text open:number close:number adj_close:number"
	paying := d.dataset(t, columns, []any{"2024-01-03", "AAA", 91, 90, 90}, []any{"2024-01-02", "AAA", 110, 100, 80})
	near(t, d.Run(t, "analytics.indicators", args{"dataset_id": paying, "formulas": "open"}).Rows[0], exact, args{"symbol": "AAA", "close": 80, "open": 88})
	plain := d.dataset(t, columns, []any{"2024-01-02", "AAA", 110, 100, nil}, []any{"2024-01-03", "AAA", 91, 90, nil})
	near(t, d.Run(t, "analytics.drawdowns", args{"dataset_id": plain}).Rows[0], exact, args{"depth": -0.1, "trough": "2024-01-03"})
	d.Fails(t, "analytics.indicators", args{"dataset_id": plain, "formulas": "atr(2)"}, "invalid_input", "needs high")
}
