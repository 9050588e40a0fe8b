package skill

import (
	"context"
	"slices"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/skill/manifest"
	"assay/internal/research/skill/search"
)

type searchInput struct {
	Query      string `json:"query" max:"2000" doc:"What you need, in plain words. Empty lists all."`
	AssetClass string `json:"asset_class" max:"100" doc:"equity, fund, index, option, future, bond, fx, commodity, crypto or macro."`
	Intent     string `json:"intent" max:"200" doc:"Such as prices, filings, economy, risk."`
	verb.Page
}

// Listed is a skill as a search shows it.
type Listed struct {
	ID      string `json:"skill_id"`
	Version int    `json:"version"`
	Summary string `json:"summary"`
	Ready   bool   `json:"ready"`
	// Lacks is the setting that the operator must give before it can run.
	Lacks      string       `json:"lacks,omitempty"`
	Deprecated *Deprecation `json:"deprecated,omitempty"`
}

// Found is the reply of search_skills.
type Found struct {
	Skills     []Listed `json:"skills"`
	Total      int      `json:"total"`
	NextCursor *string  `json:"next_cursor"`
}

func (s *Service) searchVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "search_skills", Title: "Find a data skill", Tier: verb.Research,
		Summary: "Find skills that fetch or compute data: prices, company figures, SEC filings, ownership, options, rates, the economy, " +
			"crypto, news, risk and portfolio analytics.",
		Permission: access.Read,
	}, s.search)
}

func (sh *shelf) buildIndex() *search.Index {
	documents := make([][]search.Field, len(sh.current()))
	for i, skill := range sh.current() {
		var columns []string
		for _, column := range skill.Columns {
			columns = append(columns, column.Name)
		}
		documents[i] = []search.Field{
			{Texts: []string{skill.ID}, Weight: 3}, {Texts: []string{skill.Summary}, Weight: 2}, {Texts: skill.Keywords, Weight: 2},
			{Texts: skill.Questions, Weight: 1}, {Texts: slices.Concat(skill.AssetClasses, skill.Intents, skill.Providers()), Weight: 0.7},
			{Texts: append(columns, skill.Description), Weight: 0.5},
		}
	}
	return search.New(documents)
}

// assetNames are the other names that callers use for asset classes.
var assetNames = map[string]string{
	"stock": "equity", "equitie": "equity", "share": "equity", "etf": "fund", "indice": "index", "indexe": "index", "forex": "fx", "currency": "fx",
	"rate": "bond", "fixed_income": "bond", "fixed income": "bond", "commoditie": "commodity", "cryptocurrency": "crypto", "economy": "macro",
}

func assetClass(text string) (string, error) {
	class := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "s")
	if other, ok := assetNames[class]; ok {
		class = other
	}
	if class != "" && !slices.Contains(manifest.AssetClasses, class) {
		return "", fault.Invalid("invalid_arguments", "There is no asset class %s. %s", fault.Quote(text), fault.Suggest(class, manifest.AssetClasses)).At("asset_class")
	}
	return class, nil
}

func (s *Service) search(ctx context.Context, call *verb.Call, in searchInput) (out Found, err error) {
	class, err := assetClass(in.AssetClass)
	if err != nil {
		return out, err
	}
	offset, err := in.Offset()
	if err != nil {
		return out, err
	}
	sh, err := s.shelf(ctx, s.DB, call.Org)
	if err != nil {
		return out, err
	}
	// An intent in the caller's own words says what is wanted as well as a query does.
	query, intent := in.Query, strings.ToLower(strings.TrimSpace(in.Intent))
	if !slices.Contains(manifest.Intents, intent) {
		query, intent = query+" "+intent, ""
	}
	ranked, usual := sh.ranked(query), 8
	if strings.TrimSpace(query) == "" {
		usual = 100
	}
	ranked = slices.DeleteFunc(ranked, func(skill *Skill) bool {
		return class != "" && !slices.Contains(skill.AssetClasses, class) || intent != "" && !slices.Contains(skill.Intents, intent)
	})
	out.Total, out.Skills = len(ranked), []Listed{}
	ranked = ranked[min(offset, len(ranked)):]
	for _, skill := range ranked[:min(len(ranked), in.Size(usual))] {
		out.Skills = append(out.Skills, s.listed(sh, skill))
	}
	if in.Limit == 0 {
		out.Skills = verb.Fit(out.Skills, verb.PageBytes)
	}
	out.NextCursor = verb.NextOffset(offset+len(out.Skills), out.Total)
	return out, nil
}

// ranked returns the skills that match a query, best first, or for an empty one all of them.
func (sh *shelf) ranked(query string) []*Skill {
	if query = strings.TrimSpace(query); query == "" {
		return slices.Clone(sh.current())
	}
	var skills []*Skill
	for _, hit := range sh.index().Search(query) {
		if skill := sh.current()[hit.Document]; strings.EqualFold(skill.ID, query) {
			skills = slices.Insert(skills, 0, skill)
		} else {
			skills = append(skills, skill)
		}
	}
	return skills
}

func (s *Service) listed(sh *shelf, skill *Skill) Listed {
	out := Listed{ID: skill.ID, Version: skill.Version, Summary: skill.Summary, Ready: true, Deprecated: sh.deprecation(skill)}
	for _, provider := range slices.Backward(skill.providers()) {
		if out.Lacks = s.Client.Lacks(&provider.Provider); out.Lacks == "" {
			break
		}
	}
	out.Ready = out.Lacks == ""
	return out
}

func (s *Skill) providers() []*manifest.Provider {
	var all []*manifest.Provider
	for _, name := range s.Providers() {
		if s.Provider != nil && s.Provider.Name == name {
			all = append(all, s.Provider)
		} else {
			all = append(all, providers()[name])
		}
	}
	return all
}
