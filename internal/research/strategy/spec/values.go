package spec

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"assay/internal/engine/formula"
	"assay/internal/engine/series"
	"assay/internal/platform/fault"
)

// scalar returns a value that is written as one piece of text. An empty text counts as absent.
func scalar(schema func() object, example string, read func(p *parser, n node, path string)) value {
	return value{schema: schema, read: func(p *parser, n node, path string) {
		switch {
		case !n.scalar():
			p.reject(path, fmt.Sprintf("This must be a single value, not %s.", n), "Write it like "+example+".")
		case strings.TrimSpace(n.text) != "":
			read(p, n, path)
		}
	}}
}

func typed(name string) func() object { return func() object { return object{"type": name} } }

func version() value {
	return scalar(func() object { return object{"enum": []string{Version}} }, `"1.0"`, func(p *parser, n node, path string) {
		if v, ok := parseNumber(n.text); !ok || v != 1 {
			p.reject(path, fmt.Sprintf("There is no version %s of the spec.", n), `Write "1.0".`)
		}
	})
}

// plainSpaces replaces the no-break spaces that come with text copied from a page.
func plainSpaces(text string) string { return strings.ReplaceAll(text, "\u00a0", " ") }

// Tidy returns text as a spec stores it, so that two names that look the same are the same.
func Tidy(text string) string { return norm.NFC.String(strings.TrimSpace(plainSpaces(text))) }

// prose is free text, on one line unless it is a paragraph.
func prose(into *string, limit int, paragraph bool) value {
	schema := func() object { return object{"type": "string", "maxLength": limit} }
	return scalar(schema, `"golden-cross"`, func(p *parser, n node, path string) {
		text := Tidy(n.text)
		control := func(r rune) bool { return unicode.IsControl(r) && (!paragraph || !unicode.IsSpace(r)) }
		switch length := utf8.RuneCountInString(text); {
		case length > limit:
			p.reject(path, fmt.Sprintf("This has %d characters.", length), fmt.Sprintf("Shorten it to %d.", limit))
		case strings.ContainsFunc(text, control):
			p.reject(path, "This holds a control character.", "Write plain text, and a name on one line.")
		default:
			*into = text
		}
	})
}

// formulaText keeps a formula untrimmed until it is checked, so that a fault's column counts from what was sent.
func formulaText(into *string) value {
	schema := func() object { return object{"type": "string", "maxLength": formula.MaxLength} }
	return scalar(schema, `"close > sma(close, 50) and rsi(close, 14) < 70"`, func(_ *parser, n node, _ string) { *into = plainSpaces(n.text) })
}

func interval(into *string) value {
	return scalar(typed("string"), `"1d"`, func(p *parser, n node, path string) {
		parsed, err := series.ParseInterval(n.text)
		if err != nil {
			p.reject(path, fmt.Sprintf("%s is not an interval.", n), "Write a count and a unit, such as 1m, 15m, 1h, 1d, 1w or 1mo.")
		}
		*into = string(parsed)
	})
}

func choice[T ~string](into *string, choices ...T) value {
	names := make([]string, len(choices))
	for i, c := range choices {
		names[i] = string(c)
	}
	schema := func() object { return object{"enum": names, "default": *into} }
	return scalar(schema, fmt.Sprintf("%q", *into), func(p *parser, n node, path string) {
		if i := slices.IndexFunc(names, func(name string) bool { return fold(name) == fold(n.text) }); i >= 0 {
			*into = names[i]
			return
		}
		suggestion := "Use one of: " + strings.Join(names, ", ") + "."
		if near := fault.Nearest(n.text, names); near != "" {
			suggestion = fmt.Sprintf("Did you mean %q? %s", near, suggestion)
		}
		p.faults.Add(path, fmt.Sprintf("%s is not one of the choices.", n), suggestion)
	})
}

func boolean(into *bool) value {
	schema := func() object { return object{"type": "boolean", "default": *into} }
	return scalar(schema, "true", func(p *parser, n node, path string) {
		switch fold(n.text) {
		case "true", "yes", "on":
			*into = true
		case "false", "no", "off":
			*into = false
		default:
			p.reject(path, fmt.Sprintf("%s is neither true nor false.", n), "Write true or false.")
		}
	})
}

// section is an object with fixed fields.
func section(fields []field) value {
	return value{members: fields, schema: func() object { return objectSchema(fields) }, read: func(p *parser, n node, path string) {
		if n = n.unwrapped(); p.isObject(n, path, fmt.Sprintf("{%q: …}", fields[0].name)) {
			p.object(n, path, fields)
		}
	}}
}

// rules is a section that is either there or not. It is filled in over its defaults.
func rules[T any](into **T, content *T, fields func(*T) []field) value {
	v := section(fields(content))
	read := v.read
	v.read = func(p *parser, n node, path string) {
		// Clients fill the unused kinds of rules with an object that holds nothing.
		if n.kind != jsontext.KindBeginObject || slices.ContainsFunc(n.children, func(c node) bool { return c.kind != jsontext.KindNull }) {
			*into = content
			read(p, n, path)
		}
	}
	return v
}

func params(into *map[string]float64) value {
	schema := func() object {
		return object{"type": "object", "maxProperties": MaxParams, "additionalProperties": object{"type": "number"}}
	}
	return value{schema: schema, read: func(p *parser, n node, path string) {
		if n = n.unwrapped(); !p.isObject(n, path, `{"fast": 20, "slow": 50}`) {
			return
		}
		if len(n.children) > MaxParams {
			p.reject(path, fmt.Sprintf("There are %d parameters.", len(n.children)), fmt.Sprintf("Keep at most %d.", MaxParams))
			return
		}
		*into = map[string]float64{}
		for _, member := range p.members(n, path, strings.TrimSpace) {
			value, ok := parseNumber(member.text)
			if !ok || !member.scalar() {
				suggestion := "Write one plain number, such as 20, or 0.05 for 5%."
				if member.kind == jsontext.KindBeginArray {
					suggestion = "Write one number here; a sweep tries several."
				}
				p.reject(join(path, member.name), fmt.Sprintf("This must be a number, not %s.", member), suggestion)
				p.unreadParams = append(p.unreadParams, member.name)
				value = standIn
			}
			(*into)[member.name] = value
		}
	}}
}

// standIn takes the place of a parameter that cannot be read. It suits any window, so the formulas can still be checked.
const standIn = 14
