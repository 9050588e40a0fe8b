package verb

import (
	"encoding"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// shape describes a Go type as JSON. Schemas and the decoder both read it, so they cannot disagree.
type shape struct {
	// kind is a JSON Schema type, or empty for any value.
	kind string
	// opaque marks a type that reads and writes its own JSON.
	opaque   bool
	nullable bool
	enum     []string
	min, max *float64
	pattern  *regexp.Regexp
	fields   []field
	// element is the shape of a list's items or a map's values.
	element *shape
}

type field struct {
	*shape
	name, doc, fallback string
	required            bool
	// about marks the id of what a reply is about, where the order of Subjects would choose another.
	about bool
	index []int
}

// typed is implemented by a type with its own JSON form, to name that form's JSON Schema type.
type typed interface{ JSONType() string }

func shapeOf(t reflect.Type, tag reflect.StructTag, parents []reflect.Type) *shape {
	s := &shape{min: bound(tag, "min"), max: bound(tag, "max")}
	if t.Kind() == reflect.Pointer {
		t, s.nullable = t.Elem(), true
	}
	if enum := tag.Get("enum"); enum != "" {
		s.enum = strings.Split(enum, ",")
	}
	if pattern := tag.Get("pattern"); pattern != "" {
		s.pattern = regexp.MustCompile(pattern)
	}
	switch value := reflect.New(t).Interface().(type) {
	case *json.RawMessage:
		s.kind, s.opaque = "object", true
	case typed:
		s.kind, s.opaque, s.nullable = value.JSONType(), true, true
	case encoding.TextUnmarshaler:
		s.kind, s.opaque = "string", true
	case json.Unmarshaler, json.Marshaler:
		s.opaque = true
	default:
		if !slices.Contains(parents, t) {
			s.describe(t, append(parents, t))
		}
	}
	return s
}

func (s *shape) describe(t reflect.Type, parents []reflect.Type) {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String:
		s.kind = "string"
	case t.Kind() == reflect.Bool:
		s.kind = "boolean"
	case zero.CanInt(), zero.CanUint():
		s.kind = "integer"
	case zero.CanFloat():
		s.kind = "number"
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		s.kind, s.element = "array", shapeOf(t.Elem(), "", parents)
	case t.Kind() == reflect.Map:
		s.kind, s.element = "object", shapeOf(t.Elem(), "", parents)
	case t.Kind() == reflect.Struct:
		s.kind, s.fields = "object", fieldsOf(t, parents)
	default:
		s.opaque = true
	}
}

func fieldsOf(t reflect.Type, parents []reflect.Type) []field {
	var fields []field
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && name == "":
			for _, inner := range shapeOf(f.Type, "", parents).fields {
				inner.index = slices.Concat(f.Index, inner.index)
				fields = append(fields, inner)
			}
		case f.IsExported() && name != "" && name != "-":
			fields = append(fields, field{
				shape: shapeOf(f.Type, f.Tag, parents), name: name, index: f.Index,
				doc: f.Tag.Get("doc"), fallback: f.Tag.Get("default"), required: f.Tag.Get("required") == "true", about: f.Tag.Get("about") == "true",
			})
		}
	}
	return fields
}

func bound(tag reflect.StructTag, key string) *float64 {
	text, ok := tag.Lookup(key)
	if !ok {
		return nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic("verb: the tag " + key + " is not a number: " + string(tag))
	}
	return &value
}

func names(fields []field) []string {
	out := make([]string, len(fields))
	for i, f := range fields {
		out[i] = f.name
	}
	return out
}

func (s *shape) has(name string) bool {
	return slices.ContainsFunc(s.fields, func(f field) bool { return f.name == name })
}
