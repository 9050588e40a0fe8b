// Package manifest reads and checks skills' manifests. docs/manifests.md describes the format.
package manifest

import (
	"encoding/json"
	"time"

	"assay/internal/platform/dataset"
	"assay/internal/platform/outbound"
)

// Manifest is one version of a skill.
type Manifest struct {
	ID          string `json:"id" required:"true" max:"60" pattern:"^[a-z][a-z0-9_]*(\\.[a-z0-9_]+)+$"`
	Version     int    `json:"version" default:"1" min:"1" max:"1000000"`
	Summary     string `json:"summary" required:"true" max:"160"`
	Description string `json:"description,omitempty" max:"2000"`
	// AssetClasses and Intents are what search_skills filters by. Keywords and Questions only help it rank.
	AssetClasses []string `json:"asset_classes" required:"true" min:"1" max:"10"`
	Intents      []string `json:"intents" required:"true" min:"1" max:"10"`
	Keywords     []string `json:"keywords,omitempty" max:"80"`
	Questions    []string `json:"questions,omitempty" max:"30"`
	Cost         string   `json:"cost,omitempty" default:"free" max:"100"`
	Latency      string   `json:"latency,omitempty" default:"about a second" max:"100"`

	Inputs  []Input         `json:"inputs,omitempty" max:"20"`
	Columns []Column        `json:"columns,omitempty" max:"60"`
	Example json.RawMessage `json:"example,omitempty"`

	// Cache is how long a result is reused, such as 90s, 15m or 24h.
	Cache string `json:"cache,omitempty" default:"15m" pattern:"^[0-9]{1,5}[smh]$"`
	// AsOf says how the skill honours an as_of. Without it, it refuses one.
	AsOf *AsOf `json:"as_of,omitempty"`
	// Provider describes the service that a published skill calls, unless that is a built-in one.
	Provider *Provider `json:"provider,omitempty"`
	// Sources are tried in order until one gives rows.
	Sources []Source `json:"sources,omitempty" max:"6"`
}

// MaxAge returns Cache as a duration.
func (m *Manifest) MaxAge() time.Duration {
	age, _ := time.ParseDuration(m.Cache) // Its pattern has been checked.
	return age
}

// Input is one of a skill's arguments.
type Input struct {
	Name     string   `json:"name" required:"true" pattern:"^[a-z][a-z0-9_]{0,39}$"`
	Type     string   `json:"type" default:"text" enum:"text,symbol,number,integer,boolean,date,list,symbols"`
	Doc      string   `json:"doc,omitempty" max:"400"`
	Required bool     `json:"required,omitempty"`
	Default  any      `json:"default,omitempty"`
	Enum     []string `json:"enum,omitempty" max:"100"`
	Pattern  string   `json:"pattern,omitempty" max:"200"`
	Min      *float64 `json:"min,omitempty"`
	Max      *float64 `json:"max,omitempty"`
}

// Column is one of a result's columns.
type Column struct {
	Name string       `json:"name" required:"true" pattern:"^[a-z][a-z0-9_]{0,59}$"`
	Type dataset.Type `json:"type" default:"text" enum:"text,number,date"`
	Unit string       `json:"unit,omitempty" max:"40"`
	Doc  string       `json:"doc,omitempty" max:"200"`
	// Required makes a row without it a sign that the provider's format has changed. The first column always is.
	Required bool `json:"required,omitempty"`
}

// AsOf is how a skill keeps to what was known on a day.
type AsOf struct {
	// Column holds the date from which a row was known, LagDays later. Later rows are dropped.
	Column  string `json:"column,omitempty"`
	LagDays int    `json:"lag_days,omitempty" min:"0" max:"1000"`
	// InSteps says that the steps keep to $as_of themselves.
	InSteps bool `json:"in_steps,omitempty"`
}

// Provider is a service, with how its replies are understood.
type Provider struct {
	outbound.Provider
	// Error is jq over {status, text, json} that gives nothing for a good reply, and
	// otherwise the provider's own message, or {message, kind}.
	Error     string     `json:"error,omitempty" max:"4000"`
	Handshake *Handshake `json:"handshake,omitempty"`
}

// Handshake is the fetching of a cookie and then a token, which some requests must carry.
type Handshake struct {
	CookieURL string `json:"cookie_url" required:"true"`
	TokenURL  string `json:"token_url" required:"true"`
	// Query names the parameter that takes the token.
	Query string `json:"query" required:"true"`
}

// Source is one way to a skill's rows, which are the outputs of its last step.
type Source struct {
	// Provider may be left out where the manifest describes its own.
	Provider string `json:"provider,omitempty" max:"40"`
	// When is jq over the input. The source is passed over unless it is true.
	When  string `json:"when,omitempty" max:"4000"`
	Steps []Step `json:"steps" required:"true" min:"1" max:"10"`
}

// Step makes a request, runs another skill, or only computes. Its expressions are jq.
type Step struct {
	// Name makes the list of its outputs $steps.name in later steps.
	Name string `json:"name,omitempty" pattern:"^[a-z][a-z0-9_]{0,39}$"`
	When string `json:"when,omitempty" max:"4000"`
	// Each repeats the step, with every output as $item in turn.
	Each string `json:"each,omitempty" max:"8000"`

	// URL, Query and Headers are text in which {{ jq }} is filled in.
	URL     string            `json:"url,omitempty" max:"2000"`
	Query   map[string]string `json:"query,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	// Body makes the request a POST of its JSON.
	Body      string `json:"body,omitempty" max:"8000"`
	Handshake bool   `json:"handshake,omitempty"`
	Format    string `json:"format,omitempty" default:"json" enum:"json,csv,xml,text,filing"`
	Zipped    bool   `json:"zipped,omitempty"`
	// Optional makes "no such thing" give no outputs in place of an error.
	Optional bool `json:"optional,omitempty"`
	// Next reads a reply for the next request's $page. Null or false ends the paging.
	Next string `json:"next,omitempty" max:"4000"`

	// Skill is run with the value of Input, and Map reads the list of its rows.
	Skill string `json:"skill,omitempty" max:"60"`
	Input string `json:"input,omitempty" max:"4000"`

	// Map turns the reply into outputs.
	Map string `json:"map" required:"true" max:"20000"`
}

// AssetClasses and Intents are the words that a manifest may use, and a search filter by.
var (
	AssetClasses = []string{"equity", "fund", "index", "option", "future", "bond", "fx", "commodity", "crypto", "macro"}
	Intents      = []string{
		"prices", "reference", "fundamentals", "filings", "ownership", "estimates", "events", "news", "sentiment",
		"economy", "screening", "analytics", "risk", "portfolio", "strategy",
	}
)
