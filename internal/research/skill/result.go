package skill

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/klauspost/compress/s2"

	"assay/internal/platform/blob"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/platform/quota"
	"assay/internal/platform/run"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

const (
	datasetKind = "skill"
	// inlineBytes is the most that is kept in a result's row, which spares a small one the flush of a file.
	inlineBytes = 64 << 10
	// previewBytes is the share of a reply that a result's first rows may take, and remarkBytes that of its notes or its meta.
	previewBytes, remarkBytes = 8000, 1500
)

// Result is a run's result: the start of a dataset, and where it came from.
type Result struct {
	ID        string `json:"skill_id"`
	Version   int    `json:"version"`
	DatasetID string `json:"dataset_id"`
	dataset.Rows
	Meta  map[string]any `json:"meta,omitempty"`
	Notes []string       `json:"notes,omitempty"`
	Origin
	// Hash is the SHA-256 of the columns and rows.
	Hash string `json:"hash"`
}

// content is a result's rows as stored: this JSON, compressed as an S2 block.
type content struct {
	Columns []dataset.Column `json:"columns"`
	Rows    [][]any          `json:"rows"`
}

type result struct {
	call   *verb.Call
	skill  *Skill
	output *Output
	// question is set where the result may answer the same one again.
	question string
}

// keep makes a result's rows durable, and returns the outcome that names them.
func (s *Service) keep(ctx context.Context, r result) (run.Outcome, error) {
	encoded, err := encode(r.output)
	if err != nil {
		return run.Outcome{}, err
	}
	id := store.NewID("r", r.call.Now)
	summary, err := r.summary(id, blob.Hash(encoded))
	if err != nil {
		return run.Outcome{}, err
	}
	stored, hash := s2.Encode(nil, encoded), ""
	size := int64(len(stored) + len(summary))
	if err := s.Quotas.Check(ctx, s.DB, r.call, quota.StoredBytes, size); err != nil {
		return run.Outcome{}, err
	}
	if len(stored) > inlineBytes {
		if hash, err = s.Blobs.Put(ctx, r.call.Org, stored); err != nil {
			return run.Outcome{}, err
		}
		stored = nil
	}
	through := r.call.AsOf.Earlier(verb.DayOf(r.call.Now.UTC()))
	save := func(ctx context.Context, tx *store.Tx) error {
		if err := s.Quotas.Check(ctx, tx, r.call, quota.StoredBytes, size); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `INSERT INTO skill_results (id, org, workspace_id, question, fresh_until, through, bytes, hash, summary, content)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`, id, r.call.Org, r.call.Workspace, r.question,
			store.At(r.output.FetchedAt.Time().Add(r.skill.MaxAge())), through, size, hash, summary, stored)
		return err
	}
	return run.Outcome{Result: json.RawMessage(summary), Through: through, DatasetID: dataset.ID(datasetKind, id), Save: save}, nil
}

func encode(output *Output) ([]byte, error) {
	for _, row := range output.Rows {
		if len(row) != len(output.Columns) {
			return nil, fmt.Errorf("a row has %d values for %d columns", len(row), len(output.Columns))
		}
		for i := range row {
			row[i] = finite(row[i])
		}
	}
	for name, value := range output.Meta {
		output.Meta[name] = finite(value)
	}
	return verb.Marshal(content{Columns: output.Columns, Rows: output.Rows})
}

func finite(value any) any {
	if n, ok := value.(float64); ok && (math.IsNaN(n) || math.IsInf(n, 0)) {
		return nil
	}
	return value
}

func (r result) summary(id, hash string) ([]byte, error) {
	out := Result{
		ID: r.skill.ID, Version: r.skill.Version, DatasetID: dataset.ID(datasetKind, id), Hash: hash,
		Meta: r.output.Meta, Notes: verb.Fit(r.output.Notes, remarkBytes), Origin: r.output.Origin,
	}
	if left := len(r.output.Notes) - len(out.Notes); left > 0 {
		out.Notes = append(out.Notes, fmt.Sprintf("There are %d more notes like these.", left))
	}
	meta, err := verb.Marshal(out.Meta)
	if len(meta) > remarkBytes {
		out.Meta, out.Notes = nil, append(out.Notes, fmt.Sprintf("The skill's meta is left out: it is over %d bytes.", remarkBytes))
	}
	columns, err2 := verb.Marshal(r.output.Columns)
	rows, err3 := r.output.Table().Page(verb.Page{}, min(previewBytes, verb.PageBytes-len(columns)-len(meta)))
	if out.Rows = rows; cmp.Or(err, err2, err3) != nil {
		return nil, fmt.Errorf("encode a result: %w", cmp.Or(err, err2, err3))
	}
	return verb.Marshal(out)
}

// fresh returns the stored result that still answers a question, if there is one.
func (s *Service) fresh(ctx context.Context, call *verb.Call, question string) (outcome run.Outcome, found bool, err error) {
	var id string
	var summary []byte
	err = s.DB.QueryRow(ctx, `SELECT id, through, summary FROM skill_results
		WHERE workspace_id = $1 AND question = $2 AND fresh_until > $3 ORDER BY fresh_until DESC LIMIT 1`,
		call.Workspace, question, store.At(call.Now)).Scan(&id, &outcome.Through, &summary)
	if store.IsNoRows(err) {
		return outcome, false, nil
	}
	outcome.Result, outcome.DatasetID = json.RawMessage(summary), dataset.ID(datasetKind, id)
	return outcome, err == nil, err
}

// openResult is the dataset.Source of skills' results.
func (s *Service) openResult(ctx context.Context, call *verb.Call, id string) (*dataset.Table, error) {
	var through verb.Day
	var hash string
	var stored []byte
	err := s.DB.QueryRow(ctx, `SELECT through, hash, content FROM skill_results WHERE id = $1 AND workspace_id = $2`, id, call.Workspace).
		Scan(&through, &hash, &stored)
	switch {
	case store.IsNoRows(err):
		return nil, fault.NotFound("There is no such dataset in this workspace; run the skill again.").At("dataset_id")
	case err == nil && call.AsOf.Hides(through):
		return nil, fault.Forbidden("hidden_by_as_of",
			"This dataset was made with what was known after %s, the as_of in force. Run its skill again.", call.AsOf).At("dataset_id")
	case err == nil && hash != "":
		stored, err = s.Blobs.Get(ctx, call.Org, hash)
	}
	if err == nil {
		stored, err = s2.Decode(nil, stored)
	}
	var c content
	if err == nil {
		err = json.Unmarshal(stored, &c)
	}
	if err != nil {
		return nil, fmt.Errorf("read a skill's result: %w", err)
	}
	return (&Output{Columns: c.Columns, Rows: c.Rows}).Table(), nil
}

func storedBytes(ctx context.Context, r store.Reader, org string, _ time.Time) (int64, error) {
	return store.Get[int64](ctx, r, `SELECT CAST(COALESCE(SUM(bytes), 0) AS BIGINT) FROM skill_results WHERE org = $1`, org)
}
