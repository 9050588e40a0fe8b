package documents_test

import "strings"

// report is the annual report of a company that does not exist.
const report = `# Harbor Lantern Corp

Annual report for the fiscal year ended December 31, 2023

Harbor Lantern makes signal lamps for ports. Our largest customer is the harbour authority of Quillhaven.

## Consolidated Statements of Income

(In millions, except per share amounts)

| Year ended December 31, | 2023 | 2022 | 2021 |
|---|---|---|---|
| Net sales | $ 1,250 | $ 1,100 | $ 1,000 |
| Cost of sales | 750 | 682 | 640 |
| Gross profit | 500 | 418 | 360 |
| Research and development | 100 | 88 | 80 |
| Selling, general and administrative | 150 | 130 | 120 |
| Operating income | 250 | 200 | 160 |
| Interest expense | (10) | (10) | (10) |
| Income before income taxes | 240 | 190 | 150 |
| Provision for income taxes | (48) | (38) | (33) |
| Net income | $ 192 | $ 152 | $ 117 |
| Diluted earnings per share | $ 3.84 | $ 3.04 | $ 2.34 |

## Consolidated Balance Sheets

(In millions)

| As of December 31, | 2023 | 2022 |
|---|---|---|
| Cash and cash equivalents | $ 300 | $ 200 |
| Accounts receivable, net | 140 | 110 |
| Inventories | 160 | 140 |
| Total current assets | 600 | 450 |
| Property, plant and equipment, net | 400 | 350 |
| Total assets | $ 1,000 | $ 800 |
| Accounts payable | 90 | 70 |
| Total current liabilities | 200 | 180 |
| Long-term debt | 200 | 200 |
| Total liabilities | 400 | 380 |
| Retained earnings | 500 | 338 |
| Total stockholders' equity | 600 | 420 |

## Consolidated Statements of Cash Flows

(In millions)

| Year ended December 31, | 2023 | 2022 | 2021 |
|---|---|---|---|
| Net income | $ 192 | $ 152 | $ 117 |
| Depreciation and amortization | 50 | 44 | 40 |
| Inventories | (20) | (15) | (5) |
| Net cash provided by operating activities | 230 | 180 | 150 |
| Purchases of property, plant and equipment | (100) | (77) | (60) |
| Net cash used in investing activities | (100) | (77) | (60) |
| Dividends paid | (30) | (28) | (25) |
| Net cash used in financing activities | (30) | (28) | (25) |

## Segment information

(In millions)

| Year ended December 31, | 2023 | 2022 |
|---|---|---|
| Americas: | | |
| Net sales | $ 800 | $ 700 |
| Operating income | 170 | 140 |
| Europe: | | |
| Net sales | $ 450 | $ 400 |
| Operating income | 80 | 60 |
`

// table returns a small document of one table, whose rows have bars between their cells.
func table(title string, rows ...string) string {
	text := "# " + title + "\n\n"
	for i, row := range rows {
		if text += "| " + row + " |\n"; i == 0 {
			text += strings.Repeat("|---", strings.Count(row, "|")+1) + "|\n"
		}
	}
	return text
}
