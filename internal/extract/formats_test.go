package extract_test

import (
	"bytes"
	"cmp"
	"fmt"
	"image/png"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"assay/internal/extract"
	"assay/internal/platform/fault"
)

var incomePage = drawn(
	"200 Consolidated Statements of Operations",
	"230 (In millions, except per share data)",
	"303 Three Months Ended|450 Nine Months Ended",
	"290 June 30,|365 June 30,|440 June 30,|515 June 30,",
	"300 2023|375 2022|450 2023|525 2022",
	"50 Net sales|275 $|300 1,250|350 $|375 1,100|425 $|450 3,600|500 $|525 3,150",
	"50 Loss on the sale of property and",
	"60 equipment|307 (12)|532 (30)",
)

const incomeFacts = `
	Net sales = 1250000000 USD @ Q3 2023 2023-04-01..2023-06-30
	Net sales = 1100000000 USD @ Q3 2022 2022-04-01..2022-06-30
	Net sales = 3600000000 USD @ 9M 2023 2022-10-01..2023-06-30
	Net sales = 3150000000 USD @ 9M 2022 2021-10-01..2022-06-30
	Loss on the sale of property and equipment = -12000000 USD @ Q3 2023 2023-04-01..2023-06-30
	Loss on the sale of property and equipment = -30000000 USD @ 9M 2022 2021-10-01..2022-06-30`

const scan = "q 600 0 0 780 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"

func TestPDFTableIsRebuiltFromPositions(t *testing.T) {
	doc := read(t, "report", pdfOf("", pdfPages("", stream("", scan), stream("", incomePage), stream("", ""))...))
	wantFacts(t, doc, incomeFacts)
	if p := doc.Pages; len(p) != 3 || !p[0].Unread || p[1].Unread || p[2].Unread || !slices.Equal(p[1].Statements, []extract.Statement{extract.Income}) {
		t.Errorf("pages = %+v; want a scan, the income statement and a blank", p)
	}
	// The first figure was drawn from x 300 on the baseline 262 points down.
	if f := doc.Facts[0]; f.Page != 2 || f.Box[0] < 299 || f.Box[0] > 301 || f.Box[2] < 323 || f.Box[2] > 327 || f.Box[1] > 256 || f.Box[3] < 262 {
		t.Errorf("the first figure is on page %d at %v", f.Page, f.Box)
	}
}

func TestPDFPageTurnedOnItsSide(t *testing.T) {
	doc := read(t, "a.pdf", pdfOf("", pdfPages("/Rotate 90", stream("", "0 1 -1 0 612 0 cm\n"+incomePage))...))
	if wantFacts(t, doc, incomeFacts); doc.Pages[0].Width != 792 {
		t.Errorf("width = %v, want 792", doc.Pages[0].Width)
	}
}

func TestPDFColumnsOfProseAreReadInTurn(t *testing.T) {
	lines := slices.Repeat([]string{"50 the left column says one thing in some words|320 the right column says another in some words"}, 8)
	text := string(read(t, "a.pdf", pdfOf("", pdfPages("", stream("", drawn(lines...)))...)).Stored)
	if strings.LastIndex(text, "left") > strings.Index(text, "right") {
		t.Errorf("the columns are mixed:\n%s", text)
	}
}

func TestPDFsAreReadSideBySideAndInOrder(t *testing.T) {
	var pages []string
	for i := range 40 {
		pages = append(pages, stream("", drawn("50 Page "+strings.Repeat("I", i+1))))
	}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			doc, err := reader.Read(t.Context(), "a.pdf", pdfOf("", pdfPages("", pages...)...))
			if err != nil {
				t.Error(err)
				return
			}
			for _, page := range doc.Pages {
				if got := page.Passages[0].Text; got != "Page "+strings.Repeat("I", page.Number) {
					t.Errorf("page %d says %q", page.Number, got)
				}
			}
		})
	}
	group.Wait()
}

func TestRenderPage(t *testing.T) {
	file := pdfOf("", pdfPages("", stream("", "0 0 306 792 re f"))...)
	data, err := reader.RenderPage(t.Context(), file, 1, 306)
	if err != nil {
		t.Fatal(err)
	}
	image, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	left, _, _, _ := image.At(50, 50).RGBA()
	right, _, _, _ := image.At(250, 50).RGBA()
	if size := image.Bounds().Size(); size.X != 306 || size.Y != 396 || left != 0 || right != 0xffff {
		t.Errorf("the image is %v, with %d on the left and %d on the right", size, left, right)
	}
	if _, err := reader.RenderPage(t.Context(), file, 2, 306); fault.Code(err) != "not_found" {
		t.Errorf("a page past the end: %v", err)
	}
	if _, err := reader.RenderPage(t.Context(), file, 1, 1e6); fault.Code(err) != "invalid_width" {
		t.Errorf("a vast width: %v", err)
	}
}

func TestWord(t *testing.T) {
	run := func(properties, text string) string {
		return "<w:r><w:rPr>" + properties + "</w:rPr><w:t>" + text + "</w:t></w:r>"
	}
	cell := func(runs string) string { return "<w:tc><w:p>" + runs + "</w:p></w:tc>" }
	doc := read(t, "report", docx(t, "<w:p>"+run("<w:b/>", "Results")+`<w:r><w:br w:type="page"/></w:r></w:p>`+
		"<w:tbl><w:tr>"+cell("")+`<w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr><w:p>`+run("", "FY2023 ($ in millions)")+"</w:p></w:tc></w:tr>"+
		"<w:tr>"+cell(run("", "Revenue"))+cell(run("", "$"))+cell(run("", "1,2")+"<w:del>"+run("", "9")+"</w:del>"+run("", "50")+run(`<w:vertAlign w:val="superscript"/>`, "1"))+"</w:tr></w:tbl>"+
		"<w:p>"+run("", "Net income was $2 million in 2023.")+run("<w:vanish/>", " Costs were $9 million.")+"</w:p>"))
	wantFacts(t, doc, `
		Revenue = 1250000000 USD @ FY2023
		Net income = 2000000 USD @ FY2023`)
	if doc.Format != extract.Word || !doc.Pages[0].Passages[0].Heading || doc.Facts[0].Page != 2 {
		t.Errorf("format %s, pages %+v", doc.Format, doc.Pages)
	}
}

func TestWorkbookKeepsStoredNumbersAndNamesTheirCells(t *testing.T) {
	book := excelize.NewFile()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	for cell, row := range map[string][]any{
		"A1": {"(In millions)"}, "B3": {45291}, "A4": {"Total assets", 1250.456}, "A5": {"Capital ratio", 0.12345},
		"B8": {"FY2023"}, "A9": {"Revenue", 0.1 + 0.2}, "A10": {"Costs", "0,25"}, "A11": {"Orders", "1.234"},
	} {
		must(book.SetSheetRow("Sheet1", cell, &row))
	}
	for cell, format := range map[string]string{"B3": "dd/mm/yy", "B4": `"$"#,##0`, "B5": "0.0%"} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		must(err)
		must(book.SetCellStyle("Sheet1", cell, cell, style))
	}
	_, err := book.NewSheet("Draft")
	must(err)
	must(book.SetSheetRow("Draft", "A1", &[]any{"Revenue", 9.5}))
	must(book.SetSheetVisible("Draft", false))
	file, err := book.WriteToBuffer()
	must(err)
	doc := read(t, "book", file.Bytes())
	wantFacts(t, doc, `
		Total assets = 1250456000 USD @ 2023-12-31
		Capital ratio = 0.12345 pure @ 2023-12-31
		Revenue = 300000 USD @ FY2023
		Costs = 250000 USD @ FY2023
		Orders = 1234000000 USD @ FY2023`)
	if f := doc.Facts[2]; f.Cell != "B9" || doc.Pages[f.Page-1].Sheet != "Sheet1" || len(doc.Pages) != 1 {
		t.Errorf("cell %s of %+v", f.Cell, doc.Pages)
	}
}

func TestAWorkbooksFormatScalesANumberOnce(t *testing.T) {
	for _, test := range []struct {
		note, format string
		stored       float64
		want         string
	}{
		{"(In thousands)", `#,##0,`, 12504567, "12504567"},
		{"(In millions)", `#,##0.0,,`, -12504567, "-12504567"},
		{"(In millions)", `#,##0,`, 12504567, "12504567000"},
		{"(In millions)", `#,##0.0,,"M"`, 12504567, "12504567"},
		{"(In millions)", `#,##0.0,,`, 30, "0"},
		{"", `#,##0,`, 12504567, "12504567"},
		{"", `0.0"M"`, 30.25, "30250000"},
		{"", `0.0"%"`, 30.25, "0.3025 pure"},
		{"", `0%`, 0.004, "0.004 pure"},
		{"", `#,##0.0 [$€-407]`, -30.25, "-30.25 EUR"},
		{"", `"$"#,##0;("$"#,##0)`, -30.25, "-30.25 USD"},
		{"", `#,##0;[Red]#,##0`, -30, "-30"},
	} {
		book := excelize.NewFile()
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &test.format})
		var file bytes.Buffer
		if err := cmp.Or(err, book.SetSheetRow("Sheet1", "A1", &[]any{test.note, "FY2023"}), book.SetSheetRow("Sheet1", "A2", &[]any{"Result", test.stored}),
			book.SetCellStyle("Sheet1", "B2", "B2", style), book.Write(&file)); err != nil {
			t.Fatal(err)
		}
		wantFacts(t, read(t, "book", file.Bytes()), "Result = "+test.want+" @ FY2023")
	}
}

func TestRecords(t *testing.T) {
	for text, want := range map[string]string{
		"Symbol,Name,Price,Market Cap ($ millions)\nQQ,4K,12.5,900\nZZ,Zed,3,N/A\nYY,Why,,\n": `
			4K: Price = 12.5
			4K: Market Cap = 900000000 USD
			Zed: Price = 3`,
		"Company,Year,Revenue\n,,-\nAcme,2023,2020\n": "Acme: Revenue = 2020 @ FY2023",
		"Year,Revenue,Net income\n2022,1100,90\n2023,1250,-4\n": `
			Revenue = 1100 @ FY2022
			Net income = 90 @ FY2022
			Revenue = 1250 @ FY2023
			Net income = -4 @ FY2023`,
		"concept,value,unit,start,end,segment\nRevenues,1.25E+09,usd,2023-01-01,2023-12-31,\nAssets,7,usd,,2023-12-31,Cloud\n": `
			Revenues = 1250000000 USD @ FY2023 2023-01-01..2023-12-31
			Assets [Cloud] = 7 USD @ 2023-12-31`,
		"company,year,currency,Revenue (millions),Diluted EPS,Employees,Gross margin %\nAcme,2023,EUR,1250,2.4,5000,42.5\n": `
			Acme: Revenue = 1250000000 EUR @ FY2023
			Acme: Diluted EPS = 2.4 EUR/shares @ FY2023
			Acme: Employees = 5000 @ FY2023
			Acme: Gross margin % = 0.425 pure @ FY2023`,
		"company,year,scale,currency,revenue,diluted eps\nAcme,2023,millions,CZK,1250,2.40\n": `
			Acme: revenue = 1250000000 CZK @ FY2023
			Acme: diluted eps = 2.4 CZK/shares @ FY2023`,
		"year,metric,value (in thousands),unit\n2023,Revenue,5,USD\n2023,EPS,2.4,USD/share\n2023,Margin,42,percent\n2023,Cash,4,k€\n2023,Debt,3,MEUR\n2023,Issue of shares,2,USD\n": `
			Revenue = 5000 USD @ FY2023
			EPS = 2.4 USD/shares @ FY2023
			Margin = 0.42 pure @ FY2023
			Cash = 4000 EUR @ FY2023
			Debt = 3000000 EUR @ FY2023
			Issue of shares = 2000 USD @ FY2023`,
		"Amounts in millions\nyear,metric,value,currency\n2023,Revenue,5,USD\n":          "Revenue = 5000000 USD @ FY2023",
		"period,revenue\n2024E,14\nLTM Q2 2024,13\n2023-02,1\n":                          "revenue [E] = 14 @ FY2024\nrevenue [LTM] = 13 @ Q2 2024\nrevenue = 1 @ 2023-02-28",
		"year,month,revenue\n2023,2,110\n":                                               "revenue [month 2] = 110 @ FY2023",
		"TEUR,FY2023\nRevenue,5\n":                                                       "Revenue = 5000 EUR @ FY2023",
		strings.Repeat("A line of notes\n", 200) + "company,year,revenue\nAcme,2023,5\n": "Acme: revenue = 5 @ FY2023",
		"# Exported: 2024-01-27\nLine,FY2023\n,-\nRevenue,１２５０\n":                        "Revenue = 1250 @ FY2023",
		"FY2023,FY2022,Line\n5,4,Revenue\n":                                              "Revenue = 5 @ FY2023\nRevenue = 4 @ FY2022",
		"Total debt,Date\n300,44926\n":                                                   "Total debt = 300 @ 2022-12-31",
		"metric,value,start,end\nRevenue,5,01/04/2023,30/06/2023\n":                      "Revenue = 5 @ 2023-04-01..2023-06-30",
		"Line;31.12.2023\nTotal assets;1.250,5\n":                                        "Total assets = 1250.5 @ 2023-12-31",
		"Line,01/02/2024\nTotal assets,\"1,250\"\n":                                      "Total assets = 1250",
	} {
		wantFacts(t, read(t, "a.csv", []byte(text)), want)
	}
}

func TestInlineXBRLOverridesWhatIsInferred(t *testing.T) {
	doc := read(t, "a.htm", []byte(`<html><body><div style="display:none"><ix:header><ix:hidden>
		<ix:nonNumeric name="dei:EntityCentralIndexKey" contextRef="y">0000012345</ix:nonNumeric>
		<ix:nonFraction name="x:Hidden" contextRef="y" unitRef="u">7</ix:nonFraction></ix:hidden>
		<xbrli:context id="y"><xbrli:entity><xbrli:identifier>0000012345</xbrli:identifier><xbrli:segment>
		<xbrldi:explicitMember dimension="x:Axis">x:CloudServicesMember</xbrldi:explicitMember></xbrli:segment></xbrli:entity>
		<xbrli:period><xbrli:startDate>2023-01-01</xbrli:startDate><xbrli:endDate>2023-12-31</xbrli:endDate></xbrli:period></xbrli:context>
		<xbrli:unit id="u"><xbrli:measure>iso4217:EUR</xbrli:measure></xbrli:unit></ix:header></div>
		<table><tr><td/><td>FY2023</td></tr>
		<tr><td>Purchases</td><td>(<ix:nonFraction name="x:Payments" contextRef="y" unitRef="u" scale="6">54</ix:nonFraction>)</td></tr>
		<tr><td>Untagged</td><td>8</td></tr></table>
		<p>It has <ix:nonFraction name="x:NumberOfPlants" contextRef="y" unitRef="u" format="ixt-sec:numwordsen">twenty-two</ix:nonFraction>.</p></body></html>`))
	wantFacts(t, doc, `
		Purchases [Cloud Services] = -54000000 EUR @ FY2023 2023-01-01..2023-12-31
		Untagged = 8 @ FY2023
		Number Of Plants [Cloud Services] = 22 EUR @ FY2023 2023-01-01..2023-12-31`)
	if f := doc.Facts[0]; !f.Tagged || !f.Negated || f.Concept != "x:Payments" || doc.Facts[1].Tagged || doc.Cover.CIK != "12345" {
		t.Errorf("fact %+v, cover %+v", f, doc.Cover)
	}
}

func TestEncodingsAndGzip(t *testing.T) {
	const text = "Line,FY2023\nCafé sales,£12\nOther,—\n"
	latin, _ := charmap.Windows1252.NewEncoder().String(text)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, data := range [][]byte{[]byte(text), []byte("\ufeff" + text), []byte(latin), []byte(wide), gzipped(t, []byte(text))} {
		wantFacts(t, read(t, "A.CSV.gz", data), "Café sales = 12 GBP @ FY2023\nOther = 0 GBP @ FY2023")
	}
}

func TestTextIsCutIntoPagesThatCoverIt(t *testing.T) {
	for _, between := range []string{" ", "\n\n"} {
		text := strings.Repeat("The firm makes things."+between, 2000)
		doc, at := read(t, "a.txt", []byte(text)), 0
		for _, page := range doc.Pages {
			if page.Offset != at || page.Length > 8000 {
				t.Fatalf("page %d is %+v, after byte %d", page.Number, page.Span, at)
			}
			at += page.Length
		}
		if at != len(text) {
			t.Errorf("the pages cover %d of %d bytes", at, len(text))
		}
	}
}

func TestUnclosedTagsDoNotHideATable(t *testing.T) {
	page := strings.Repeat("<div><font>text", 1000) + "<table><tr><td><td>FY2023<tr><td>Revenue<td>1,250</table><pre>\n       FY2023\nCosts     900\n</pre>"
	wantFacts(t, read(t, "a.html", []byte(page)), "Revenue = 1250 @ FY2023\nCosts = 900 @ FY2023")
}

func TestASidewaysPageIsReportedUnread(t *testing.T) {
	var content strings.Builder
	for i, line := range []string{"Year ended December 31, 2023", "Revenue 1,250,000", "Net income 192,000"} {
		fmt.Fprintf(&content, "BT /F 10 Tf 0 1 -1 0 %d 100 Tm (%s) Tj ET\n", 100+14*i, line)
	}
	if doc := read(t, "a.pdf", pdfOf("", pdfPages("", stream("", content.String()))...)); !doc.Pages[0].Unread || len(doc.Facts) > 0 {
		t.Errorf("the page reads as %q", doc.Stored)
	}
}

func TestEDGARsMarkOfAColumnStrikesNothingOut(t *testing.T) {
	doc := read(t, "a.htm", []byte(`<html><p>Fees were <s>$9 million</s> $5 million in 2000.</p><PRE><TABLE>
<S>             <C>         <C>
                FY2000      FY1999
Revenue         $1,250      $1,100
Net income          90          80
</TABLE></PRE></html>`))
	wantFacts(t, doc, `
		Fees = 5000000 USD @ FY2000
		Revenue = 1250 USD @ FY2000
		Revenue = 1100 USD @ FY1999
		Net income = 90 USD @ FY2000
		Net income = 80 USD @ FY1999`)
}
