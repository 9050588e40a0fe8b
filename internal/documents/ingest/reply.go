package ingest

import (
	"encoding/json"
	"fmt"
	"strings"

	"assay/internal/documents/library"
	"assay/internal/extract"
	"assay/internal/platform/dataset"
	"assay/internal/platform/run"
	"assay/internal/platform/upload"
	"assay/internal/platform/verb"
)

// Result is what a run keeps. It holds none of a document's words, so that erasing the document leaves none behind.
type Result struct {
	Documents  []Item `json:"documents,omitempty" doc:"Of several files: the failures, then as many others as fit."`
	Total      int    `json:"documents_total,omitempty"`
	Failed     int    `json:"documents_failed,omitempty"`
	Skipped    int    `json:"files_skipped,omitempty"`
	Facts      int    `json:"facts"`
	Generation string `json:"generation,omitempty"`
}

// Item is what became of one file.
type Item struct {
	Name         string                `json:"name,omitempty"`
	DocumentID   string                `json:"document_id,omitempty"`
	Facts        int                   `json:"facts"`
	Completeness *library.Completeness `json:"completeness,omitempty"`
	Duplicate    bool                  `json:"duplicate,omitempty" doc:"The same content was stored already, and nothing has changed."`
	Replaced     string                `json:"replaced,omitempty" doc:"The document that had its external_id."`
	Mapping      *extract.Mapping      `json:"mapping,omitempty"`
	Error        any                   `json:"error,omitempty"`

	Entity      string `json:"entity,omitempty"`
	Entities    int    `json:"entities,omitempty" doc:"How many, where there are several."`
	Period      string `json:"period,omitempty"`
	AvailableAt string `json:"available_at,omitempty"`
	DatasetID   string `json:"dataset_id,omitempty" doc:"The rows of a CSV file or a workbook's first sheet."`
}

// awaitingUpload is the state of a call that brought no content.
const awaitingUpload run.State = "awaiting_upload"

// Output is the reply of doc_ingest and doc_connect. That of one file has its Item at the top.
type Output struct {
	RunID    string        `json:"run_id,omitempty"`
	State    run.State     `json:"state"`
	Progress *run.Progress `json:"progress,omitempty"`
	Item
	Documents  []Item `json:"documents,omitempty" doc:"Of several files: the failures, then as many others as fit."`
	Total      int    `json:"documents_total,omitempty"`
	Failed     int    `json:"documents_failed,omitempty"`
	Skipped    int    `json:"files_skipped,omitempty" doc:"Files of a folder whose names are not those of documents."`
	Generation string `json:"generation,omitempty"`
	*upload.Ticket
}

// reply shows a run, with what its documents say of themselves where find knows them.
func reply(call *verb.Call, r run.Run, find func(id string) *library.Document) (Output, error) {
	out := Output{RunID: r.ID, State: r.State}
	if r.Error != nil {
		out.Error = r.Error
	}
	if !r.State.Final() {
		out.Progress = &r.Progress
	}
	if r.Result == nil {
		return out, nil
	}
	var result Result
	if err := json.Unmarshal(r.Result, &result); err != nil {
		return out, fmt.Errorf("read the run's result: %w", err)
	}
	for i := range result.Documents {
		if item, d := &result.Documents[i], find(result.Documents[i].DocumentID); d != nil && d.Erased == 0 {
			call.Quote(d.ID)
			item.describe(d)
		}
	}
	if out.Generation, out.Skipped = result.Generation, result.Skipped; result.Total == 1 {
		out.Item = result.Documents[0]
	} else {
		out.Documents, out.Total, out.Failed, out.Facts = result.Documents, result.Total, result.Failed, result.Facts
	}
	return out, nil
}

func (item *Item) describe(d *library.Document) {
	item.Period, item.AvailableAt = d.Period, d.AvailableAt(d.CompleteOn)
	if len(d.Subjects) == 1 {
		item.Entity = (&library.Entity{Subject: d.Subjects[0]}).String()
	} else {
		item.Entities = len(d.Subjects)
	}
	if d.Format == extract.CSV || d.Format == extract.Workbook {
		item.DatasetID = dataset.ID(rowsKind, strings.TrimPrefix(d.ID, "doc_"))
	}
}
