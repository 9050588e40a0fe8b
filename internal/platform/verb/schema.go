package verb

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"
)

// InputSchema describes the verb's arguments in the plain subset of JSON
// Schema that every client takes: no references, unions or bare true.
func (v *Verb) InputSchema() *jsonschema.Schema {
	root := shape{kind: "object", fields: slices.Concat(v.input().fields, v.common())}
	return root.schema(false)
}

// OutputSchema describes the verb's reply.
func (v *Verb) OutputSchema() *jsonschema.Schema {
	root := shape{kind: "object", fields: slices.Clone(v.output().fields)}
	for _, name := range []string{"workspace_id", "session_id", "as_of", PageMember} {
		if !root.has(name) && (name != PageMember || v.Tier != "") {
			root.fields = append(root.fields, field{name: name, shape: &shape{kind: "string"}})
		}
	}
	return root.schema(true)
}

func (s *shape) schema(output bool) *jsonschema.Schema {
	out := &jsonschema.Schema{Type: s.kind}
	switch {
	case s.kind == "", output && s.opaque && s.kind == "object":
		// An empty schema would be written as true.
		return &jsonschema.Schema{Description: "Any JSON value."}
	case output && (s.nullable || s.element != nil):
		out.Type, out.Types = "", []string{s.kind, "null"}
	case s.kind == "integer", s.kind == "number":
		out.Minimum, out.Maximum = s.min, s.max
	}
	if s.pattern != nil {
		out.Pattern = s.pattern.String()
	}
	for _, choice := range s.enum {
		out.Enum = append(out.Enum, choice)
	}
	if s.kind == "array" {
		out.Items = s.element.schema(output)
	} else if s.element != nil && s.element.kind != "" {
		out.AdditionalProperties = s.element.schema(output)
	}
	if len(s.fields) > 0 {
		out.Properties = map[string]*jsonschema.Schema{}
	}
	for _, f := range s.fields {
		property := f.schema(output)
		if f.doc != "" {
			property.Description = f.doc
		}
		if f.fallback != "" {
			property.Default = f.defaultJSON()
		}
		if f.required {
			out.Required = append(out.Required, f.name)
		}
		out.Properties[f.name] = property
		out.PropertyOrder = append(out.PropertyOrder, f.name)
	}
	return out
}

func (f field) defaultJSON() json.RawMessage {
	if f.kind == "string" {
		return json.RawMessage(strconv.Quote(f.fallback))
	}
	return json.RawMessage(f.fallback)
}
