package pricefile

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"assay/internal/engine/series"
)

func TestAdjustmentIsReadFromTheColumns(t *testing.T) {
	// Each file has a two-for-one split on its second day.
	const traded, halved = "2024-01-15,100,100,100,100,", "2024-01-15,50,50,50,50,"
	const second = "\n2024-01-16,50,50,50,50,"
	for name, c := range map[string]struct {
		text       string
		basis      series.Basis
		close, raw float64
	}{
		"adjusted close":       {"Date,Open,High,Low,Close,Adj Close\n" + halved + "49" + second + "50", series.FromAdjClose, 49, 50},
		"both, split-adjusted": {"Date,Open,High,Low,Close,Adj Close,Dividends,Stock Splits\n" + halved + "49,0,0" + second + "50,1,2", series.FromAdjClose, 49, 100},
		"both, as traded":      {"date,open,high,low,close,adjClose,divCash,splitFactor\n" + traded + "50,0,1" + second + "50,0,2", series.FromAdjClose, 50, 100},
		"already adjusted":     {"Date,Open,High,Low,Close,Dividends,Stock Splits\n" + halved + "0,0" + second + "0.1,2", series.ByVendor, 50, 100},
		"as traded":            {"date,open,high,low,close,dividend,split\n" + traded + "0,1" + second + "0,2:1", series.FromActions, 50, 100},
		"adjusted names":       {"date,adj_open,adj_high,adj_low,adj_close,x\n" + halved + second, series.ByVendor, 50, 50},
		"no header":            {halved + "49,700" + second + "49.01,900", series.FromAdjClose, 49, 50},
	} {
		s := readOne(t, c.text, Options{}).Series
		adjusted := s.Adjusted(series.AllColumns, series.Latest)
		if s.Basis() != c.basis || math.Abs(adjusted.Close[0]-c.close) > 1e-9 || adjusted.RawClose[0] != c.raw {
			t.Errorf("%s: basis %s, close %v, raw close %v; want %s, %v, %v", name, s.Basis(), adjusted.Close[0], adjusted.RawClose[0], c.basis, c.close, c.raw)
		}
	}
}

func TestActionFiles(t *testing.T) {
	const want = "map[:[{1705276800 split 0.05} {1705363200 dividend 0.75}]]"
	for _, text := range []string{
		"date,type,value\n2024-01-16,dividend,0.75\n2024-01-15,split,0.05\n2024-01-15,split,0.05\n",
		"2024-01-15,Split,1:20\n2024-01-16,Dividend,0.5\n2024-01-16,Special Dividend,0.25\n",
		"Acme\nPay Date;Ex-Date;Action;Amount\n01.02.2024;15.01.2024;reverse split;1-for-20\n01.02.2024;16.01.2024;Cash;0,75 €\nTotal;;;1\n",
		"Date,Dividends,Stock Splits\n2024-01-15 00:00:00-05:00,0.0,0.05\n2024-01-16 00:00:00-05:00,0.75,0.0\n",
	} {
		if got, err := ReadActions([]byte(text), Options{ThisYear: 2025}); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	for _, row := range []string{"2024-01-15,merger,1", "2024-01-15,split,0", "2024-01-15,dividend,-1", "2024-01-15,split,", "soon,split,2", "2024-01-15,reverse split,20", "2024-01-15,dividend,0,75"} {
		if _, err := ReadActions([]byte("date,type,value\n"+row), Options{ThisYear: 2025}); err == nil || !strings.Contains(err.Error(), "Line 2") {
			t.Errorf("%q gave %v", row, err)
		}
	}
}
