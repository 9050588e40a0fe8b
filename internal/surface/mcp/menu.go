package mcp

import (
	"context"
	"slices"
	"strings"

	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/skill"
)

const (
	// DefaultMenu is the menu of an operator who has set none.
	DefaultMenu = "research,documents,trading"
	// MaxTools is the most tools that some clients take.
	MaxTools = 128
)

// menu is the set of tools on offer, by name.
type menu struct {
	tools     map[string]bool
	hasSkills bool
}

// parseMenu reads a comma-separated list of tiers, tools, skills and "all", which is every tier.
// A word with a dot is taken for a skill unchecked, since it may be published later.
func (s *Server) parseMenu(ctx context.Context, list string) (*menu, error) {
	known := []string{"all"}
	for _, tier := range verb.Tiers {
		known = append(known, string(tier))
	}
	m := &menu{tools: map[string]bool{}}
	words := strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return r == ',' || r == ' ' })
	for _, v := range s.dispatcher.Verbs() {
		if v.Tier == "" {
			continue
		}
		known = append(known, v.Tool())
		if slices.ContainsFunc(words, func(word string) bool { return word == "all" || word == v.Tool() || v.InTier(verb.Tier(word)) }) {
			m.tools[v.Tool()] = true
		}
	}
	for _, word := range slices.DeleteFunc(words, func(word string) bool { return slices.Contains(known, word) }) {
		if !strings.Contains(word, ".") && (s.menu == nil || !s.menu.tools[word]) {
			builtIn, err := s.skills.Tools(ctx, "", func(name string) bool { return name == word })
			if err != nil {
				return nil, err
			}
			if len(builtIn) == 0 {
				return nil, fault.Invalid("unknown_tool", "%s is not a tier, a tool or a skill. %s", fault.Quote(word), fault.Suggest(word, known))
			}
		}
		m.tools[skill.ToolName(word)], m.hasSkills = true, true
	}
	if len(m.tools) > MaxTools {
		return nil, fault.Invalid("too_many_tools", "That is %d tools, and a menu holds %d.", len(m.tools), MaxTools)
	}
	return m, nil
}

// lists reports whether a tool is on both the operator's menu and the client's.
func (s *Server) lists(p *peer, name string) bool {
	return s.menu.tools[name] && (p.narrowed == nil || p.narrowed.tools[name])
}
