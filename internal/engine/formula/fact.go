package formula

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"

	"assay/internal/engine/series"
)

// The frequencies of a fact.
const (
	Annual    = "annual"
	Quarterly = "quarter"
	Trailing  = "ttm"
)

// Limits on facts.
const (
	// MaxFacts bounds the distinct calls of fact() in a strategy.
	MaxFacts = 50
	// MaxFactsBack is the most periods that one steps back.
	MaxFactsBack = 80
)

// Fact is what a call of fact() asks for.
type Fact struct {
	Attribute, Frequency string
	Back                 int
}

// String returns the call, which is the fact's key in series.Facts.
func (f Fact) String() string {
	return fmt.Sprintf("fact(%q, %q, %d)", f.Attribute, f.Frequency, f.Back)
}

var frequencies = map[string]string{
	"annual": Annual, "year": Annual, "yearly": Annual, "fy": Annual, "quarter": Quarterly, "quarterly": Quarterly, "ttm": Trailing, "ltm": Trailing,
}

const factUsage = `Write fact("revenue"), fact("revenue", "quarter"), fact("revenue", "ttm"), or fact("revenue", "annual", 1) for the year before.`

func (c *compiler) callFact(n *ast.CallNode) id {
	text := func(argument ast.Node) string {
		if quoted, ok := argument.(*ast.StringNode); ok {
			return strings.ToLower(strings.TrimSpace(quoted.Value))
		}
		return ""
	}
	if len(n.Arguments) == 0 || len(n.Arguments) > 3 || text(n.Arguments[0]) == "" {
		return c.fail(c.start(n), "fact takes a quoted attribute, and then perhaps a frequency and a number of periods.", factUsage)
	}
	f := Fact{Attribute: text(n.Arguments[0]), Frequency: Annual}
	if len(n.Arguments) > 1 {
		if f.Frequency = frequencies[text(n.Arguments[1])]; f.Frequency == "" {
			return c.fail(c.start(n.Arguments[1]), `The frequency of a fact is "annual", "quarter" or "ttm".`, factUsage)
		}
	}
	if len(n.Arguments) > 2 {
		back, whole := n.Arguments[2].(*ast.IntegerNode)
		if !whole || back.Value > MaxFactsBack {
			return c.fail(c.start(n.Arguments[2]), "A fact steps back by a plain whole number from 0 to "+strconv.Itoa(MaxFactsBack)+".", factUsage)
		}
		f.Back = back.Value
	}
	if !slices.Contains(c.facts, f) {
		if c.facts = append(c.facts, f); len(c.facts) > MaxFacts {
			return c.fail(c.start(n), "The formulas read more than "+strconv.Itoa(MaxFacts)+" facts.", "Use fewer.")
		}
	}
	return c.add(operation{op: opFact, name: f.String(), column: series.Close | series.RawClose})
}

// factPower returns the power of a price that a fact goes with under a split, as far as its name shows.
func factPower(key string) float64 {
	switch name := strings.ReplaceAll(key, "_", " "); {
	case strings.Contains(name, "eps"), strings.Contains(name, "per share"):
		return 1
	case strings.Contains(name, "shares"):
		return -1
	}
	return 0
}
