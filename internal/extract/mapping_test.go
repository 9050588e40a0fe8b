package extract_test

import (
	"reflect"
	"strings"
	"testing"

	"assay/internal/extract"
	"assay/internal/platform/fault"
)

func TestExportOfStatementsIsReadUnaided(t *testing.T) {
	doc, used, err := reader.ReadWith(t.Context(), "a.csv", []byte(`period,symbol,statement,line,value,unit,start,concept,derived,form,filed,accession,fiscal_year,fiscal_period,first_value,first_filed
2024-02-03,AA,income,revenue,90,USD,2023-01-29,us-gaap:Revenues,false,10-K,2025-03-01,1,2023,FY,100,2024-03-01
2024-02-03,AA,balance,total_assets,500,USD,,us-gaap:Assets,false,10-K,2025-03-01,1,2023,Q4,500,2024-03-01
2023-09-30,BB,income,eps_diluted,1.5,USD/shares,2023-07-01,,true,10-Q,2023-11-01,2,2024,Q1,,
`), extract.Options{})
	if err != nil {
		t.Fatal(err)
	}
	checkReceipts(t, doc)
	wantFacts(t, doc, `
		AA: revenue = 90 USD @ FY2023 2023-01-29..2024-02-03
		AA: revenue = 100 USD @ FY2023 2023-01-29..2024-02-03
		AA: total_assets = 500 USD @ FY2023 2024-02-03
		BB: eps_diluted = 1.5 USD/shares @ Q1 2024 2023-07-01..2023-09-30`)
	var got []string
	for _, f := range doc.Facts {
		got = append(got, strings.Join([]string{f.Cell, f.Ticker, f.Concept, f.FiledOn}, " "))
	}
	if want := "E2 AA us-gaap:Revenues 2025-03-01|O2 AA us-gaap:Revenues 2024-03-01|E3 AA us-gaap:Assets 2024-03-01|E4 BB  2023-11-01"; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
	want := extract.Mapping{
		Layout: extract.Long, Ticker: "symbol", Attribute: "line", Concept: "concept", Value: "value", Unit: "unit", Period: "fiscal_year", Quarter: "fiscal_period",
		Start: "start", End: "period", Filed: "filed", FirstValue: "first_value", FirstFiled: "first_filed",
	}
	if !reflect.DeepEqual(used, want) {
		t.Errorf("used %+v", used)
	}
}

func TestACommaThatShiftsARowsFiguresIsRefused(t *testing.T) {
	for _, file := range []string{"Line,2023,2022\nRevenue,1,250,1,100\n", "company,year,revenue\nAcme, Inc.,2022,1100\n"} {
		if _, err := reader.Read(t.Context(), "a.csv", []byte(file)); fault.Code(err) != "invalid_row" || !strings.Contains(err.Error(), "Line 2") {
			t.Errorf("%q: %v", file, err)
		}
	}
}

func TestGivenMapping(t *testing.T) {
	const file = "Firma,Jahr,Umsatz,Staff,Region\nAcme,2023,12,7,North\n"
	doc, used, err := reader.ReadWith(t.Context(), "a.csv", []byte(file), extract.Options{Mapping: extract.Mapping{Entity: "firma", Period: "Jahr", Qualifier: extract.NoColumn, Values: []string{"Umsatz"}}})
	if err != nil || used.Layout != extract.Wide {
		t.Fatalf("%+v, %v", used, err)
	}
	wantFacts(t, doc, "Acme: Umsatz = 12 @ FY2023")
	if _, used, _ := reader.ReadWith(t.Context(), "a.csv", []byte("Line,FY2023\nRevenue,5\n"), extract.Options{}); used.Layout != extract.ByPeriod {
		t.Errorf("a statement is read as %+v", used)
	}
	_, _, err = reader.ReadWith(t.Context(), "a.csv", []byte(file), extract.Options{Mapping: extract.Mapping{Value: "Wert"}})
	if fault.Code(err) != "unknown_column" || !strings.Contains(err.Error(), `"Wert"; the headings are Firma, Jahr`) {
		t.Errorf("an unknown heading: %v", err)
	}
	if _, err := reader.Read(t.Context(), "a.csv", []byte("Date,Total debt\n01/02/2024,5\n")); fault.Code(err) != "ambiguous_dates" {
		t.Errorf("a date in either order: %v", err)
	}
}
