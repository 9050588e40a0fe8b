package skill

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"assay/internal/platform/access"
	"assay/internal/platform/dataset"
	"assay/internal/platform/verb"
)

type skillRef struct {
	ID      string `json:"skill_id" required:"true" max:"200"`
	Version int    `json:"version" min:"1" doc:"By default the newest."`
}

// Description is the reply of describe_skill.
type Description struct {
	Listed
	Description  string             `json:"description,omitempty"`
	AssetClasses []string           `json:"asset_classes"`
	Intents      []string           `json:"intents"`
	InputSchema  *jsonschema.Schema `json:"input_schema"`
	OutputSchema *jsonschema.Schema `json:"output_schema" doc:"Of one row."`
	Cost         string             `json:"cost"`
	Latency      string             `json:"latency"`
	Provider     string             `json:"provider" doc:"Those tried, in order, or assay for a computed skill."`
	HonoursAsOf  bool               `json:"honours_as_of"`
	Example      json.RawMessage    `json:"example" doc:"An input."`
	Versions     []int              `json:"versions"`
	Published    bool               `json:"published,omitempty" doc:"True for the organisation's own."`
	Reference    map[string]any     `json:"reference,omitempty"`
}

func (s *Service) describeVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "describe_skill", Title: "Read a skill's manifest", Tier: verb.Research,
		Summary:    "Read a skill's input, its columns with their units, and an example.",
		Permission: access.Read,
	}, s.describe)
}

// shownVersions bounds the list of a skill's versions.
const shownVersions = 50

func (s *Service) describe(ctx context.Context, call *verb.Call, in skillRef) (Description, error) {
	sh, skill, err := s.find(ctx, call.Org, in)
	if err != nil {
		return Description{}, err
	}
	out := Description{
		Listed: s.listed(sh, skill), Description: skill.Description, AssetClasses: skill.AssetClasses, Intents: skill.Intents,
		InputSchema: skill.form().Schema(), OutputSchema: skill.rowSchema(), Cost: skill.Cost, Latency: skill.Latency,
		Provider: strings.Join(skill.Providers(), ", "), HonoursAsOf: skill.AsOf != nil, Example: skill.Example, Published: skill.Published,
	}
	if skill.compute != nil {
		out.Provider, out.HonoursAsOf = computedBy, true
	}
	if out.Example == nil {
		out.Example = json.RawMessage("{}")
	}
	if skill.reference != nil {
		out.Reference = skill.reference()
	}
	versions := sh.versions(skill.ID)
	for _, other := range versions[max(0, len(versions)-shownVersions):] {
		out.Versions = append(out.Versions, other.Version)
	}
	return out, nil
}

// computedBy is the provider of a computed skill.
const computedBy = "assay"

func (s *Service) find(ctx context.Context, org string, ref skillRef) (*shelf, *Skill, error) {
	sh, err := s.shelf(ctx, s.DB, org)
	if err != nil {
		return nil, nil, err
	}
	skill, err := sh.find(ref.ID, ref.Version)
	return sh, skill, err
}

func (s *Skill) rowSchema() *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for i, column := range s.Columns {
		property := &jsonschema.Schema{Type: "string", Description: column.Doc}
		switch column.Type {
		case dataset.Number:
			property.Type = "number"
		case dataset.Date:
			property.Extra = map[string]any{"unit": "ISO 8601"}
		}
		if column.Unit != "" {
			property.Extra = map[string]any{"unit": column.Unit}
		}
		if i > 0 && !column.Required {
			property.Type, property.Types = "", []string{property.Type, "null"}
		}
		schema.Properties[column.Name], schema.PropertyOrder = property, append(schema.PropertyOrder, column.Name)
	}
	return schema
}

// Tool is a skill as a menu offers it.
type Tool struct {
	// Name is the id with each dot written as an underscore.
	Name, ID, Summary string
	Input             *jsonschema.Schema
	Fetches           bool
}

// Tools returns those of an organisation's skills whose tool names are wanted.
func (s *Service) Tools(ctx context.Context, org string, wanted func(name string) bool) ([]Tool, error) {
	sh, err := s.shelf(ctx, s.DB, org)
	if err != nil {
		return nil, err
	}
	var tools []Tool
	for _, skill := range sh.current() {
		if name := ToolName(skill.ID); wanted(name) {
			tools = append(tools, Tool{Name: name, ID: skill.ID, Summary: skill.Summary, Input: skill.form().Schema(), Fetches: skill.program != nil})
		}
	}
	return tools, nil
}

// ToolName returns the name that a skill has as a tool.
func ToolName(id string) string { return strings.ReplaceAll(id, ".", "_") }
