package ingest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"assay/internal/documents/exact"
	"assay/internal/documents/vocabulary"
	"assay/internal/extract"
	"assay/internal/platform/access"
	"assay/internal/platform/dataset"
	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/platform/run"
	"assay/internal/platform/store"
	"assay/internal/platform/upload"
	"assay/internal/platform/verb"
)

// Reading says how a table is to be read.
type Reading struct {
	Mapping extract.Mapping `json:"mapping"`
	// Unit and Scale are for figures whose table states none.
	Unit  string `json:"unit,omitempty"`
	Scale int    `json:"scale,omitempty"`
}

// mapping is an extract.Mapping whose schema is left to its description, which costs a model fewer words.
type mapping struct{ extract.Mapping }

// JSONType names the type in schemas.
func (mapping) JSONType() string { return "object" }

// UnmarshalJSON refuses a role that there is not.
func (m *mapping) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(&m.Mapping)
}

type connectInput struct {
	About
	Rows      []json.RawMessage `json:"rows" doc:"Objects, one to a row."`
	Text      string            `json:"text" doc:"CSV."`
	UploadID  string            `json:"upload_id" max:"200"`
	DatasetID string            `json:"dataset_id" max:"200" doc:"Such as that of the skill company.statements."`
	Mapping   mapping           `json:"mapping" doc:"The heading for any of entity, ticker, attribute, value, unit, period, start, end, filed, qualifier; or values, a list. The rest is inferred."`
	Unit      string            `json:"unit" max:"20" doc:"Such as USD, if the table does not say."`
	Scale     int               `json:"scale" min:"0" max:"12" doc:"6 if its amounts are in millions and it does not say."`
	resume
}

// Quotes implements verb.Quoter.
func (in connectInput) Quotes(workspace string) []string {
	var table strings.Builder
	if in.Rows == nil || writeRows(&table, in.Rows) != nil {
		return contentKey(workspace, in.Text)
	}
	return contentKey(workspace, table.String())
}

func (s *Service) connectVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "connect", Title: "Load a table as facts", Tier: verb.Documents,
		Summary: "Load a table as facts, one to a row or one to a cell, and report the column mapping used. " +
			"The dataset of company.statements gives a company's history for fact() in strategies.",
		Permission: access.Write, Scope: access.WriteDocuments, Writes: true, Idempotent: true, NarrowsToDocuments: true,
	}, s.connect)
}

func (s *Service) connect(ctx context.Context, call *verb.Call, in connectInput) (out Output, err error) {
	if in.RunID != "" {
		return s.await(ctx, call, s.connects, in.resume)
	}
	if len(slices.DeleteFunc([]bool{in.Rows != nil, in.Text != "", in.UploadID != "", in.DatasetID != ""}, func(given bool) bool { return !given })) > 1 {
		return out, fault.Invalid("invalid_arguments", "Give only one of rows, text, upload_id and dataset_id.")
	}
	var table strings.Builder
	switch table.WriteString(in.Text); {
	case in.Rows != nil:
		err = writeRows(&table, in.Rows)
	case in.DatasetID != "":
		err = s.writeDataset(ctx, call, &table, in.DatasetID)
	}
	if err != nil {
		return out, err
	}
	files, err := s.Uploads.Files(ctx, call, upload.Source{Text: table.String(), UploadID: in.UploadID})
	if err != nil {
		return out, err
	}
	if table.Len() > 0 {
		files[0].Name = cmp.Or(in.DatasetID, "rows") + ".csv"
	}
	j := &job{About: in.About, Connect: &Reading{Mapping: in.Mapping.Mapping, Unit: in.Unit, Scale: in.Scale}}
	return s.start(ctx, call, s.connects, j, files, in.UploadID != "", in.Wait)
}

// Connect stores a table about one company from inside another kind of run, as doc_connect would, and returns its ticker or name.
func (s *Service) Connect(ctx context.Context, running *run.Job, name string, table *dataset.Table) (entity string, err error) {
	var text bytes.Buffer
	j := &job{Connect: new(Reading)}
	if err = table.WriteCSV(&text); err == nil {
		err = s.keep(ctx, running.Call, j, name, &text)
	}
	var done run.Outcome
	if err == nil {
		done, err = s.work(ctx, running, j)
	}
	if err == nil {
		err = s.DB.Write(ctx, func(tx *store.Tx) error { return done.Save(ctx, tx) })
	}
	if err != nil {
		return "", errors.Join(err, s.discard(ctx, running.Call, j))
	}
	if d := j.described(done.Result.(*Result).Documents[0].DocumentID); d != nil {
		entity = cmp.Or(d.Subjects[0].Ticker, d.Subjects[0].Name)
	}
	return entity, nil
}

func (s *Service) writeDataset(ctx context.Context, call *verb.Call, w io.Writer, id string) error {
	// A dataset is the workspace's, and a caller who may not query one must not get it this way.
	if err := dispatch.Allowed(call.Caller, &verb.Verb{Spec: verb.Spec{Permission: access.Read, Scope: access.ReadMarket}}); err != nil {
		return err
	}
	table, err := s.Datasets.Open(ctx, call, id)
	if err != nil {
		return err
	}
	return table.WriteCSV(w)
}

// writeRows writes objects as CSV, with the columns in the order in which they first appear and each number as it was sent.
func writeRows(w io.Writer, rows []json.RawMessage) error {
	var header []string
	columns, records := map[string]int{}, make([][]string, len(rows))
	for i, row := range rows {
		decoder := jsontext.NewDecoder(bytes.NewReader(row))
		if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
			return fault.Invalid("invalid_rows", "Row %d is not an object of headings and values.", i+1).At("rows")
		}
		for decoder.PeekKind() == '"' {
			name, _ := decoder.ReadToken() // It has just been seen to be a string.
			heading := name.String()
			value, err := decoder.ReadToken()
			if err != nil || value.Kind() == '{' || value.Kind() == '[' {
				return fault.Invalid("invalid_rows", "In row %d, %s is not one number or text.", i+1, fault.Quote(heading)).At("rows")
			}
			if _, seen := columns[heading]; !seen {
				columns[heading], header = len(header), append(header, heading)
			}
			if records[i] = append(records[i], make([]string, len(header)-len(records[i]))...); value.Kind() != 'n' {
				records[i][columns[heading]] = value.String()
			}
		}
		if decoder.PeekKind() != '}' {
			return fault.Invalid("invalid_rows", "Row %d has a heading twice.", i+1).At("rows")
		}
	}
	if header == nil {
		return fault.Invalid("invalid_rows", "There are no rows.").At("rows")
	}
	return csv.NewWriter(w).WriteAll(append([][]string{header}, records...))
}

// readTable reads a table by its mapping, and gives the caller's unit and scale to the amounts that have none.
func (s *Service) readTable(ctx context.Context, name string, data []byte, options extract.Options, how *Reading) (*extract.Document, *extract.Mapping, error) {
	options.Mapping = how.Mapping
	read, used, err := s.Reader.ReadWith(ctx, name, data, options)
	if err != nil {
		return nil, nil, err
	}
	if len(read.Facts) == 0 {
		return nil, nil, fault.Invalid("no_facts", "No column of figures was found. Name the columns in mapping, or use doc_ingest for a document.").With("mapping", used)
	}
	if how.Unit == "" && how.Scale == 0 {
		return read, &used, nil
	}
	for i := range read.Facts {
		f := &read.Facts[i]
		measure := vocabulary.MeasureOf(f)
		if f.Unit == "" && how.Unit != "" {
			f.Unit = map[vocabulary.Measure]string{vocabulary.Money: how.Unit, vocabulary.PerShare: how.Unit + "/shares", vocabulary.Shares: "shares"}[measure]
		}
		if n, ok := exact.Parse(f.Value); ok && f.Scale == 0 && (measure == vocabulary.Money || measure == vocabulary.Shares) {
			f.Value, f.Scale = exact.String(exact.Shift(n, how.Scale)), how.Scale
		}
	}
	return read, &used, nil
}
