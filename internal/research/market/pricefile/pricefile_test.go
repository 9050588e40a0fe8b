package pricefile

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"assay/internal/engine/series"
	"assay/internal/extract/sheet"
	"assay/internal/platform/fault"
)

func read(text string, options Options) ([]Bars, error) {
	if options.ThisYear = 2025; options.Name == "" {
		options.Name = "acme.csv"
	}
	return Read([]byte(text), options)
}

func readOne(t *testing.T, text string, options Options) Bars {
	t.Helper()
	found, err := read(text, options)
	if err != nil || len(found) != 1 {
		t.Fatalf("got %d series and %v, want one", len(found), err)
	}
	return found[0]
}

func show(s *series.Series) string {
	var lines []string
	for i := range s.Len() {
		lines = append(lines, fmt.Sprintf("%s %v %v %v %v %.0f", s.Date(i), s.Open[i], s.High[i], s.Low[i], s.Close[i], s.Volume[i]))
	}
	return strings.Join(lines, "\n")
}

func dates(s *series.Series) string {
	var all []string
	for i := range s.Len() {
		all = append(all, s.Date(i))
	}
	return string(s.Interval) + " " + strings.Join(all, " ")
}

func zone(t *testing.T, name string) *time.Location {
	t.Helper()
	z, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return z
}

const (
	header   = "date,open,high,low,close,volume\n"
	monday   = "2024-01-15,1010.5,1012,1009.25,1011,1200000\n"
	tuesday  = "2024-01-16,1011,1015.75,1010,1014.5,3400\n"
	bothDays = "2024-01-15 1010.5 1012 1009.25 1011 1200000\n2024-01-16 1011 1015.75 1010 1014.5 3400"
)

// layout writes the two usual bars under a header, with the verbs %[1]s to %[6]s
// for the date, open, high, low, close and volume.
func layout(head, row, first, second string) string {
	fill := func(date, bar string) string {
		cells := []any{date}
		for _, cell := range strings.Split(strings.TrimSpace(bar), ",")[1:] {
			cells = append(cells, cell)
		}
		return fmt.Sprintf(row, cells...) + "\n"
	}
	return head + "\n" + fill(first, monday) + fill(second, tuesday)
}

func TestLayoutsGiveTheSameBars(t *testing.T) {
	const plain = "%[1]s,%[2]s,%[3]s,%[4]s,%[5]s,%[6]s"
	iso := func(head, row string) string { return layout(head, row, "2024-01-15", "2024-01-16") }
	epoch := func(head, row, zeros string) string { return layout(head, row, "1705276800"+zeros, "1705363200"+zeros) }
	for name, c := range map[string]struct{ text, symbol string }{
		"plain":              {header + monday + tuesday, ""},
		"newest first":       {header + tuesday + monday, ""},
		"old Mac line ends":  {strings.ReplaceAll(header+monday+tuesday, "\n", "\r"), ""},
		"titles and footers": {"Acme, Inc.\nExported,2024-02-01\n\n" + header + ",USD,USD,USD,USD,shares\n" + monday + "\n,,,\n" + tuesday + "Total,1,2,3,4,5\nSource: a vendor\n", ""},
		"joined files":       {header + monday + "# second part\n" + header + tuesday, ""},
		"commented header":   {"#" + header + monday + tuesday, ""},
		"pandas index":       {iso(",Date,Open,High,Low,Close,Volume", "0,"+plain), ""},
		"unnamed date":       {iso(",Open,High,Low,Close,Volume", plain), ""},
		"markdown":           {iso("| date | open | high | low | close | volume |\n|---|---|---|---|---|---|", "| %s | %s | %s | %s | %s | %s |"), ""},
		"aligned by spaces":  {iso("date   open  high  low  close  volume", "%s  %s %s   %s %s %s"), ""},
		"German":             {"Datum;Erster;Hoch;Tief;Schlusskurs;Stücke\n15.01.24;1.010,50;1.012,00;1.009,25;1.011,00;1.200.000\n16.01.24;1.011,00;1.015,75;1.010,00;1.014,50;3.400\n", ""},
		"French":             {"Date,Dernier,Ouv.,Plus Haut,Plus Bas,Vol.,Variation %\n15/01/2024,\"1 011,0\",\"1 010,5\",1012,\"1009,25\",\"1,2M\",\"0,1%\"\n16/01/2024,\"1014,5\",1011,\"1015,75\",1010,\"3,4K\",\"0,3%\"\n", ""},
		"Chinese":            {layout("日期,开盘,最高,最低,收盘,成交量", plain, "2024年1月15日", "2024年1月16日"), ""},
		"units in headings":  {iso("Trade Date,Open Price ($),High Price ($),Low Price ($),Close Price ($),Volume (shares)", plain), ""},
		"suffixed headings":  {iso("date,open_usd,high_usd,low_usd,close_usd,volume", plain), ""},
		"Bloomberg":          {layout("Security,ACME US Equity\nStart Date,1/15/2024\n\nDates,PX_OPEN,PX_HIGH,PX_LOW,PX_LAST,PX_VOLUME", plain, "1/15/2024", "1/16/2024"), ""},
		"Google Finance":     {layout("Date,Open,High,Low,Close,Volume", plain, "1/15/2024 16:00:00", "1/16/2024 13:00:00"), ""},
		"Alpha Vantage":      {iso("timestamp,1. open,2. high,3. low,4. close,5. volume", plain), ""},
		"Polygon":            {layout("v,vw,o,c,h,l,t,n", "%[6]s,1011,%[2]s,%[5]s,%[3]s,%[4]s,%[1]s,9", "1705294800000", "1705381200000"), ""},
		"Polygon flat file":  {epoch("ticker,volume,open,close,high,low,window_start", "xy,%[6]s,%[2]s,%[5]s,%[3]s,%[4]s,%[1]s", "000000000"), "XY"},
		"Stooq text":         {layout("<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>,<OPENINT>", "XY.US,D,%s,000000,%s,%s,%s,%s,%s,0", "20240115", "20240116"), "XY.US"},
		"new bhavcopy":       {iso("TradDt,BizDt,TckrSymb,SctySrs,OpnPric,HghPric,LwPric,ClsPric,LastPric,TtlTradgVol", "%[1]s,%[1]s,M&M,EQ,%[2]s,%[3]s,%[4]s,%[5]s,7,%[6]s"), "M&M"},
		"quantmod":           {iso(`"","LOW.Open","LOW.High","LOW.Low","LOW.Close","LOW.Volume"`, plain), "LOW"},
		"yfinance levels":    {iso("Price,Open,High,Low,Close,Volume\nTicker,XY,XY,XY,XY,XY\nDate,,,,,", plain), "XY"},
		"tick volume":        {iso("time,open,high,low,close,tick_volume,spread,real_volume", plain+",2,0"), ""},
		"quote volume first": {iso("date,open,high,low,close,Volume USDT,Volume BTC", "%s,%s,%s,%s,%s,7,%s"), ""},
		"labelled volume":    {iso("Date,Open_MA,High_MA,Low_MA,Close_MA,Volume_MA", plain), ""},
		"levels, reversed":   {iso("Volume,Close,Low,High,Open,Price\nXY,XY,XY,XY,XY,Ticker\n,,,,,Date", "%[6]s,%[5]s,%[4]s,%[3]s,%[2]s,%[1]s"), "XY"},
		"empty symbols":      {iso("symbol,"+header, ","+plain), ""},
		"no header, a gap":   {"2024-01-12,null,null,null,null,null\n" + monday + tuesday, ""},
		"grouped Unix times": {layout("", "%s;%s;%s;%s;%s;%s", "1,705,276,800", "1,705,363,200"), ""},
		"numbered name":      {iso("name,"+header, "2781,"+plain), ""},
		"R row names":        {iso(`"Date" "Open" "High" "Low" "Close" "Volume"`, `"1" %s %s %s %s %s %s`), ""},
		"R dates as names":   {iso(`"XY.Open","XY.High","XY.Low","XY.Close","XY.Volume"`, plain), "XY"},
		"printed frame":      {iso("    Open High Low Close Volume\nDate", "%s  %s %s %s %s %s"), ""},
		"closing commas":     {iso(header, plain+","), ""},
		"capitals":           {iso("DATE,O,H,L,C,V,RSI,ATR", plain+",1,2"), ""},
		"a title of codes":   {"ACME,NYSE,USD\n" + header + monday + tuesday, ""},
		"dates as formulas":  {layout(header, plain, `="2024-01-15"`, `="2024-01-16"`), ""},
		"CRSP":               {layout("PERMNO,date,TICKER,OPENPRC,ASKHI,BIDLO,PRC,VOL", "14593,%s,XY,%s,%s,%s,%s,%s", "20240115", "20240116"), "XY"},
		"OANDA":              {iso("time,mid.o,mid.h,mid.l,mid.c,volume", plain), ""},
		"serial dates":       {layout(header, plain, "45306", "45307"), ""},
		"no header":          {monday + tuesday, ""},
		"no header, a title": {"Acme prices\n" + monday + tuesday, ""},
		"MetaStock":          {layout("", "XY,"+plain, "240115", "240116"), "XY"},
		"MetaTrader 4":       {layout("", "%s,00:00,%s,%s,%s,%s,%s", "2024.01.15", "2024.01.16"), ""},
		"HistData":           {layout("", "%s 000000;%s;%s;%s;%s;%s", "20240115", "20240116"), ""},
		"bare clock":         {layout("", "%s,0000,%s,%s,%s,%s,%s", "20240115", "20240116"), ""},
		"Kraken":             {epoch("", plain+",17", ""), ""},
		"Kraken with VWAP":   {epoch("", "%s,%s,%s,%s,%s,1011.1,%s,17", ""), ""},
		"Coinbase":           {epoch("", "%[1]s,%[4]s,%[3]s,%[2]s,%[5]s,%[6]s", ""), ""},
		"Bitfinex":           {epoch("", "%[1]s,%[2]s,%[5]s,%[3]s,%[4]s,%[6]s", "000"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			b := readOne(t, c.text, Options{})
			if got := show(b.Series); got != bothDays || b.Series.AdjClose != nil {
				t.Errorf("bars:\n%s\nwant:\n%s", got, bothDays)
			}
			if c.symbol == "" {
				c.symbol = "ACME"
			}
			if b.Symbol != c.symbol || b.Series.Interval != series.Daily {
				t.Errorf("got %s at %s, want %s at 1d", b.Symbol, b.Series.Interval, c.symbol)
			}
		})
	}
}

func TestBadFilesAreRefusedWithTheirLine(t *testing.T) {
	for name, c := range map[string]struct{ text, code, want string }{
		"empty":               {" \n", "no_prices", "empty"},
		"header only":         {header, "no_bars", "no row"},
		"prose":               {"Dear all,\nno prices today.\n", "no_prices", "Line 1"},
		"word for a price":    {header + monday + "2024-01-16,about 5,6,4,5,1\n", "invalid_row", `Line 3: the open "about 5"`},
		"pence":               {"date,close\n2024-01-16,95.5p\n", "invalid_row", "GBX"},
		"infinite price":      {header + "2024-01-16,5,1e999,4,5,1\n", "invalid_row", "Line 2: the high"},
		"one price missing":   {header + "2024-01-16,5,6,4,,1\n", "invalid_row", "Line 2: a price is missing"},
		"many prices missing": {header + monday + "2024-01-16,,6,4,5,1\n2024-01-17,,6,4,5,1\n", "invalid_row", "Line 3: a price is missing, as in 2 of 3 rows"},
		"a bar in capitals":   {"PVM,AVAUS,YLIN,ALIN,PAATOS\n2024-01-16,50,52,49,51\n", "no_prices", "Line 1"},
		"long preamble":       {strings.Repeat("A line of notes\n", 200) + header + monday, "no_prices", "first 200 rows"},
		"quotes":              {"DATE,BID,ASK\n2024-01-16,50,52\n", "no_prices", "Line 1"},
		"slip without header": {"2024-01-12,about 5,6,4,5,1\n" + monday, "invalid_row", "Line 1: the open"},
		"negative price":      {header + "2024-01-16,5,6,-4,5,1\n", "invalid_row", "Line 2: the low is -4"},
		"negative volume":     {header + "2024-01-16,5,6,4,5,-7\n", "invalid_row", "Line 2: the volume"},
		"high below low":      {header + monday + "2024-01-16,5,4,6,5,1\n", "invalid_row", "Line 3: the high, 4, is below"},
		"no such day":         {header + monday + "2024-02-30,5,6,4,5,1\n", "invalid_row", `Line 3: "2024-02-30" is not a date`},
		"first date blank":    {header + ",5,6,4,5,1\n" + monday, "invalid_row", `Line 2: "" is not a date`},
		"cut short":           {header + monday + "2024-01-16,5,6,4,5", "invalid_row", "Line 3: it has 5 cells"},
		"unquoted commas":     {header + "2024-01-16,5,6,4,5,1,200\n", "invalid_row", "Line 2: it has 7 cells"},
		"text between bars":   {header + monday + "oops\n" + tuesday, "invalid_row", `Line 3: "oops"`},
		"rows disagree":       {header + monday + tuesday + "2024-01-15,5,6,4,5,1\n", "conflicting_rows", "Line 4: its bar for 2024-01-15 differs from that of line 2"},
		"day or month":        {header + "01/02/2024,5,6,4,5,1\n01/03/2024,5,6,4,5,1\n", "ambiguous_dates", "date_order"},
		"both orders":         {header + "13/02/2024,5,6,4,5,1\n14/02/2024,5,6,4,5,1\n02/15/2024,5,6,4,5,1\n", "invalid_row", "Line 4"},
		"thousands or not":    {"date\topen\thigh\tlow\tclose\n2024-01-16\t5,100\t5,200\t5,000\t5,150\n", "ambiguous_numbers", "decimal_mark"},
		"two decimal marks":   {"date;open;high;low;close\n2024-01-15;5,5;6;4;5\n2024-01-16;5.5;6;4;5\n", "invalid_row", "Line 3"},
		"no low":              {"date,open,high,close\n2024-01-16,5,6,5\n", "missing_column", "is the low"},
		"no date":             {"open,high,low,close\n5,6,4,5\n", "missing_column", "dates"},
		"unknown names":       {"when,aa,bb,cc,dd\n2024-01-16,5,6,4,5\n", "no_prices", "Line 1"},
		"only close known":    {"date,aa,bb,cc,close\n2024-01-16,5,6,4,5\n", "missing_column", "is the open"},
		"tables abreast":      {"date,open,high,low,close,date,open,high,low,close\n2024-01-16,5,6,4,5,2024-01-17,5,6,4,5\n", "invalid_row", "more than once"},
		"wrong headings":      {header + "2024-01-15,9,6,4,5,1\n2024-01-16,9,6,4,5,1\n2024-01-17,9,6,4,5,1\n", "invalid_row", "most rows"},
		"some offsets":        {header + "2024-01-15T09:30:00Z,5,6,4,5,1\n2024-01-15T09:31:00,5,6,4,5,1\n", "invalid_row", "time_zone"},
		"adjusted in part":    {"date,open,high,low,close,adj close\n2024-01-15,5,6,4,5,4\n2024-01-16,5,6,4,5,\n2024-01-17,5,6,4,5,\n", "invalid_row", "Line 3: a price is missing"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := read(c.text, Options{})
			if fault.Code(err) != c.code || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %s: %v\nwant %s: %s", fault.Code(err), err, c.code, c.want)
			}
		})
	}
}

func TestOptionsSettleWhatAFileLeavesOpen(t *testing.T) {
	twice := header + "2024-01-15,5,6,4,5,1\n2024-01-15,7,8,6,7,1\n"
	for want, c := range map[string]struct {
		text    string
		options Options
	}{
		"2024-02-01 5 6 4 5 1":               {header + "01/02/2024,5,6,4,5,1\n", Options{DateOrder: sheet.DayFirst}},
		"2024-01-02 5 6 4 5 1":               {header + "01/02/2024,5,6,4,5,1\n", Options{DateOrder: sheet.MonthFirst}},
		"2024-01-15 5 6 4 5 1":               {twice, Options{Duplicates: KeepFirst}},
		"2024-01-15 7 8 6 7 1":               {twice, Options{Duplicates: KeepLast}},
		"2024-01-16 5100 5100 5100 5100 NaN": {"date\tclose\n2024-01-16\t5,100\n", Options{DecimalMark: sheet.Point}},
		"2024-01-15T09:30:00 5 6 4 5 1":      {header + "2024-01-15 09:30,5,6,4,5,1\n", Options{Interval: "5m"}},
		"2024-01-15 1.2345 1.3 1.2 1.25 1":   {header + "2024-01-15,123.45,130,120,125,1\n", Options{Currency: Currency{"GBP", true}}},
	} {
		if got := show(readOne(t, c.text, c.options).Series); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSkippedRowsAreReported(t *testing.T) {
	b := readOne(t, header+monday+monday+"2024-01-16,0.24 Dividend\n"+tuesday+
		"2024-01-17,null,null,null,null,null\n2024-01-18,,,,,\n2024-01-19,0,0,0,1014.5,0\nData by a vendor\n", Options{})
	want := []Skip{{skipAction, 1, []int{4}}, {skipNoPrices, 2, []int{6, 7}}, {skipNoTrades, 1, []int{8}}, {skipRepeat, 1, []int{3}}, {skipNotABar, 1, []int{9}}}
	if fmt.Sprint(b.Skipped) != fmt.Sprint(want) || show(b.Series) != bothDays {
		t.Errorf("skipped %v, want %v; bars:\n%s", b.Skipped, want, show(b.Series))
	}
}

func TestTimesBecomeTradingDaysOrInstants(t *testing.T) {
	newYork := Options{Zone: zone(t, "America/New_York")}
	for name, c := range map[string]struct {
		stamps, want string
		options      Options
	}{
		"local midnight":        {"2024-01-15T00:00:00+09:00,2024-01-16T00:00:00+09:00", "1d 2024-01-15 2024-01-16", Options{}},
		"UTC midnight in zone":  {"2024-01-15T00:00:00.000Z,2024-01-16T00:00:00.000Z", "1d 2024-01-15 2024-01-16", newYork},
		"evening open":          {"2024-01-14T22:00:00Z,2024-01-15T22:00:00Z", "1d 2024-01-15 2024-01-16", Options{}},
		"Sunday morning open":   {"2024-01-14T07:00:00Z,2024-01-15T07:00:00Z", "1d 2024-01-14 2024-01-15", Options{}},
		"Tokyo midnight as UTC": {"2024-01-15T15:00:00Z,2024-01-16T15:00:00Z", "1d 2024-01-16 2024-01-17", Options{Zone: zone(t, "Asia/Tokyo")}},
		"weekly":                {"2024-01-01,2024-01-08,2024-01-16,2024-01-22", "1w 2024-01-01 2024-01-08 2024-01-16 2024-01-22", Options{}},
		"months":                {"Jan 2024,Feb 2024,Mar 2024", "1mo 2024-01-01 2024-02-01 2024-03-01", Options{}},
		"wall clock":            {"1/15/2024 12:55 PM,1/15/2024 1:00 PM", "5m 2024-01-15T12:55:00 2024-01-15T13:00:00", Options{}},
		"wall clock in a zone":  {"2024-07-15 09:30,2024-07-15 10:30", "1h 2024-07-15T09:30:00-04:00 2024-07-15T10:30:00-04:00", newYork},
		"instants in a zone":    {"1705329000,1705329060", "1m 2024-01-15T09:30:00-05:00 2024-01-15T09:31:00-05:00", newYork},
		"clocks go back": {"2024-11-03 00:00,2024-11-03 01:00,2024-11-03 01:00,2024-11-03 02:00",
			"1h 2024-11-03T00:00:00-04:00 2024-11-03T01:00:00-04:00 2024-11-03T01:00:00-05:00 2024-11-03T02:00:00-05:00", newYork},
	} {
		text := "date,close\n" + strings.ReplaceAll(c.stamps, ",", ",5\n") + ",5\n"
		if got := dates(readOne(t, text, c.options).Series); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
	if _, err := read("date,close\n2024-03-10 01:30,5\n2024-03-10 02:30,5\n", newYork); err == nil || !strings.Contains(err.Error(), "Line 3") {
		t.Errorf("a time that the clocks skip gave %v", err)
	}
	both := readOne(t, "date,timestamp,close\n2024-01-15,1705329000,5\n2024-01-15,1705329060,6\n", Options{})
	if got, want := dates(both.Series), "1m 2024-01-15T14:30:00Z 2024-01-15T14:31:00Z"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	apart := readOne(t, "Date,Time,Close\n20240115,0,5\n20240115,500,5\n20240115,1000,5\n20240115,10000,5\n", Options{})
	if got, want := dates(apart.Series), "5m 2024-01-15T00:00:00 2024-01-15T00:05:00 2024-01-15T00:10:00 2024-01-15T01:00:00"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFilesOfSeveralSymbols(t *testing.T) {
	const bars = "2024-01-15,5,6,4,5,,,,\n2024-01-16,5,6,4,5,7,9,6,8\n"
	for name, text := range map[string]string{
		"long":            "date,symbol,open,high,low,close\n2024-01-15,a,5,6,4,5\n2024-01-16,b,7,9,6,8\n2024-01-16,A,5,6,4,5\n",
		"symbols above":   "Ticker,A,A,A,A,B,B,B,B\nPrice,Open,High,Low,Close,Open,High,Low,Close\nDate,,,,,,,,\n" + bars,
		"merged symbols":  ",A,,,,B,,,\nDate,Open,High,Low,Close,Open,High,Low,Close\n" + bars,
		"symbols below":   ",Open,High,Low,Close,Open,High,Low,Close\n,A,A,A,A,B,B,B,B\nDate,,,,,,,,\n" + bars,
		"flattened names": "Date,Open_A,High_A,Low_A,Close_A,Open_B,High_B,Low_B,Close_B\n" + bars,
	} {
		found, err := read(text, Options{})
		if err != nil || len(found) != 2 {
			t.Errorf("%s: got %d series and %v", name, len(found), err)
			continue
		}
		got := fmt.Sprint(found[0].Symbol, found[0].Series.Len(), " ", found[1].Symbol, " ", show(found[1].Series))
		if want := "A2 B 2024-01-16 7 9 6 8 NaN"; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
		if b := readOne(t, text, Options{Symbol: "B"}); b.Series.Close[0] != 8 {
			t.Errorf("%s: picking B gave %s", name, show(b.Series))
		}
		if _, err := read(text, Options{Symbol: "C"}); fault.Code(err) != "symbol_not_in_file" {
			t.Errorf("%s: picking C gave %v", name, err)
		}
	}
	found, err := read("SYMBOL,SERIES,CLOSE,TIMESTAMP\nA,EQ,5,15-JAN-2024\nA,N2,9,15-JAN-2024\nB,N1,7,15-JAN-2024\nA,BE,6,16-JAN-2024\n", Options{})
	if err != nil || len(found) != 3 || found[0].Series.Len() != 2 || found[0].Symbol+" "+found[1].Symbol+" "+found[2].Symbol != "A A-N2 B" {
		t.Errorf("series columns gave %+v, %v", found, err)
	}
}

func TestAMatrixHasTheClosesOfEachSymbol(t *testing.T) {
	for text, want := range map[string]string{
		"Date,AAPL,MSFT\n2024-01-15,5,\n2024-01-16,6,7\n":                        "AAPL[5 6] MSFT[7] ",
		"Closes\n,^GSPC,7203.T\n2024-01-12,,\n2024-01-15,5,6\n":                  "^GSPC[5] 7203.T[6] ",
		"Date,AAPL,C\n2024-01-15,5,6\n":                                          "AAPL[5] C[6] ",
		"\"AAPL\" \"MSFT\"\n\"2024-01-15\" 5 6\n":                                "AAPL[5] MSFT[6] ",
		",Date,AA,BB,CC,DD\n0,2024-01-15,180,370,12,140\n":                       "AA[180] BB[370] CC[12] DD[140] ",
		"C,AAPL,Date\n,,\nUSD,USD,\n5,6,2024-01-15\n":                            "C[5] AAPL[6] ",
		"date,aapl,c\n2024-01-15,5,6\n":                                          "",
		"Prices,ACME,USD\n,Open,High,Low,Close\n2024-01-15,5,6,4,5\n":            "ACME[5] ",
		"ACME,NYSE,USD\n,Open,High,Low,Close\n2024-01-15,5,9,4,5\n":              "ACME[5] ",
		"ACME,NYSE,USD\n2024-01-15,5,9,4,5,1\n":                                  "ACME[5] ",
		"DATE,CLOSE,RSI\n2024-01-15,5,60\n":                                      "ACME[5] ",
		"Date,Close_K,Volume_K,Close_M,Volume_M,Close_A\n2024-01-15,5,1,6,1,7\n": "K[5] M[6] A[7] ",
	} {
		found, err := read(text, Options{})
		got := ""
		for _, b := range found {
			if got += fmt.Sprintf("%s%v ", b.Symbol, b.Series.Close); b.Series.Volume[0] > 1 {
				t.Errorf("%q has a volume of %v", text, b.Series.Volume[0])
			}
		}
		if got != want {
			t.Errorf("%q gave %s (%v), want %s", text, got, err, want)
		}
	}
}

func TestAHeadingGivesTheUnitOfVolume(t *testing.T) {
	for heading, want := range map[string]float64{
		"Volume (000s)": 1100, "Vol ('000)": 1100, "Volume in thousands": 1100, "volume_k": 1100,
		"Volume (M)": 1.1e6, "Volume [millions]": 1.1e6, "Volume (shares)": 1.1, "Volume BTC": 1.1,
	} {
		if got := readOne(t, "Date,Close,"+heading+"\n2024-01-15,5,1.1\n", Options{}).Series.Volume[0]; got != want {
			t.Errorf("%s gave %v, want %v", heading, got, want)
		}
	}
}

func TestARowLeftOutKeepsItsActions(t *testing.T) {
	for row, reason := range map[string]string{",,,": skipNoPrices, "50,50,50,": skipPartial} {
		b := readOne(t, "date,open,high,low,close,split\n2024-01-15,100,100,100,100,1\n2024-01-16,"+row+",2\n2024-01-17,50,50,50,50,1\n", Options{})
		got := fmt.Sprint(b.Series.Adjusted(series.AllColumns, series.Latest).Close, b.Skipped)
		if want := fmt.Sprint([]float64{50, 50}, []Skip{{reason, 1, []int{3}}}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	b := readOne(t, "date,close,adj close\n2024-01-15,5,4\n2024-01-16,5,\n", Options{})
	if b.Series.Len() != 1 || b.Skipped[0].Reason != skipPartial {
		t.Errorf("a missing adjusted close gave %+v", b)
	}
}

func TestCurrencyComesFromTheFile(t *testing.T) {
	for _, text := range []string{"Date,Close (GBp)\n2024-01-15,250\n", "date,close,currency\n2024-01-15,250,GBX\n"} {
		if b := readOne(t, text, Options{}); b.Currency.Code != "GBP" || b.Series.Close[0] != 2.5 || b.First.Close != 250 {
			t.Errorf("%q gave %+v and %s", text, b, show(b.Series))
		}
		if _, err := read(text, Options{Currency: Currency{Code: "USD"}}); fault.Code(err) != "currency_mismatch" {
			t.Errorf("%q in dollars gave %v", text, err)
		}
	}
}

func TestALargeFileIsReadInParts(t *testing.T) {
	const rows = 120_000
	var text strings.Builder
	text.WriteString(header)
	start := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range rows {
		if i%1000 == 0 {
			text.WriteString("\n")
		}
		fmt.Fprintf(&text, "%s,%d.5,999999,1,2,%d\n", start.Add(time.Duration(i)*time.Minute).Format(time.RFC3339), i+1, i)
	}
	if text.Len() < 2*partBytes {
		t.Fatal("the file is too small to be split")
	}
	s := readOne(t, text.String(), Options{}).Series
	for i := range rows {
		if s.Len() != rows || s.Time[i] != start.Unix()+int64(60*i) || s.Open[i] != float64(i)+1.5 || s.Volume[i] != float64(i) {
			t.Fatalf("bar %d of %d is wrong", i, s.Len())
		}
	}
	if _, err := read(text.String()+"2025-01-01,x,1,1,1,1\n", Options{}); err == nil || !strings.Contains(err.Error(), "Line 120122:") {
		t.Errorf("a bad last line gave %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		header + monday + tuesday, monday + tuesday, "date,type,value\n2024-01-15,split,2:1\n",
		"Price,Close,Close\nTicker,A,B\nDate,,\n15/01/24 9:30 PM,\"1,5\",2\n",
		"symbol;date;time;open;high;low;close;dividends;stock splits\nA;20240115;0930;5;6;4;5;0,1;2\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := ReadActions(data, Options{ThisYear: 2025}); fault.Code(err) == "internal_error" {
			t.Fatal(err)
		}
		found, err := read(string(data), Options{})
		if fault.Code(err) == "internal_error" {
			t.Fatal(err)
		}
		for _, b := range found {
			s, err := new(series.Decoder).Decode(b.Series.Encode(), series.AllColumns)
			if err != nil || b.Symbol == "" {
				t.Fatalf("symbol %q: %v", b.Symbol, err)
			}
			s = s.Adjusted(series.AllColumns, series.Latest)
			for i := range s.Len() {
				if (i > 0 && s.Time[i] <= s.Time[i-1]) || !(s.Low[i] > 0 && s.Close[i] > 0) || math.IsInf(s.High[i], 0) {
					t.Fatalf("bar %d is unsound:\n%s", i, show(s))
				}
			}
		}
	})
}

func TestIndentedTextReadsAsTheSame(t *testing.T) {
	for _, indent := range []string{"\t", "\t\t", "    "} {
		for _, head := range []string{header, "\n" + indent + header} {
			text := head + indent + monday + indent + tuesday + indent
			if got := show(readOne(t, text, Options{}).Series); got != bothDays {
				t.Errorf("%q gives\n%s", text, got)
			}
		}
	}
}
