package formula

import (
	"math"
	"slices"
)

// Mix folds a value into a hash. Fingerprints are stored, so it never changes.
func Mix(hash, value uint64) uint64 {
	x := (hash<<23 | hash>>41) ^ value + 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// MixNumber is Mix for a number. Both zeros are one value, and so are all NaNs.
func MixNumber(hash uint64, value float64) uint64 {
	if math.IsNaN(value) {
		return Mix(hash, math.MaxUint64)
	}
	return Mix(hash, math.Float64bits(value+0))
}

// numberedKernels gives each kernel its number in fingerprints. New ones go at the end.
var numberedKernels = []*kernel{
	&mean, &sum, &highest, &lowest, &wilderSum, &lag, &weightedMean, &deviation, &slope, &correlation,
	&smooth, &meanDeviation, &aroon, &parabolic, &total, &signedVolume, &adaptive,
}

// Fingerprinter hashes what a program computes for given parameter values, and not
// how it was written: names, spacing, the order of a sum or a comparison, and
// whether a number came from a parameter change nothing. It is not safe for concurrent use.
type Fingerprinter struct {
	program *Program
	scalars []float64
	// seeds holds what each node is apart from its arguments, and hashes what it is with them.
	seeds, hashes []uint64
	outputs       []seededOutput
}

type seededOutput struct {
	seed uint64
	root id
}

// NewFingerprinter returns one that takes a symbol to be whatever identify makes of it.
func NewFingerprinter(p *Program, identify func(symbol string) uint64) *Fingerprinter {
	count := len(p.nodes)
	f := &Fingerprinter{program: p, scalars: make([]float64, count), seeds: make([]uint64, count), hashes: make([]uint64, count)}
	for i, n := range p.nodes {
		o := n.op
		if o == opBelow {
			o = opAbove
		}
		f.seeds[i] = Mix(Mix(uint64(o), uint64(n.column)), uint64(slices.Index(numberedKernels, n.kernel)))
		if o == opFact {
			for _, c := range n.name {
				f.seeds[i] = Mix(f.seeds[i], uint64(c))
			}
		}
		if o == opOf && p.uses[i] > 0 {
			f.seeds[i] = Mix(f.seeds[i], identify(n.name))
		}
	}
	for symbol, outputs := range p.outputs {
		var seed uint64
		if symbol != "" {
			seed = identify(symbol)
		}
		for _, o := range outputs {
			f.outputs = append(f.outputs, seededOutput{Mix(seed, uint64(o.slot)), o.root})
		}
	}
	return f
}

// Of returns the fingerprint for values in the order of Program.Params.
func (f *Fingerprinter) Of(params []float64) (fingerprint uint64) {
	nodes, hashes := f.program.nodes, f.hashes
	f.program.fillScalars(f.scalars, params)
	for i := range nodes {
		n := &nodes[i]
		if n.scalar {
			hashes[i] = MixNumber(0, f.scalars[i])
			continue
		}
		args := &n.args
		if n.op == opAbove || n.op == opBelow || n.op == opEqual {
			args = &nodes[args[0]].args
		}
		a, b := hashes[args[0]], hashes[args[1]]
		switch n.op {
		case opBelow:
			a, b = b, a
		case opEqual, opAnd, opAdd, opMultiply, opMin, opMax:
			a, b = min(a, b), max(a, b)
		}
		hash := Mix(Mix(f.seeds[i], a), b)
		if args[2] != 0 {
			hash = Mix(Mix(hash, hashes[args[2]]), hashes[args[3]])
		}
		if i > 0 {
			hashes[i] = hash
		}
	}
	for _, o := range f.outputs {
		fingerprint += Mix(o.seed, hashes[o.root])
	}
	return fingerprint
}
