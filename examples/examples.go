// Package examples holds strategies to start from, as files for assay backtest, and a document for assay ingest.
package examples

import (
	"embed"
	"encoding/json"
	"fmt"

	"assay/internal/research/strategy/spec"
)

// The examples' file names.
const (
	MovingAverageCross = "moving-average-cross.json"
	Momentum           = "momentum.yaml"
	MeanReversion      = "mean-reversion.yaml"
	Rotation           = "rotation.json"
	Value              = "value.yaml"
)

// Files holds every example.
//
//go:embed *.json *.yaml
var Files embed.FS

// AnnualReport is the report of a company that does not exist.
//
//go:embed annual-report.md
var AnnualReport string

// Spec returns an example as JSON. If symbols are given, they replace its universe.
func Spec(name string, symbols ...string) (json.RawMessage, error) {
	file, err := Files.Open(name)
	if err != nil {
		return nil, fmt.Errorf("open example: %w", err)
	}
	defer file.Close()
	text, err := spec.ReadFile(name, file)
	if err != nil {
		return nil, err
	}
	example, err := spec.Parse(text, spec.Options{})
	if err != nil {
		return nil, err
	}
	if len(symbols) > 0 {
		example.Universe = symbols
	}
	return example.Canonical(), nil
}
