package formula

import (
	"math"

	"assay/internal/engine/indicator"
	"assay/internal/engine/internal/work"
	"assay/internal/engine/series"
)

// notInUniverse stands for the symbol of an of(), whose columns are not cached singly.
const notInUniverse = -1

// worker evaluates the graph for one symbol at a time. A column is given back as
// soon as its last reader is done, so few are alive and those stay in the cache.
type worker struct {
	*Evaluator
	floats work.Stack[float64]
	words  work.Stack[uint64]

	bars   *series.Series
	symbol int
	values []value
	// readers counts the reads still to come of each node. It is 0 for a node that
	// has not been computed for this symbol.
	readers []int32
	touched []id
	// kept holds the memory of the results.
	kept []value

	a, b    operand
	section []ranked
	picks   []int
}

func newWorker(e *Evaluator) worker {
	return worker{
		Evaluator: e,
		floats:    work.Stack[float64]{Pool: &work.Floats},
		words:     work.Stack[uint64]{Pool: &work.Words},
		values:    work.Private[value](len(e.program.nodes)),
		readers:   work.Private[int32](len(e.program.nodes)),
		touched:   work.Private[id](0),
		kept:      work.Private[value](0),
	}
}

// outputs computes the formulas of one symbol.
func (w *worker) outputs(symbol int, _ id) {
	w.bars, w.symbol = w.data.Universe[symbol], symbol
	for _, name := range [...]string{"", w.data.Symbols[symbol]} {
		for _, o := range w.program.outputs[name] {
			v := w.evaluate(o.root)
			if w.program.nodes[o.root].scalar {
				v = value{numbers: w.floats.Get(w.data.length(w.program.sampled, w.bars)), owned: true}
				fill(v.numbers, w.scalars[o.root])
			}
			w.results[symbol*w.program.slots+o.slot] = v
			w.kept = append(w.kept, v)
			w.values[o.root].owned = false
		}
	}
	w.finishSymbol()
}

// copyOut computes one node on a series, into dst.
func (w *worker) copyOut(dst []float64, x id, bars *series.Series, symbol int) {
	w.bars, w.symbol = bars, symbol
	copy(dst, w.evaluate(x).numbers)
	w.finishSymbol()
}

func (w *worker) finishSymbol() {
	for _, x := range w.touched {
		w.release(&w.values[x])
		w.readers[x] = 0
	}
	w.touched = w.touched[:0]
}

func (w *worker) releaseResults() {
	for i := range w.kept {
		w.release(&w.kept[i])
	}
	w.kept = w.kept[:0]
}

func (w *worker) release(v *value) {
	if v.owned {
		w.floats.Put(v.numbers)
		w.words.Put(v.truths)
	}
	*v = value{}
}

// evaluate returns a node's value. Once the context has ended it returns nothing,
// and so does every caller.
func (w *worker) evaluate(x id) value {
	n := &w.program.nodes[x]
	if x == 0 || n.scalar || w.readers[x] > 0 {
		return w.values[x]
	}
	var v value
	key, cached := w.cache.key(x, w.symbol, w.cell)
	if cached {
		v = w.cache.get(key).value
	}
	if v.numbers == nil && v.truths == nil {
		if v = w.compute(x, n); cached && v.owned {
			w.cache.put(key, entry{value: v})
		}
	}
	w.values[x], w.readers[x], w.touched = v, w.program.uses[x], append(w.touched, x)
	return v
}

func (w *worker) compute(x id, n *node) value {
	switch n.op {
	case opColumn:
		return value{numbers: Column(w.bars, n.column)}
	case opFact:
		v := value{numbers: w.floats.Get(w.bars.Len()), owned: true}
		w.bars.FillFact(v.numbers, n.name)
		return v
	case opRank, opZScore:
		return value{numbers: w.panel(x)[w.symbol]}
	case opOf:
		v := value{numbers: w.floats.Get(w.bars.Len()), owned: true}
		align(v.numbers, w.bars.Time, w.panel(x)[0], w.data.Of[n.name].Time)
		return v
	}
	var in [maxArguments]value
	for i, arg := range n.args {
		in[i] = w.evaluate(arg)
	}
	if w.ctx.Err() != nil {
		return value{}
	}
	v, length := value{owned: true}, w.data.length(n.sampled, w.bars)
	if n.kind == Condition {
		v.truths = w.words.Get(2 * wordsFor(length))
		w.condition(v.truths, n, &in, length)
	} else {
		v.numbers = w.floats.Get(length)
		w.number(v.numbers, n, &in)
	}
	for _, arg := range n.args {
		if w.readers[arg] > 0 {
			if w.readers[arg]--; w.readers[arg] == 0 {
				w.release(&w.values[arg])
			}
		}
	}
	return v
}

// operands makes two of a node's arguments, from the given one, readable by block.
func (w *worker) operands(n *node, in *[maxArguments]value, first int) {
	w.a.set(in[first].numbers, w.scalars[n.args[first]])
	w.b.set(in[first+1].numbers, w.scalars[n.args[first+1]])
}

func (w *worker) condition(dst truths, n *node, in *[maxArguments]value, length int) {
	switch n.op {
	case opOrder:
		w.operands(n, in, 0)
		if work.IsLong(length) {
			work.Parts(length, block, func(from, to int) { w.orderBars(dst, from, to) })
		} else {
			w.orderBars(dst, 0, length)
		}
	case opLag:
		delay(dst, in[0].truths, int(w.scalars[n.args[1]]))
	default:
		logic(n.op, dst, in[0].truths, in[1].truths)
	}
}

func (w *worker) orderBars(dst truths, from, to int) {
	atLeast, atMost := dst.halves()
	for i := from; i < to; i += block {
		size := min(block, to-i)
		atLeast[i/block], atMost[i/block] = order(w.a.block(i, size), w.b.block(i, size))
	}
}

func (w *worker) number(dst []float64, n *node, in *[maxArguments]value) {
	switch n.op {
	case opKernel:
		w.runKernel(dst, n, in)
	case opSample:
		w.pickRows(dst, in[0].numbers, n)
	case opChoose:
		w.operands(n, in, 1)
		yes, no := in[0].truths.halves()
		for i := 0; i < len(dst); i += block {
			size := min(block, len(dst)-i)
			choose(dst[i:i+size], w.a.block(i, size), w.b.block(i, size), yes[i/block], no[i/block])
		}
	default:
		w.operands(n, in, 0)
		for i := 0; i < len(dst); i += block {
			size := min(block, len(dst)-i)
			arithmetic(n.op, dst[i:], w.a.block(i, size), w.b.block(i, size))
		}
	}
}

func (w *worker) runKernel(dst []float64, n *node, in *[maxArguments]value) {
	c := kernelCall{dst: dst, x: in[0].numbers, y: in[1].numbers}
	for i, setting := range n.args[n.kernel.columns:] {
		c.settings[i] = w.scalars[setting]
	}
	if n.kernel.usesSpare {
		c.spare = w.floats.Get(indicator.MomentsSpare(len(dst), c.n()))
	}
	n.kernel.run(c)
	w.floats.Put(c.spare)
}

func (w *worker) pickRows(dst, column []float64, n *node) {
	if w.program.nodes[n.args[0]].scalar {
		fill(dst, w.scalars[n.args[0]])
		return
	}
	member, back := &w.data.Calendar.Members[w.symbol], int(w.scalars[n.args[1]])
	w.picks = w.picks[:0]
	for _, date := range w.data.Rows {
		bar := member.Latest(int(date))
		if bar >= 0 && !w.data.Latest && member.Date(bar) != int(date) && !w.data.Calendar.IsCurrent(member, int(date)) {
			bar = -1
		}
		w.picks = append(w.picks, bar-back)
	}
	// Each read is a cache miss. In a loop of their own, many are under way at once.
	for i, bar := range w.picks {
		if dst[i] = math.NaN(); bar >= 0 {
			dst[i] = column[bar]
		}
	}
}

// align gives each of times the latest of another series' values.
func align(dst []float64, times []int64, values []float64, theirTimes []int64) {
	next, stale := 0, 0
	for i, t := range times {
		for stale++; next < len(theirTimes) && theirTimes[next] <= t; next++ {
			stale = 0
		}
		// A series that ended before this one began is stale from the start.
		if i == 0 && next > 0 && theirTimes[next-1] < t {
			stale = MaxStaleBars + 1
		}
		if next > 0 && stale <= MaxStaleBars {
			dst[i] = values[next-1]
		} else {
			dst[i] = math.NaN()
		}
	}
}

func fill(dst []float64, v float64) {
	for i := range dst {
		dst[i] = v
	}
}
