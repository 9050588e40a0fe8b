package spec

import (
	"encoding/json"
	"maps"
	"slices"

	"assay/internal/platform/fault"
)

// With returns the spec with other values for some of its parameters, checked as a new spec is.
func (s *Spec) With(params json.RawMessage) (*Spec, error) {
	var (
		given  map[string]json.RawMessage
		faults fault.List
	)
	if json.Unmarshal(params, &given) != nil {
		faults.Add("params", "This is not an object.", `Write it like {"fast": 10}.`)
	}
	values := map[string]any{}
	for name, value := range s.Params {
		values[name] = value
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, declared := s.Params[name]; !declared {
			faults.Add(join("params", name), "The strategy has no such parameter.", s.paramAdvice(name))
		}
		values[name] = given[name]
	}
	if err := faults.Err("invalid_arguments"); err != nil {
		return nil, err
	}
	// The outer member hides the spec's own.
	return Parse(compact(struct {
		*Spec
		Params map[string]any `json:"params"`
	}{s, values}), Options{})
}

func (s *Spec) paramAdvice(name string) string {
	if len(s.Params) == 0 {
		return "It has none; leave params out."
	}
	return fault.Suggest(name, slices.Sorted(maps.Keys(s.Params)))
}
