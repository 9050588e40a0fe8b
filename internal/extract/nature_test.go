package extract_test

import "testing"

// statements gives the notes below it a scale, and the company a count of shares.
const statements = annual + `
	Statements of Income
	(In thousands, except per share data)
	|Year Ended December 31, 2023
	Revenue|$ 900,500
	Diluted weighted average shares|51,200
	Notes to Financial Statements
`

func TestNotesWhoseHeadingsOrWordsMislead(t *testing.T) {
	const year, end = " @ FY2023 2023-01-01..2023-12-31", " @ FY2023 2023-12-31"
	for name, test := range map[string]struct{ text, want string }{
		"a term of a sum of money is money": {`
			Other assets were as follows (in thousands):
			|December 31, 2023
			Deposits|$ 410
			Split-dollar life|25
			Total|$ 435`, `
			Deposits = 410000 USD` + end + `
			Split-dollar life = 25000 USD` + end + `
			Total = 435000 USD` + end},
		"a column that opens with a sign is money": {`
			Equity changed as follows (in thousands):
			|Treasury Shares
			Balance, December 31, 2022|$ (67)
			Purchases|(8)
			Balance, December 31, 2023|(75)`, `
			Balance, December 31, 2022 = -67000 USD @ FY2022 2022-12-31
			Purchases = -8000 USD` + year + `
			Balance, December 31, 2023 = -75000 USD` + end},
		"accruals are balances though they are named as costs": {`
			Accrued expenses consist of the following (in thousands):
			|2023
			Compensation|$ 120
			Interest|41`, `
			Compensation = 120000 USD` + end + `
			Interest = 41000 USD` + end},
		"a table of both kinds goes by each row": {`
			Selected information on our plants follows (in thousands):
			|2023
			Operating revenues|$ 511
			Interest charges|11
			Investments|7
			Total assets|3,511`, `
			Operating revenues = 511000 USD` + year + `
			Interest charges = 11000 USD` + year + `
			Investments = 7000 USD` + end + `
			Total assets = 3511000 USD` + end},
		"a column's own words outweigh the date above it": {`
			Impaired loans were as follows (in thousands):
			|As of December 31, 2023*2
			|Unpaid Principal|Interest Income Recognized
			Farm|$ 1,200|$ 44`, `
			Farm [Unpaid Principal] = 1200000 USD` + end + `
			Farm [Interest Income Recognized] = 44000 USD` + year},
		"what follows a closing balance is a part of it": {`
			The allowance moved as follows (in thousands):
			|Year Ended December 31, 2023
			Beginning balance|$ 510
			Provision|40
			Ending balance|$ 550
			Individually evaluated|$ 50`, `
			Beginning balance = 510000 USD @ FY2022 2022-12-31
			Provision = 40000 USD` + year + `
			Ending balance = 550000 USD` + end + `
			Individually evaluated = 50000 USD` + end},
		"securities left out of earnings per share are fewer than the shares": {`
			These were excluded from diluted earnings per share:
			|December 31, 2023
			Convertible notes|412,500
			Unvested awards|41,500`, `
			Convertible notes = 412500 shares` + year + `
			Unvested awards = 41500 shares` + year},
		"a year is not dated where nothing says if it is meant or its end": {`
			Our exposure is shown below (in thousands):
			|2023
			Currencies|$ 15`, `
			Currencies = 15000 USD @ FY2023`},
	} {
		t.Run(name, func(t *testing.T) {
			doc := read(t, "a.html", report(statements+test.text))
			doc.Facts = doc.Facts[2:]
			wantFacts(t, doc, test.want)
		})
	}
}

func TestWhatLiesAheadStandsAtTheReportsDate(t *testing.T) {
	wantFacts(t, read(t, "a.html", report(quarterly+`
		Future lease payments were as follows (in thousands):
		2023 (excluding the six months ended June 30, 2023)|$ 110
		Year ending December 31, 2024|410
		Our debt consisted of the following (in thousands):
		|Maturity|June 30, 2023
		Term loan|2027|$ 900`)), `
		2023 (excluding the six months ended June 30, 2023) = 110000 USD @ Q2 2023 2023-06-30
		Year ending December 31, 2024 = 410000 USD @ Q2 2023 2023-06-30
		Term loan = 900000 USD @ Q2 2023 2023-06-30`)
}

func TestEarningsPerShareSettleTheScaleOfShares(t *testing.T) {
	for note, test := range map[string]struct{ printed, want string }{
		"(Dollars in thousands, except per share data)":            {"4,000,000", "4000000"},
		"(In thousands, except per share data)":                    {"4,000", "4000000"},
		"(Thousands of dollars and shares, except per share data)": {"70", "70000"},
	} {
		doc := read(t, "a.html", report(annual+"Statements of Income\n"+note+`
			|Year Ended December 31, 2023
			Net income|$ 5,000
			Earnings per share|$ 1.25
			Weighted average shares|`+test.printed))
		if got := doc.Facts[2].Value; got != test.want {
			t.Errorf("%s: %s shares, want %s", note, got, test.want)
		}
	}
}
