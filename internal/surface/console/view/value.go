// Package view turns verbs' replies into what templates show: formatted
// figures, tables, charts and differences. All of it is plain text and data,
// which the templates escape; nothing here makes HTML.
package view

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Record is a JSON object.
type Record = map[string]any

// lenient reads whatever a caller may have sent and the audit trail has kept.
var lenient = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// Read decodes a JSON object. Anything else gives nil.
func Read(body []byte) (r Record) {
	if jsonv2.Unmarshal(body, &r, lenient) != nil {
		return nil
	}
	return r
}

// Member returns a member of a JSON object as it was written, or nil.
func Member(body []byte, name string) json.RawMessage {
	for _, m := range members(body) {
		if m.name == name {
			return m.value
		}
	}
	return nil
}

type member struct {
	name  string
	value json.RawMessage
}

// members returns an object's members in their order. Of one that is cut short it returns those that are whole.
func members(body []byte) (found []member) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), lenient)
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil
	}
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil || decoder.InputOffset() == int64(len(body)) {
			break // A number at the very end may have lost digits.
		}
		found = append(found, member{name, json.RawMessage(value.Clone())})
	}
	return found
}

// Object returns a value that is an object, or nil.
func Object(value any) Record {
	r, _ := value.(Record)
	return r
}

// Records returns the objects of a list.
func Records(value any) (records []Record) {
	if records, ok := value.([]Record); ok {
		return records
	}
	items, _ := value.([]any)
	for _, item := range items {
		if r, ok := item.(Record); ok {
			records = append(records, r)
		}
	}
	return records
}

// Text returns a value as plain text. Nothing gives "".
func Text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// Number returns a number, or a decimal written as text. Anything else gives NaN.
func Number(value any) float64 {
	if n, ok := value.(float64); ok {
		return n
	}
	if n, err := strconv.ParseFloat(Text(value), 64); err == nil {
		return n
	}
	return math.NaN()
}

// CallerID returns the credential's id in an owner, which may go on to name principals.
func CallerID(owner any) string {
	id, _, _ := strings.Cut(Text(owner), " ")
	return id
}

// Indent lays JSON out for reading.
func Indent(body []byte) string {
	var out bytes.Buffer
	if json.Indent(&out, body, "", "  ") != nil {
		return string(body)
	}
	return out.String()
}
