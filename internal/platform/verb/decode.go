package verb

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"assay/internal/platform/fault"
)

// maxFaults bounds the faults gathered from one call, so that a huge malformed list is refused quickly.
const maxFaults = 1000

// maxValues bounds the values in a call's lists and objects. Each takes far more memory than its text does.
const maxValues = 200_000

// decoder fills Go values from JSON and gathers every fault on the way.
type decoder struct {
	faults *fault.List
	// counted is true inside a value that has been found to hold few enough.
	counted bool
}

type members = map[string]json.RawMessage

var kindPhrase = map[string]string{
	"string": "text", "boolean": "true or false", "integer": "a whole number",
	"number": "a number", "array": "a list", "object": "an object",
}

func (d decoder) mismatch(path string, raw []byte, wanted string) {
	d.faults.Add(path, fmt.Sprintf("%s is not %s.", fault.Quote(string(unwrap(raw))), wanted), "Send "+wanted+".")
}

// unwrap returns the text inside a JSON string, and any other value as it is.
func unwrap(raw []byte) []byte {
	var text string
	if len(raw) == 0 || raw[0] != '"' || json.Unmarshal(raw, &text) != nil {
		return raw
	}
	return bytes.TrimSpace([]byte(text))
}

// absent reports whether a value stands for none. Clients fill optional fields with null or "".
func absent(raw []byte) bool { return len(raw) == 0 || string(raw) == "null" || string(raw) == `""` }

// fewEnough reports whether JSON has few enough values to be decoded, which it finds out without keeping any.
// Inner is raw, or else the JSON in the string that raw is, which counted as one value around it.
func (d decoder) fewEnough(raw, inner []byte, path string) bool {
	if len(inner) < 2*maxValues || d.counted && raw[0] != '"' {
		return true
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(inner), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for values := 0; values <= maxValues; {
		token, err := tokens.ReadToken()
		if err != nil {
			return true // It has ended, or else decoding will say what is wrong.
		}
		inside, read := tokens.StackIndex(tokens.StackDepth())
		if kind := token.Kind(); kind != '}' && kind != ']' && (inside != '{' || read%2 == 0) {
			values++
		}
	}
	d.faults.Add(path, fmt.Sprintf("This has over %d values.", maxValues), "Send fewer at a time, or a table as CSV text or an upload.")
	return false
}

func (d decoder) members(raw []byte, path string) (members, bool) {
	found := members{}
	if raw = bytes.TrimSpace(raw); absent(raw) {
		return found, true
	}
	inner := unwrap(raw)
	if !d.fewEnough(raw, inner, path) {
		return nil, false
	}
	if err := json.Unmarshal(inner, &found); err != nil {
		if len(inner) > 0 && inner[0] == '{' {
			d.faults.Add(path, "This is not valid JSON: "+err.Error()+".", "Send one JSON object.")
		} else {
			d.mismatch(path, raw, "a JSON object")
		}
		return nil, false
	}
	return found, true
}

// fields fills a struct and removes from found the members that it used.
func (d decoder) fields(s *shape, found members, target reflect.Value, prefix string) {
	d.counted = true
	for _, f := range s.fields {
		raw := found[f.name]
		delete(found, f.name)
		switch {
		case !absent(raw):
			d.value(f.shape, raw, target.FieldByIndex(f.index), prefix+f.name)
		case f.fallback != "":
			d.value(f.shape, f.defaultJSON(), target.FieldByIndex(f.index), prefix+f.name)
		case f.required:
			d.faults.Add(prefix+f.name, "This is required.", strings.TrimSpace("Add it. "+firstSentence(f.doc)))
		}
	}
}

func firstSentence(doc string) string {
	if end := strings.Index(doc, ". "); end >= 0 {
		return doc[:end+1]
	}
	return doc
}

func (d decoder) unknown(found members, prefix string, known ...[]field) {
	for _, name := range slices.Sorted(maps.Keys(found)) {
		if len(*d.faults) < maxFaults && string(found[name]) != "null" {
			d.faults.Add(prefix+strings.Trim(fault.Quote(name), `"`), "There is no such argument.",
				fault.Suggest(name, names(slices.Concat(known...))))
		}
	}
}

func (d decoder) value(s *shape, raw []byte, target reflect.Value, path string) {
	if len(*d.faults) >= maxFaults {
		return
	}
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	switch {
	case s.kind == "string" && (!s.opaque || isText(target)):
		d.text(s, raw, target, path)
	case s.opaque:
		d.opaque(s, raw, target, path)
	case s.kind == "boolean":
		word := strings.ToLower(string(unwrap(raw)))
		if word != "true" && word != "false" {
			d.mismatch(path, raw, kindPhrase[s.kind])
		}
		target.SetBool(word == "true")
	case s.kind == "integer", s.kind == "number":
		d.number(s, raw, target, path)
	case s.kind == "array":
		d.list(s, raw, target, path)
	default:
		d.object(s, raw, target, path)
	}
}

func isText(target reflect.Value) bool {
	_, ok := target.Addr().Interface().(encoding.TextUnmarshaler)
	return ok
}

func (d decoder) opaque(s *shape, raw []byte, target reflect.Value, path string) {
	if inner := unwrap(raw); s.kind != "" && s.kind != "string" && json.Valid(inner) {
		raw = inner
	}
	if err := json.Unmarshal(raw, target.Addr().Interface()); err != nil {
		d.faults.Add(path, "This cannot be read: "+err.Error()+".", "")
	}
}

func (d decoder) text(s *shape, raw []byte, target reflect.Value, path string) {
	// A bare number is taken as typed: tickers such as 7203 and cursors arrive that way.
	text := string(raw)
	if isNumber := raw[0] == '-' || raw[0] >= '0' && raw[0] <= '9'; !isNumber && json.Unmarshal(raw, &text) != nil {
		d.mismatch(path, raw, kindPhrase[s.kind])
		return
	}
	if !d.within(s, float64(len(text)), path, " bytes") {
		return
	}
	if s.pattern != nil && !s.pattern.MatchString(text) {
		d.faults.Add(path, fault.Quote(text)+" is not of the right form.", "It must match "+s.pattern.String()+".")
		return
	}
	if s.enum != nil {
		i := slices.IndexFunc(s.enum, func(choice string) bool { return strings.EqualFold(choice, strings.TrimSpace(text)) })
		if i < 0 {
			d.faults.Add(path, fault.Quote(text)+" is not one of the choices.", "Use one of: "+strings.Join(s.enum, ", ")+".")
			return
		}
		text = s.enum[i]
	}
	if reader, ok := target.Addr().Interface().(encoding.TextUnmarshaler); !ok {
		target.SetString(text)
	} else if err := reader.UnmarshalText([]byte(text)); err != nil {
		// The error of an argument's type completes "is not …".
		d.mismatch(path, raw, err.Error())
	}
}

func (d decoder) number(s *shape, raw []byte, target reflect.Value, path string) {
	n, err := strconv.ParseFloat(string(unwrap(raw)), 64)
	whole := n == math.Trunc(n) && math.Abs(n) <= 1<<53
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) || s.kind == "integer" && !whole {
		d.mismatch(path, raw, kindPhrase[s.kind])
		return
	}
	if !d.within(s, n, path, "") {
		return
	}
	switch {
	case target.CanFloat():
		target.SetFloat(n)
	case target.CanInt() && !target.OverflowInt(int64(n)):
		target.SetInt(int64(n))
	case target.CanUint() && n >= 0 && !target.OverflowUint(uint64(n)):
		target.SetUint(uint64(n))
	default:
		d.mismatch(path, raw, "a number in range")
	}
}

func (d decoder) within(s *shape, n float64, path, unit string) bool {
	plain := func(x float64) string { return strconv.FormatFloat(x, 'g', 15, 64) + unit }
	switch {
	case s.min != nil && n < *s.min:
		d.faults.Add(path, plain(n)+" is too little.", "The least is "+plain(*s.min)+".")
	case s.max != nil && n > *s.max:
		d.faults.Add(path, plain(n)+" is too much.", "The most is "+plain(*s.max)+".")
	default:
		return true
	}
	return false
}

func (d decoder) list(s *shape, raw []byte, target reflect.Value, path string) {
	// One item stands for a list of one.
	items := []json.RawMessage{raw}
	if inner := unwrap(raw); len(inner) > 0 && inner[0] == '[' {
		if items = nil; !d.fewEnough(raw, inner, path) {
			return
		}
		if json.Unmarshal(inner, &items) != nil {
			d.mismatch(path, raw, kindPhrase[s.kind])
			return
		}
	}
	if !d.within(s, float64(len(items)), path, " items") {
		return
	}
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		d.item(s.element, item, target.Index(i), fmt.Sprintf("%s[%d]", path, i))
	}
}

// item decodes a member of a list or a map, where null cannot mean "leave it out".
func (d decoder) item(s *shape, raw []byte, target reflect.Value, path string) {
	if string(raw) == "null" && s.kind != "" && len(*d.faults) < maxFaults {
		d.mismatch(path, raw, kindPhrase[s.kind])
		return
	}
	d.value(s, raw, target, path)
}

func (d decoder) object(s *shape, raw []byte, target reflect.Value, path string) {
	found, ok := d.members(raw, path)
	if !ok {
		return
	}
	if target.Kind() == reflect.Struct {
		d.fields(s, found, target, path+".")
		d.unknown(found, path+".", s.fields)
		return
	}
	target.Set(reflect.MakeMap(target.Type()))
	for _, name := range slices.Sorted(maps.Keys(found)) {
		item := reflect.New(target.Type().Elem()).Elem()
		d.item(s.element, found[name], item, path+"."+strings.Trim(fault.Quote(name), `"`))
		target.SetMapIndex(reflect.ValueOf(name).Convert(target.Type().Key()), item)
	}
}
