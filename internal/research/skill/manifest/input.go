package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"assay/internal/platform/fault"
	"assay/internal/platform/lazy"
	"assay/internal/platform/verb"
)

// Symbol is a ticker as an input gives it, in capitals.
type Symbol string

// symbolPattern is wider than ticker.Valid, as any provider's spelling may be an input: _SPX, or NSE:INFY.
var symbolPattern = lazy.Regexp(`^[A-Z0-9^_][A-Z0-9.^=_/:&-]{0,39}$`)

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Symbol) UnmarshalText(text []byte) error {
	if *s = Symbol(strings.ToUpper(strings.TrimSpace(string(text)))); !symbolPattern().MatchString(string(*s)) {
		return errors.New("one ticker, such as AAPL, BRK-B or ^GSPC")
	}
	return nil
}

var inputTypes = map[string]reflect.Type{
	"text": reflect.TypeFor[*string](), "symbol": reflect.TypeFor[*Symbol](), "date": reflect.TypeFor[*verb.Day](),
	"number": reflect.TypeFor[*float64](), "integer": reflect.TypeFor[*int](), "boolean": reflect.TypeFor[*bool](),
	"list": reflect.TypeFor[[]string](), "symbols": reflect.TypeFor[[]Symbol](),
}

// ProviderInput is the input that a skill with several providers takes unasked, to use only one.
const ProviderInput = "provider"

// reserved are the names that an input cannot have, since a skill may be served as a tool.
var reserved = []string{ProviderInput, "workspace_id", "session_id", "idempotency_key"}

func (m *Manifest) checkInputs(faults *fault.List) {
	before, names := len(*faults), slices.Clone(reserved)
	for i, input := range m.Inputs {
		field := fmt.Sprintf("manifest.inputs[%d]", i)
		if slices.Contains(names, input.Name) {
			faults.Add(field+".name", "The name "+fault.Quote(input.Name)+" is taken.", "Choose another.")
		}
		names = append(names, input.Name)
		if _, err := regexp.Compile(input.Pattern); err != nil {
			faults.Add(field+".pattern", "This is not a regular expression: "+err.Error()+".", "")
		}
		if input.Enum != nil && (input.Type != "text" || strings.Contains(strings.Join(input.Enum, ""), ",")) {
			faults.Add(field+".enum", "Choices are for text, and hold no comma.", "")
		}
	}
	// The form can be built only from inputs that are sound.
	if len(*faults) > before || slices.ContainsFunc(*faults, func(f fault.Item) bool { return strings.HasPrefix(f.Field, "manifest.inputs") }) {
		return
	}
	if len(m.Sources) > 0 {
		_, found := m.Form().Read(m.Example, "manifest.example")
		*faults = append(*faults, found...)
	}
}

// Providers lists the providers of the manifest's sources, in order, once each.
func (m *Manifest) Providers() []string {
	var names []string
	for _, source := range m.Sources {
		name := source.Provider
		if name == "" && m.Provider != nil {
			name = m.Provider.Name
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Form returns the form that reads the skill's input.
func (m *Manifest) Form() *verb.Form {
	inputs := m.Inputs
	if providers := m.Providers(); len(providers) > 1 {
		inputs = append(slices.Clone(inputs), Input{Name: ProviderInput, Type: "text", Enum: providers, Doc: "Use only this one. By default they are tried in order."})
	}
	fields := make([]reflect.StructField, len(inputs))
	for i, input := range inputs {
		fields[i] = reflect.StructField{Name: "F" + strconv.Itoa(i), Type: inputTypes[input.Type], Tag: input.tag()}
	}
	return verb.FormOf(reflect.StructOf(fields))
}

// Bounds on an input that states none of its own.
const (
	maxTextBytes = 1000
	maxListItems = 500
)

func (in Input) tag() reflect.StructTag {
	tags := [][2]string{{"json", in.Name + ",omitempty"}, {"doc", in.Doc}, {"enum", strings.Join(in.Enum, ",")}, {"pattern", in.Pattern}}
	if in.Required {
		tags = append(tags, [2]string{"required", "true"})
	}
	if text, isText := in.Default.(string); isText && !slices.Contains([]string{"list", "symbols", "number", "integer", "boolean"}, in.Type) {
		tags = append(tags, [2]string{"default", text})
	} else if in.Default != nil {
		encoded, _ := json.Marshal(in.Default) // It came from JSON.
		tags = append(tags, [2]string{"default", string(encoded)})
	}
	if limit := map[string]float64{"text": maxTextBytes, "list": maxListItems, "symbols": maxListItems}[in.Type]; in.Max == nil && limit > 0 {
		in.Max = &limit
	}
	for name, bound := range map[string]*float64{"min": in.Min, "max": in.Max} {
		if bound != nil {
			tags = append(tags, [2]string{name, fmt.Sprint(*bound)})
		}
	}
	var tag strings.Builder
	for _, pair := range tags {
		if pair[1] != "" {
			fmt.Fprintf(&tag, "%s:%q ", pair[0], pair[1])
		}
	}
	return reflect.StructTag(tag.String())
}
