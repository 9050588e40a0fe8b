package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

const (
	// MaxBytes bounds a manifest.
	MaxBytes = 64 << 10
	// MaxDescribedBytes bounds the part that describe_skill shows, so that its reply stays small.
	MaxDescribedBytes = 11_000
)

var form = sync.OnceValue(func() *verb.Form { return verb.FormOf(reflect.TypeFor[Manifest]()) })

// Read reads a manifest from JSON or YAML, and returns every fault of its form.
// The faults of its steps are found when those are compiled.
func Read(text []byte) (*Manifest, fault.List) {
	var faults fault.List
	if len(text) > MaxBytes {
		faults.Add("manifest", fmt.Sprintf("It is over %d KiB.", MaxBytes>>10), "Split it into skills that call each other.")
		return nil, faults
	}
	raw, err := ToJSON(text)
	if err != nil {
		faults.Add("manifest", "This is not valid YAML or JSON: "+strings.TrimPrefix(err.Error(), "yaml: ")+".",
			"Indent with spaces, and put jq and text with {{ }}, a colon or a comma in quotes or after |.")
		return nil, faults
	}
	value, faults := form().Read(raw, "manifest")
	m := value.(*Manifest)
	m.check(&faults)
	return m, faults
}

// ToJSON converts YAML, in which a date stays the text that was typed.
func ToJSON(text []byte) (json.RawMessage, error) {
	if text = bytes.TrimPrefix(text, []byte("\ufeff")); json.Valid(text) {
		return text, nil
	}
	var document yaml.Node
	var value any
	err := yaml.Unmarshal(text, &document)
	if err == nil {
		err = asTyped(&document)
	}
	if err == nil {
		err = document.Decode(&value)
	}
	if err != nil {
		return nil, err
	}
	return verb.Marshal(value)
}

func asTyped(node *yaml.Node) error {
	// A number that JSON would not write so, such as the id 0700, is text too.
	if tag := node.ShortTag(); tag == "!!timestamp" || (tag == "!!int" || tag == "!!float") && !json.Valid([]byte(node.Value)) {
		node.Tag = "!!str"
	}
	for i, child := range node.Content {
		isMap := node.Kind == yaml.MappingNode
		if isMap && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Value != "<<" {
			child.Tag = "!!str"
		}
		if isMap && i%2 == 1 && node.Style == yaml.FlowStyle && child.ShortTag() == "!!null" && child.Value == "" {
			return fmt.Errorf("line %d: between { } a comma ends a value, or {{ }} is not in quotes", child.Line)
		}
		if err := asTyped(child); err != nil {
			return err
		}
	}
	return nil
}

func (m *Manifest) check(faults *fault.List) {
	checkWords(m.AssetClasses, AssetClasses, "manifest.asset_classes", faults)
	checkWords(m.Intents, Intents, "manifest.intents", faults)
	var names []string
	for i, column := range m.Columns {
		if slices.Contains(names, column.Name) {
			faults.Add(fmt.Sprintf("manifest.columns[%d].name", i), "There is already a column "+fault.Quote(column.Name)+".", "Rename it.")
		}
		if names = append(names, column.Name); m.AsOf != nil && m.AsOf.Column == column.Name && column.Type != "date" {
			faults.Add("manifest.as_of.column", "That column is not a date.", "Give it type: date.")
		}
	}
	switch {
	case m.AsOf == nil:
	case m.AsOf.Column == "" && !m.AsOf.InSteps:
		faults.Add("manifest.as_of", "It says nothing.", "Name the column that dates each row, or leave as_of out.")
	case m.AsOf.Column != "" && !slices.Contains(names, m.AsOf.Column):
		faults.Add("manifest.as_of.column", "There is no such column.", fault.Suggest(m.AsOf.Column, names))
	}
	m.checkInputs(faults)
	if shown, _ := verb.Marshal([]any{m.Description, m.Inputs, m.Columns, m.Example}); len(shown) > MaxDescribedBytes {
		faults.Add("manifest", fmt.Sprintf("Its description, inputs, columns and example take over %d bytes.", MaxDescribedBytes), "Shorten them.")
	}
}

func checkWords(words, known []string, field string, faults *fault.List) {
	for i, word := range words {
		if words[i] = strings.ToLower(word); !slices.Contains(known, words[i]) {
			faults.Add(fmt.Sprintf("%s[%d]", field, i), fault.Quote(word)+" is not one of the choices.", "Use one of: "+strings.Join(known, ", ")+".")
		}
	}
}
