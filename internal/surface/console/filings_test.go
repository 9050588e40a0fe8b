package console_test

import (
	"fmt"
	"html"
	"net/http"
	"strings"
	"testing"
)

// statement is the rows of a small income statement, under two years.
var statement = [][3]string{
	{"", "2023", "2022"}, {"Revenue", "1,250", "1,100"}, {"Cost of revenue", "700", "640"}, {"Gross profit", "550", "460"},
	{"Operating expenses", "310", "295"}, {"Operating income", "240", "165"}, {"Income tax expense", "52", "34"}, {"Net income", "188", "131"},
}

// preamble is what stands above the statement.
func preamble(company string) []string {
	return []string{company, "Consolidated Statements of Operations", "(in millions of US dollars)", "Year ended December 31,"}
}

func htmlFiling(company, remark string) string {
	lines := preamble(company)
	out := fmt.Sprintf("<html><body><h1>%s</h1><p>Annual report for 2023. %s</p><h2>%s</h2><p>%s</p><table><tr><td></td><td colspan=2>%s</td></tr>",
		lines[0], html.EscapeString(remark), lines[1], lines[2], lines[3])
	for _, row := range statement {
		out += "<tr><td>" + strings.Join(row[:], "</td><td>") + "</td></tr>"
	}
	return out + "</table></body></html>"
}

// pdfFiling returns a PDF of one page, whose figures are right-aligned in Helvetica.
func pdfFiling(company string) string {
	var text strings.Builder
	show := func(x, y float64, size int, words string) {
		fmt.Fprintf(&text, "BT /F %d Tf %.1f %.1f Td (%s) Tj ET\n", size, x, y, strings.NewReplacer("(", `\(`, ")", `\)`).Replace(words))
	}
	for i, line := range preamble(company) {
		show([]float64{72, 72, 72, 395}[i], 720-24*float64(i), []int{18, 13, 10, 10}[i], line)
	}
	for i, row := range statement {
		y := 630 - 20*float64(i)
		show(72, y, 10, row[0])
		for k, cell := range row[1:] {
			show(420+90*float64(k)-5.56*float64(len(cell))+2.78*float64(strings.Count(cell, ",")), y, 10, cell)
		}
	}
	out, index := "%PDF-1.4\n", ""
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R]/Count 1>>",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
		fmt.Sprintf("<</Length %d>>\nstream\n%sendstream", text.Len(), text.String()),
	}
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", len(out))
		out += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return out + fmt.Sprintf("xref\n0 5\n0000000000 65535 f \n%strailer\n<</Size 5/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", index, len(out))
}

// file has the agent add an HTML filing and look a fact up in it.
func (f *fund) file(t *testing.T, suffix string) {
	f.link(t, "document", f.agent.Call(t, "doc_ingest", args{"name": "Acme 2023" + suffix + ".html", "entity": "Acme Corporation" + suffix, "text": htmlFiling("Acme Corporation", suffix)}))
	f.pages["fact"] = home + "facts/" + f.agent.Call(t, "doc_facts", args{"question": "revenue in FY2023"}).Text("facts.0.fact_id")
	f.agent.Call(t, "doc_search", args{"query": "annual report"})
	f.pages["document-search"] = home + "documents?q=gross+margin"
	f.pages["session-facts"] = f.pages["session"] + "?from=evt_&call=" + f.event(t, "facts")
}

// filePDF adds a PDF. Reading one takes long enough that only the tests in a browser do.
func (f *fund) filePDF(t *testing.T) {
	workspace := f.agent.Call(t, "doc_documents", nil).Text("workspace_id")
	added := f.agent.With("Content-Type", "application/pdf").Do(t, http.MethodPost, "/v1/workspaces/"+workspace+"/documents?name=bolt.pdf&entity=Bolt&wait_s=0", pdfFiling("Bolt Industries"))
	// The first PDF waits for its reader to be compiled, which can outlast the call.
	run := args{"run_id": added.Text("run_id")}
	for state := added.Text("state"); state == "queued" || state == "running"; {
		events := f.agent.Call(t, "subscribe_run", run)
		state, run["after"] = events.Text("state"), events.Get("cursor")
	}
	f.pages["document-pdf"] = home + "documents/" + f.agent.Call(t, "get_run", args{"run_id": run["run_id"]}).Text("result.documents.0.document_id")
	f.pages["fact-pdf"] = home + "facts/" + f.agent.Call(t, "doc_facts", args{"question": "Bolt net income in FY2023"}).Text("facts.0.fact_id")
}
