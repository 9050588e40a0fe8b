package formula

import (
	"maps"

	"assay/internal/engine/series"
)

// scale says what becomes of a value when a later split multiplies a symbol's
// adjusted prices by some c and divides its volume by c. It is dimensional
// analysis: a formula that adds or compares values of different scales gives an
// answer that depends on c, which nobody knew at the time.
type scale struct {
	// The value is multiplied by c to the power of factor, and has shift times the
	// logarithm of c added to it.
	factor, shift powers
	// zero marks a value that is 0, which fits any scale.
	zero bool
	// mixed marks a value that depends on c in some other way.
	mixed bool
}

// powers holds an exponent for each symbol; "" is the symbol being evaluated.
type powers map[string]float64

// plus returns p + k·q.
func (p powers) plus(k float64, q powers) powers {
	if len(q) == 0 {
		return p
	}
	out := powers{}
	maps.Copy(out, p)
	for symbol, power := range q {
		if out[symbol] += float64(k * power); out[symbol] == 0 {
			delete(out, symbol)
		}
	}
	return out
}

func (p powers) times(k float64) powers { return powers(nil).plus(k, p) }

func (p powers) movedTo(symbol string) powers {
	return p.plus(-p[""], powers{"": 1}).plus(p[""], powers{symbol: 1})
}

func (s scale) dependsOnLevel() bool { return s.mixed || len(s.factor) > 0 || len(s.shift) > 0 }

// scaling is how a kernel's scale follows from its first column's.
type scaling uint8

const (
	followsLevel scaling = iota
	followsSpread
	followsNothing
)

// alike returns the scale of two values that must have the same one.
func alike(a, b scale) scale {
	switch {
	case a.zero && len(b.shift) == 0:
		return b
	case b.zero && len(a.shift) == 0:
		return a
	}
	a.mixed = !maps.Equal(a.factor, b.factor) || !maps.Equal(a.shift, b.shift)
	return a
}

func (g *graph) scaleOf(n *node) scale {
	if n.scalar {
		return scale{zero: n.value == 0}
	}
	s := g.ownScale(n)
	for _, arg := range n.args {
		s.mixed = s.mixed || g.nodes[arg].scale.mixed
	}
	return s
}

func (g *graph) ownScale(n *node) scale {
	first, second := &g.nodes[n.args[0]], &g.nodes[n.args[1]]
	a, b := first.scale, second.scale
	shifted := len(a.shift)+len(b.shift) > 0
	switch n.op {
	case opColumn:
		power := map[series.Columns]float64{series.Volume: -2, series.RawClose: -1}[n.column] + 1
		return scale{factor: powers{"": 1}.times(power)}
	case opFact:
		return scale{factor: powers{"": 1}.times(factPower(n.name))}
	case opKernel:
		return [...]scale{followsLevel: a, followsSpread: {factor: a.factor}, followsNothing: {}}[n.kernel.scaling]
	case opOf:
		return scale{factor: a.factor.movedTo(n.name), shift: a.shift.movedTo(n.name)}
	case opRank, opZScore, opFloor:
		return scale{mixed: a.dependsOnLevel()}
	case opChoose:
		return alike(b, g.nodes[n.args[2]].scale)
	case opOrder:
		return scale{mixed: alike(a, b).mixed}
	case opMin, opMax:
		return alike(a, b)
	case opAdd, opSubtract:
		s := alike(scale{factor: a.factor, zero: a.zero}, scale{factor: b.factor, zero: b.zero})
		if s.shift = a.shift.plus(1, b.shift); n.op == opSubtract {
			s.shift = a.shift.plus(-1, b.shift)
		}
		return s
	case opMultiply:
		return scale{
			factor: a.factor.plus(1, b.factor), shift: a.shift.times(second.value).plus(first.value, b.shift),
			zero: a.zero || b.zero, mixed: shifted && !first.scalar && !second.scalar,
		}
	case opDivide:
		return scale{factor: a.factor.plus(-1, b.factor), shift: a.shift.times(1 / second.value), mixed: shifted && !second.scalar}
	case opPower:
		return scale{factor: a.factor.times(second.value), mixed: shifted || b.dependsOnLevel() || !second.scalar && a.dependsOnLevel()}
	case opAbs:
		return scale{factor: a.factor, mixed: shifted}
	case opSqrt:
		return scale{factor: a.factor.times(0.5), mixed: shifted}
	case opLog:
		return scale{shift: a.factor, mixed: shifted}
	case opExp:
		return scale{factor: a.shift, mixed: len(a.factor) > 0}
	}
	return a
}
