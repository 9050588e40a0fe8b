package sweep

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"assay/internal/engine/formula"
	"assay/internal/platform/fault"
)

// Limits on a sweep.
const (
	// MaxCells bounds the combinations of parameter values.
	MaxCells = 1_000_000
	// MaxAxes bounds the parameters varied.
	MaxAxes = 32
	// MaxWork bounds cells times symbols times dates.
	MaxWork = 100_000_000_000
	// CacheBytes bounds the columns shared between cells.
	CacheBytes = 128 << 20
)

// Axis is a parameter and the values it takes.
type Axis struct {
	Param  string
	Values []float64
}

// Grid is every combination of its axes' values. Cells are numbered from 0, with
// the last axis varying fastest.
type Grid []Axis

// Range returns the values from one number to another, both included. Each is
// the number a person would type: 0.1 to 0.3 by 0.1 ends on 0.3.
func Range(from, to, step float64) ([]float64, error) {
	steps := math.Floor((to-from)/step + 1e-9)
	if !(step > 0 && steps >= 0) {
		return nil, fault.Invalid("invalid_grid", "A range from %v to %v by %v is empty; give a step above 0 and a to that is not below from.", from, to, step)
	}
	if steps >= MaxCells {
		return nil, tooManyCells(steps + 1)
	}
	// Rounding is to 13 digits of the range's larger end, so that 0 stays 0.
	decimals := 13 - len(strconv.FormatFloat(max(math.Abs(from), math.Abs(to)), 'f', 0, 64))
	values := make([]float64, int(steps)+1)
	for i := range values {
		text := strconv.FormatFloat(from+float64(float64(i)*step), 'f', max(decimals, 0), 64)
		values[i], _ = strconv.ParseFloat(text, 64)
		values[i] += 0 // Adding zero turns a negative zero positive.
	}
	return values, nil
}

// CheckSize refuses a grid of too many cells.
func (g Grid) CheckSize() error {
	cells := 1.0
	for _, axis := range g {
		cells *= float64(len(axis.Values))
	}
	if cells > MaxCells {
		return tooManyCells(cells)
	}
	return nil
}

func tooManyCells(cells float64) error {
	return fault.TooLarge("sweep_too_large", "The grid has at least %.15g cells; the limit is %d. Use fewer values or larger steps.", cells, MaxCells).
		With("cells", min(cells, math.MaxFloat64)).With("limit", MaxCells)
}

// Cells returns the number of combinations.
func (g Grid) Cells() int {
	cells := 1
	for _, axis := range g {
		cells *= len(axis.Values)
	}
	return cells
}

// Params returns the values of a cell.
func (g Grid) Params(cell int) map[string]float64 {
	params := make(map[string]float64, len(g))
	g.Each(cell, func(axis, index int) { params[g[axis].Param] = g[axis].Values[index] })
	return params
}

// Each calls do with the place of a cell's value on each axis.
func (g Grid) Each(cell int, do func(axis, index int)) {
	for i, axis := range slices.Backward(g) {
		do(i, cell%len(axis.Values))
		cell /= len(axis.Values)
	}
}

// check refuses a grid that is too large, or that would repeat a trial.
func (g Grid) check(declared, used []string) error {
	var faults fault.List
	if len(g) == 0 || len(g) > MaxAxes {
		faults.Add("grid", fmt.Sprintf("The grid varies %d parameters.", len(g)), fmt.Sprintf("Vary from 1 to %d.", MaxAxes))
		return faults.Err("invalid_grid")
	}
	for i, axis := range g {
		field := "grid." + axis.Param
		sorted := slices.Sorted(slices.Values(axis.Values))
		switch {
		case len(declared) == 0:
			faults.Add(field, "The strategy has no params.", "Add this one to params and use it in a formula.")
		case !slices.Contains(declared, axis.Param):
			faults.Add(field, fault.Quote(axis.Param)+" is not in params.", fault.Suggest(axis.Param, declared))
		case !slices.Contains(used, axis.Param):
			faults.Add(field, "No rule uses this parameter, so every value would give the same result.", "Use it in a formula or in place of a number.")
		case slices.ContainsFunc(g[:i], func(a Axis) bool { return a.Param == axis.Param }):
			faults.Add(field, "The parameter is in the grid twice.", "List it once.")
		case len(sorted) == 0 || !(math.Abs(sorted[0])+math.Abs(sorted[len(sorted)-1]) <= math.MaxFloat64):
			faults.Add(field, "The values are not a list of numbers.", "Give at least one number.")
		case len(slices.Compact(sorted)) < len(axis.Values):
			faults.Add(field, "A value is repeated.", "List each value once.")
		}
	}
	return cmp.Or(faults.Err("invalid_grid"), g.CheckSize())
}

func (g Grid) shape() []formula.Axis {
	axes := make([]formula.Axis, len(g))
	for i, axis := range g {
		axes[i] = formula.Axis{Param: axis.Param, Size: len(axis.Values)}
	}
	return axes
}
