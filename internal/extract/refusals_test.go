package extract_test

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"assay/internal/extract"
	"assay/internal/platform/fault"
)

func TestBadFilesAreRefusedWithTheirCause(t *testing.T) {
	pdf := pdfOf("", pdfPages("", stream("", incomePage))...)
	word := docx(t, "<w:p/>")
	locked := pdfOf("/Encrypt 5 0 R/ID[<00><00>]", append(pdfPages("", stream("", incomePage)),
		fmt.Sprintf("<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%[1]s>>>", strings.Repeat("ab", 32)))...)
	long := pdfOf("", "<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Count 5001/Kids["+strings.Repeat("3 0 R ", 5001)+"]>>", "<</Type/Page/Parent 2 0 R>>")
	// A zip's directory says what each part unpacks to, 24 bytes into its entry.
	vast := bytes.Clone(word)
	copy(vast[bytes.Index(vast, []byte("PK\x01\x02"))+24:], "\xff\xff\xff\x7f")
	for name, test := range map[string]struct {
		data        []byte
		code, words string
	}{
		"empty.txt":   {[]byte(" \n"), "empty_file", "empty"},
		"image.png":   {[]byte("\x89PNG\r\n\x1a\n\x00\x00"), "unsupported_format", "not HTML"},
		"cut.pdf":     {pdf[:len(pdf)/2], "unreadable_file", "cut short"},
		"junk.pdf":    {[]byte("%PDF-1.4 junk %%EOF"), "unreadable_file", "damaged"},
		"text.pdf":    {[]byte("Not found"), "unreadable_file", "damaged"},
		"locked.pdf":  {locked, "password_protected", "password"},
		"long.pdf":    {long, "too_many_pages", "5000 pages"},
		"long.txt":    {bytes.Repeat([]byte("page\f"), extract.MaxPages+2), "too_many_pages", "5000 pages"},
		"cut.docx":    {word[:len(word)-30], "unreadable_file", "cut short"},
		"vast.docx":   {vast, "file_too_large", "200 MB"},
		"vast.xlsx":   {vast, "file_too_large", "limit"},
		"deep.docx":   {docx(t, strings.Repeat("<w:tbl>", 5000)), "unreadable_file", "damaged"},
		"other.zip":   {zipped(t, "a.txt", "text"), "unreadable_file", "zip archive"},
		"locked.xlsx": {[]byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), "unreadable_file", "password"},
		"cut.html":    {[]byte("<table><tr><td>Revenue<td>1,2"), "unreadable_file", "cut short"},
		"half.html":   {[]byte("<html>" + strings.Repeat("<p>Revenue was $12", 500)), "unreadable_file", "cut short"},
		"spans.html":  {[]byte("<table><tr>" + strings.Repeat("<td colspan=9999 rowspan=99999>a", 20) + strings.Repeat("<tr><td>", 20_000)), "file_too_large", "cells"},
		"cut.gz":      {gzipped(t, pdf)[:100], "unreadable_file", "cut short"},
		"endless.gz":  {bytes.Repeat(gzipped(t, make([]byte, 8<<20)), 1000), "file_too_large", "200 MiB"},
		"small.gz":    {gzipped(t, bytes.Repeat([]byte("<p>a"), 300_000)), "file_too_large", "a file of its size"},
		"large.txt":   {make([]byte, extract.MaxBytes+1), "file_too_large", "200 MB"},
		"marks.csv":   {[]byte("Line;FY2023\nRevenue;1.250\n"), "ambiguous_numbers", `"1.250"`},
	} {
		if _, err := reader.Read(t.Context(), name, test.data); fault.Code(err) != test.code || !strings.Contains(err.Error(), test.words) {
			t.Errorf("%s: %s %v; want %s, saying %q", name, fault.Code(err), err, test.code, test.words)
		}
	}
}

func TestPDFThatExpandsWithoutEndIsRefused(t *testing.T) {
	var packed bytes.Buffer
	packer, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	for spaces := bytes.Repeat([]byte(" "), 1<<20); packed.Len() < 600_000; {
		if _, err := packer.Write(spaces); err != nil {
			t.Fatal(err)
		}
	}
	_, err := reader.Read(t.Context(), "a.pdf", pdfOf("", pdfPages("", stream("/Filter/FlateDecode", packed.String()))...))
	if fault.Code(err) != "file_too_large" || !strings.Contains(err.Error(), "expands to more than the limit of 192 MiB") {
		t.Errorf("err = %v", err)
	}
}

func TestPDFPagesAreReadWhateverMemoryTheyNeedWithinTheLimit(t *testing.T) {
	var packed bytes.Buffer
	packer, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	if _, err := packer.Write([]byte(strings.Repeat(" ", 30<<20) + drawn("50 Revenue was $7 million in fiscal 2023."))); err != nil || packer.Close() != nil {
		t.Fatal(err)
	}
	// The others are long enough together for the file to be opened afresh.
	pages := slices.Repeat([]string{stream("", strings.Repeat(" ", 1<<20)+drawn("50 Revenue was $5 million in fiscal 2023."))}, 20)
	pages[3] = stream("/Filter/FlateDecode", packed.String())
	doc, err := reader.Read(t.Context(), "a.pdf", pdfOf("", pdfPages("", pages...)...))
	if err != nil || len(doc.Facts) != len(pages) || doc.Facts[3].Value != "7000000" {
		t.Fatalf("%v, err = %v", doc, err)
	}
}

// looping returns a PDF whose page draws a form that draws ten of the next, twenty deep.
func looping() []byte {
	objects := pdfPages("", stream("", "/X Do"))
	objects[2] = strings.Replace(objects[2], "/Font", "/XObject<</X 5 0 R>>/Font", 1)
	for i := range 20 {
		objects = append(objects, stream(fmt.Sprintf("/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X %d 0 R>>>>", 6+i), strings.Repeat("/X Do ", 10)+strings.Repeat("q Q ", 2000)))
	}
	return pdfOf("", objects...)
}

func TestReadingEndsWithItsContext(t *testing.T) {
	good := pdfOf("", pdfPages("", stream("", incomePage))...)
	read(t, "a.pdf", good)
	for name, data := range map[string][]byte{"a.pdf": looping(), "a.txt": bytes.Repeat([]byte("Revenue was $1 million in 2023. "), 300_000)} {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		_, err := reader.Read(ctx, name, data)
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: err = %v", name, err)
		}
	}
	wantFacts(t, read(t, "a.pdf", good), incomeFacts)
}

// FuzzRead holds every reader of text to receipts that read back, and to refusals that are not panics.
func FuzzRead(f *testing.F) {
	names := []string{"a.html", "a.md", "a.txt", "a.csv", "a.docx"}
	f.Add(uint8(0), report(annual+"Balance Sheets (in millions)\n|2023*2\nCash, net of $1 and $2 (2022: $3)|$|(1,<b>2</b>50|)\nBalance, January 1|&#8212;\n\nSales rose 5% to $9 million."))
	f.Add(uint8(0), []byte(`<ix:header><x:context id="c"><x:instant>2023-12-31</x:instant></x:context></ix:header><ix:nonFraction contextRef="c" name="a:B" scale="3">1</ix:nonFraction><pre>a  1</pre>`))
	f.Add(uint8(1), []byte("# Title\n\n| | Q1 2024 | Q2'24 |\n|-|-|-|\n| **A** | 1\\,2 | 3%-4% |\n- Costs were $5 and $6 in 2022 and 2023, respectively.\n"))
	f.Add(uint8(2), []byte("      Three Months Ended June 30,\n        2023   2022\nTotal:\n  Sales ..... $  5   (4)\n\fa\t1\t2\n"))
	f.Add(uint8(3), []byte("company,metric,value,start,end\nA,\"Sales \"\"x\"\"\",1e3,1/13/2023,2023-12-31\n\nx;FY23\n"))
	f.Add(uint8(4), []byte("<w:tbl><w:tr><w:tc><w:p><w:r><w:t>Sales</w:t></w:r></w:p></w:tc><w:tc><w:p><w:r><w:t>$1.5</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"))
	f.Add(uint8(3), []byte(",-,-\na,5,2023\n2023-01-01 1:,2\nb,1.5\n"))
	f.Fuzz(func(t *testing.T, kind uint8, data []byte) {
		name := names[int(kind)%len(names)]
		if name == "a.docx" {
			data = docx(t, string(data))
		} else if slices.ContainsFunc([]string{"%PDF", "PK"}, func(start string) bool { return bytes.Contains(data, []byte(start)) }) {
			return
		}
		doc, err := reader.Read(t.Context(), name, data)
		if err != nil {
			if strings.HasPrefix(fault.Cause(err), "panic") || fault.From(err).Status >= 500 {
				t.Fatal(fault.Cause(err))
			}
			return
		}
		checkReceipts(t, doc)
		extract.Plain(doc.Format, data[len(data)/3:])
	})
}

// FuzzPDF draws words at any places and sizes, to try the rebuilding of lines and tables. Each four bytes are one word.
func FuzzPDF(f *testing.F) {
	words := strings.Fields(`Revenue Total 2023 2022 $ 1,250 \(54\) - % 7.5 \(1\) . .... December 31, Year ended \(in millions\) Balance Sheets the of`)
	f.Add([]byte("\x02\x60\x10\x05\x03\x90\x10\x05\x00\x10\x15\x05\x04\x58\x15\x05\x05\x60\x15\x05\x06\x90\x15\x05\x0a\x22\x14\x01"))
	f.Add(bytes.Repeat([]byte("\x15\x10\x20\x05\x01\x18\x20\x05\x0c\x70\x20\x85\x05\xa0\x21\x00"), 4))
	f.Fuzz(func(t *testing.T, data []byte) {
		var content strings.Builder
		for w := range slices.Chunk(data[:len(data)/4*4], 4) {
			turn := [...]string{"1 0 0 1", "1 0 0 1", "0 1 -1 0", "-1 0 0 1"}[w[3]>>6]
			fmt.Fprintf(&content, "BT /F %d Tf %s %d %d Tm (%s) Tj ET\n", 2*(w[3]&15), turn, 3*int(w[1])-30, 790-3*int(w[2]), words[int(w[0])%len(words)])
		}
		doc, err := reader.Read(t.Context(), "a.pdf", pdfOf("", pdfPages("", stream("", content.String()))...))
		if err != nil {
			t.Fatal(fault.Cause(err))
		}
		checkReceipts(t, doc)
	})
}
