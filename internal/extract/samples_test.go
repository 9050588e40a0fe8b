package extract_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"assay/internal/extract"
)

// TestCoversAndStatementsOfRealFilings checks each filing's cover, and a line of each of its three chief statements for the period reported on.
func TestCoversAndStatementsOfRealFilings(t *testing.T) {
	for file, want := range map[string]string{
		"html/aeon-10q-2023q3.html.gz":       "AEON Biopharma, Inc.|AEON|10-Q|Q3 2023|2023-11-13||17619000|-15061000",
		"html/apple-10q-2023q3.html.gz":      "Apple Inc.|AAPL|10-Q|Q3 2023|2023-08-03|81797000000|335038000000|88945000000",
		"html/apple-10q-2025q2.html.gz":      "Apple Inc.|AAPL|10-Q|Q2 2025|2025-05-02|95359000000|331233000000|53887000000",
		"html/homedepot-10k-fy2024.html.gz":  "THE HOME DEPOT, INC.|HD|10-K|FY2024|2025-03-20|159514000000|96119000000|19810000000",
		"html/jnj-10k-fy2023.html.gz":        "Johnson & Johnson|JNJ|10-K|FY2023|2024-02-16|85159000000|167558000000|22791000000",
		"html/marathon-10q-2023q2.html.gz":   "MARATHON DIGITAL HOLDINGS, INC.|MARA|10-Q|Q2 2023|2023-08-08|81759000|1373237000|-142868000",
		"html/nvidia-10k-fy2024.html.gz":     "NVIDIA CORPORATION|NVDA|10-K|FY2024|2024-02-21|60922000000|65728000000|28090000000",
		"html/nvidia-10k-fy2025.html.gz":     "NVIDIA CORPORATION|NVDA|10-K|FY2025|2025-02-26|130497000000|111601000000|64089000000",
		"html/oracle-10q-2024q1.html.gz":     "Oracle Corporation|ORCL|10-Q|Q1 2024|2023-09-12|12453000000|136662000000|6974000000",
		"html/riot-10k-fy2023.html.gz":       "RIOT PLATFORMS, INC.|RIOT|10-K|FY2023|2024-02-22|280678000|2051080000|33085000",
		"pdf/3M_2018_10K.pdf":                "3M COMPANY|MMM|10-K|FY2018|2019-02-07|32765000000|36500000000|6439000000",
		"pdf/AMCOR_2023_10K.pdf":             "AMCOR PLC|AMCR|10-K|FY2023|2023-08-17|14694000000|17003000000|1261000000",
		"pdf/AMERICANEXPRESS_2022_10K.pdf":   "American Express Company|AXP|10-K|FY2022|2023-02-10|52862000000|228354000000|21079000000",
		"pdf/APPLE_2023Q3_10Q.pdf":           "Apple Inc.|AAPL|10-Q|Q3 2023|2023-08-03|81797000000|335038000000|88945000000",
		"pdf/BESTBUY_2024Q2_10Q.pdf":         "BEST BUY CO., INC.|BBY|10-Q|Q2 2024|2023-09-01|9583000000|15318000000|181000000",
		"pdf/BOEING_2022_10K.pdf":            "THE BOEING COMPANY|BA|10-K|FY2022|2023-01-27|66608000000|137100000000|3512000000",
		"pdf/GENERALMILLS_2020_10K.pdf":      "GENERAL MILLS, INC.|GIS|10-K|FY2020|2020-07-02|17626600000|30806700000|3676200000",
		"pdf/PEPSICO_2022_10K.pdf":           "PepsiCo, Inc.|PEP|10-K|FY2022|2023-02-08|86392000000|92187000000|10811000000",
		"pdf/ULTABEAUTY_2023Q4_EARNINGS.pdf": "Ulta Beauty, Inc.|ULTA||FY2022||3226773000|5370411000|1481915000",
	} {
		doc := read(t, file, readShared(t, file))
		c := doc.Cover
		got := []string{c.Entity, c.Ticker, c.Form, c.Period, c.FiledOn}
		for _, line := range []struct {
			statement extract.Statement
			label     string
		}{
			{extract.Income, `^(total )?(net )?(revenues?|sales)( to customers| net of interest expense)?$`},
			{extract.Balance, `^total assets$`},
			{extract.CashFlow, `cash.*operating activities$`},
		} {
			label := regexp.MustCompile("(?i)" + line.label)
			at := slices.IndexFunc(doc.Facts, func(f extract.Fact) bool {
				return f.Table > 0 && doc.Tables[f.Table-1].Statement == line.statement && len(f.Qualifiers) == 0 &&
					f.End == c.PeriodEnd && (f.Start == "") == (line.statement == extract.Balance) && f.Unit == "USD" && label.MatchString(f.Label)
			})
			if got = append(got, ""); at >= 0 {
				got[len(got)-1] = doc.Facts[at].Value
			}
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s gives %s, want %s", file, strings.Join(got, "|"), want)
		}
	}
}

// TestTablesOfOtherFilersGiveTheirCellsAPeriod reads the tables of TAT-QA as Markdown, under their paragraphs.
func TestTablesOfOtherFilersGiveTheirCellsAPeriod(t *testing.T) {
	facts, dated := 0, 0
	for line := range strings.Lines(string(readShared(t, "tatqa/dev-first-100.jsonl"))) {
		var record struct {
			Table      struct{ Table [][]string }
			Paragraphs []struct{ Text string }
		}
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatal(err)
		}
		var text strings.Builder
		for _, p := range record.Paragraphs {
			text.WriteString(p.Text + "\n\n")
		}
		for _, row := range record.Table.Table {
			text.WriteString("| " + strings.Join(row, " | ") + " |\n")
		}
		for _, f := range read(t, "a.md", []byte(text.String())).Facts {
			if f.Table > 0 {
				facts++
			}
			if f.Table > 0 && f.Period+f.End != "" {
				dated++
			}
		}
	}
	if t.Logf("%d facts, %d with a period", facts, dated); facts < 2050 || dated*100 < facts*96 {
		t.Errorf("%d facts, %d with a period", facts, dated)
	}
}

func TestOfficeFiles(t *testing.T) {
	for file, want := range map[string]string{
		"microsoft-statements-fy23q4.xlsx":          "Total revenue = 211915000000 USD @ FY2023 2022-07-01..2023-06-30",
		"microsoft-statements-fy24q3.xlsx":          "Total revenue = 61858000000 USD @ Q3 2024 2024-01-01..2024-03-31",
		"microsoft-annual-report-2022-excerpt.docx": "revenue = 198000000000 USD @ FY2022 2021-07-01..2022-06-30",
		"apple-cashflow-fy2023.csv":                 "Net income = 96995 @ FY2023 2022-09-25..2023-09-30",
		"apple-balance-sheet-fy2023.csv":            "Total assets = 352583 @ 2023-09-30",
		"apple-gaap-facts.csv":                      "GrossProfit = 170782000000 USD @ FY2022 2021-09-26..2022-09-24",
		"sp500-financials.csv":                      "3M: Market Cap = 92293693440",
	} {
		if doc := read(t, file, readShared(t, "office/"+file)); !slices.ContainsFunc(doc.Facts, func(f extract.Fact) bool { return describe(f) == want }) {
			t.Errorf("%s lacks %s", file, want)
		}
	}
}
