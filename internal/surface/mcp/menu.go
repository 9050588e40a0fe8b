package mcp

import (
	"slices"
	"strings"

	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

// DefaultMenu is the menu of an operator who has set none.
const DefaultMenu = "research,documents,trading"

// Menu is the set of tools on offer, by name.
type Menu map[string]bool

// ParseMenu reads a comma-separated list of tiers, tools and "all".
func ParseMenu(list string, verbs []*verb.Verb) (Menu, error) {
	known := []string{"all"}
	for _, tier := range verb.Tiers {
		known = append(known, string(tier))
	}
	menu := Menu{}
	words := strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return r == ',' || r == ' ' })
	for _, v := range verbs {
		if v.Tier != "" {
			known = append(known, v.Name)
			menu[v.Name] = slices.Contains(words, "all") || slices.Contains(words, string(v.Tier)) || slices.Contains(words, v.Name)
		}
	}
	for _, word := range words {
		if !slices.Contains(known, word) {
			return nil, fault.Invalid("unknown_tool", "%s is neither a tier nor a tool. %s", fault.Quote(word), fault.Suggest(word, known))
		}
	}
	return menu, nil
}
