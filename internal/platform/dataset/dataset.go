// Package dataset serves any stored result as rows, so that bulk data stays on
// the server and a model holds only its id.
//
// An id is "ds_<kind>_<ref>". The package that owns a kind registers a Source,
// which finds the ref in the caller's workspace. Nothing is written to hand an id out.
package dataset

import (
	"context"
	"math"
	"strings"

	"assay/internal/platform/fault"
	"assay/internal/platform/link"
	"assay/internal/platform/verb"
)

// Type is the type of a column's values.
type Type string

// The types. A Number's cells are float64, and the others' are strings. A Date is ISO 8601.
const (
	Text   Type = "text"
	Number Type = "number"
	Date   Type = "date"
)

// Column describes a column.
type Column struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
	Unit string `json:"unit,omitempty"`
}

// Table is a dataset, read a cell at a time so that columnar data is never copied into rows.
type Table struct {
	Columns []Column
	Rows    int
	// Cell returns a float64 or a string. Nil and NaN stand for no value.
	Cell func(row, column int) any
}

// value returns a cell with every spelling of "no value" as nil.
func (t *Table) value(row, column int) any {
	cell := t.Cell(row, column)
	if n, ok := cell.(float64); ok && (math.IsNaN(n) || math.IsInf(n, 0)) {
		return nil
	}
	return cell
}

// Index returns the position of a column, named in any case, or -1.
func (t *Table) Index(name string) int {
	for i, column := range t.Columns {
		if strings.EqualFold(column.Name, strings.TrimSpace(name)) {
			return i
		}
	}
	return -1
}

func (t *Table) names() []string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return names
}

// Source opens a dataset of one kind. It must keep to the call's workspace and
// as_of, and answer fault.NotFound for a ref that is not the caller's.
type Source func(ctx context.Context, call *verb.Call, ref string) (*Table, error)

// ID returns the id of a dataset. A kind has no underscore.
func ID(kind, ref string) string { return "ds_" + kind + "_" + ref }

// Service finds datasets by id.
type Service struct {
	links   *link.Maker
	sources map[string]Source
}

// New returns the service.
func New(links *link.Maker) *Service { return &Service{links: links, sources: map[string]Source{}} }

// Register adds a kind of dataset. Call it before serving.
func (s *Service) Register(kind string, source Source) { s.sources[kind] = source }

// Open returns the dataset with an id.
func (s *Service) Open(ctx context.Context, call *verb.Call, id string) (*Table, error) {
	if parts := strings.SplitN(id, "_", 3); len(parts) == 3 && parts[0] == "ds" && s.sources[parts[1]] != nil {
		return s.sources[parts[1]](ctx, call, parts[2])
	}
	return nil, fault.NotFound("There is no dataset %s; use a dataset_id from an earlier reply.", fault.Quote(id)).At("dataset_id")
}
