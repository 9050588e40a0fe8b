package catalogue_test

import (
	"fmt"
	"strings"
	"testing"

	"assay/internal/research/skill/skilltest"
)

func TestFilingSectionSkipsTheTableOfContents(t *testing.T) {
	w := edgar(t)
	fileWithEdgar(t, w, 320193, edgarFiling{"10-K", "2024-11-01", "2024-09-28", `<html><body>
		<table><tr><td>Item 1.</td><td>Business</td><td>1</td></tr><tr><td>Item 1A.</td><td>Risk Factors</td><td>2</td></tr></table>
		<p><b>Item 1. Business</b></p><p>We make lamps, as Item 1A explains.</p>
		<p><b>ITEM 1A</b></p><p><b>RISK FACTORS</b></p><p>Lamps may go out.</p><p><b>Item 1A. Risk Factors (continued)</b></p><p>Ports may close.</p>
		<p><b>Item 2. Properties</b></p><p>One shed.</p></body></html>`})
	for _, item := range []string{"1a", "Item 1A.", "risk factors"} {
		rows := w.Run(t, "sec.filing_section", args{"company": "AAPL", "item": item}).Rows
		if text := fmt.Sprint(rows); len(rows) != 5 || !strings.Contains(text, "Ports may close.") || strings.Contains(text, "shed") {
			t.Errorf("%s: %s", item, text)
		}
	}
	w.Fails(t, "sec.filing_section", args{"company": "AAPL", "item": "9"}, "not_found", "1, 1A, 2")
}

func TestFilingSectionOfApplesReport(t *testing.T) {
	w := edgar(t)
	fileWithEdgar(t, w, 320193, edgarFiling{"10-K", "2024-11-01", "2024-09-28", skilltest.Recording(t, "sec/10k_AAPL.html.gz")})
	for item, words := range map[string][2]string{"risk_factors": {"supply chain", "Unresolved Staff"}, "mda": {"Segment Operating Performance", "Interest Rate Risk"}} {
		text := fmt.Sprint(w.Run(t, "sec.filing_section", args{"company": "AAPL", "item": item}).Rows)
		if len(text) < 10_000 || !strings.Contains(text, words[0]) || strings.Contains(text, words[1]) {
			t.Errorf("%s: %d bytes: %.300s", item, len(text), text)
		}
	}
}
