package dataset

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"assay/internal/platform/access"
	"assay/internal/platform/link"
	"assay/internal/platform/verb"
)

const downloadVerb = "download_dataset"

// Verbs returns get_dataset and the verb behind its link.
func (s *Service) Verbs() []verb.Verb {
	return []verb.Verb{
		verb.New(verb.Spec{
			Name: "get_dataset", Title: "Read a dataset", Tier: verb.Research,
			Summary:    "Read rows of any stored result by its dataset_id, filtered and sorted on the server, with a link that downloads them all.",
			Permission: access.Read,
		}, s.get),
		verb.New(verb.Spec{
			Name: downloadVerb, Summary: "Download a dataset as CSV or Parquet.", Permission: access.Read, ByLink: true,
		}, s.download),
	}
}

type selection struct {
	DatasetID string `json:"dataset_id" required:"true" max:"500"`
	Query
	Format string `json:"format" enum:"csv,parquet" default:"csv" doc:"Of the download."`
}

type getInput struct {
	selection
	verb.Page
}

// Rows is one page of a dataset.
type Rows struct {
	Columns    []Column          `json:"columns"`
	Count      int               `json:"count" doc:"The rows that match, on all pages."`
	Rows       []json.RawMessage `json:"rows"`
	NextCursor *string           `json:"next_cursor"`
}

type getOutput struct {
	DatasetID string `json:"dataset_id"`
	Rows
	Download link.Link `json:"download"`
}

func (s *Service) selected(ctx context.Context, call *verb.Call, in selection) (*Table, error) {
	table, err := s.Open(ctx, call, in.DatasetID)
	if err != nil {
		return nil, err
	}
	return in.Apply(ctx, table)
}

func (s *Service) get(ctx context.Context, call *verb.Call, in getInput) (out getOutput, err error) {
	table, err := s.selected(ctx, call, in.selection)
	if err != nil {
		return out, err
	}
	out.DatasetID = in.DatasetID
	if out.Download, err = s.links.Make(call, downloadVerb, in.selection); err != nil {
		return out, err
	}
	out.Rows, err = table.Page(in.Page, verb.PageBytes-len(out.Download.URL))
	return out, err
}

func (s *Service) download(ctx context.Context, call *verb.Call, in selection) (map[string]int, error) {
	table, err := s.selected(ctx, call, in)
	if err != nil {
		return nil, err
	}
	call.Download = &verb.Download{Name: in.DatasetID + ".csv", ContentType: "text/csv; charset=utf-8", Write: table.WriteCSV}
	if in.Format == "parquet" {
		call.Download = &verb.Download{Name: in.DatasetID + ".parquet", ContentType: "application/vnd.apache.parquet", Write: table.WriteParquet}
	}
	return map[string]int{"count": table.Rows}, nil
}

// Page returns a page of rows as objects. Unless the caller set a limit, they fit in budget bytes.
func (t *Table) Page(page verb.Page, budget int) (Rows, error) {
	out := Rows{Columns: t.Columns, Count: t.Rows, Rows: []json.RawMessage{}}
	start, err := page.Offset()
	if err != nil {
		return out, err
	}
	encoder := new(jsontext.Encoder)
	for row := start; row < t.Rows && len(out.Rows) < page.Size(100); row++ {
		object, err := t.object(encoder, row)
		if err != nil {
			return out, fmt.Errorf("encode row %d: %w", row, err)
		}
		out.Rows = append(out.Rows, object)
	}
	if page.Limit == 0 {
		out.Rows = verb.Fit(out.Rows, budget)
	}
	out.NextCursor = verb.NextOffset(start+len(out.Rows), t.Rows)
	return out, nil
}

// object encodes a row token by token, since a map would lose the order of the columns.
func (t *Table) object(encoder *jsontext.Encoder, row int) (json.RawMessage, error) {
	var object bytes.Buffer
	encoder.Reset(&object, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	err := encoder.WriteToken(jsontext.BeginObject)
	for i, column := range t.Columns {
		value := jsontext.Null
		switch cell := t.value(row, i).(type) {
		case float64:
			value = jsontext.Float(cell)
		case string:
			value = jsontext.String(cell)
		}
		err = cmp.Or(err, encoder.WriteToken(jsontext.String(column.Name)), encoder.WriteToken(value))
	}
	err = cmp.Or(err, encoder.WriteToken(jsontext.EndObject))
	return bytes.TrimSpace(object.Bytes()), err
}
