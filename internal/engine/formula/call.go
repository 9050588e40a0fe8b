package formula

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"assay/internal/platform/fault"
)

// maxDeviationWindow bounds cci, whose cost grows with its window.
const maxDeviationWindow = 1000

// role is the range of an argument that must be the same on every bar.
type role struct {
	least, most float64
	whole       bool
}

var windowRole = role{1, MaxWindow, true}

// roles gives each such argument's role by its name in a signature. Of the other
// names, x and y are values that vary by bar, and a and b are any number.
var roles = map[string]role{
	"n": windowRole, "fast": windowRole, "slow": windowRole, "signal": windowRole, "k_bars": windowRole, "d_bars": windowRole,
	"bars":   {0, MaxWindow, true},
	"length": {1, maxDeviationWindow, true},
	"k":      {0, 100, false},
	"step":   {0, 1, false},
	"limit":  {0, 1, false},
}

// bound ties a scalar to its role, to be checked again when parameters change.
type bound struct {
	scalar id
	role
	// where has the field and column, and name is as in "n of sma".
	where fault.Item
	name  string
}

func (b *bound) allows(value float64) bool {
	return value >= b.least && value <= b.most && (!b.whole || value == math.Trunc(value))
}

func (b *bound) fault(value float64) fault.Item {
	item, what := b.where, "a number"
	if b.whole {
		what = "a whole number"
	}
	item.Message = fmt.Sprintf("The %s is %v.", b.name, value)
	item.Suggestion = fmt.Sprintf("Use %s from %v to %v.", what, b.least, b.most)
	if b.whole && value < 0 {
		item.Suggestion += " No formula can read a later bar."
	}
	return item
}

// lookup returns the function of a name, if the text being compiled may call it.
func (c *compiler) lookup(name string) *definition {
	if d := library[name]; d != nil && (c.locals != nil || d.description != "") {
		return d
	}
	return nil
}

func (c *compiler) call(n *ast.CallNode) id {
	callee, ok := n.Callee.(*ast.IdentifierNode)
	if !ok {
		return c.fail(c.start(n), "Functions have plain names, and values have no methods.", "Call it as in sma(close, 20) or lag(close, 1).")
	}
	d := c.lookup(callee.Value)
	switch {
	case d == nil:
		c.fail(c.start(n), "Unknown function "+fault.Quote(callee.Value)+".", functionAdvice(callee.Value))
	case c.locals != nil:
		args := make([]id, len(n.Arguments))
		for i, argument := range n.Arguments {
			args[i] = c.expression(argument)
		}
		return c.expand(d, args)
	case d.op == opFact:
		return c.callFact(n)
	case !d.takes(len(n.Arguments)):
		c.fail(c.start(n), fmt.Sprintf("%s takes %d arguments, not %d.", d.name, len(d.arguments), len(n.Arguments)), argumentAdvice(d, n))
	case d.op == opOf:
		return c.callOf(n)
	default:
		return c.checkedCall(d, n)
	}
	for _, argument := range n.Arguments {
		if _, quoted := argument.(*ast.StringNode); !quoted {
			c.expression(argument)
		}
	}
	return 0
}

func (d *definition) takes(count int) bool {
	want := len(d.arguments)
	return count == want || count > want && (d.op == opMin || d.op == opMax) || count == want+1 && d.name == "bb_middle"
}

func (c *compiler) checkedCall(d *definition, n *ast.CallNode) id {
	args := make([]id, len(n.Arguments))
	for i, argument := range n.Arguments {
		name := "a"
		if i < len(d.arguments) {
			name = d.arguments[i]
		}
		args[i] = c.argument(d, name, argument)
	}
	if (d.op == opRank || d.op == opZScore) && c.insideOf > 0 {
		return c.fail(c.start(n), d.name+" compares the universe, so it cannot be inside of().", "Move it outside of().")
	}
	if slices.Contains(args, 0) {
		return 0
	}
	return c.expand(d, args)
}

// argument compiles one argument and checks it against its name in the signature.
func (c *compiler) argument(d *definition, name string, n ast.Node) id {
	var x id
	if name == "x" && (d.op == opLag || d.op == opOf) {
		x = c.expression(n)
	} else {
		x = c.expect(n, Number)
	}
	if x == 0 {
		return 0
	}
	role, fixed := roles[name]
	switch scalar := c.nodes[x].scalar; {
	case scalar && (name == "x" || name == "y"):
		return c.fail(c.start(n), fmt.Sprintf("The %s of %s must vary by bar, but this is a fixed number.", name, d.name), d.usage())
	case !fixed:
		return x
	case !scalar:
		return c.fail(c.start(n), fmt.Sprintf("The %s of %s must be a number or a parameter, the same on every bar.", name, d.name), d.usage())
	}
	b := bound{x, role, fault.Item{Field: c.formula.Field, Column: c.start(n)}, name + " of " + d.name}
	if value := c.nodes[x].value; !b.allows(value) {
		item := b.fault(value)
		return c.fail(item.Column, item.Message, item.Suggestion)
	}
	c.bounds = append(c.bounds, b)
	return x
}

func (c *compiler) callOf(n *ast.CallNode) id {
	c.insideOf++
	x := c.argument(library["of"], "x", n.Arguments[1])
	c.insideOf--
	symbol, quoted := n.Arguments[0].(*ast.StringNode)
	if !quoted || strings.TrimSpace(symbol.Value) == "" {
		return c.fail(c.start(n.Arguments[0]), "The symbol of of() must be quoted text.", library["of"].usage())
	}
	if x == 0 {
		return 0
	}
	return c.of(symbol.Value, x)
}

// expand adds the nodes of a call whose arguments are sound.
func (c *compiler) expand(d *definition, args []id) id {
	switch {
	case d.kernel != nil:
		return c.run(d.kernel, args...)
	case d.op == opLag:
		return c.lag(args[0], args[1])
	case d.op != 0 && len(args) > 2:
		return c.apply(d.op, c.expand(d, args[:len(args)-1]), args[len(args)-1])
	case d.op != 0:
		return c.apply(d.op, args...)
	}
	outer := c.locals
	defer func() { c.locals = outer }()
	c.locals = map[string]id{}
	for i, name := range d.arguments {
		c.locals[name] = args[i]
	}
	return c.expression(d.tree)
}
