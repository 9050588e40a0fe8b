// Package vocabulary gives one name to each statement line, however a filer words it,
// and defines ratios by formula. One vocabulary is built in, and packs add to it.
package vocabulary

import (
	"bytes"
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"assay/internal/documents/exact"
	"assay/internal/extract"
)

// Measure is the kind of unit that an attribute has.
type Measure string

// The measures. An attribute that states none is money.
const (
	Money    Measure = ""
	PerShare Measure = "per_share"
	Shares   Measure = "shares"
	// Percent is a ratio that people write as a percentage, and Ratio any other.
	Percent Measure = "percent"
	Ratio   Measure = "ratio"
	// anything is the measure of a pack's attribute.
	anything Measure = "any"
)

// Fits reports whether a fact's unit can be of this measure. An unstated unit can be of any.
func (m Measure) Fits(unit string) bool {
	switch {
	case unit == "" || m == anything:
		return true
	case m == PerShare:
		return strings.HasSuffix(unit, "/shares") || exact.IsCurrency(unit)
	case m == Shares:
		return unit == "shares"
	case m == Money:
		return exact.IsCurrency(unit)
	}
	return unit == exact.Pure
}

// Attribute is a statement line or a named formula.
type Attribute struct {
	Name string
	// Aliases name it in questions and in documents, and Labels only in documents. Where a
	// table has lines that match two of the aliases, the earlier alias is the attribute.
	Aliases, Labels []string
	// Otherwise is the attribute of the line that then loses, if it has one.
	Otherwise string
	// Concepts are its XBRL elements, the preferred one first.
	Concepts  []string
	Statement extract.Statement
	Measure   Measure
	// Outflow marks a cost or payment, which is positive in arithmetic however it is printed.
	Outflow bool
	// Formulas define it where it is not printed. The first whose inputs are all found is used.
	Formulas []string

	compiled []*exact.Formula
	// terms are those of the facts that are this attribute.
	terms []string
}

// Definitions returns the attribute's formulas.
func (a *Attribute) Definitions() []*exact.Formula { return a.compiled }

// Terms returns the terms under which the attribute's facts are stored.
func (a *Attribute) Terms() []string { return a.terms }

// Balance reports whether the attribute is measured on a day, and not over a period.
func (a *Attribute) Balance() bool { return a.Statement == extract.Balance }

// Computed reports whether the formula is to be preferred to a printed figure, which is rounded.
func (a *Attribute) Computed() bool {
	return len(a.compiled) > 0 && (a.Measure == Percent || a.Measure == Ratio)
}

// meaning is one attribute that a phrase can stand for.
type meaning struct {
	*Attribute
	// rank is the place of the alias or concept among the attribute's own.
	rank      int
	labelOnly bool
}

// Vocabulary is immutable.
type Vocabulary struct {
	byName    map[string]*Attribute
	byKey     map[string][]meaning
	byConcept map[string][]meaning
	// renamed holds the pack's attribute for each term that it claims.
	renamed map[string]string
}

//go:embed statements.yaml
var statements []byte

// Builtin returns the vocabulary of US GAAP and IFRS statements.
var Builtin = sync.OnceValue(func() *Vocabulary {
	var attributes []*Attribute
	decoder := yaml.NewDecoder(bytes.NewReader(statements))
	decoder.KnownFields(true)
	if err := decoder.Decode(&attributes); err != nil {
		panic(err)
	}
	v := &Vocabulary{byName: map[string]*Attribute{}, byKey: map[string][]meaning{}, byConcept: map[string][]meaning{}}
	for _, a := range attributes {
		v.byName[a.Name], a.terms = a, []string{termOf(a.Name)}
		for rank, pattern := range slices.Concat(a.Aliases, a.Labels) {
			for _, phrase := range expand(pattern) {
				key := Key(phrase)
				v.byKey[key] = append(v.byKey[key], meaning{a, rank, rank >= len(a.Aliases)})
			}
		}
		for rank, concept := range a.Concepts {
			v.byConcept[concept] = append(v.byConcept[concept], meaning{Attribute: a, rank: rank})
		}
		for _, text := range a.Formulas {
			formula, err := exact.Compile(text)
			if err != nil {
				panic(a.Name + ": " + err.Error())
			}
			a.compiled = append(a.compiled, formula)
		}
	}
	return v
})

// termOf returns the term of a built-in attribute, which no label's key can equal.
func termOf(name string) string { return "=" + name }

// IsNamed reports whether a term is a built-in attribute's.
func IsNamed(term string) bool { return strings.HasPrefix(term, "=") }

// Names lists the attributes in alphabetical order.
func (v *Vocabulary) Names() []string { return slices.Sorted(maps.Keys(v.byName)) }

// Named returns the attribute with exactly this name, or nil.
func (v *Vocabulary) Named(name string) *Attribute { return v.byName[name] }

// ByKey returns the attribute that people mean by a phrase's Key, or nil. Where
// the unit of the figure is known, it also takes the phrase as a document would use it.
func (v *Vocabulary) ByKey(key, unit string) *Attribute {
	for _, m := range v.byKey[key] {
		if m.Measure.Fits(unit) && (!m.labelOnly || unit != "") {
			return m.Attribute
		}
	}
	if a := v.byName[strings.ReplaceAll(key, " ", "_")]; a != nil || unit == "" {
		return a
	}
	return v.ByKey(key, "")
}

// Find returns the attribute that a name, an alias or an XBRL element stands for.
// For any other text it returns the attribute of the lines with that label.
func (v *Vocabulary) Find(text string) (a *Attribute, known bool) {
	text = strings.TrimSpace(text)
	if a := v.byName[strings.ToLower(text)]; a != nil {
		return a, true
	}
	if a := v.ByKey(Key(text), ""); a != nil {
		return a, true
	}
	if meanings := v.byConcept[element(text)]; meanings != nil {
		return v.byName[meanings[0].Name], true
	}
	if strings.Contains(text, ":") && !strings.Contains(text, " ") {
		text = Spaced(text)
	}
	return Line(text), false
}

// Line returns the attribute of the lines with a label that the vocabulary does not know.
func Line(label string) *Attribute {
	return &Attribute{Name: Name(label), Measure: anything, terms: []string{Key(label)}}
}

// Renamed returns the name that a pack gives to the facts stored under a term, or "".
func (v *Vocabulary) Renamed(term string) string { return v.renamed[term] }

// Related returns the words in which documents name an attribute and its inputs, for searching.
func (v *Vocabulary) Related(a *Attribute) (phrases []string, statements []extract.Statement) {
	if a.Statement != "" {
		for _, pattern := range a.Aliases[:min(len(a.Aliases), 3)] {
			phrases = append(phrases, strings.NewReplacer("{", " ", "}", " ", "|", " ").Replace(pattern))
		}
		return phrases, []extract.Statement{a.Statement}
	}
	if len(a.compiled) > 0 {
		for _, name := range a.compiled[0].Names() {
			if input := v.byName[name]; input != nil {
				more, in := v.Related(input)
				phrases, statements = append(phrases, more...), append(statements, in...)
			}
		}
	}
	return phrases, statements
}
