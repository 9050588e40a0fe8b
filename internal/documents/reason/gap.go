package reason

import (
	"errors"
	"fmt"
	"slices"

	"assay/internal/documents/library"
	"assay/internal/platform/fault"
)

// Gap says why something cannot be worked out. It is an outcome and not a failure.
type Gap struct {
	Kind    string `json:"kind" enum:"not_understood,missing,conflict,ambiguous,undefined"`
	Message string `json:"message"`
	// FactIDs are the facts that disagree.
	FactIDs []string `json:"fact_ids,omitempty"`

	facts []*library.Fact
}

func (g *Gap) Error() string { return g.Message }

func (g *Gap) reason() string {
	if g == nil {
		return ""
	}
	return g.Message
}

// refusal returns the gap for a verb that cannot abstain. Its type is a prefix and the gap's kind.
func (g *Gap) refusal(prefix string) *fault.Error {
	refusal := fault.Invalid(prefix+g.Kind, "%s", g.Message)
	if g.FactIDs != nil {
		return refusal.With("fact_ids", g.FactIDs)
	}
	return refusal
}

// The kinds of gap.
const (
	notUnderstood = "not_understood"
	missing       = "missing"
	conflict      = "conflict"
	ambiguous     = "ambiguous"
	undefined     = "undefined"
)

func gap(kind, format string, args ...any) *Gap {
	return &Gap{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// AsGap returns the gap in an error, or nil. A formula's refusal, such as of a division by zero, is one.
func AsGap(err error) *Gap {
	if g, ok := errors.AsType[*Gap](err); ok {
		return g
	}
	if slices.Contains([]string{"unit_mismatch", "division_by_zero", "not_positive", "invalid_formula"}, fault.Code(err)) {
		return gap(undefined, "%s", err.Error())
	}
	return nil
}

const maxCited = 6

func (g *Gap) cite(facts ...*library.Fact) *Gap {
	for _, f := range facts {
		if len(g.facts) < maxCited {
			g.FactIDs, g.facts = append(g.FactIDs, f.ID()), append(g.facts, f)
		}
	}
	return g
}
