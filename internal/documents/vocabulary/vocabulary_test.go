package vocabulary_test

import (
	"strings"
	"testing"

	"assay/internal/documents/vocabulary"
	"assay/internal/extract"
)

func TestEveryFormulaIsOverKnownAttributes(t *testing.T) {
	v := vocabulary.Builtin()
	for _, name := range v.Names() {
		if a, known := v.Find(strings.ReplaceAll(name, "_", " ")); !known || a.Name != name {
			t.Errorf("%s, said in words, is %s", name, a.Name)
		}
		for _, formula := range v.Named(name).Definitions() {
			for _, input := range formula.Names() {
				if v.Named(input) == nil {
					t.Errorf("%s needs %s", name, input)
				}
			}
		}
	}
}

func TestClassify(t *testing.T) {
	// Each row is a table, a section, a label, a value and a unit; and then the attribute, with a minus if its sign is turned.
	const rows = `
		1||Net sales|90|USD|net_sales
		1||Total revenues|100|USD|revenue
		1||Cost of sales (Note 4)|-60|USD|-cost_of_revenue
		1||Gross margin|40|USD|gross_profit
		1||Income (loss) before income taxes|30|USD|pretax_income
		1||Income taxes|-6|USD|-income_tax
		1||Net income|24|USD|net_income_with_minority
		1||Net income attributable to noncontrolling interests|4|USD|net_income_attributable_to_noncontrolling_interests
		1||Net income attributable to Harbor Lantern|20|USD|net_income
		1|Earnings per share|Diluted|2|USD/shares|eps_diluted
		1|Earnings per share from continuing operations|Basic|1|USD/shares|basic
		1|Weighted average shares outstanding|Diluted|10|shares|shares_diluted
		2||Net income|24|USD|net_income_with_minority
		2||Inventories|-5|USD|change_in_inventories
		2||Net cash used in financing activities|7|USD|-financing_cash_flow
		3|Current assets|Trade receivables, less allowance of $2 and $3|8|USD|receivables
		3|Current assets|Accounts receivable, net of allowances for credit losses of $2|8|USD|receivables
		3||Accumulated deficit|6|USD|-retained_earnings
		3|Non-current assets|Marketable securities|9|USD|marketable_securities_line
		4||Gross margin|0.4|pure|gross_margin
		4||Revenue|1|pure|revenue_percent
		4||Operating loss|3|USD|-operating_income
		4||Cost of sales|2|USD|cost_of_revenue, Stock compensation`
	document := &extract.Document{Tables: []extract.Table{{Statement: extract.Income}, {Statement: extract.CashFlow}, {Statement: extract.Balance}, {Title: "Stock compensation"}}}
	var want []string
	for row := range strings.Lines(strings.TrimSpace(rows)) {
		cells := strings.Split(strings.TrimSpace(row), "|")
		f := extract.Fact{Table: int(cells[0][0] - '0'), Section: cells[1], Label: cells[2], Value: cells[3], Token: cells[3], Unit: cells[4], End: "2023-12-31"}
		if f.Table != 3 {
			f.Start = "2023-01-01"
		}
		document.Facts, want = append(document.Facts, f), append(want, cells[5])
	}
	for i, class := range vocabulary.Classify(document) {
		got := strings.Join(append([]string{class.Attribute}, document.Facts[i].Qualifiers...), ", ")
		if class.Flipped {
			got = "-" + got
		}
		if got != want[i] {
			t.Errorf("%s is %s, want %s", document.Facts[i].Label, got, want[i])
		}
	}
}

func TestLastDigit(t *testing.T) {
	for want, figure := range map[int][2]string{6: {"1250000000", "1,250"}, 5: {"1250500000", "1.250,5"}, -2: {"3.8", "3.80"}, -3: {"0.052", "5.2"}, 0: {"0", "—"}} {
		if got := vocabulary.LastDigit(figure[0], figure[1], 0); got != want {
			t.Errorf("%v: %d, want %d", figure, got, want)
		}
	}
}
