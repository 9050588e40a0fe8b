package spec

import (
	"fmt"
	"maps"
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
	if err != nil {
		p.faults.Add(root, fmt.Sprintf("This is not valid JSON: %v.", err), "Send an object such as "+example+".")
	} else if p.isObject(n, root, example) {
		p.all = s.fields()
		p.object(n, root, p.all)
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
	if p.object(n, root, p.all); len(p.faults) > 0 {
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
	return slices.ContainsFunc(p.unread, func(unread string) bool {
		return strings.HasPrefix(path+".", unread+".") || strings.HasPrefix(unread, path+".")
	})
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

// object reads each member as the field of its name. A misnamed or misplaced
// member is read as the field that was meant, so that its own faults come in the
// same reply.
func (p *parser) object(n node, path string, fields []field) {
	members := p.members(n, path, strings.TrimSpace)
	for _, member := range members {
		if len(p.faults) >= maxFaults {
			return
		}
		if f, ok := find(fields, member.name); ok {
			f.read(p, member, join(path, f.name))
			continue
		}
		meant, suggestion := p.guess(member, path, fields)
		p.faults.Add(join(path, member.name), fmt.Sprintf("%s is not a field here.", fault.Quote(member.name)), suggestion)
		if f, ok := find(fields, strings.TrimPrefix(meant, path+".")); ok {
			if !slices.ContainsFunc(members, func(m node) bool { return m.name == f.name }) {
				f.read(p, member, meant)
			}
		} else if meant != "" {
			p.unread = append(p.unread, meant)
		}
	}
}

// guess returns the path of the field that an unknown member most likely means,
// if there is one, and what to do about it.
func (p *parser) guess(member node, path string, fields []field) (meant, suggestion string) {
	folded := fold(member.name)
	if advice, ok := elsewhere[folded]; ok {
		return "", advice
	}
	var here []string
	places := map[string]string{}
	for _, top := range p.all {
		for _, inner := range append([]field{top}, top.members...) {
			if _, taken := places[fold(inner.name)]; !taken {
				places[fold(inner.name)] = join(root, strings.TrimPrefix(top.name+"."+inner.name, inner.name+"."))
			}
		}
	}
	for _, f := range fields {
		here, places[fold(f.name)] = append(here, f.name), join(path, f.name)
	}

	switch near := fault.Nearest(member.name, here); {
	case places[folded] != "":
		meant = places[folded]
	case synonyms[folded] != "":
		meant = join(root, synonyms[folded])
	case near != "":
		meant = join(path, near)
	default:
		meant = places[fault.Nearest(folded, slices.Sorted(maps.Keys(places)))]
	}
	if meant == "" || meant == path {
		return "", "Remove it, or use one of: " + strings.Join(here, ", ") + ". Numbers of your own belong in params."
	}
	dot := strings.LastIndexByte(meant, '.')
	parent, name := meant[:dot], meant[dot+1:]
	switch {
	case parent == path:
		suggestion = fmt.Sprintf("Did you mean %q?", name)
	case name == "rebalance" || name == "weights":
		suggestion = fmt.Sprintf("%q belongs inside rank or allocate.", name)
	case parent == root:
		suggestion = fmt.Sprintf("Move it to the top level of the spec, as %q.", name)
	default:
		suggestion = fmt.Sprintf("Move it into %s, as %q.", strings.TrimPrefix(parent, root+"."), name)
	}
	if strings.HasSuffix(name, "_bps") && !strings.HasSuffix(folded, "bps") {
		suggestion += " It is in basis points: 5 is 0.05%."
	}
	return meant, suggestion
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
