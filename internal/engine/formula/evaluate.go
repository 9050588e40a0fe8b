package formula

import (
	"context"

	"assay/internal/engine/calendar"
	"assay/internal/engine/internal/work"
	"assay/internal/engine/series"
	"assay/internal/platform/fault"
)

// Data is what a program is evaluated on. Every series has the columns that the
// program needs.
type Data struct {
	Symbols []string
	// Universe and Calendar.Members are in the order of Symbols.
	Universe []*series.Series
	Calendar *calendar.Union
	// Of holds the series that of() names.
	Of map[string]*series.Series
	// Rows are the dates on which a sampled program gives values. A symbol without
	// a current bar on one is undefined there, unless Latest lets its last bar stand in.
	Rows   []int32
	Latest bool
}

// value is a node's result for one symbol. A scalar has neither field.
type value struct {
	numbers []float64
	truths  truths
	// owned says that the memory is to be given back after use.
	owned bool
}

// Evaluator runs a program on one set of data, for one set of parameter values
// at a time. After the first it allocates nothing. It is not safe for concurrent use.
type Evaluator struct {
	program *Program
	data    *Data
	cache   *Cache
	workers []worker

	// ctx and cell are those of the present call of Evaluate.
	ctx     context.Context
	cell    int
	scalars []float64
	// panels holds, for each shared node, every symbol's column of a cross-section
	// or the one column that of() lines up.
	panels map[id][][]float64
	// borrowed holds the cache's panels, which stand in for those above.
	borrowed map[id][][]float64
	// results holds each symbol's slots in turn.
	results []value
}

// NewEvaluator returns an evaluator that uses up to so many cores. The cache may
// be nil. It refuses data on which the program would hold too much at once.
func NewEvaluator(p *Program, data *Data, cache *Cache, cores int) (*Evaluator, error) {
	held := p.Held(data)
	if held > MaxHeldValues {
		return nil, fault.TooLarge("run_too_large",
			"The formulas would hold %d values at once; the limit is %d. Use fewer symbols or bars, simpler formulas, or fewer calls of of(), cs_rank and cs_zscore.",
			held, MaxHeldValues)
	}
	// Each further core holds the columns of one more symbol.
	cores = min(cores, 1+(MaxHeldValues-held)/max(p.width()*data.Calendar.Dates.Len(), 1))
	e := &Evaluator{
		program: p, data: data, cache: cache,
		workers: make([]worker, min(cores, len(data.Universe))),
		scalars: work.Private[float64](len(p.nodes)),
		panels:  map[id][][]float64{}, borrowed: map[id][][]float64{},
		results: work.Private[value](p.slots * len(data.Universe)),
	}
	for i := range e.workers {
		e.workers[i] = newWorker(e)
	}
	for _, x := range p.shared {
		for _, length := range p.panelLengths(x, data) {
			e.panels[x] = append(e.panels[x], work.Floats.Get(length))
		}
	}
	return e, nil
}

// Held returns how many values an evaluator on one core holds at once, its results included.
func (p *Program) Held(data *Data) int {
	held := p.width() * data.Calendar.Dates.Len()
	for _, x := range p.shared {
		for _, length := range p.panelLengths(x, data) {
			held += length
		}
	}
	for i, s := range data.Universe {
		for _, name := range [...]string{"", data.Symbols[i]} {
			for _, o := range p.outputs[name] {
				held += work.OneIf(p.nodes[o.root].kind == Number) * data.length(p.sampled, s)
			}
		}
	}
	return held
}

func (p *Program) panelLengths(x id, data *Data) []int {
	n := &p.nodes[x]
	if n.op == opOf {
		return []int{data.Of[n.name].Len()}
	}
	lengths := make([]int, len(data.Universe))
	for i, s := range data.Universe {
		lengths[i] = data.length(n.sampled, s)
	}
	return lengths
}

func (d *Data) length(sampled bool, s *series.Series) int {
	if sampled {
		return len(d.Rows)
	}
	return s.Len()
}

// Bind refuses parameter values that put a window or a setting out of range.
func (e *Evaluator) Bind(params []float64) error { return e.program.bind(e.scalars, params) }

// Evaluate computes every formula for every symbol. Params are in the order of
// Program.Params, and cell is their place in the cache's grid, if there is one.
// Earlier results must not be read again.
func (e *Evaluator) Evaluate(ctx context.Context, params []float64, cell int) error {
	if err := e.Bind(params); err != nil {
		return err
	}
	e.ctx, e.cell = ctx, cell
	for i := range e.workers {
		e.workers[i].releaseResults()
	}
	for _, x := range e.program.shared {
		e.share(x)
	}
	e.spread(len(e.data.Universe), (*worker).outputs, 0)
	return ctx.Err()
}

// spread gives each task to a worker. It stops early if the context ends, which
// Evaluate then reports.
func (e *Evaluator) spread(tasks int, do func(w *worker, task int, x id), x id) {
	if len(e.workers) > 1 {
		_ = work.Each(e.ctx, len(e.workers), tasks, func(w, task int) { do(&e.workers[w], task, x) })
		return
	}
	for task := 0; task < tasks && e.ctx.Err() == nil; task++ {
		do(&e.workers[0], task, x)
	}
}

// share fills the panel of a node that draws on other symbols.
func (e *Evaluator) share(x id) {
	key, cached := e.cache.key(x, wholePanel, e.cell)
	if cached {
		if e.borrowed[x] = e.cache.get(key).panel; e.borrowed[x] != nil {
			return
		}
	}
	n := &e.program.nodes[x]
	if n.op == opOf {
		e.workers[0].copyOut(e.panels[x][0], n.args[0], e.data.Of[n.name], notInUniverse)
	} else {
		e.spread(len(e.data.Universe), (*worker).gather, x)
		e.spread(wordsFor(e.data.length(n.sampled, e.data.Calendar.Dates)), (*worker).crossSection, x)
	}
	if cached {
		e.cache.put(key, entry{panel: e.panels[x]})
	}
}

func (e *Evaluator) panel(x id) [][]float64 {
	if panel := e.borrowed[x]; panel != nil {
		return panel
	}
	return e.panels[x]
}

// Numbers returns a symbol's values of the number in a slot: one for each of its
// bars, or for each of Data.Rows. Undefined values are NaN. It is nil if the
// symbol has no formula there.
func (e *Evaluator) Numbers(symbol, slot int) []float64 { return e.result(symbol, slot).numbers }

// Bits is Numbers for a condition. Where that is undefined, it is not true.
func (e *Evaluator) Bits(symbol, slot int) Bits {
	yes, _ := e.result(symbol, slot).truths.halves()
	return yes
}

func (e *Evaluator) result(symbol, slot int) value {
	if slot >= e.program.slots {
		return value{}
	}
	return e.results[symbol*e.program.slots+slot]
}

// Close lets other evaluators reuse this one's memory.
func (e *Evaluator) Close() {
	for i := range e.workers {
		w := &e.workers[i]
		w.releaseResults()
		w.floats.Close()
		w.words.Close()
	}
	for _, panel := range e.panels {
		for _, column := range panel {
			work.Floats.Put(column)
		}
	}
	clear(e.panels)
}
