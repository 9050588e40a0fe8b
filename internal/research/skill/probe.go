package skill

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/outbound"
	"assay/internal/platform/verb"
	"assay/internal/research/internal/parallel"
	"assay/internal/research/skill/catalogue"
	"assay/internal/research/skill/manifest"
)

type probeInput struct {
	Providers []string `json:"providers" max:"100" doc:"By default all."`
}

// Probe is how one provider fared.
type Probe struct {
	Provider string `json:"provider"`
	State    string `json:"state" enum:"works,lacks_key,offline,blocked,unreachable,broken"`
	Detail   string `json:"detail,omitempty"`
}

// Probes is the reply of check_providers.
type Probes struct {
	Providers []Probe `json:"providers"`
}

func (s *Service) probeVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "check_providers", Title: "Try the providers",
		Summary:    "Fetch one example from each built-in provider, and say which work, which lack a key and which are blocked. It stores nothing.",
		Permission: access.Read, OrgWide: true, Fetches: true,
	}, s.probeAll)
}

func (s *Service) probeAll(ctx context.Context, call *verb.Call, in probeInput) (out Probes, err error) {
	known := slices.Sorted(maps.Keys(catalogue.Providers()))
	for _, name := range in.Providers {
		if !slices.Contains(known, name) {
			return out, fault.Invalid("unknown_provider", "There is no provider %s. %s", fault.Quote(name), fault.Suggest(name, known)).At("providers")
		}
	}
	if len(in.Providers) > 0 {
		known = slices.Compact(slices.Sorted(slices.Values(in.Providers)))
	}
	out.Providers = make([]Probe, len(known))
	// No rows are shown, so the as_of has nothing to hide.
	today := &verb.Call{Now: call.Now}
	var all sync.WaitGroup
	for i, name := range known {
		all.Go(func() { out.Providers[i] = s.probe(ctx, today, catalogue.Providers()[name]) })
	}
	all.Wait()
	return out, nil
}

var states = map[string]string{
	"": "works", "provider_key_missing": "lacks_key", "offline": "offline",
	string(outbound.Denied): "blocked", string(outbound.Limited): "blocked", string(outbound.Down): "unreachable",
}

func (s *Service) probe(ctx context.Context, call *verb.Call, provider *catalogue.Provider) Probe {
	skill, err := s.builtIn().find(provider.Probe, 0)
	input := map[string]any{}
	if err == nil && skill.Example != nil {
		err = json.Unmarshal(skill.Example, &input)
	}
	if err == nil {
		if len(skill.Providers()) > 1 {
			input[manifest.ProviderInput] = provider.Name
		}
		err = parallel.Contain(func() error {
			_, err := s.Fetch(ctx, call, skill.ID, input)
			return err
		})
	}
	out := Probe{Provider: provider.Name, State: "broken"}
	if state, ok := states[fault.Code(err)]; ok {
		out.State = state
	}
	if err != nil {
		out.Detail = fault.From(err).Message
	}
	return out
}
