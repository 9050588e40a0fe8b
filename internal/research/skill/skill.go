// Package skill is the catalogue of data skills: agents search it, read a
// skill's manifest and run it, and admins add to it without a release.
package skill

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"sync"

	"assay/internal/platform/dataset"
	"assay/internal/platform/run"
	"assay/internal/platform/verb"
	"assay/internal/research/skill/fetch"
	"assay/internal/research/skill/manifest"
)

// Skill is one version of a skill, which fetches or computes.
type Skill struct {
	*manifest.Manifest
	// Published is true for an organisation's own.
	Published bool

	form func() *verb.Form
	// program is set for a fetching skill, and compute for a computed one.
	program func() (*fetch.Program, error)
	compute func(ctx context.Context, job *run.Job, input any) (*Output, error)
	// reference, if set, is shown by describe_skill.
	reference func() map[string]any
}

// Output is a skill's rows and what it has to say about them.
type Output struct {
	Columns []dataset.Column
	// Rows hold a float64, a string or nil for each column. NaN stands for nil.
	Rows  [][]any
	Notes []string
	// Meta holds a few values that describe all the rows, such as a currency or a fit's R squared.
	Meta map[string]any
	// Origin is set by a fetch.
	Origin
}

// Table returns the rows as a dataset.
func (o *Output) Table() *dataset.Table {
	return &dataset.Table{Columns: o.Columns, Rows: len(o.Rows), Cell: func(row, column int) any { return o.Rows[row][column] }}
}

// Computed declares a skill that Go computes. Its manifest has no inputs or
// sources: the input is In, tagged as a verb's is. The work must keep to the
// as_of of job.Call. An Output without Columns has the manifest's.
func Computed[In any](manifestText string, compute func(ctx context.Context, job *run.Job, in In) (*Output, error)) func() *Skill {
	return func() *Skill {
		m, faults := manifest.Read([]byte(manifestText))
		if err := faults.Err("invalid_manifest"); err != nil {
			panic(fmt.Sprintf("%.60s: %v", manifestText, err))
		}
		return &Skill{
			Manifest: m, form: sync.OnceValue(func() *verb.Form { return verb.FormOf(reflect.TypeFor[In]()) }),
			compute: func(ctx context.Context, job *run.Job, input any) (*Output, error) {
				return compute(ctx, job, *input.(*In))
			},
		}
	}
}

// WithReference adds members to what describe_skill says of a computed skill.
func WithReference(declared func() *Skill, reference func() map[string]any) func() *Skill {
	return func() *Skill {
		s := declared()
		s.reference = reference
		return s
	}
}

// read checks an input, and returns it typed and as JSON with its defaults filled in.
func (s *Skill) read(input json.RawMessage) (any, json.RawMessage, error) {
	value, faults := s.form().Read(input, "input")
	if err := faults.Err("invalid_input"); err != nil {
		return nil, nil, err
	}
	canonical, err := verb.Marshal(value)
	return value, canonical, err
}

func (s *Skill) columns() []dataset.Column {
	columns := make([]dataset.Column, len(s.Columns))
	for i, column := range s.Columns {
		columns[i] = dataset.Column{Name: column.Name, Type: column.Type, Unit: column.Unit}
	}
	return columns
}
