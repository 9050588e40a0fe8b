package extract_test

import (
	"slices"
	"strings"
	"testing"

	"assay/internal/extract"
)

// report turns lines into HTML. Runs of lines with bars are tables, in which "text*2" spans two columns.
func report(text string) []byte {
	var page strings.Builder
	inTable := false
	for line := range strings.Lines(strings.TrimSpace(text) + "\n\n") {
		line = strings.TrimSpace(line)
		isRow := strings.Contains(line, "|")
		if isRow != inTable {
			page.WriteString(map[bool]string{true: "<table>", false: "</table>"}[isRow])
		}
		switch inTable = isRow; {
		case isRow:
			page.WriteString("<tr>")
			for cell := range strings.SplitSeq(line, "|") {
				cell, span, _ := strings.Cut(cell, "*")
				page.WriteString(`<td colspan="` + span + `">` + cell + "</td>")
			}
			page.WriteString("</tr>")
		case line == "---":
			page.WriteString(`<hr style="page-break-after:always">`)
		case strings.HasPrefix(line, "# "):
			page.WriteString("<h2>" + line[2:] + "</h2>")
		default:
			page.WriteString("<p>" + line + "</p>")
		}
	}
	return []byte(page.String())
}

const (
	annual    = "FORM 10-K\nFor the fiscal year ended December 31, 2023\n"
	quarterly = "FORM 10-Q\nFor the quarterly period ended June 30, 2023\nSee our report for the year ended December 31, 2022.\n"
)

func TestTablesAsFilersPrintThem(t *testing.T) {
	for name, test := range map[string]struct{ text, want string }{
		"signs in cells of their own, a dash and a footnote": {annual + `
			(In thousands)
			|Year Ended December 31,*6
			|2023*3|2022*3
			Net loss<sup>(1)</sup>|$|(1,250|)|$|&#8212;|
			Tax rate||21.5|%||(3.0|)%`, `
			Net loss = -1250000 USD @ FY2023 2023-01-01..2023-12-31
			Net loss = 0 USD @ FY2022 2022-01-01..2022-12-31
			Tax rate = 0.215 pure @ FY2023 2023-01-01..2023-12-31
			Tax rate = -0.03 pure @ FY2022 2022-01-01..2022-12-31`},
		"a scale for money, another for shares and none for each share": {annual + `
			Statements of Income
			(In millions, except number of shares, which are reflected in thousands, and per share amounts)
			|2023
			Net income|$96
			Earnings per share:|
			Diluted|$6.13
			Shares used in computing earnings per share:|
			Diluted|15,661`, `
			Net income = 96000000 USD @ FY2023 2023-01-01..2023-12-31
			Diluted = 6.13 USD/shares @ FY2023 2023-01-01..2023-12-31
			Diluted = 15661000 shares @ FY2023 2023-01-01..2023-12-31`},
		"a quarter and a half that end together": {quarterly + `
			|Three Months Ended June 30,*2|Six Months Ended June 30,*2
			|2023|2022|2023|2022 (As Restated)
			Revenue|$4|$3|$7|$5`, `
			Revenue = 4 USD @ Q2 2023 2023-04-01..2023-06-30
			Revenue = 3 USD @ Q2 2022 2022-04-01..2022-06-30
			Revenue = 7 USD @ H1 2023 2023-01-01..2023-06-30
			Revenue [As Restated] = 5 USD @ H1 2022 2022-01-01..2022-06-30`},
		"a bare year in a quarterly report": {quarterly + `
			|2023|2022
			Revenue|$4|$3`, `
			Revenue = 4 USD
			Revenue = 3 USD`},
		"a year of weeks named for the year it starts in": {`
			FORM 10-K
			For the fiscal year ended February 2, 2025
			Fiscal 2024 had 53 weeks. Fiscal 2024 followed the year ended January 28, 2024.
			|Fiscal 2024|Fiscal 2021
			Net sales|$159|$151`, `
			Net sales = 159 USD @ FY2024 2024-01-29..2025-02-02
			Net sales = 151 USD @ FY2021`},
		"periods in rows": {annual + `
			Statements of Stockholders' Equity
			(in millions, except share data)
			|Common Stock*2|Total
			|Shares|Amount|Equity
			Balance at January 1, 2023|1,000|$1|$50
			Repurchase of shares|(20)|—|(5)
			Balance at December 31, 2023|980|$1|$45`, `
			Balance at January 1, 2023 [Common Stock] = 1000 shares @ FY2022 2022-12-31
			Balance at January 1, 2023 [Common Stock] = 1000000 USD @ FY2022 2022-12-31
			Balance at January 1, 2023 = 50000000 USD @ FY2022 2022-12-31
			Repurchase of shares [Common Stock] = -20 shares @ FY2023 2023-01-01..2023-12-31
			Repurchase of shares [Common Stock] = 0 USD @ FY2023 2023-01-01..2023-12-31
			Repurchase of shares = -5000000 USD @ FY2023 2023-01-01..2023-12-31
			Balance at December 31, 2023 [Common Stock] = 980 shares @ FY2023 2023-12-31
			Balance at December 31, 2023 [Common Stock] = 1000000 USD @ FY2023 2023-12-31
			Balance at December 31, 2023 = 45000000 USD @ FY2023 2023-12-31`},
		"a movement across the columns": {annual + `
			|Balance at Beginning of Year|Additions|Balance at End of Year
			2023|$5|$2|$7`, `
			Balance at Beginning of Year = 5 USD @ FY2022 2022-12-31
			Additions = 2 USD @ FY2023 2023-01-01..2023-12-31
			Balance at End of Year = 7 USD @ FY2023 2023-12-31`},
		"a table that runs over a page": {annual + `
			Balance Sheets (in thousands)
			|December 31, 2023|December 31, 2022
			Total assets|$900|$800

			41
			---
			Total liabilities|$400|$300`, `
			Total assets = 900000 USD @ FY2023 2023-12-31
			Total assets = 800000 USD @ FY2022 2022-12-31
			Total liabilities = 400000 USD @ FY2023 2023-12-31
			Total liabilities = 300000 USD @ FY2022 2022-12-31`},
		"amounts within a label": {annual + `
			Balance Sheets (in thousands)
			|2023|2022
			Receivables, net of allowance of $12 and $9|$70|$60
			Total assets|90|80`, `
			Receivables, allowance = 12000 USD @ FY2023 2023-12-31
			Receivables, allowance = 9000 USD @ FY2022 2022-12-31
			Receivables, net of allowance of $12 and $9 = 70000 USD @ FY2023 2023-12-31
			Receivables, net of allowance of $12 and $9 = 60000 USD @ FY2022 2022-12-31
			Total assets = 90000 USD @ FY2023 2023-12-31
			Total assets = 80000 USD @ FY2022 2022-12-31`},
		"payments that fall due": {annual + `
			Future lease payments were as follows (in millions):
			2024|$10
			Thereafter|30`, `
			2024 = 10000000 USD @ FY2023 2023-12-31
			Thereafter = 30000000 USD @ FY2023 2023-12-31`},
		"loans by the year they were made": {annual + `
			|December 31, 2023*3
			|2023|2022|Prior
			Pass|$7|$6|$5`, `
			Pass [2023] = 7 USD @ FY2023 2023-12-31
			Pass [2022] = 6 USD @ FY2023 2023-12-31
			Pass [Prior] = 5 USD @ FY2023 2023-12-31`},
		"balances and flows under one heading": {annual + `
			As of or for the year ended December 31,|2023
			Net interest income|$9
			Loans|$80`, `
			Net interest income = 9 USD @ FY2023 2023-01-01..2023-12-31
			Loans = 80 USD @ FY2023 2023-12-31`},
		"segments in columns, and a change": {annual + `
			|Year ended December 31, 2023*4
			|Cloud|Devices|Consolidated|% Change
			Revenue|$6|$4|$10|12`, `
			Revenue [Cloud] = 6 USD @ FY2023 2023-01-01..2023-12-31
			Revenue [Devices] = 4 USD @ FY2023 2023-01-01..2023-12-31
			Revenue = 10 USD @ FY2023 2023-01-01..2023-12-31
			Revenue [% Change] = 0.12 pure @ FY2023 2023-01-01..2023-12-31`},
		"segments over rows": {`
			|FY2023
			Widgets:|
			Net sales|$6
			Gadgets:|
			Net sales|$4`, `
			Net sales [Widgets] = 6 USD @ FY2023
			Net sales [Gadgets] = 4 USD @ FY2023`},
		"a segment named only by the heading above": {annual + `
			Consolidated Statements of Income
			|2023
			Total revenues|$1,000

			# Marine Engines
			# Results of Operations
			|2023
			Sales|$400
			Orders|$450

			Revenue was $400 in 2023.`, `
			Total revenues = 1000 USD @ FY2023 2023-01-01..2023-12-31
			Sales [Marine Engines] = 400 USD @ FY2023 2023-01-01..2023-12-31
			Orders [Marine Engines] = 450 USD @ FY2023 2023-01-01..2023-12-31
			Revenue [Marine Engines] = 400 USD @ FY2023 2023-01-01..2023-12-31`},
		"an IFRS statement": {`
			Consolidated income statement for the year ended 31 March 2024
			||2024|2023
			|Note|€m|€m
			Revenue|4|36 717,5|37 672,0
			Basic earnings per share (cents)|8|4,45|42,77`, `
			Revenue = 36717500000 EUR @ FY2024 2023-04-01..2024-03-31
			Revenue = 37672000000 EUR @ FY2023 2022-04-01..2023-03-31
			Basic earnings per share (cents) = 0.0445 EUR/shares @ FY2024 2023-04-01..2024-03-31
			Basic earnings per share (cents) = 0.4277 EUR/shares @ FY2023 2022-04-01..2023-03-31`},
		"a footnote's scale is for the table above it": {annual + `
			|2023
			Increase in inventories|$0.9

			(a) In billions. (b) See the statement of cash flows.
			|2023
			Interest expense|$1,119`, `
			Increase in inventories = 900000000 USD @ FY2023 2023-01-01..2023-12-31
			Interest expense = 1119 USD @ FY2023 2023-01-01..2023-12-31`},
		"amounts that look like years": {`
			|FY2022|FY2023
			Revenue|2021|2022`, `
			Revenue = 2021 @ FY2022
			Revenue = 2022 @ FY2023`},
		"hidden cells and a table of contents": {`
			Risk factors|12

			|FY2023
			Revenue<span style="display:none">s</span>|1,<b>250</b>
			<span style="visibility: hidden">Costs</span>|<span hidden>9</span>`, `
			Revenue = 1250 @ FY2023`},
	} {
		t.Run(name, func(t *testing.T) { wantFacts(t, read(t, "report.html", report(test.text)), test.want) })
	}
}

func TestSentences(t *testing.T) {
	for text, want := range map[string]string{
		"Revenue was $1.25 billion in fiscal 2023.": "Revenue = 1250000000 USD @ FY2023",
		"Interest expense was $5 million, $4 million and $3 million in 2023, 2022 and 2021, respectively.": `
			Interest expense = 5000000 USD @ FY2023
			Interest expense = 4000000 USD @ FY2022
			Interest expense = 3000000 USD @ FY2021`,
		"In Q1 2024, net sales increased 5% to $312 million from $297 million in Q1 2023.": `
			net sales [Change] = 0.05 pure @ Q1 2024
			net sales = 312000000 USD @ Q1 2024
			net sales = 297000000 USD @ Q1 2023`,
		"Revenue rose by $150 million, or 13.6%, in 2023.": `
			Revenue [Change] = 150000000 USD @ FY2023
			Revenue [Change] = 0.136 pure @ FY2023`,
		"Revenue was $5 million in 2023, compared with $4 million a year earlier.": `
			Revenue = 5000000 USD @ FY2023
			Revenue = 4000000 USD`,
		"Revenue was $5 million, up 25% from 2022.": `
			Revenue = 5000000 USD
			Revenue [Change] = 0.25 pure`,
		"Net income for FY2023 was $340.8 million, or $6.68 per diluted share.": `
			Net income = 340800000 USD @ FY2023
			Net income per share = 6.68 USD/shares @ FY2023`,
		"Revenue and net income were $9 million and $2 million, respectively, in 2023.": `
			Revenue = 9000000 USD @ FY2023
			net income = 2000000 USD @ FY2023`,
		"For FY2023, Acme reported revenue of $1,250 million and net income of $(210) million.": `
			revenue = 1250000000 USD @ FY2023
			net income = -210000000 USD @ FY2023`,
		"As of March 31, 2024, total debt was €2.1bn.":                        "total debt = 2100000000 EUR @ 2024-03-31",
		"In Europe, revenue was $3 million in 2023.":                          "revenue [Europe] = 3000000 USD @ FY2023",
		"Revenue was $3 million in Europe.":                                   "Revenue [Europe] = 3000000 USD",
		"We expect revenue of $2 billion in 2025.":                            "revenue [Forecast] = 2000000000 USD @ FY2025",
		"We repurchased $18 billion of stock during 2023.":                    "repurchased stock = 18000000000 USD @ FY2023",
		"Gross margin was 44.1% in the first quarter of fiscal 2024.":         "Gross margin = 0.441 pure @ Q1 2024",
		"See Note 12 on page 47 of the Form 10-K for 2023, or call 555-0100.": "",
	} {
		t.Run(text, func(t *testing.T) { wantFacts(t, read(t, "note.txt", []byte(text)), want) })
	}
}

func TestCoverAndStatements(t *testing.T) {
	doc := read(t, "report.html", report(`
		FORM 10-Q
		For the quarterly period ended August 31, 2023
		Harbor Lights, Inc.
		(Exact name of registrant as specified in its charter)
		Title of each class|Trading Symbol(s)|Name of each exchange
		Common Stock, par value $0.01|HRBR|New York Stock Exchange

		---
		Harbor Lights, Inc. Condensed Consolidated Balance Sheets
		|August 31, 2023|May 31, 2023
		Total assets|$9|$8

		---
		Condensed Consolidated Statements of Operations
		Three Months Ended August 31,|2023|2022
		Revenue|$4|$3

		---
		Parent Company Balance Sheets
		|August 31, 2023|May 31, 2023
		Total assets|$2|$1

		Date: September 12, 2023|By: /s/ A. Keeper`))
	want := extract.Cover{Entity: "Harbor Lights, Inc.", Ticker: "HRBR", Form: "10-Q", Period: "Q1 2024", PeriodEnd: "2023-08-31", FiscalYearEnd: "2023-05-31", FiledOn: "2023-09-12"}
	if doc.Cover != want {
		t.Errorf("cover = %+v, want %+v", doc.Cover, want)
	}
	for i, want := range [][]extract.Statement{nil, {extract.Balance}, {extract.Income}, nil} {
		if got := doc.Pages[i].Statements; !slices.Equal(got, want) {
			t.Errorf("page %d has %v, want %v", i+1, got, want)
		}
	}
	if last := doc.Facts[len(doc.Facts)-1]; len(last.Qualifiers) == 0 {
		t.Errorf("the parent's %s looks like the group's", describe(last))
	}
	if row := doc.Pages[1].Passages[2]; row.Text != "Total assets | $9 | $8" || row.Table != 1 {
		t.Errorf("row = %+v", row)
	}
}
