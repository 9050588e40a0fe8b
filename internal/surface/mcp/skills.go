package mcp

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/internal/platform/dispatch"
	"assay/internal/platform/verb"
	"assay/internal/research/skill"
)

// Skills finds the skills that a menu offers as tools. A call of one is a call of run_skill.
type Skills interface {
	// Tools returns those of an organisation's skills whose tool names are wanted. No organisation has the built-in ones.
	Tools(ctx context.Context, org string, wanted func(name string) bool) ([]skill.Tool, error)
}

// skillTools returns the skills on a peer's menu that its caller may run.
func (s *Server) skillTools(ctx context.Context, p *peer) ([]skill.Tool, *verb.Verb, error) {
	runSkill, err := s.dispatcher.Find("run_skill")
	if err != nil || !s.menu.hasSkills {
		return nil, nil, err
	}
	request, err := p.request(ctx)
	if err != nil {
		return nil, nil, err
	}
	tools, err := s.skills.Tools(ctx, request.Caller.Org, func(name string) bool {
		_, notVerb := s.dispatcher.Find(name)
		return notVerb != nil && s.lists(p, name) && dispatch.Allowed(request.Caller, runSkill) == nil
	})
	return tools, runSkill, err
}

func (s *Server) appendSkills(ctx context.Context, p *peer, list *sdk.ListToolsResult) error {
	tools, runSkill, err := s.skillTools(ctx, p)
	for _, t := range tools {
		listed := s.tool(runSkill)
		if t.Input.Properties == nil {
			t.Input.Properties = map[string]*jsonschema.Schema{}
		}
		for _, name := range commonArguments {
			t.Input.Properties[name] = &jsonschema.Schema{Type: "string"}
		}
		listed.Name, listed.Title, listed.Description, listed.InputSchema = t.Name, t.ID, t.Summary, t.Input
		listed.Annotations.OpenWorldHint = &t.Fetches
		list.Tools = append(list.Tools, listed)
	}
	return err
}

var commonArguments = []string{"workspace_id", "session_id"}

type toolNameKey struct{}

// asRunSkill turns the call of a skill's tool into one of run_skill, and reports whether it was one.
func (s *Server) asRunSkill(ctx context.Context, call *sdk.CallToolRequest) (context.Context, bool) {
	tools, runSkill, _ := s.skillTools(ctx, peerOf(ctx)) // Without them the tool is unknown, which the caller is told.
	i := slices.IndexFunc(tools, func(t skill.Tool) bool { return t.Name == call.Params.Name })
	if i < 0 {
		return ctx, false
	}
	arguments := map[string]any{"skill_id": tools[i].ID, "input": call.Params.Arguments}
	var input map[string]json.RawMessage
	if json.Unmarshal(call.Params.Arguments, &input) == nil {
		for _, name := range commonArguments {
			arguments[name] = input[name]
			delete(input, name)
		}
		arguments["input"] = input
	}
	call.Params.Name = runSkill.Name
	call.Params.Arguments, _ = verb.Marshal(arguments) // It holds only what was JSON.
	return context.WithValue(ctx, toolNameKey{}, tools[i].Name), true
}
