package formula

import (
	"fmt"
	"maps"
	"slices"

	"assay/internal/engine/internal/work"
	"assay/internal/engine/series"
	"assay/internal/platform/fault"
)

// Formula is one text to compile.
type Formula struct {
	// Field is where its faults are reported.
	Field string
	Text  string
	Want  Kind
	// Symbol confines it to one symbol of the universe, if set.
	Symbol string
	// Slot is the number by which an Evaluator gives its values. Only formulas of
	// different symbols may share one.
	Slot int
}

// Program is a set of formulas compiled into one graph. It never changes, so any
// number of Evaluators can share it.
type Program struct {
	Needs Needs
	// Params names every parameter in alphabetical order, which is the order in
	// which their values are passed.
	Params []string

	nodes  []node
	bounds []bound
	// outputs holds the formulas of each symbol; under "" are those of every symbol.
	outputs map[string][]output
	slots   int
	sampled bool
	// uses counts the readers of each node; it is 0 for a node that is not needed.
	uses []int32
	// shared lists the nodes that draw on other symbols than the one evaluated.
	shared []id
}

type output struct {
	slot int
	root id
}

// Check returns what a formula reads, or every fault in it, each under the given
// field. The values of params matter, since a window must be a whole number.
func Check(field, text string, params map[string]float64, want Kind) (Needs, fault.List) {
	p, faults := Compile([]Formula{{Field: field, Text: text, Want: want}}, params, false)
	if p == nil {
		return Needs{}, faults
	}
	return p.Needs, nil
}

// Compile returns a program, or every fault of its formulas. If sampled is set,
// the program gives values only on the dates of Data.Rows.
func Compile(formulas []Formula, params map[string]float64, sampled bool) (*Program, fault.List) {
	c := compiler{graph: newGraph(params)}
	p := &Program{Params: slices.Sorted(maps.Keys(params)), outputs: map[string][]output{}, sampled: sampled}
	for _, f := range formulas {
		if len(c.faults) >= MaxFaults {
			c.fail(1, "The formulas after this one were not checked.", "Mend these faults first.")
			break
		}
		root := c.compile(f)
		if len(c.nodes) > MaxOperations {
			c.fail(1, fmt.Sprintf("The formulas together have more than %d operations.", MaxOperations), "Use fewer or shorter formulas.")
			break
		}
		p.Needs.Warmup = max(p.Needs.Warmup, c.nodes[root].warmup)
		p.Needs.PriceLevel = p.Needs.PriceLevel || c.nodes[root].scale.dependsOnLevel()
		if sampled {
			root = c.sample(root)
		}
		p.outputs[f.Symbol] = append(p.outputs[f.Symbol], output{f.Slot, root})
		p.slots = max(p.slots, f.Slot+1)
	}
	if len(c.faults) > 0 {
		return nil, c.faults
	}
	p.nodes, p.bounds, p.Needs.Facts = c.nodes, c.bounds, c.facts
	p.countUses()
	return p, nil
}

// countUses walks from the outputs to the leaves, noting what each node reads.
func (p *Program) countUses() {
	p.uses = make([]int32, len(p.nodes))
	columns := make([]series.Columns, len(p.nodes))
	for i, n := range p.nodes {
		columns[i] = n.column
		for _, arg := range n.args {
			if n.op != opOf {
				columns[i] |= columns[arg]
			}
		}
	}
	for _, outputs := range p.outputs {
		for _, o := range outputs {
			p.uses[o.root]++
			p.Needs.Columns |= columns[o.root]
		}
	}
	for i, n := range slices.Backward(p.nodes) {
		if p.uses[i] == 0 {
			continue
		}
		for _, arg := range n.args {
			p.uses[arg]++
		}
		switch n.op {
		case opParam:
			p.Needs.Params = append(p.Needs.Params, n.name)
		case opOf:
			if p.Needs.Of == nil {
				p.Needs.Of = map[string]series.Columns{}
			}
			p.Needs.Of[n.name] |= columns[n.args[0]]
			fallthrough
		case opRank, opZScore:
			p.shared = append(p.shared, id(i))
		}
	}
	slices.Reverse(p.shared)
	slices.Sort(p.Needs.Params)
}

// width returns the most columns of numbers that evaluating one symbol holds at once.
func (p *Program) width() (most int) {
	readers, visited, alive := slices.Clone(p.uses), make([]bool, len(p.nodes)), 0
	size := func(x id) int {
		n := &p.nodes[x]
		return work.OneIf(n.kind == Number && !n.scalar && !n.sampled && n.op != opColumn)
	}
	var visit func(x id)
	visit = func(x id) {
		if visited[x] {
			return
		}
		visited[x] = true
		for _, arg := range p.nodes[x].args {
			visit(arg)
		}
		alive += size(x)
		most = max(most, alive)
		for _, arg := range p.nodes[x].args {
			if readers[arg]--; readers[arg] == 0 {
				alive -= size(arg)
			}
		}
	}
	for _, symbol := range slices.Sorted(maps.Keys(p.outputs)) {
		for _, o := range p.outputs[symbol] {
			visit(o.root)
		}
	}
	return most
}

// fillScalars computes every scalar for a set of parameter values.
func (p *Program) fillScalars(scalars, params []float64) {
	for i := range p.nodes {
		switch n := &p.nodes[i]; {
		case n.op == opConstant:
			scalars[i] = n.constant
		case n.op == opParam:
			index, _ := slices.BinarySearch(p.Params, n.name)
			scalars[i] = params[index]
		case n.scalar:
			scalars[i] = scalarArithmetic(n.op, scalars[n.args[0]], scalars[n.args[1]])
		}
	}
}

// bind is fillScalars, and refuses values that put a window or a setting out of range.
func (p *Program) bind(scalars, params []float64) error {
	p.fillScalars(scalars, params)
	for i := range p.bounds {
		if b := &p.bounds[i]; !b.allows(scalars[b.scalar]) {
			faults := fault.List{b.fault(scalars[b.scalar])}
			return faults.Err(FaultCode)
		}
	}
	return nil
}
