package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"assay/internal/platform/fault"
)

// root is the argument that holds a spec, and so the start of every fault's field.
const root = "spec"

var errTooLarge = fault.TooLarge("spec_too_large", "The spec is over the limit of %d KiB.", MaxBytes>>10).At(root)

// Options supply what a spec's text may leave to its surroundings.
type Options struct {
	// DefaultName names a spec that has no name. Without it a name is required.
	DefaultName string
	// Symbols returns the symbols in a dataset. Without it a universe must list its own.
	Symbols func(datasetID string) ([]string, error)
}

// Parse reads a spec from JSON, or from a JSON string that holds it. A malformed
// spec is refused as invalid_spec, with all of its faults.
func Parse(text []byte, options Options) (*Spec, error) {
	if len(text) > MaxBytes {
		return nil, errTooLarge
	}
	p := &parser{options: options}
	n, err := decode(text)
	if err == nil && n.kind == jsontext.KindString {
		n, err = decode([]byte(n.text))
	}
	s := defaults()
	switch {
	case errors.Is(err, errTooComplex):
		p.faults.Add(root, fmt.Sprintf("The spec is too large: %v.", errTooComplex), "List each symbol once, or give a dataset_id.")
	case err != nil:
		p.faults.Add(root, fmt.Sprintf("This is not valid JSON: %v.", err), "Send an object such as "+example+".")
	case p.isObject(n, root, example):
		p.all = s.fields()
		p.object(n, root, p.all)
		p.adopt(s)
		p.complete(s)
	}
	if p.outage != nil {
		return nil, p.outage
	}
	if err := p.faults.Err("invalid_spec"); err != nil {
		return nil, err
	}
	return s, nil
}

// Load reads a stored spec's canonical form. It skips the checks, which the spec
// passed once: a rule added since must not lock anyone out of an old run.
func Load(canonical []byte) (*Spec, error) {
	n, err := decode(canonical)
	if err != nil {
		return nil, fmt.Errorf("read a stored spec: %w", err)
	}
	s := defaults()
	p := &parser{all: s.fields()}
	p.object(n, root, p.all)
	if p.adopt(s); len(p.faults) > 0 {
		return nil, fmt.Errorf("read a stored spec: %s", p.faults[0])
	}
	return s, nil
}

// parser gathers the faults of one spec.
type parser struct {
	options Options
	// all holds the spec's top fields.
	all    []field
	faults fault.List
	// written holds the path of every field that was met, and strays the members that are no field.
	written []string
	strays  []stray
	// unread holds the fields that were written but could not be read. They get
	// no second fault for being absent.
	unread []string
	// unreadParams names the parameters that hold a stand-in, and references the fields that name a parameter.
	unreadParams []string
	references   []reference
	// outage is a failure that is no fault of the spec.
	outage error
}

// reject records that a field's content cannot be read.
func (p *parser) reject(path, message, suggestion string) {
	p.faults.Add(path, message, suggestion)
	p.unread = append(p.unread, path)
}

// excused reports whether a field, something in it or something around it could not be read.
func (p *parser) excused(path string) bool {
	within := func(inner, outer string) bool {
		rest, found := strings.CutPrefix(inner, outer)
		return found && (rest == "" || rest[0] == '.')
	}
	return slices.ContainsFunc(p.unread, func(unread string) bool { return within(path, unread) || within(unread, path) })
}

func (p *parser) isObject(n node, path, example string) bool {
	if n.kind != jsontext.KindBeginObject {
		p.reject(path, fmt.Sprintf("This must be an object, not %s.", n), "Write it like "+example+".")
	}
	return n.kind == jsontext.KindBeginObject
}

// members returns an object's members without the null ones, which count as
// absent, and refuses any name that key maps to an earlier one's.
func (p *parser) members(n node, path string, key func(string) string) []node {
	var members []node
	seen := make(map[string]bool, len(n.children))
	for _, member := range n.children {
		member.name = key(member.name)
		if seen[member.name] && len(p.faults) < maxFaults {
			p.faults.Add(join(path, member.name), "This is given twice.", "Keep one of them; join two conditions with and or with or.")
		} else if member.kind != jsontext.KindNull {
			members = append(members, member)
		}
		seen[member.name] = true
	}
	return members
}

// object reads each member as the field of its name, and sets the unknown ones aside.
func (p *parser) object(n node, path string, fields []field) {
	for _, member := range p.members(n, path, strings.TrimSpace) {
		if f, ok := find(fields, member.name); ok {
			p.written = append(p.written, join(path, f.name))
			f.read(p, member, join(path, f.name))
		} else if len(p.strays) < maxFaults {
			p.strays = append(p.strays, stray{member, path, fields})
		}
	}
}

func find(fields []field, name string) (field, bool) {
	i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
	if i < 0 {
		return field{}, false
	}
	return fields[i], true
}

// join extends a path by a name, which is cut short if it is too long to be a real one.
func join(path, name string) string { return fmt.Sprintf("%s.%.80s", path, name) }

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// fold removes the differences between stop_loss, stopLoss and "Stop loss".
func fold(name string) string { return separators.Replace(strings.ToLower(name)) }
