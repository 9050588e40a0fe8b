package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/itchyny/gojq"

	"assay/internal/platform/fault"
	"assay/internal/platform/outbound"
	"assay/internal/platform/verb"
	"assay/internal/research/skill/manifest"
)

const (
	// MaxRequests bounds the requests of one run, with those of the skills it calls.
	MaxRequests = 500
	// MaxDepth bounds how deep skills call skills.
	MaxDepth = 4
)

// Job is one run of a fetching skill, with the skills that it calls.
type Job struct {
	Client *outbound.Client
	// Org is the organisation for which it fetches.
	Org string
	Now time.Time
	// AsOf is the last day that may be known, or empty.
	AsOf verb.Day
	// Find returns a skill that a step calls, with its input checked and its defaults filled in.
	Find func(id string, input any) (*Program, map[string]any, error)
	// Report, if set, is told how many requests are done and how many are known of.
	Report func(done, total int64)

	requests, expected, given int64
	depth, calls              int
}

// Result is what a skill fetched.
type Result struct {
	// Rows hold a value for each of the manifest's columns: a float64, a string or nil.
	Rows     [][]any
	Provider string
	// Replies are those that the rows came from, without their bodies.
	Replies []*outbound.Response
	// Fallback holds why each provider that was tried before this one failed.
	Fallback []string
	Notes    []string
	Meta     map[string]any
}

// Usable refuses a skill that cannot be tried: it cannot honour the as_of, or none of its providers can be called.
func (j *Job) Usable(ctx context.Context, p *Program, input map[string]any) error {
	_, err := j.usable(ctx, p, input)
	return err
}

func (j *Job) usable(ctx context.Context, p *Program, input map[string]any) ([]source, error) {
	if j.AsOf != "" && p.AsOf == nil {
		return nil, fault.Invalid("as_of_unsupported", "%s gives only what is known today, and the as_of in force is %s. "+
			"Use a skill that keeps history, or a session without as_of.", p.ID, j.AsOf)
	}
	var sources []source
	var unready error
	for _, s := range p.sources {
		applies, err := s.when.holds(ctx, j.scope(input))
		if err != nil {
			return nil, mappingFailure(err, s.provider)
		}
		if only := input[manifest.ProviderInput]; !applies || only != nil && only != s.provider.Name {
			continue
		}
		if err := j.Client.Ready(&s.provider.Provider); err != nil && slices.ContainsFunc(s.steps, step.leaves) {
			unready = cmp.Or(unready, err)
		} else {
			sources = append(sources, s)
		}
	}
	if len(sources) == 0 {
		return nil, cmp.Or(unready, error(fault.Invalid("no_provider", "No provider of %s serves this input; see describe_skill.", p.ID)))
	}
	return sources, nil
}

func (j *Job) scope(input map[string]any) scope {
	s := scope{input: input, steps: map[string]any{}, now: j.Now, given: &j.given}
	if j.AsOf != "" {
		s.asOf = string(j.AsOf)
	}
	return s
}

// leaves reports whether a step may reach outside.
func (s step) leaves() bool { return s.URL != "" || s.Skill != "" }

// Run tries a skill's sources in order, and returns the first that gives rows. It never returns none.
func (j *Job) Run(ctx context.Context, p *Program, input map[string]any) (*Result, error) {
	sources, err := j.usable(ctx, p, input)
	if err != nil {
		return nil, err
	}
	var failures []*fault.Error
	for _, s := range sources {
		t := &try{Job: j, program: p, source: s, result: &Result{Provider: s.provider.Name}}
		err := t.run(ctx, j.scope(input))
		if err == nil {
			for _, failure := range failures {
				t.result.Fallback = append(t.result.Fallback, failure.Message)
			}
			return t.result, nil
		}
		for _, reply := range t.own {
			j.Client.Forget(reply)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		failures = append(failures, fault.From(mappingFailure(err, s.provider)))
	}
	return nil, allFailed(failures)
}

// allFailed names every failure. It is "not found" only if each provider said so.
func allFailed(failures []*fault.Error) error {
	combined := *failures[0]
	var messages []string
	for _, failure := range failures {
		if messages = append(messages, failure.Message); combined.Status == 404 && failure.Status != 404 {
			combined = *failure
		}
	}
	combined.Message = strings.Join(messages, " Then: ")
	return &combined
}

// mappingFailure explains an error of jq's. One that a manifest raised on purpose keeps its meaning.
func mappingFailure(err error, provider *manifest.Provider) error {
	if _, known := errors.AsType[*fault.Error](err); known {
		return err
	}
	cause := strings.TrimPrefix(err.Error(), "error: ")
	if raised, ok := errors.AsType[gojq.ValueError](err); ok {
		reason, _ := raised.Value().(map[string]any)
		if message, ok := reason["invalid"].(string); ok {
			return fault.Invalid("invalid_input", "%.500s", message)
		}
		if message, ok := reason["no_data"].(string); ok {
			return fault.NotFound("%s: %.500s", &provider.Provider, message).With("provider", provider.Name)
		}
	}
	return (&outbound.Failure{Kind: outbound.Broken, Cause: fmt.Sprintf("sent a reply that the skill cannot read: %.300s", cause)}).Refusal(&provider.Provider)
}

// try is one source's turn.
type try struct {
	*Job
	program *Program
	source  source
	result  *Result
	// own are the replies that its own steps got.
	own []*outbound.Response
}

func (t *try) run(ctx context.Context, s scope) (err error) {
	var outputs []any
	for _, step := range t.source.steps {
		if outputs, err = t.step(ctx, step, s); err != nil {
			return err
		}
		if step.Name != "" {
			s.steps.(map[string]any)[step.Name] = outputs
		}
	}
	t.result.Rows, err = typedRows(t.program.Manifest, outputs, t.AsOf)
	if err == nil && len(t.result.Rows) == 0 {
		cause := "has no rows for this input"
		if t.AsOf != "" {
			cause += " that were known by " + string(t.AsOf)
		}
		return (&outbound.Failure{Kind: outbound.Missing, Cause: cause}).Refusal(&t.source.provider.Provider)
	}
	return err
}

func (t *try) step(ctx context.Context, step step, s scope) ([]any, error) {
	outputs, items := []any{}, []any{nil}
	applies, err := step.when.holds(ctx, s)
	if applies && err == nil && step.each != nil {
		items, err = step.each.all(ctx, s.input, s)
	}
	if !applies || err != nil {
		return outputs, err
	}
	if step.URL != "" {
		if t.expected += int64(len(items)); t.expected > MaxRequests {
			return nil, errTooManyRequests
		}
	}
	for _, s.item = range items {
		for s.page = nil; ; t.expected++ {
			reply, err := t.reply(ctx, step, s)
			if step.Optional && fault.Code(err) == string(outbound.Missing) {
				break
			}
			if err != nil {
				return nil, err
			}
			if outputs, err = t.gather(ctx, outputs, step, reply, s); err != nil {
				return nil, err
			}
			if s.page, err = step.next.first(ctx, reply, s); err != nil {
				return nil, err
			}
			if !truthy(s.page) {
				break
			}
		}
	}
	return outputs, nil
}

var errTooManyRequests = fault.Invalid("too_many_requests", "This needs over %d requests, the limit of a run; ask for less.", MaxRequests)

// reply returns what a step's mapping reads: a provider's reply, another skill's rows, or the input.
func (t *try) reply(ctx context.Context, step step, s scope) (any, error) {
	switch {
	case step.URL != "":
		return t.request(ctx, step, s)
	case step.Skill != "":
		return t.call(ctx, step, s)
	}
	return s.input, nil
}

// gather maps a reply and adds its outputs, setting notes and metadata aside.
func (t *try) gather(ctx context.Context, outputs []any, step step, reply any, s scope) ([]any, error) {
	mapped, err := step.mapping.all(ctx, reply, s)
	for _, output := range mapped {
		object, _ := output.(map[string]any)
		if note, ok := object["$note"].(string); ok {
			t.result.Notes = append(t.result.Notes, note)
		} else if meta, ok := object["$meta"].(map[string]any); ok {
			if t.result.Meta == nil {
				t.result.Meta = map[string]any{}
			}
			maps.Copy(t.result.Meta, meta)
		} else {
			outputs = append(outputs, output)
		}
	}
	if len(outputs) > MaxRows {
		return nil, errTooMuch
	}
	return outputs, err
}

func (t *try) call(ctx context.Context, step step, s scope) (any, error) {
	input, err := step.input.first(ctx, s.input, s)
	if err != nil {
		return nil, err
	}
	t.depth++
	defer func() { t.depth-- }()
	if t.calls++; t.depth > MaxDepth || t.calls > MaxRequests {
		return nil, fault.Invalid("too_many_skills", "Skills may call skills %d deep, and %d times in a run.", MaxDepth, MaxRequests)
	}
	program, checked, err := t.Find(step.Skill, input)
	if err != nil {
		return nil, err
	}
	result, err := t.Run(ctx, program, checked)
	if err != nil {
		return nil, err
	}
	t.result.Replies = append(t.result.Replies, result.Replies...)
	t.result.Fallback = append(t.result.Fallback, result.Fallback...)
	rows := make([]any, len(result.Rows))
	for i, row := range result.Rows {
		object := make(map[string]any, len(row))
		for j, column := range program.Columns {
			object[column.Name] = row[j]
		}
		rows[i] = object
	}
	return rows, nil
}
