package spec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/internal/engine/sweep"
	"assay/internal/platform/fault"
)

const gridAdvice = `Give a list such as [10, 20, 50], or a range such as {"from": 10, "to": 50, "step": 5}.`

// Grid reads the values that a sweep gives to the spec's parameters. Its axes are
// in alphabetical order, so that the order of an object's members changes nothing.
func (s *Spec) Grid(text json.RawMessage) (sweep.Grid, error) {
	var (
		members map[string]json.RawMessage
		faults  fault.List
		grid    sweep.Grid
	)
	if json.Unmarshal(text, &members) != nil || len(members) == 0 || len(members) > sweep.MaxAxes {
		faults.Add("grid", fmt.Sprintf("The grid varies %d parameters.", len(members)),
			fmt.Sprintf(`Give values to between 1 and %d of the spec's params, as in {"fast": [10, 20]}.`, sweep.MaxAxes))
		return nil, faults.Err("invalid_grid")
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		values, err := axisValues(members[name])
		if err != nil {
			if refusal := fault.From(err); refusal.Type != "invalid_grid" {
				return nil, refusal.At("grid." + name)
			}
			faults.Add("grid."+name, fault.From(err).Message, gridAdvice)
			continue
		}
		grid = append(grid, sweep.Axis{Param: name, Values: values})
		if err := grid.CheckSize(); err != nil {
			return nil, err
		}
		// A value that the spec itself could not hold, such as 5 for a target of 5%, is no better in a grid.
		for _, extreme := range slices.Compact([]float64{slices.Min(values), slices.Max(values)}) {
			varied, p := *s, parser{}
			if _, declared := s.Params[name]; declared {
				varied.Params = maps.Clone(s.Params)
				varied.Params[name] = extreme
			}
			if p.slips(&varied); len(p.faults) > 0 {
				faults.Add("grid."+name, p.faults[0].Message, "Write fractions: 0.05 is 5%.")
				break
			}
		}
	}
	return grid, faults.Err("invalid_grid")
}

// axisValues reads a list of numbers, a range, or one number.
func axisValues(text json.RawMessage) ([]float64, error) {
	switch text = bytes.TrimSpace(text); text[0] {
	case '{':
		return rangeValues(text)
	case '[':
		var items []json.RawMessage
		if json.Unmarshal(text, &items) != nil || len(items) == 0 {
			return nil, fault.Invalid("invalid_grid", "The list is empty.")
		}
		return gridNumbers(items...)
	}
	return gridNumbers(text)
}

func rangeValues(text json.RawMessage) ([]float64, error) {
	members := map[string]json.RawMessage{"step": json.RawMessage("1")}
	if json.Unmarshal(text, &members) != nil || len(members) != 3 || members["from"] == nil || members["to"] == nil {
		return nil, fault.Invalid("invalid_grid", "A range has from and to, and a step that is 1 by default.")
	}
	n, err := gridNumbers(members["from"], members["to"], members["step"])
	if err != nil {
		return nil, err
	}
	if !bytes.Contains(text, []byte(`"step"`)) && n[0] < n[1] && n[1]-n[0] < 1 {
		return nil, fault.Invalid("invalid_grid", "The range from %v to %v needs a step, as the default of 1 would give one value.", n[0], n[1])
	}
	return sweep.Range(n[0], n[1], n[2])
}

// gridNumbers reads numbers, which may be quoted or be percentages.
func gridNumbers(items ...json.RawMessage) ([]float64, error) {
	values := make([]float64, len(items))
	for i, item := range items {
		text := strings.Trim(string(item), `"`)
		value, ok := parseNumber(text)
		if !ok {
			value, ok = parsePercent(text)
		}
		values[i] = value
		if !ok {
			return nil, fault.Invalid("invalid_grid", "%s is not a number.", fault.Quote(text))
		}
	}
	return values, nil
}
