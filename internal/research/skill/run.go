package skill

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"assay/internal/platform/access"
	"assay/internal/platform/blob"
	"assay/internal/platform/fault"
	"assay/internal/platform/run"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/research/skill/fetch"
)

type runInput struct {
	skillRef
	Input json.RawMessage `json:"input" doc:"As describe_skill's input_schema says."`
	Mode  string          `json:"mode" enum:"sync,async" default:"sync" doc:"async returns a run_id at once."`
	run.Wait
}

// request is a run's input, with its version fixed and its defaults filled in.
type request struct {
	skillRef
	Input json.RawMessage `json:"input"`
}

// Origin says where rows came from.
type Origin struct {
	Provider string `json:"provider"`
	// Address is that of the last request, without any key. FetchedAt is when the oldest reply came.
	Address   string     `json:"address,omitempty"`
	Requests  int        `json:"requests,omitempty"`
	FetchedAt store.Time `json:"fetched_at,omitempty"`
	// Fallback holds why each provider that was tried first failed.
	Fallback []string `json:"fallback,omitempty"`
}

// Ran is the reply of run_skill.
type Ran struct {
	run.Run
	Deprecated *Deprecation `json:"deprecated,omitempty"`
}

func (s *Service) runVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "run_skill", Title: "Run a data skill", Tier: verb.Research,
		Summary: "Run a skill. Its result has typed rows and a dataset_id for get_dataset, computed skills or a strategy's universe, " +
			"so never copy rows between calls. A failed run has error.",
		Permission: access.Read, Fetches: true,
	}, s.run)
}

func (s *Service) run(ctx context.Context, call *verb.Call, in runInput) (Ran, error) {
	sh, skill, err := s.find(ctx, call.Org, in.skillRef)
	if err != nil {
		return Ran{}, err
	}
	req := request{skillRef: skillRef{skill.ID, skill.Version}}
	if _, req.Input, err = skill.read(in.Input); err != nil {
		return Ran{}, err
	}
	if skill.program != nil {
		program, input, err := skill.prepare(req.Input)
		if err == nil {
			err = s.job(call, sh, nil).Usable(ctx, program, input)
		}
		if err != nil {
			return Ran{}, err
		}
	}
	if in.Mode == "async" {
		in.WaitS = 0
	}
	return run.Start(ctx, call, s.kind, run.Request[request]{Input: req, Subject: skill.ID, Wait: in.Wait}, func(r run.Run) (Ran, error) {
		return Ran{Run: r, Deprecated: sh.deprecation(skill)}, nil
	})
}

func (s *Service) work(ctx context.Context, job *run.Job, req request) (run.Outcome, error) {
	sh, skill, err := s.find(ctx, job.Call.Org, req.skillRef)
	if err != nil {
		return run.Outcome{}, err
	}
	r := result{call: job.Call, skill: skill}
	if skill.compute != nil {
		r.output, err = skill.computed(ctx, job, req.Input)
	} else {
		r.question = blob.Hash(fmt.Appendf(nil, "%s %d %s %s", skill.ID, skill.Version, cut(job.Call), req.Input))
		if outcome, fresh, err := s.fresh(ctx, job.Call, r.question); fresh || err != nil {
			return outcome, err
		}
		r.output, err = s.fetch(ctx, s.job(job.Call, sh, job.Report), skill, req.Input)
	}
	if err != nil {
		return run.Outcome{}, err
	}
	return s.keep(ctx, r)
}

func (s *Skill) computed(ctx context.Context, job *run.Job, raw json.RawMessage) (*Output, error) {
	input, _, err := s.read(raw)
	if err != nil {
		return nil, err
	}
	output, err := s.compute(ctx, job, input)
	if err != nil {
		return nil, err
	}
	if len(output.Rows) == 0 {
		return nil, fault.NotFound("%s has no rows for this input.", s.ID)
	}
	if output.Provider = computedBy; output.Columns == nil {
		output.Columns = s.columns()
	}
	return output, nil
}

// cut returns the call's as_of, unless that hides nothing.
func cut(call *verb.Call) verb.Day {
	if call.AsOf >= verb.DayOf(call.Now.UTC()) {
		return ""
	}
	return call.AsOf
}

// Fetch runs a built-in fetching skill for other code, under the call's as_of,
// and stores nothing. The input is a map or a struct, as run_skill would take it.
func (s *Service) Fetch(ctx context.Context, call *verb.Call, id string, input any) (*Output, error) {
	skill, raw, err := s.builtIn().called(id, input)
	if err != nil {
		return nil, err
	}
	return s.fetch(ctx, s.job(call, s.builtIn(), nil), skill, raw)
}

// called returns the fetching skill that code or a step asks for, and its checked input.
func (sh *shelf) called(id string, input any) (*Skill, json.RawMessage, error) {
	skill, err := sh.find(id, 0)
	if err != nil {
		return nil, nil, err
	}
	if skill.program == nil {
		return nil, nil, fault.Invalid("invalid_manifest", "%s is computed, and a step can call only a fetching skill.", id)
	}
	raw, err := verb.Marshal(input)
	if err == nil {
		_, raw, err = skill.read(raw)
	}
	return skill, raw, err
}

func (s *Skill) prepare(raw json.RawMessage) (*fetch.Program, map[string]any, error) {
	var input map[string]any
	if err := json.Unmarshal(raw, &input); err != nil {
		return nil, nil, fmt.Errorf("read a skill's input: %w", err)
	}
	program, err := s.program()
	return program, input, err
}

func (s *Service) job(call *verb.Call, sh *shelf, report func(done, total int64)) *fetch.Job {
	find := func(id string, input any) (*fetch.Program, map[string]any, error) {
		skill, raw, err := sh.called(id, input)
		if err != nil {
			return nil, nil, err
		}
		return skill.prepare(raw)
	}
	return &fetch.Job{Client: s.Client, Org: call.Org, Now: call.Now, AsOf: cut(call), Find: find, Report: report}
}

func (s *Service) fetch(ctx context.Context, job *fetch.Job, skill *Skill, raw json.RawMessage) (*Output, error) {
	program, input, err := skill.prepare(raw)
	if err != nil {
		return nil, err
	}
	fetched, err := job.Run(ctx, program, input)
	if err != nil {
		return nil, err
	}
	output := &Output{
		Columns: skill.columns(), Rows: fetched.Rows, Notes: slices.Compact(fetched.Notes), Meta: fetched.Meta,
		Origin: Origin{Provider: fetched.Provider, Requests: len(fetched.Replies), Fallback: fetched.Fallback, FetchedAt: store.At(job.Now)},
	}
	for i, reply := range fetched.Replies {
		if output.Address = reply.URL; i == 0 || store.At(reply.FetchedAt) < output.FetchedAt {
			output.FetchedAt = store.At(reply.FetchedAt)
		}
	}
	return output, nil
}
