package exact

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"assay/internal/platform/fault"
)

// Limits on a formula.
const (
	// MaxLength is the most bytes in a formula.
	MaxLength = 2000
	// maxBits bounds a result's numerator and denominator, which products and powers make grow.
	maxBits = 20_000
	// literalDigits is how many digits a number with a point keeps through the parser, which reads it as a float.
	literalDigits = 15
)

// Formula is arithmetic over names: + - * / ^, comparisons, and, or, not, and the
// functions abs, positive, min, max, sum, mean, root(x, n), prior(x) and average(x).
type Formula struct {
	Text string
	root ast.Node
}

// Lookup returns the figure that a name stands for, some years before the period in question.
type Lookup func(name string, yearsBack int) (Quantity, error)

// arities holds the least and the most arguments of each function.
var arities = map[string][2]int{
	"abs": {1, 1}, "positive": {1, 1}, "min": {1, MaxLength}, "max": {1, MaxLength}, "sum": {1, MaxLength}, "mean": {1, MaxLength},
	"root": {2, 2}, "prior": {1, 1}, "average": {1, 1},
}

var comparisons = map[string][]int{"<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}, "==": {0}, "!=": {-1, 1}}

func invalid(format string, args ...any) error {
	return fault.Invalid("invalid_formula", format, args...)
}

// Compile reads a formula.
func Compile(text string) (*Formula, error) {
	if len(text) > MaxLength {
		return nil, invalid("A formula holds up to %d characters.", MaxLength)
	}
	tree, err := parser.Parse(hideFunctions.Replace(text))
	if located, ok := errors.AsType[*file.Error](err); ok {
		return nil, invalid("The formula cannot be read: %s.", located.Message)
	} else if err != nil {
		return nil, invalid("The formula cannot be read: %s.", err)
	}
	f := &Formula{Text: text, root: tree.Node}
	return f, f.walk(f.root, func(string) {})
}

// hideFunctions keeps the parser from reading sum as its own, which takes a predicate.
var hideFunctions = strings.NewReplacer("sum(", "SUM(")

// Names returns the names that the formula reads, in order of appearance.
func (f *Formula) Names() (names []string) {
	_ = f.walk(f.root, func(name string) { // Compile has checked it.
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	})
	return names
}

// Condition reports whether the formula gives true or false.
func (f *Formula) Condition() bool {
	operator, _ := operation(f.root)
	return comparisons[operator] != nil || slices.Contains([]string{"and", "or", "not"}, operator)
}

var spellings = map[string]string{"&&": "and", "||": "or", "!": "not", "**": "^", "SUM": "sum"}

// operation returns the operator or function at a node, and its operands.
func operation(node ast.Node) (name string, operands []ast.Node) {
	switch n := node.(type) {
	case *ast.UnaryNode:
		name, operands = n.Operator, []ast.Node{n.Node}
	case *ast.BinaryNode:
		name, operands = n.Operator, []ast.Node{n.Left, n.Right}
	case *ast.BuiltinNode:
		name, operands = n.Name, n.Arguments
	case *ast.CallNode:
		name, operands = n.Callee.String(), n.Arguments
	}
	if usual, ok := spellings[name]; ok {
		name = usual
	}
	return name, operands
}

func (f *Formula) walk(node ast.Node, visit func(name string)) error {
	switch n := node.(type) {
	case *ast.IntegerNode:
		return nil
	case *ast.FloatNode:
		if mantissa, _, _ := strings.Cut(strconv.FormatFloat(n.Value, 'e', -1, 64), "e"); len(mantissa) > literalDigits+1 {
			return invalid("A number with a point has up to %d digits; give a longer one as an input.", literalDigits)
		}
		return nil
	case *ast.IdentifierNode:
		visit(n.Value)
		return nil
	}
	name, operands := operation(node)
	arity, isFunction := arities[name]
	switch {
	case isFunction && (len(operands) < arity[0] || len(operands) > arity[1]):
		return invalid("%s does not take %d arguments.", name, len(operands))
	case !isFunction && comparisons[name] == nil && !slices.Contains([]string{"+", "-", "*", "/", "^", "and", "or", "not"}, name):
		return invalid("%s is not part of a formula, which has + - * / ^, comparisons, and, or, not, abs, positive, min, max, sum, mean, root, prior and average.",
			fault.Quote(node.String()))
	}
	for _, operand := range operands {
		if err := f.walk(operand, visit); err != nil {
			return err
		}
	}
	return nil
}

// Evaluate returns the formula's value. Only root and a fractional power round, to Places significant digits.
func (f *Formula) Evaluate(lookup Lookup) (Quantity, error) { return evaluate(f.root, lookup, 0) }

// maxYearsBack bounds nested prior and average, each of which doubles the work.
const maxYearsBack = 5

func evaluate(node ast.Node, lookup Lookup, back int) (Quantity, error) {
	switch n := node.(type) {
	case *ast.IntegerNode:
		return Quantity{Value: big.NewRat(int64(n.Value), 1)}, nil
	case *ast.FloatNode:
		value, _ := new(big.Rat).SetString(strconv.FormatFloat(n.Value, 'e', -1, 64)) // The parser has refused what is not finite.
		return Quantity{Value: value}, nil
	case *ast.IdentifierNode:
		return lookup(n.Value, back)
	}
	name, operands := operation(node)
	years := slices.Repeat([]int{back}, len(operands))
	switch name {
	case "prior":
		name, years = "sum", []int{back + 1}
	case "average":
		name, operands, years = "mean", []ast.Node{operands[0], operands[0]}, []int{back, back + 1}
	}
	values := make([]Quantity, len(operands))
	for i, operand := range operands {
		var err error
		if years[i] > maxYearsBack {
			return Quantity{}, invalid("prior and average reach back up to %d years.", maxYearsBack)
		}
		if values[i], err = evaluate(operand, lookup, years[i]); err != nil {
			return Quantity{}, err
		}
	}
	out, err := apply(name, values)
	if err == nil && max(out.Value.Num().BitLen(), out.Value.Denom().BitLen()) > maxBits {
		err = invalid("The result has too many digits.")
	}
	return out, err
}

func truth(holds bool) Quantity {
	if holds {
		return Quantity{Value: big.NewRat(1, 1)}
	}
	return Quantity{Value: new(big.Rat)}
}

func mismatch(a, b Unit) error {
	return fault.Invalid("unit_mismatch", "The formula joins a figure in %s with one in %s; nothing is converted.", a, b)
}

func apply(name string, values []Quantity) (Quantity, error) {
	a, b, out := values[0], values[len(values)-1], new(big.Rat)
	switch name {
	case "and":
		return truth(a.Value.Sign() != 0 && b.Value.Sign() != 0), nil
	case "or":
		return truth(a.Value.Sign() != 0 || b.Value.Sign() != 0), nil
	case "not":
		return truth(a.Value.Sign() == 0), nil
	case "abs":
		return Quantity{out.Abs(a.Value), a.Unit}, nil
	case "positive":
		if a.Value.Sign() <= 0 {
			return Quantity{}, fault.Invalid("not_positive", "The result would mean nothing, since a figure that it needs to be positive is %s.", Grouped(String(a.Value)))
		}
		return a, nil
	case "*", "/":
		return product(a, b, name == "/")
	case "^":
		return power(a, b.Value)
	case "root":
		if b.Value.Sign() == 0 {
			return Quantity{}, errZero
		}
		return power(a, out.Inv(b.Value))
	}
	var unit Unit
	for _, value := range values {
		joined, ok := unit.Join(value.Unit)
		if !ok {
			return Quantity{}, mismatch(unit, value.Unit)
		}
		unit = joined
		out.Add(out, value.Value)
	}
	byValue := func(x, y Quantity) int { return x.Value.Cmp(y.Value) }
	switch {
	case comparisons[name] != nil:
		return truth(slices.Contains(comparisons[name], byValue(a, b))), nil
	case name == "-" && len(values) == 1:
		out.Neg(out)
	case name == "-":
		out.Sub(a.Value, b.Value)
	case name == "mean":
		out.Quo(out, big.NewRat(int64(len(values)), 1))
	case name == "min":
		out = slices.MinFunc(values, byValue).Value
	case name == "max":
		out = slices.MaxFunc(values, byValue).Value
	}
	return Quantity{out, unit}, nil
}

var errZero = fault.Invalid("division_by_zero", "The formula divides by zero.")

func product(a, b Quantity, divide bool) (Quantity, error) {
	out := Quantity{new(big.Rat).Mul(a.Value, b.Value), a.Unit.times(b.Unit, 1)}
	if divide {
		if b.Value.Sign() == 0 {
			return out, errZero
		}
		out.Value.Quo(a.Value, b.Value)
		out.Unit = a.Unit.times(b.Unit, -1)
	}
	if out.Unit.currencies() > 1 {
		return out, mismatch(a.Unit, b.Unit)
	}
	return out, nil
}

// maxExponent bounds a whole power.
const maxExponent = 100

func power(base Quantity, exponent *big.Rat) (out Quantity, err error) {
	if !exponent.IsInt() {
		x, _ := base.Value.Float64()
		y, _ := exponent.Float64()
		value, ok := new(big.Rat).SetString(strconv.FormatFloat(math.Pow(x, y), 'e', Places-1, 64))
		if !ok || len(base.Unit.powers) > 0 {
			return out, invalid("A root or a fractional power needs a ratio that is not negative.")
		}
		return Quantity{value, base.Unit}, nil
	}
	n := exponent.Num()
	if n.CmpAbs(big.NewInt(maxExponent)) > 0 || max(base.Value.Num().BitLen(), base.Value.Denom().BitLen())*int(max(n.Int64(), -n.Int64())) > maxBits {
		return out, invalid("The result has too many digits.")
	}
	out = truth(true)
	for i := int64(0); i < max(n.Int64(), -n.Int64()) && err == nil; i++ {
		out, err = product(out, base, n.Sign() < 0)
	}
	return out, err
}
