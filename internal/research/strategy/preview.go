package strategy

import (
	"encoding/json"
	"fmt"

	"assay/internal/research/strategy/spec"
)

const (
	// shownBytes is the most of a reply that a spec takes unasked.
	shownBytes = 8000
	// shownSymbols is how many symbols remain in a spec that is longer.
	shownSymbols = 50
)

// Shown is a spec as a reply carries it.
type Shown struct {
	// Spec has its defaults filled in. Where it is shortened or null, Note says so.
	Spec         json.RawMessage `json:"spec"`
	UniverseSize int             `json:"universe_size"`
	Note         string          `json:"note,omitempty"`
}

func whole(content *spec.Spec) Shown {
	return Shown{Spec: content.Canonical(), UniverseSize: len(content.Universe)}
}

// preview shortens a spec that would crowd a reply.
func preview(content *spec.Spec) Shown {
	const rest = " get_strategy with full set to true returns all of it."
	shown := whole(content)
	if len(shown.Spec) <= shownBytes {
		return shown
	}
	short := *content
	short.Universe = content.Universe[:min(len(content.Universe), shownSymbols)]
	if content.Allocate != nil {
		short.Allocate = &spec.Allocate{Weights: map[string]spec.Weight{}, Rebalance: content.Allocate.Rebalance}
		for _, symbol := range short.Universe {
			if weight, ok := content.Allocate.Weights[symbol]; ok {
				short.Allocate.Weights[symbol] = weight
			}
		}
	}
	shown.Spec = short.Canonical()
	shown.Note = fmt.Sprintf("The spec is shown with the first %d of its %d symbols;", len(short.Universe), len(content.Universe)) + rest
	if len(shown.Spec) > shownBytes {
		shown.Spec, shown.Note = nil, "The spec is too long to show;"+rest
	}
	return shown
}
