package vocabulary

import (
	"fmt"
	"maps"
	"slices"

	"assay/internal/documents/exact"
	"assay/internal/platform/fault"
)

// Pack is a workspace's own attributes, aliases and formulas.
type Pack struct {
	Name       string      `json:"name" required:"true" max:"100" doc:"A pack replaces an earlier one of the same name."`
	Attributes []PackEntry `json:"attributes" max:"2000"`
}

// PackEntry adds an attribute, or adds aliases to one that exists.
type PackEntry struct {
	Name    string   `json:"name" required:"true" pattern:"^[a-z][a-z0-9_]{0,79}$"`
	Aliases []string `json:"aliases,omitempty" max:"100" doc:"Labels as documents print them, and names as people ask."`
	Formula string   `json:"formula,omitempty" max:"2000" doc:"Over other attributes, such as gross_profit / revenue."`
}

// maxDepth bounds how deeply formulas are defined by one another.
const maxDepth = 8

// With returns the vocabulary with packs added, or their faults.
func (v *Vocabulary) With(packs ...Pack) (*Vocabulary, fault.List) {
	if len(packs) == 0 {
		return v, nil
	}
	out := &Vocabulary{byName: maps.Clone(v.byName), byKey: maps.Clone(v.byKey), byConcept: v.byConcept, renamed: map[string]string{}}
	var faults fault.List
	var defined []string
	for _, pack := range packs {
		for i, entry := range pack.Attributes {
			out.add(entry, func(field, message string) { faults.Add(fmt.Sprintf("pack.attributes[%d].%s", i, field), message, "") })
			if entry.Formula != "" {
				defined = append(defined, entry.Name)
			}
		}
	}
	// Phrases must lead to the attributes as the packs have left them.
	for key, meanings := range out.byKey {
		if slices.ContainsFunc(meanings, func(m meaning) bool { return m.Attribute != out.byName[m.Name] }) {
			meanings = slices.Clone(meanings)
			for i := range meanings {
				meanings[i].Attribute = out.byName[meanings[i].Name]
			}
			out.byKey[key] = meanings
		}
	}
	depths := map[string]int{}
	for _, name := range defined {
		if out.depth(name, depths) > maxDepth {
			faults.Add("pack.attributes", fmt.Sprintf("The formula of %s leads back to itself, or through more than %d others.", name, maxDepth), "")
		}
	}
	return out, faults
}

func (v *Vocabulary) add(entry PackEntry, refuse func(field, message string)) {
	a := Attribute{Name: entry.Name, Measure: anything}
	if existing := v.byName[entry.Name]; existing != nil {
		a = *existing
	}
	v.byName[a.Name] = &a
	for i, alias := range append([]string{entry.Name}, entry.Aliases...) {
		key := Key(alias)
		other := v.ByKey(key, "")
		switch {
		case other != nil && other.Name != a.Name && i > 0:
			refuse("aliases", fmt.Sprintf("%s already means %s.", fault.Quote(alias), other.Name))
		case other != nil && other.Name != a.Name:
			refuse("name", fmt.Sprintf("%s already means %s; use that name.", alias, other.Name))
		case key == "":
			refuse("aliases", "An alias needs a word.")
		case !slices.Contains(a.terms, key):
			v.byKey[key] = append(slices.Clip(v.byKey[key]), meaning{Attribute: &a})
			a.terms, v.renamed[key] = append(slices.Clip(a.terms), key), a.Name
		}
	}
	if entry.Formula != "" {
		formula, err := exact.Compile(entry.Formula)
		if err != nil {
			refuse("formula", err.Error())
			return
		}
		a.compiled = []*exact.Formula{formula}
	}
}

// depth returns how many formulas lie under an attribute. One that is met again on its own path counts as too deep.
func (v *Vocabulary) depth(name string, known map[string]int) int {
	if depth, ok := known[name]; ok {
		return depth
	}
	known[name] = maxDepth + 1
	depth := 0
	a, _ := v.Find(name)
	for _, formula := range a.compiled {
		for _, input := range formula.Names() {
			depth = max(depth, 1+v.depth(input, known))
		}
	}
	known[name] = depth
	return depth
}
