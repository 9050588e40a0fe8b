package cli

import (
	"context"
	"fmt"

	"assay/examples"
	"assay/internal/documents/ingest"
	"assay/internal/documents/library"
)

// readReport reads a fictional annual report, and follows a figure back to its bytes. It does so only
// in the demo's own workspace, where the company cannot be taken for a real one.
func (d *demo) readReport(ctx context.Context) error {
	if d.workspace != demoWorkspace {
		return nil
	}
	var read ingest.Output
	arguments := object{"name": "fictional-annual-report.md", "text": examples.AnnualReport, "available_at": "2024-02-15"}
	if err := d.step(ctx, "Read the annual report of a fictional company", "doc_ingest", arguments, &read); err != nil {
		return err
	}
	fmt.Fprintf(d.out, "%s (fictional), %s: %d facts in %d tables.\n", read.Entity, read.Period, read.Facts, read.Completeness.Tables)

	var found struct{ Facts []library.Shown }
	arguments = object{"coordinate": object{"attribute": "revenue", "document_id": read.DocumentID}, "output_mode": "full"}
	if err := d.step(ctx, "Ask for its revenue", "doc_facts", arguments, &found); err != nil {
		return err
	}
	rows := [][]string{{"PERIOD", "PRINTED", "VALUE", "RECEIPT", "BYTES MATCH"}}
	for _, f := range found.Facts {
		receipt := fmt.Sprintf("%.12s… at byte %d", f.Receipt.SHA256, f.Receipt.Offset)
		rows = append(rows, []string{*f.Period, f.ValueToken, f.Value + " " + *f.Unit, receipt, fmt.Sprint(f.ByteVerified)})
	}
	return d.table(rows)
}
