package formula

import (
	"math"

	"assay/internal/engine/series"
)

// op is what a node of the graph does.
type op uint8

const (
	opConstant op = iota + 1
	opParam
	opColumn
	opFact
	opKernel
	// opLag moves a condition. A number is moved by the lag kernel.
	opLag
	opOf
	// opSample picks a column's values on the dates that Data.Rows lists.
	opSample

	// From here on, a value depends only on the arguments' values on its own date.
	opRank
	opZScore
	opChoose
	// opOrder compares two numbers. Every comparison of the pair derives from it.
	opOrder
	opAbove
	opBelow
	opEqual
	opNot
	opAnd

	// From here on, the operations are arithmetic.
	opAdd
	opSubtract
	opMultiply
	opDivide
	opPower
	opMin
	opMax
	opAbs
	opLog
	opExp
	opSqrt
	opFloor
)

const maxArguments = 4

// id is a node's place in the graph, always after its arguments'. The zero id is
// no node: an absent argument, or a part of a formula that has a fault.
type id int32

// operation identifies a node. Equal operations are one node, which is how
// formulas come to share their subexpressions.
type operation struct {
	op       op
	args     [maxArguments]id
	constant float64
	// name is a parameter's, the key of opFact, or the symbol of opOf.
	name   string
	column series.Columns
	kernel *kernel
}

type node struct {
	operation
	kind Kind
	// scalar says that the node is one number on every bar, and value is that
	// number for the parameters it was compiled with.
	scalar bool
	value  float64
	// sampled says that the node has a value for each of Data.Rows, not each bar.
	sampled bool
	warmup  int
	scale   scale
}

type graph struct {
	nodes   []node
	known   map[operation]id
	samples map[id]id
	params  map[string]float64
}

func newGraph(params map[string]float64) *graph {
	return &graph{nodes: make([]node, 1, 32), known: map[operation]id{}, samples: map[id]id{}, params: params}
}

// add returns the node of an operation, making it if it is new.
func (g *graph) add(o operation) id {
	if found, ok := g.known[o]; ok {
		return found
	}
	n := node{operation: o, kind: Number, scalar: o.op >= opAdd, sampled: o.op == opSample}
	for _, arg := range o.args {
		if a := &g.nodes[arg]; arg != 0 {
			n.scalar, n.sampled, n.warmup = n.scalar && a.scalar, n.sampled || a.sampled, max(n.warmup, a.warmup)
		}
	}
	switch {
	case o.op == opConstant:
		n.scalar, n.value = true, o.constant
	case o.op == opParam:
		n.scalar, n.value = true, g.params[o.name]
	case n.scalar:
		n.value = scalarArithmetic(o.op, g.nodes[o.args[0]].value, g.nodes[o.args[1]].value)
	case o.op == opLag:
		n.kind, n.warmup = Condition, n.warmup+g.bars(o.args[1])
	case o.op >= opOrder && o.op <= opAnd:
		n.kind = Condition
	case o.op == opKernel:
		n.warmup += o.kernel.lead
		for _, setting := range o.args[o.kernel.columns:][:o.kernel.windows] {
			n.warmup += g.bars(setting)
		}
	}
	n.scale = g.scaleOf(&n)
	g.nodes = append(g.nodes, n)
	g.known[o] = id(len(g.nodes) - 1)
	return id(len(g.nodes) - 1)
}

// bars returns a scalar as a count of bars. A value that is not one is a fault,
// reported elsewhere.
func (g *graph) bars(scalar id) int {
	if v := g.nodes[scalar].value; math.Abs(v) <= MaxWindow {
		return int(v)
	}
	return 0
}

func (g *graph) apply(o op, args ...id) id {
	operation := operation{op: o}
	copy(operation.args[:], args)
	return g.add(operation)
}

func (g *graph) constant(value float64) id { return g.add(operation{op: opConstant, constant: value}) }

func (g *graph) run(k *kernel, args ...id) id {
	operation := operation{op: opKernel, kernel: k}
	copy(operation.args[:], args)
	return g.add(operation)
}

// compare applies opAbove, opBelow or opEqual. Ordering the operands lets a > b
// and b > a share one pass over the columns.
func (g *graph) compare(o op, a, b id) id {
	if a > b {
		a, b = b, a
		switch o {
		case opAbove:
			o = opBelow
		case opBelow:
			o = opAbove
		}
	}
	return g.apply(o, g.apply(opOrder, a, b))
}

func (g *graph) not(a id) id { return g.apply(opNot, a) }

func (g *graph) or(a, b id) id { return g.not(g.apply(opAnd, g.not(a), g.not(b))) }

func (g *graph) truth(value bool) id {
	always := g.compare(opEqual, g.constant(0), g.constant(0))
	if value {
		return always
	}
	return g.not(always)
}

// choose is the operator ?: for numbers and for conditions.
func (g *graph) choose(condition, a, b id) id {
	if g.nodes[a].kind == Number {
		return g.apply(opChoose, condition, a, b)
	}
	return g.isSet(g.apply(opChoose, condition, g.flag(a), g.flag(b)))
}

// flag turns a condition into 1, 0 or undefined, and isSet turns it back.
func (g *graph) flag(condition id) id {
	return g.apply(opChoose, condition, g.constant(1), g.constant(0))
}

func (g *graph) isSet(flag id) id { return g.compare(opAbove, flag, g.constant(0)) }

func (g *graph) lag(x, bars id) id {
	if g.nodes[x].kind == Condition {
		return g.apply(opLag, x, bars)
	}
	return g.run(&lag, x, bars)
}

func (g *graph) of(symbol string, x id) id {
	if g.nodes[x].kind == Condition {
		return g.isSet(g.of(symbol, g.flag(x)))
	}
	return g.add(operation{op: opOf, name: symbol, args: [maxArguments]id{x}})
}

// sample returns a node with the values that x has on Data.Rows. It pushes the
// picking down as far as it can, so that a monthly score does a twentieth of the
// arithmetic of a daily one and gets the same bits.
func (g *graph) sample(x id) id {
	n := g.nodes[x]
	if x == 0 || n.scalar {
		return x
	}
	if found, ok := g.samples[x]; ok {
		return found
	}
	var result id
	switch {
	case n.op >= opRank:
		for i, arg := range n.args {
			n.args[i] = g.sample(arg)
		}
		// A comparison of scalars has no sampled argument to take its length from.
		if n.op == opOrder && g.nodes[n.args[0]].scalar && g.nodes[n.args[1]].scalar {
			n.args[0] = g.apply(opSample, n.args[0], g.constant(0))
		}
		result = g.add(n.operation)
	case n.kind == Condition:
		result = g.isSet(g.apply(opSample, g.flag(x), g.constant(0)))
	case n.kernel == &lag:
		result = g.apply(opSample, n.args[0], n.args[1])
	default:
		result = g.apply(opSample, x, g.constant(0))
	}
	g.samples[x] = result
	return result
}
