// Package verb declares operations. A verb is declared once, and its MCP tool,
// REST route, OpenAPI entry, command and reference page all derive from that.
//
// A verb's input is a struct whose fields carry these tags:
//
//	json:"name"      the argument's name
//	doc:"…"          its description, which a model reads on every turn
//	required:"true"
//	default:"45"     used when it is absent or null
//	enum:"a,b"       the allowed strings, matched in any case
//	pattern:"^a+$"   a regular expression that a string must match
//	min:"0" max:"9"  bounds of a number, or of a string's bytes or a list's length
//
// A json.RawMessage field takes an object and keeps its text. The dispatcher
// handles workspace_id, session_id and idempotency_key, and adds workspace_id,
// session_id, as_of and console_url to the reply, so neither struct declares them.
package verb

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
)

// Tier is a group of tools that an operator puts on the menu together.
type Tier string

// The tiers. A verb without one is never an MCP tool.
const (
	Research          Tier = "research"
	ResearchAdmin     Tier = "research-admin"
	Documents         Tier = "documents"
	DocumentsAdvanced Tier = "documents-advanced"
	DocumentsAdmin    Tier = "documents-admin"
	Trading           Tier = "trading"
	Market            Tier = "market"
	Account           Tier = "account"
	Orders            Tier = "orders"
	Analysis          Tier = "analysis"
	OpenAlgo          Tier = "openalgo"
)

// Tiers lists every tier.
var Tiers = []Tier{Research, ResearchAdmin, Documents, DocumentsAdvanced, DocumentsAdmin, Trading, Market, Account, Orders, Analysis, OpenAlgo}

// Spec is what a verb says about itself.
type Spec struct {
	Name string
	// Title is a few words for a client's permission prompt.
	Title string
	// Summary tells a model what the verb does and when to call it.
	Summary string
	Tier    Tier
	// AlsoIn lists further tiers that put the tool on the menu.
	AlsoIn     []Tier
	Permission access.Permission
	// Scope is what an OAuth token needs for the verb. TokenScope gives the default.
	Scope access.Scope

	// Writes marks a verb that changes what is stored. It takes an
	// idempotency_key, and a frozen organisation is refused it unless it is
	// AllowedWhenFrozen, as deleting and cancelling are.
	Writes, AllowedWhenFrozen bool
	// Urgent marks a verb that stops something. It alone may use the room held back on a full disk.
	Urgent bool
	// Destructive and Idempotent are hints for clients about a verb that writes.
	Destructive, Idempotent bool
	// Fetches is the hint that a verb may reach outside services.
	Fetches bool
	// NarrowsToDocuments marks a verb that confines its answer to the caller's
	// documents. Any other verb refuses a caller who is so confined.
	NarrowsToDocuments bool

	// OrgWide marks a verb about the organisation. It needs no workspace and joins
	// no session; the call has only those that the caller named, the session unchecked.
	OrgWide bool
	// KeepsBodies marks a verb whose arguments and results the audit trail never erases for their age or size.
	KeepsBodies bool
	// PersonOnly marks a verb that no key or token may call, whatever its role:
	// only a person signed in to the console, or the operator at the command line.
	PersonOnly bool
	// OpensSession marks the verb that starts sessions, and so joins none unasked.
	OpensSession bool
	// Route is a REST route of the verb's own, such as "GET /v1/usage". Its
	// path and query parameters are arguments.
	Route string
	// ByLink marks a verb that only a signed link reaches. One that Writes
	// receives files, and any other sends a Download.
	ByLink bool
}

// Verb is a declared operation with its handler.
type Verb struct {
	Spec
	// In and Out are the handler's types.
	In, Out reflect.Type

	// These are worked out when first needed, since a command uses one verb of many.
	input, output func() *shape
	subjects      func() []subject
	run           func(ctx context.Context, call *Call, in any) (any, error)
}

// New declares a verb. A declaration that cannot be served panics, at the
// latest when its schema is made, which the test of the reference does for all.
func New[In, Out any](spec Spec, handler func(ctx context.Context, call *Call, in In) (Out, error)) Verb {
	v := Verb{Spec: spec, In: reflect.TypeFor[In](), Out: reflect.TypeFor[Out]()}
	if spec.Name == "" || spec.Summary == "" || spec.Permission == "" || v.In.Kind() != reflect.Struct {
		panic(fmt.Sprintf("verb %q needs a name, a summary, a permission and a struct as input", spec.Name))
	}
	v.input = sync.OnceValue(func() *shape { return inputShape(spec.Name, v.In) })
	v.output = sync.OnceValue(func() *shape { return shapeOf(v.Out, "", nil) })
	v.subjects = sync.OnceValue(func() []subject { return subjectsOf(v.output()) })
	v.run = func(ctx context.Context, call *Call, in any) (any, error) { return handler(ctx, call, *in.(*In)) }
	return v
}

func inputShape(verb string, t reflect.Type) *shape {
	input := shapeOf(t, "", nil)
	for _, f := range input.fields {
		if commonShape.has(f.name) {
			panic(fmt.Sprintf("verb %s declares %s, which the dispatcher handles", verb, f.name))
		}
	}
	return input
}

// Path is the verb's REST path, which the audit trail and refusals name on every surface.
func (v *Verb) Path() string { return "/v1/public/" + v.Name }

// Tool is the verb's name over MCP, where document tools add "doc_".
func (v *Verb) Tool() string {
	if v.Tier == Documents || v.Tier == DocumentsAdvanced || v.Tier == DocumentsAdmin {
		return "doc_" + v.Name
	}
	return v.Name
}

// InTier reports whether a tier has the verb.
func (v *Verb) InTier(tier Tier) bool { return v.Tier == tier || slices.Contains(v.AlsoIn, tier) }

// Common holds the arguments that every verb takes.
type Common struct {
	WorkspaceID    string `json:"workspace_id" max:"200"`
	SessionID      string `json:"session_id" max:"200"`
	IdempotencyKey string `json:"idempotency_key" max:"200" doc:"A repeat with this key returns the first reply."`
}

var commonShape = shapeOf(reflect.TypeFor[Common](), "", nil)

// common returns the shared arguments that the verb's schema lists. Reading
// verbs accept an idempotency key too, and ignore it.
func (v *Verb) common() []field {
	if v.Writes {
		return commonShape.fields
	}
	return commonShape.fields[:2]
}

// Takes reports whether the verb has an argument, of its own or one that all have.
func (v *Verb) Takes(name string) bool { return v.input().has(name) || commonShape.has(name) }

// Replies reports whether the handler's own output has a member.
func (v *Verb) Replies(name string) bool { return v.output().has(name) }

// Arguments is a call's arguments, checked and converted.
type Arguments struct {
	Common
	// Faults lists all that is wrong with them.
	Faults fault.List

	in any
}

// Input returns the verb's own arguments in their typed form.
func (a *Arguments) Input() any { return a.in }

// Parse checks and converts a call's arguments. It accepts what real clients
// send: null for an absent value, and any value as JSON inside a string.
func (v *Verb) Parse(raw json.RawMessage) *Arguments {
	in := reflect.New(v.In)
	args := &Arguments{in: in.Interface()}
	d := decoder{faults: &args.Faults}
	members, ok := d.members(raw, "")
	if !ok {
		return args
	}
	d.fields(commonShape, members, reflect.ValueOf(&args.Common).Elem(), "")
	d.fields(v.input(), members, in.Elem(), "")
	d.unknown(members, "", v.input().fields, v.common())
	return args
}

// Run calls the handler. Only the dispatcher does this.
func (v *Verb) Run(ctx context.Context, call *Call, args *Arguments) (any, error) {
	return v.run(ctx, call, args.in)
}
