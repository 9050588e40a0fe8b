package sheet

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"assay/internal/platform/fault"
)

func TestNumbers(t *testing.T) {
	for mark, cases := range map[Mark]map[string]float64{
		Point: {
			"12": 12, ".5": 0.5, "5.": 5, "+1.5": 1.5, "-1.5": -1.5, "−2": -2, "(1,234.5)": -1234.5, "7-": -7, "$283.10": 283.1, "-$3": -3,
			"HK$ 4": 4, "4.5 EUR": 4.5, "Rs. 12,34,567.5": 1234567.5, "1'234.5": 1234.5, "2.853e-05": 2.853e-05, "1E+3": 1000,
			"1.07M": 1070000, "442.60K": 442600, "3 bn": 3e9, "１２．５": 12.5, "1,234": 1234,
		},
		Comma: {"12,5": 12.5, "1.234,5": 1234.5, "1\u00a0234,5 €": 1234.5, "1,234": 1.234, "1.234": 1234, "1,5E-3": 0.0015, "-1,00000": -1},
	} {
		for cell, want := range cases {
			if got, ok := mark.Number([]byte(cell)); !ok || got != want {
				t.Errorf("%q with %c is %v (%v), want %v", cell, mark, got, ok, want)
			}
		}
	}
	for _, cell := range []string{"", ".", "-", "NaN", "Inf", "1e999", "12,5", "1,23", "0,123", "1,2345", "1.2.3", "1 2", "5%", "ca. 5", "5 kg", "0x10", "1_0", "(5", "--5", "2024-01-15", "1e", "12p"} {
		if got, ok := Point.Number([]byte(cell)); ok {
			t.Errorf("%q was read as %v", cell, got)
		}
	}
}

func TestNumbersAreCorrectlyRounded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringMatching(`[0-9]{1,12}(\.[0-9]{1,12})?`).Draw(t, "cell")
		want, _ := strconv.ParseFloat(cell, 64)
		inLine, n := plainNumber([]byte(cell+",1234567890123456"), Point)
		point, _ := Point.Number([]byte(cell))
		comma, _ := Comma.Number([]byte(strings.ReplaceAll(cell, ".", ",")))
		if inLine != want || n != len(cell) || point != want || comma != want {
			t.Fatalf("%s is %v, %v and %v", cell, inLine, point, comma)
		}
	})
}

func TestTheColumnSettlesTheDecimalMark(t *testing.T) {
	for cells, want := range map[string]Mark{"1,234 1,5": Comma, "1,234 1,234.5": Point, "1.234 1.234.567": Comma, "0.125": Point, "1,234 12": 0} {
		var column NumberColumn
		for cell := range strings.FieldsSeq(cells) {
			column.Observe([]byte(cell), 1)
		}
		if column.Mark != want {
			t.Errorf("%s settled on %q, want %q", cells, column.Mark, want)
		}
	}
}

func iso(s Stamp) string {
	at := time.Unix(s.Local-int64(s.Offset), 0).In(time.FixedZone("", int(s.Offset)))
	return at.Format([]string{time.DateOnly, time.DateTime, time.RFC3339}[s.Kind])
}

// firstOf settles a column whose cells are parted by |, and reads its first.
func firstOf(cells string) (string, error) {
	column := DateColumn{Format: DateFormat{ThisYear: 2025}}
	all := strings.Split(cells, "|")
	for i, cell := range all {
		column.Observe([]byte(cell), i+1)
	}
	f, err := column.Settle()
	if stamp, ok := f.Stamp([]byte(all[0])); ok && err == nil {
		return iso(stamp), nil
	}
	return "", err
}

func TestDates(t *testing.T) {
	for want, columns := range map[string][]string{
		"2024-02-03": {
			"2024-02-03", "2024/2/3", "2024.02.03", "20240203", "20240203.0", "3 Feb 2024", "Feb 3, 2024", "Saturday, February 3rd, 2024",
			"03-FEB-24", "03FEB2024", "3. Februar 2024", "3 févr. 2024", "3 de febrero de 2024", "2024年2月3日", "2024-Feb-03", "45325", "45325.0",
			"03/02/2024|13/02/2024", "2/3/2024|2/13/2024", "03.02.24|14.02.24|28.02.24", "24/02/03|24/02/28|24/03/01", "240203|240214|240228",
			"03022024|13022024", "2032024|2132024",
		},
		"1987-10-19": {"19-Oct-87", "10/19/87"},
		"2024-03-03": {"03/03/2024"},
		"2024-02-01": {"2024-02", "Feb 2024", "02/2024"},
		"2024-02-03 16:05:00": {
			"2024-02-03T16:05:00", "2024-02-03 16:05", "2024-02-03 4:05 PM", "2024-02-03 4:05:00 p.m.", "20240203 160500", "202402031605",
			"20240203160500", "20240203  16:05:00 US/Eastern", "2024-02-03 16:05:00.000", "2024-02-03 16.05.00", "2024-02-03 16:05 EST", "45325.670138888889",
		},
		"2024-02-03 00:00:00":       {"2024-02-03 12:00 AM", "2024-02-03 12-AM", "2024-02-02 24:00"},
		"2024-02-03T16:05:00+05:30": {"2024-02-03 16:05:00+05:30", "2024-02-03T16:05+0530", "Sat Feb 03 2024 16:05:00 GMT+0530 (India Standard Time)"},
		"2024-02-03T16:05:00Z": {
			"2024-02-03T16:05:00.123Z", "2024-02-03 16:05:00 UTC", "20240203T160500Z", "2024-02-03 16:05:00+00", "1706976300", "1706976300.5",
			"1706976300000", "1706976300000000", "1706976300000000000", "1706976300000|1735689600000000",
		},
		"1969-12-31T00:00:00Z": {"-86400000|1706976300000|1706976360000"},
		"":                     {"2023-02-29", "2024-13-01", "2024-02-03 25:00", "2024-02-03 13:00 PM", "2024-02-03 soon", "12", "1.5", "Total", "0001-01-01"},
	} {
		for _, cells := range columns {
			if got, err := firstOf(cells); got != want || err != nil {
				t.Errorf("%s is %q (%v), want %q", cells, got, err, want)
			}
		}
	}
	for _, cells := range []string{"03/02/2024|04/02/2024", "01.02.2024", "23/03/21", "31/12/15|31/12/16", "15/01/20|15/12/20|15/01/21|15/12/24", "201001|201002|201101"} {
		if got, err := firstOf(cells); fault.Code(err) != "ambiguous_dates" {
			t.Errorf("%s is %q (%v), want a refusal", cells, got, err)
		}
	}
}

func TestMidnightAgreesWithTheStandardLibrary(t *testing.T) {
	for day := time.Date(firstYear, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() <= lastYear; day = day.Add(24 * time.Hour) {
		if got, ok := midnight(day.Year(), int(day.Month()), day.Day()); !ok || got != day.Unix() {
			t.Fatalf("%v is %d, want %d", day, got, day.Unix())
		}
	}
}

func TestSerialsFrom1904(t *testing.T) {
	f := DateFormat{serials: true, Date1904: true}
	if stamp, _ := f.Stamp([]byte("43863")); iso(stamp) != "2024-02-03" {
		t.Errorf("got %s", iso(stamp))
	}
}
