package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"assay/internal/platform/fault"
	"assay/internal/research/market"
)

// datasetPrefix begins a dataset's id and no symbol.
const datasetPrefix = "ds_"

// symbol reads a symbol in its stored spelling, or returns "".
func (p *parser) symbol(n node, path string) string {
	if !n.scalar() {
		p.reject(path, fmt.Sprintf("This must be a symbol, not %s.", n), `Write it in quotes, like "AAPL".`)
		return ""
	}
	name := market.Symbol(n.text)
	if name == "" || len(name) > maxSymbolBytes || strings.ContainsFunc(name, func(r rune) bool { return r == ',' || unicode.IsControl(r) }) {
		p.reject(path, fmt.Sprintf("%s is not a symbol.", n), `Write each symbol on its own, as it was imported, like ["AAPL", "MSFT"].`)
		return ""
	}
	return name
}

func symbol(into *string) value {
	return scalar(typed("string"), `"SPY"`, func(p *parser, n node, path string) { *into = p.symbol(n, path) })
}

func universe(into *[]string) value {
	schema := func() object {
		return object{"oneOf": []object{
			{"type": "array", "items": object{"type": "string"}, "minItems": 1, "maxItems": MaxSymbols},
			{"type": "object", "properties": object{"dataset_id": object{"type": "string"}}, "required": []string{"dataset_id"}, "additionalProperties": false},
		}}
	}
	return value{schema: schema, read: func(p *parser, n node, path string) {
		var symbols []string
		for i, item := range p.listed(n.unwrapped(), path) {
			if len(p.faults) < maxFaults {
				symbols = append(symbols, p.symbol(item, fmt.Sprintf("%s[%d]", path, i)))
			}
		}
		slices.Sort(symbols)
		if *into = slices.Compact(symbols); len(*into) > MaxSymbols {
			p.reject(path, fmt.Sprintf("There are %d symbols.", len(*into)), fmt.Sprintf("Keep at most %d.", MaxSymbols))
		}
	}}
}

// listed returns the items of a universe: a list, a dataset, or symbols in one text with commas between.
func (p *parser) listed(n node, path string) []node {
	var names []string
	switch {
	case n.kind == jsontext.KindBeginArray:
		return n.children
	case n.kind == jsontext.KindBeginObject && len(n.children) == 1 && n.children[0].name == "dataset_id" && n.children[0].scalar():
		names = p.dataset(n.children[0].text, path)
	case n.kind == jsontext.KindBeginObject:
		p.reject(path, "This must be a list of symbols, or name a dataset.", `Write ["AAPL", "MSFT"], or {"dataset_id": "ds_…"}.`)
	case strings.HasPrefix(n.text, datasetPrefix):
		names = p.dataset(n.text, path)
	default:
		names = strings.FieldsFunc(n.text, func(r rune) bool { return r == ',' })
	}
	items := make([]node, len(names))
	for i, name := range names {
		items[i] = node{kind: jsontext.KindString, text: name}
	}
	return items
}

func (p *parser) dataset(id, path string) []string {
	const suggestion = "Give the dataset_id of a result with a symbol column, or list the symbols."
	if p.options.Symbols == nil {
		p.reject(path, "A dataset cannot be read here.", "List the symbols.")
		return nil
	}
	symbols, err := p.options.Symbols(strings.TrimSpace(id))
	switch {
	case err == nil:
	case fault.From(err).Status >= 500:
		p.outage = err
	default:
		p.reject(path, fault.From(err).Message, suggestion)
	}
	return symbols
}

func weights(into *map[string]Weight) value {
	schema := func() object {
		return object{"type": "object", "minProperties": 1, "additionalProperties": object{"type": []string{"number", "string"}}}
	}
	return value{schema: schema, read: func(p *parser, n node, path string) {
		if n = n.unwrapped(); !p.isObject(n, path, `{"SPY": 0.6, "AGG": 0.4}`) {
			return
		}
		if len(n.children) > MaxSymbols {
			p.reject(path, fmt.Sprintf("There are %d symbols.", len(n.children)), fmt.Sprintf("Keep at most %d.", MaxSymbols))
			return
		}
		*into = map[string]Weight{}
		for _, member := range p.members(n, path, market.Symbol) {
			at := join(path, member.name)
			name := p.symbol(node{kind: jsontext.KindString, text: member.name}, at)
			if !member.scalar() {
				p.reject(at, fmt.Sprintf("This must be a number or a formula, not %s.", member), "Write a fraction of equity, such as 0.6.")
			} else if v, ok := parseNumber(member.text); ok {
				(*into)[name] = Weight{Value: v}
			} else if v, ok := parsePercent(member.text); ok {
				(*into)[name] = Weight{Value: v}
			} else if strings.TrimSpace(member.text) != "" {
				(*into)[name] = Weight{Formula: plainSpaces(member.text)}
			}
		}
		delete(*into, "")
	}}
}

func (a *Allocate) symbols() []string { return slices.Sorted(maps.Keys(a.Weights)) }
