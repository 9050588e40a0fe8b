package verb

import (
	"encoding/json"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"assay/internal/platform/fault"
)

// Form reads JSON into a struct as a verb's arguments are read, by the same
// tags, for an argument whose shape depends on another argument.
type Form struct {
	kind  reflect.Type
	shape *shape
}

// FormOf returns the form of a struct type.
func FormOf(t reflect.Type) *Form { return &Form{kind: t, shape: shapeOf(t, "", nil)} }

// Schema describes the form.
func (f *Form) Schema() *jsonschema.Schema { return f.shape.schema(false) }

// Read returns a pointer to a new struct, and every fault. Field names the argument.
func (f *Form) Read(raw json.RawMessage, field string) (any, fault.List) {
	var faults fault.List
	value := reflect.New(f.kind)
	decoder{faults: &faults}.object(f.shape, raw, value.Elem(), field)
	return value.Interface(), faults
}
