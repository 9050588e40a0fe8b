package extract_test

import (
	"testing"

	"assay/internal/platform/fault"
)

func TestANoteGivesItsScaleAndCurrency(t *testing.T) {
	for _, test := range [][3]string{
		{"in millions of Mexican pesos", "$ 5", "5000000 MXN"},
		{"in thousands of New Taiwan dollars", "$ 5", "5000 TWD"},
		{"Canadian dollars in millions", "$5", "5000000 CAD"},
		{"RMB million", "¥5", "5000000 CNY"},
		{"in hundreds of millions of yen", "5", "500000000 JPY"},
		{"in 100 millions of won", "5", "500000000 KRW"},
		{"in ten thousands of RMB", "5", "50000 CNY"},
		{"CHF 1,000", "5", "5000 CHF"},
	} {
		wantFacts(t, read(t, "a.md", []byte("| ("+test[0]+") | FY2023 |\n|-|-|\n| Revenue | "+test[1]+" |")), "Revenue = "+test[2]+" @ FY2023")
	}
}

func TestSignsAndUnitsApartFromTheirFigures(t *testing.T) {
	for text, want := range map[string]string{
		"| (RMB in thousands) | FY2023 | FY2023 |\n|-|-|-|\n| | RMB | US$ |\n| Revenue | 70 | 10 |":         "Revenue = 70000 CNY @ FY2023\nRevenue = 10000 USD @ FY2023",
		"<table><tr><td><td colspan=3>FY2023<tr><td>Result<td>(<td>5<td>)</table>":                          "Result = -5 @ FY2023",
		"<table><tr><td><td>FY2023<tr><td>Cost<td><del>900</del>750<tr><td>Fees<td>1.5<sub>1</sub></table>": "Cost = 750 @ FY2023\nFees = 1.5 @ FY2023",
		"| £m | FY2023 |\n|-|-|\n| Basic EPS | 38.4p |\n| Diluted EPS (p) | 38.1 |":                         "Basic EPS = 0.384 GBP/shares @ FY2023\nDiluted EPS = 0.381 GBP/shares @ FY2023",
		"Statements are presented in New Zealand dollars. Revenue was $5 million in 2023.":                  "Revenue = 5000000 NZD @ FY2023",
	} {
		wantFacts(t, read(t, "a.md", []byte(text)), want)
	}
	if _, err := reader.Read(t.Context(), "a.md", []byte("| € million | FY2023 |\n|-|-|\n| Revenue | 12.505 |\n| Profit | 950 |")); fault.Code(err) != "ambiguous_numbers" {
		t.Errorf("points that may part thousands: %v", err)
	}
}

func TestASentencesBoundOrDifferenceIsNotTheFigure(t *testing.T) {
	for text, want := range map[string]string{
		"Revenue was over $3 billion in 2021.":        "Revenue [Minimum] = 3000000000 USD @ FY2021",
		"Fees were up to $8 million in 2023.":         "Fees [Maximum] = 8000000 USD @ FY2023",
		"Net income was $5 million lower in 2023.":    "Net income [Change] = 5000000 USD @ FY2023",
		"Revenue was $2 million higher than in 2022.": "Revenue [Change] = 2000000 USD",
		"Rent was $5 million per month in 2023.":      "Rent [per month] = 5000000 USD @ FY2023",
		"Revenue was $8 to $9 million in 2017.":       "",
		"Revenue was $5-7 million in 2019.":           "",
	} {
		wantFacts(t, read(t, "a.txt", []byte(text)), want)
	}
}

func TestACountOfHeadsTakesNoNoteOfMoney(t *testing.T) {
	const head = "| $ in millions | FY2023 |\n|-|-|\n"
	for text, want := range map[string]string{
		head + "| Customers | 4,200 |\n| Vehicles delivered | 900 |":    "Customers = 4200 @ FY2023\nVehicles delivered = 900 @ FY2023",
		head + "| Paying users (in thousands) | 5 |":                    "Paying users = 5000 @ FY2023",
		head + "| Sales to customers | 5 |\n| Paid to employees | 4 |":  "Sales to customers = 5000000 USD @ FY2023\nPaid to employees = 4000000 USD @ FY2023",
		"Receivables were as follows:\n\n" + head + "| Customers | 5 |": "Customers = 5000000 USD @ FY2023",
	} {
		wantFacts(t, read(t, "a.md", []byte(text)), want)
	}
	wantFacts(t, read(t, "a.csv", []byte("$ in millions\ncompany,year,customers\nAcme,2023,4200\n")), "Acme: customers = 4200 @ FY2023")
}

func TestEuropeIsNoSignOfEuros(t *testing.T) {
	doc := read(t, "a.md", []byte("EUROPEAN FUND\n\n| | FY2023 |\n|-|-|\n| Stores | 120 |\n| Ratio | 1.125 |"))
	wantFacts(t, doc, "Stores = 120 @ FY2023\nRatio = 1.125 @ FY2023")
}

func TestEarningsPerShareMayBeLargeAndWhole(t *testing.T) {
	for text, want := range map[string]string{
		"| € million | FY2023 |\n|-|-|\n| Earnings per share (cents) | |\n| Basic | 256 |":             "Basic = 2.56 EUR/shares @ FY2023",
		"| € million | FY2023 |\n|-|-|\n| Basic earnings per share (cents) | 256 |":                    "Basic earnings per share (cents) = 2.56 EUR/shares @ FY2023",
		"| ¥ million | FY2023 |\n|-|-|\n| Diluted earnings per share | 1,256 |":                        "Diluted earnings per share = 1256 JPY/shares @ FY2023",
		"| $ million | FY2023 |\n|-|-|\n| Basic earnings per share: | |\n| Net income | 256 |":         "Net income = 256000000 USD @ FY2023",
		"| $ million | FY2023 |\n|-|-|\n| Net income used for earnings per share | |\n| Basic | 256 |": "Basic = 256000000 USD @ FY2023",
	} {
		wantFacts(t, read(t, "a.md", []byte(text)), want)
	}
}
