package formula

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"

	"assay/internal/engine/series"
	"assay/internal/platform/fault"
)

// compiler turns parsed formulas into nodes of one graph. Each method returns the
// zero id after a fault, and carries on, so that every fault is found and none is
// reported twice.
type compiler struct {
	*graph
	faults fault.List
	bounds []bound
	facts  []Fact

	formula Formula
	// columns gives the caller's column of each character that was parsed.
	columns []int
	depth   int
	// insideOf counts the calls of of() around the present expression.
	insideOf int
	// locals are the arguments and variables of the definition being expanded. It
	// is nil in the caller's own text.
	locals map[string]id
	// seen holds the compiled middle terms of chains such as a < b < c, which the
	// parser puts in the tree twice.
	seen map[ast.Node]id
}

func (c *compiler) fail(column int, message, suggestion string) id {
	item := fault.Item{Field: c.formula.Field, Column: column, Message: message, Suggestion: suggestion}
	if !slices.Contains(c.faults, item) {
		c.faults = append(c.faults, item)
	}
	return 0
}

func (c *compiler) example() string {
	if c.formula.Want == Condition {
		return "close > sma(close, 200)"
	}
	return "roc(close, 126)"
}

func (c *compiler) compile(f Formula) id {
	c.formula, c.seen = f, map[ast.Node]id{}
	before := len(c.faults)
	defer func() {
		slices.SortStableFunc(c.faults[before:], func(a, b fault.Item) int { return a.Column - b.Column })
	}()
	tree := c.read(f.Text)
	if tree == nil {
		return 0
	}
	return c.expect(tree, f.Want)
}

// expect compiles an expression that must be of one kind.
func (c *compiler) expect(n ast.Node, want Kind) id {
	x := c.expression(n)
	switch {
	case x == 0 || c.nodes[x].kind == want:
		return x
	case want == Condition:
		return c.fail(c.start(n), "This is a number, but a condition is wanted.",
			fmt.Sprintf("Compare it with something, as in %s > 0.", excerpt(n)))
	}
	if not, ok := n.(*ast.UnaryNode); ok {
		return c.fail(c.start(n), fmt.Sprintf("%q applies only to the next term.", not.Operator), notAdvice)
	}
	return c.fail(c.start(n), "This is a condition, but a number is wanted.",
		fmt.Sprintf("Write (%s ? 1 : 0) to count it as 1 or 0.", excerpt(n)))
}

const notAdvice = "Put a whole condition in brackets after it, as in not (close > open)."

func (c *compiler) expression(n ast.Node) id {
	if c.locals != nil {
		return c.translate(n)
	}
	if x, ok := c.seen[n]; ok {
		return x
	}
	if c.depth >= MaxDepth {
		return c.fail(1, fmt.Sprintf("The formula nests more than %d operations deep.", MaxDepth), "Simplify it.")
	}
	c.depth++
	x := c.translate(n)
	c.depth--
	c.seen[n] = x
	return x
}

func (c *compiler) translate(n ast.Node) id {
	switch n := n.(type) {
	case *ast.IntegerNode:
		return c.constant(float64(n.Value))
	case *ast.FloatNode:
		return c.constant(n.Value)
	case *ast.BoolNode:
		return c.truth(n.Value)
	case *ast.IdentifierNode:
		return c.identifier(n)
	case *ast.UnaryNode:
		return c.unary(n)
	case *ast.BinaryNode:
		return c.binary(n)
	case *ast.ConditionalNode:
		return c.conditional(n)
	case *ast.CallNode:
		return c.call(n)
	case *ast.MemberNode:
		return c.member(n)
	case *ast.StringNode:
		return c.fail(c.start(n), "Quoted text is not a number.", `Quote only the symbol in of("SPY", close); write columns and numbers bare.`)
	case *ast.VariableDeclaratorNode:
		if c.locals != nil {
			c.locals[n.Name] = c.expression(n.Value)
			return c.expression(n.Expr)
		}
	}
	return c.fail(c.start(n), "Formulas have no lists, variables, statements or null.",
		"Write one expression of numbers, columns and functions, such as "+c.example()+".")
}

func (c *compiler) identifier(n *ast.IdentifierNode) id {
	if x, ok := c.locals[n.Value]; ok {
		return x
	}
	if i := slices.Index(seriesNames, n.Value); i >= 0 {
		return c.add(operation{op: opColumn, column: series.Columns(1) << i})
	}
	if _, ok := c.params[n.Value]; ok {
		return c.add(operation{op: opParam, name: n.Value})
	}
	if d := c.lookup(n.Value); d != nil && len(d.arguments) == 0 {
		return c.expand(d, nil)
	}
	return c.fail(c.start(n), "Unknown name "+fault.Quote(n.Value)+".", nameAdvice(n.Value, slices.Sorted(maps.Keys(c.params))))
}

func (c *compiler) unary(n *ast.UnaryNode) id {
	x := c.expression(n.Node)
	if n.Operator == "not" || n.Operator == "!" {
		switch {
		case x == 0:
			return 0
		case c.nodes[x].kind == Number:
			return c.fail(c.start(n), fmt.Sprintf("%q applies only to the next term, which is a number.", n.Operator), notAdvice)
		}
		return c.not(x)
	}
	if x = c.expect(n.Node, Number); x == 0 || n.Operator == "+" {
		return x
	}
	return c.apply(opSubtract, c.constant(0), x)
}

var (
	arithmeticOps = map[string]op{"+": opAdd, "-": opSubtract, "*": opMultiply, "/": opDivide, "**": opPower, "^": opPower}
	comparisonOps = map[string]op{">": opAbove, "<": opBelow, "==": opEqual}
	// Each of these is the negation of a comparison, undefined where that is.
	negatedOps = map[string]op{"<=": opAbove, ">=": opBelow, "!=": opEqual}
)

func (c *compiler) binary(n *ast.BinaryNode) id {
	want := Number
	var build func(a, b id) id
	switch o := n.Operator; {
	case o == "and" || o == "&&":
		want, build = Condition, func(a, b id) id { return c.apply(opAnd, a, b) }
	case o == "or" || o == "||":
		want, build = Condition, c.or
	case arithmeticOps[o] != 0:
		build = func(a, b id) id { return c.apply(arithmeticOps[o], a, b) }
	case comparisonOps[o] != 0:
		build = func(a, b id) id { return c.compare(comparisonOps[o], a, b) }
	case negatedOps[o] != 0:
		build = func(a, b id) id { return c.not(c.compare(negatedOps[o], a, b)) }
	default:
		return c.fail(c.columnAt(n.Location().From), fault.Quote(o)+" is not an operator here.",
			"Use + - * / ^, < <= > >= == !=, and, or, not.")
	}
	if _, literal := n.Right.(*ast.BoolNode); literal && want == Number {
		c.expression(n.Left)
		return c.fail(c.start(n.Right), "True and false are not numbers.", "Write the condition alone, or not (condition) for its opposite.")
	}
	a, b := c.expect(n.Left, want), c.expect(n.Right, want)
	if a == 0 || b == 0 {
		return 0
	}
	x := build(a, b)
	if result := &c.nodes[x]; c.locals == nil && result.scalar && math.IsNaN(result.value) && !math.IsNaN(c.nodes[a].value+c.nodes[b].value) {
		return c.fail(c.columnAt(n.Location().From), "This is undefined on every bar.", "Do not divide by zero.")
	}
	return x
}

func (c *compiler) conditional(n *ast.ConditionalNode) id {
	condition, a := c.expect(n.Cond, Condition), c.expression(n.Exp1)
	if a == 0 {
		c.expression(n.Exp2)
		return 0
	}
	b := c.expect(n.Exp2, c.nodes[a].kind)
	if condition == 0 || b == 0 {
		return 0
	}
	return c.choose(condition, a, b)
}

// member refuses close[1] and SPY.close, and says what to write.
func (c *compiler) member(n *ast.MemberNode) id {
	if name, ok := n.Property.(*ast.StringNode); ok {
		advice := "Write columns and parameters by their bare names, such as close, and call functions as in sma(close, 20)."
		if symbol := excerpt(n.Node); slices.Contains(seriesNames, name.Value) && looksLikeSymbol(symbol) {
			advice = fmt.Sprintf("Write of(%q, %s).", symbol, name.Value)
		}
		return c.fail(c.start(n), "Values have no members or methods.", advice)
	}
	c.expression(n.Node)
	back := n.Property
	if negative, ok := back.(*ast.UnaryNode); ok {
		back = negative.Node
	}
	return c.fail(c.start(n), "Square brackets do not reach earlier bars.", fmt.Sprintf("Write lag(%s, %s).", excerpt(n.Node), excerpt(back)))
}
