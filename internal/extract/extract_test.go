package extract_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/extract"
)

// reader keeps the compiled PDF engine between runs of the tests.
var reader = func() *extract.Reader {
	folder, err := os.UserCacheDir()
	if err != nil {
		return extract.NewReader("")
	}
	return extract.NewReader(filepath.Join(folder, "assay-tests"))
}()

// read returns a document, having checked what holds for every one.
func read(t testing.TB, name string, data []byte) *extract.Document {
	t.Helper()
	doc, err := reader.Read(t.Context(), name, data)
	if err != nil {
		t.Fatalf("read %s: %v", name, err)
	}
	checkReceipts(t, doc)
	return doc
}

func checkReceipts(t testing.TB, doc *extract.Document) {
	t.Helper()
	source := doc.Source()
	for _, f := range doc.Facts {
		if got := extract.Plain(doc.Format, source[f.Offset:f.Offset+f.Length]); got != f.Token {
			t.Fatalf("the bytes of %q read as %q", f.Token, got)
		}
		if page := doc.Pages[f.Page-1]; f.Offset < page.Offset || f.Offset >= page.Offset+page.Length || f.Table > len(doc.Tables) || f.Label == "" {
			t.Fatalf("%+v is outside its page or table, or has no label", f)
		}
	}
	for _, page := range doc.Pages {
		for _, p := range page.Passages {
			if p.Length < 0 || p.Offset+p.Length > len(source) || p.Table > len(doc.Tables) {
				t.Fatalf("%+v is outside the document", p)
			}
		}
	}
}

// describe writes a fact as "Label [qualifiers] = value unit @ period start..end", leaving out what it lacks.
func describe(f extract.Fact) string {
	text := strings.TrimPrefix(f.Entity+": "+f.Label, ": ")
	if len(f.Qualifiers) > 0 {
		text += " [" + strings.Join(f.Qualifiers, "; ") + "]"
	}
	when := strings.TrimSpace(f.Period + " " + strings.TrimPrefix(f.Start+".."+f.End, ".."))
	return strings.TrimSuffix(fmt.Sprintf("%s = %s @ %s", text, strings.TrimSpace(f.Value+" "+f.Unit), when), " @ ")
}

// wantFacts checks that a document's facts are exactly some lines.
func wantFacts(t *testing.T, doc *extract.Document, want string) {
	t.Helper()
	var got, lines []string
	for _, f := range doc.Facts {
		got = append(got, describe(f))
	}
	for line := range strings.Lines(strings.TrimSpace(want)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	if strings.Join(got, "\n") != strings.Join(lines, "\n") {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(lines, "\n"))
	}
}

func TestOneTableReadsAlikeInEveryTextFormat(t *testing.T) {
	for name, test := range map[string]struct {
		format extract.Format
		text   string
	}{
		"a.md":   {extract.Markdown, "# Report\n\n| Metric | FY2022 | FY2023 | Q1 2024 |\n|---|--:|--:|--:|\n| **Revenue** | 1,100 | 1,250 | 312 |\n"},
		"md":     {extract.Markdown, "Metric | FY2022 | FY2023 | Q1 2024\n-|-|-|-\nRevenue | 1,100 | 1,250 | 312"},
		"a.html": {extract.HTML, "<table><tr><th><th>FY2022<th>FY2023<th>Q1 2024<tr><td>Revenue<td>1,100<td>1,250<td>312</table>"},
		"a.csv":  {extract.CSV, ",FY2022,FY2023,Q1 2024\r\nRevenue,\"1,100\",\"1,250\",312\r\n"},
		"csv":    {extract.CSV, "Metric;FY2022;FY2023;Q1 2024\nRevenue;1,100;1,250;312\n"},
		"a.txt":  {extract.Text, "Annual report\n\n           FY2022   FY2023   Q1 2024\nRevenue     1,100    1,250       312\n"},
		"left":   {extract.Text, "Metric    FY2022    FY2023    Q1 2024\n------    ------    ------    -------\nRevenue   1,100     1,250     312\n"},
		"tabs":   {extract.Text, "\tFY2022\tFY2023\tQ1 2024\nRevenue\t1,100\t1,250\t312\n"},
		"bars":   {extract.Text, "Metric | FY2022 | FY2023 | Q1 2024\nRevenue | 1,100 | 1,250 | 312\n"},
		"ragged": {extract.Text, "Metric  FY2022  FY2023  Q1 2024\nRevenue  1,100  1,250  312\n"},
	} {
		t.Run(name, func(t *testing.T) {
			doc := read(t, name, []byte(test.text))
			if doc.Format != test.format {
				t.Errorf("format = %s, want %s", doc.Format, test.format)
			}
			wantFacts(t, doc, `
				Revenue = 1100 @ FY2022
				Revenue = 1250 @ FY2023
				Revenue = 312 @ Q1 2024`)
		})
	}
}
