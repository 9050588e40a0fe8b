// Package mcp serves verbs as MCP tools, over HTTP and stdio.
package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

// Server is the MCP surface.
type Server struct {
	dispatcher *dispatch.Dispatcher
	skills     Skills
	menu       *menu
	// protocol handles everything about MCP but the tools' work. It is built when first needed.
	protocol func() *sdk.Server
	// schemas holds the encoded input schema of each verb that has been listed.
	schemas sync.Map
}

// New returns a server that offers the tools of a menu.
func New(ctx context.Context, dispatcher *dispatch.Dispatcher, skills Skills, menu, version string) (s *Server, err error) {
	s = &Server{dispatcher: dispatcher, skills: skills}
	s.protocol = sync.OnceValue(func() *sdk.Server { return s.build(version) })
	s.menu, err = s.parseMenu(ctx, menu)
	return s, err
}

// peer is the other end of a request or of a stdio session.
type peer struct {
	// request returns a call with the peer's credential as it stands now, and no verb.
	request func(ctx context.Context) (dispatch.Request, error)
	// narrowed is the client's own menu, or nil.
	narrowed *menu
	// valid, if set, ends with the peer's credential, and its calls with it. The SDK would let them run on.
	valid context.Context
}

type peerKey struct{}

func peerOf(ctx context.Context) *peer { return ctx.Value(peerKey{}).(*peer) }

func (s *Server) build(version string) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "assay", Title: "Assay", Version: version}, &sdk.ServerOptions{
		Instructions: instructions,
		Capabilities: &sdk.ServerCapabilities{
			Tools: &sdk.ToolCapabilities{}, Prompts: &sdk.PromptCapabilities{}, Resources: &sdk.ResourceCapabilities{},
			Logging: &sdk.LoggingCapabilities{}, //nolint:staticcheck // Clients of the older revisions set a level.
		},
		GetSessionID: func() string { return "" },
		// What is listed depends on the key, so no shared cache may keep it.
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { c.CacheScope = "private" },
	})
	// The SDK is told only each tool's name, since it would encode every schema
	// now. Verbs check their own arguments, and personalise describes them.
	anything := json.RawMessage(`{"type":"object"}`)
	for _, v := range s.dispatcher.Verbs() {
		if s.menu.tools[v.Tool()] || s.menu.hasSkills && v.Name == "run_skill" {
			server.AddTool(&sdk.Tool{Name: v.Tool(), InputSchema: anything}, s.callTool)
		}
	}
	addPrompts(server)
	s.addResources(server)
	server.AddReceivingMiddleware(s.personalise)
	return server
}

func (s *Server) tool(v *verb.Verb) *sdk.Tool {
	schema, known := s.schemas.Load(v)
	if !known {
		encoded, _ := json.Marshal(v.InputSchema()) // It holds only what the verb's tags say.
		schema, _ = s.schemas.LoadOrStore(v, json.RawMessage(encoded))
	}
	return &sdk.Tool{
		Name: v.Tool(), Title: v.Title, Description: v.Summary, InputSchema: schema,
		Annotations: &sdk.ToolAnnotations{
			ReadOnlyHint: !v.Writes, IdempotentHint: v.Idempotent || !v.Writes, DestructiveHint: new(v.Destructive), OpenWorldHint: new(v.Fetches),
		},
	}
}

// personalise answers what depends on the caller: which tools and resources are listed.
func (s *Server) personalise(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if call, ok := req.(*sdk.CallToolRequest); ok && call.Params != nil {
			if ctx, isSkill := s.asRunSkill(ctx, call); isSkill {
				return next(ctx, method, req)
			}
			if _, err := s.offered(ctx, peerOf(ctx), call.Params.Name); err != nil {
				return nil, err
			}
		}
		result, err := next(ctx, method, req)
		if err != nil {
			return result, err
		}
		switch list := result.(type) {
		case *sdk.ListToolsResult:
			err = s.describeTools(ctx, list)
		case *sdk.ListResourcesResult:
			list.Resources = s.recentResources(ctx)
		}
		return result, err
	}
}

// describeTools replaces the names that the SDK has listed with the tools that this peer may call.
func (s *Server) describeTools(ctx context.Context, list *sdk.ListToolsResult) error {
	p := peerOf(ctx)
	request, err := p.request(ctx)
	if err != nil {
		return s.dispatcher.Explain(err, "method", "tools/list")
	}
	named := list.Tools
	list.Tools = make([]*sdk.Tool, 0, len(named))
	for _, t := range named {
		if v, err := s.dispatcher.Find(t.Name); err == nil && s.onMenu(p, v) && dispatch.Allowed(request.Caller, v) == nil {
			list.Tools = append(list.Tools, s.tool(v))
		}
	}
	return s.appendSkills(ctx, p, list)
}

func (s *Server) onMenu(p *peer, v *verb.Verb) bool { return v.Tier != "" && s.lists(p, v.Tool()) }

// offered returns a tool's verb. For a tool that is off the menu it records the attempt and returns a JSON-RPC error.
func (s *Server) offered(ctx context.Context, p *peer, name string) (*verb.Verb, error) {
	v, err := s.dispatcher.Find(name)
	if err == nil && v.Tool() != name {
		err = fault.NotFound("Unknown tool.") // Over MCP a verb goes only by its tool's name.
	}
	if err == nil && s.onMenu(p, v) {
		return v, nil
	}
	refusal := dispatch.Refusal{Surface: verb.MCP, Path: "/mcp"}
	if err != nil {
		var names []string
		for _, v := range s.dispatcher.Verbs() {
			if s.onMenu(p, v) {
				names = append(names, v.Tool())
			}
		}
		refusal.Fault = fault.NotFound("Unknown tool %s. %s", fault.Quote(name), fault.Suggest(name, names))
	} else {
		refusal.Verb, refusal.Path, refusal.Fault = v.Name, v.Path(), s.offMenu(v)
	}
	if request, err := p.request(ctx); err == nil {
		refusal.Caller, refusal.RequestID, refusal.Workspace = request.Caller, request.RequestID, request.Workspace
		s.dispatcher.Refuse(ctx, refusal)
	}
	return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: refusal.Fault.Message}
}

func (s *Server) offMenu(v *verb.Verb) *fault.Error {
	switch {
	case v.Tier == "":
		return fault.NotFound("%s is never a tool, whatever ASSAY_MCP_TOOLS says; REST and `assay call` serve it.", v.Name)
	case s.menu.tools[v.Tool()]:
		return fault.NotFound("The tool %s (tier %s) is in ASSAY_MCP_TOOLS, but this client's ?tools= leaves it out.", v.Tool(), v.Tier)
	}
	return fault.NotFound("The tool %s is not on the menu. It is in the tier %s, which the operator can add to ASSAY_MCP_TOOLS.", v.Tool(), v.Tier)
}

// call serves a verb for a peer.
func (s *Server) call(ctx context.Context, p *peer, v *verb.Verb, arguments []byte, progress func(int64, int64, string)) dispatch.Reply {
	request, err := p.request(ctx)
	if err != nil {
		return dispatch.Refused(s.dispatcher.Explain(err, "verb", v.Name))
	}
	if p.valid != nil && p.valid != ctx {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(p.valid, cancel)()
	}
	request.Verb, request.Arguments, request.OnProgress = v, arguments, progress
	return s.dispatcher.Do(ctx, request)
}

func (s *Server) callTool(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	v, err := s.dispatcher.Find(req.Params.Name)
	if err != nil {
		return nil, err
	}
	reply := s.call(ctx, peerOf(ctx), v, req.Params.Arguments, progressTo(ctx, req))
	name, _ := ctx.Value(toolNameKey{}).(string)
	result := &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: resultText(cmp.Or(name, v.Tool()), v, reply)}}, IsError: reply.Refusal != nil}
	if !result.IsError {
		result.StructuredContent = json.RawMessage(reply.Body)
	}
	return result, nil
}

func resultText(tool string, v *verb.Verb, reply dispatch.Reply) string {
	if reply.Refusal == nil {
		return string(reply.Body)
	}
	return fmt.Sprintf(`Error executing tool %s: {"status":%d,"path":%q,"detail":%s}`, tool, reply.Refusal.Status, v.Path(), reply.Body)
}
