package skill

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/research/skill/manifest"
)

// MaxPublished bounds the versions of skills that an organisation publishes.
const MaxPublished = 10_000

type publishInput struct {
	Manifest json.RawMessage `json:"manifest" required:"true" doc:"The manifest, as an object or as YAML text."`
}

// Publication is the reply of publish_skill.
type Publication struct {
	Listed
	Created bool `json:"created" doc:"False if this very version was already there."`
}

func (s *Service) publishVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "publish_skill", Title: "Publish a skill", Tier: verb.ResearchAdmin,
		Summary:    "Add a fetching skill to the organisation's catalogue, at once and in every process. A version never changes.",
		Permission: access.Administer, Writes: true, Idempotent: true,
	}, s.publish)
}

func (s *Service) publish(ctx context.Context, call *verb.Call, in publishInput) (out Publication, err error) {
	var text string
	if json.Unmarshal(in.Manifest, &text) != nil {
		text = string(in.Manifest)
	}
	m, err := Check([]byte(text), s.Client.Listed)
	if err != nil {
		return out, err
	}
	canonical, err := verb.Marshal(m)
	if err != nil {
		return out, fmt.Errorf("encode a manifest: %w", err)
	}
	// What is stored is what every process will read, so it must read.
	if _, err := Check(canonical, nil); err != nil {
		return out, err
	}
	return changeShelf(ctx, s, call, func(tx *store.Tx, sh *shelf) (Publication, error) {
		out := Publication{Listed: s.listed(sh, fetching(m, true))}
		if repeated, err := sh.admits(m, canonical); repeated || err != nil {
			return out, err
		}
		out.Created = true
		_, err := tx.Exec(ctx, `INSERT INTO skills (org, id, version, workspace_id, manifest, created_at) VALUES ($1, $2, $3, $4, $5, $6)`,
			call.Org, m.ID, m.Version, call.Workspace, canonical, store.At(call.Now))
		return out, err
	})
}

// admits refuses a manifest that cannot join the shelf, and reports whether it is already there.
func (sh *shelf) admits(m *manifest.Manifest, canonical []byte) (repeated bool, err error) {
	published := 0
	for _, other := range sh.current() {
		if ToolName(other.ID) == ToolName(m.ID) && (other.ID != m.ID || !other.Published) {
			return false, fault.Conflict("skill_exists", "The name is taken by the skill %s; begin yours with your own word, as in acme.prices.", other.ID).At("manifest.id")
		}
		published += len(sh.published[other.ID])
	}
	if same, err := sh.find(m.ID, m.Version); err == nil {
		if stored, _ := verb.Marshal(same.Manifest); bytes.Equal(stored, canonical) {
			return true, nil
		}
		versions := sh.versions(m.ID)
		return false, fault.Conflict("version_exists", "Version %d of %s exists and never changes; publish this as version %d.",
			m.Version, m.ID, versions[len(versions)-1].Version+1).At("manifest.version")
	}
	if published >= MaxPublished {
		return false, fault.Invalid("too_many_skills", "An organisation can publish %d versions of skills.", MaxPublished)
	}
	for _, source := range m.Sources {
		for _, step := range source.Steps {
			if _, err := sh.find(step.Skill, 0); step.Skill != "" && err != nil {
				return false, fault.Invalid("invalid_manifest", "A step calls another skill. %s", err.Error()).At("manifest.sources")
			}
		}
	}
	return false, nil
}

// changeShelf commits a change to the organisation's catalogue, one at a time, and raises its revision.
func changeShelf[Out any](ctx context.Context, s *Service, call *verb.Call, change func(*store.Tx, *shelf) (Out, error)) (Out, error) {
	var none Out
	if len(call.Caller.Workspaces) > 0 {
		return none, fault.Forbidden("scoped_key_refused", "The catalogue is the whole organisation's, and this key is confined to some workspaces.")
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (Out, error) {
		if err := tx.Lock(ctx, "skills "+call.Org); err != nil {
			return none, err
		}
		sh, err := s.shelf(ctx, tx, call.Org)
		if err != nil {
			return none, err
		}
		out, err := change(tx, sh)
		if err == nil {
			_, err = tx.Exec(ctx, `INSERT INTO skill_revisions (org, revision) VALUES ($1, 1)
				ON CONFLICT (org) DO UPDATE SET revision = skill_revisions.revision + 1`, call.Org)
		}
		return out, err
	})
}

type deprecateInput struct {
	ID        string `json:"skill_id" required:"true" max:"200"`
	Version   int    `json:"version" min:"1" doc:"By default every version so far."`
	Successor string `json:"successor" max:"200" doc:"The skill to use instead. By default a newer version of this one, if there is one."`
	Reason    string `json:"reason" max:"300"`
}

type deprecated struct {
	ID          string `json:"skill_id"`
	Versions    []int  `json:"versions"`
	Deprecation `json:"deprecated"`
}

func (s *Service) deprecateVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "deprecate_skill", Title: "Deprecate a skill", Tier: verb.ResearchAdmin,
		Summary:    "Mark a skill, or one version, as one to leave. It still runs, and each reply names its successor.",
		Permission: access.Administer, Writes: true, Idempotent: true,
	}, s.deprecate)
}

func (s *Service) deprecate(ctx context.Context, call *verb.Call, in deprecateInput) (deprecated, error) {
	return changeShelf(ctx, s, call, func(tx *store.Tx, sh *shelf) (out deprecated, err error) {
		named, err := sh.find(in.ID, in.Version)
		if err != nil {
			return out, err
		}
		out = deprecated{ID: named.ID, Deprecation: Deprecation{Reason: in.Reason}}
		for _, skill := range sh.versions(named.ID) {
			if cmp.Or(in.Version, skill.Version) == skill.Version {
				out.Versions = append(out.Versions, skill.Version)
			}
		}
		successor, err := sh.find(cmp.Or(in.Successor, named.ID), 0)
		switch {
		case err != nil:
			return out, fault.From(err).At("successor")
		case successor.ID != named.ID || !slices.Contains(out.Versions, successor.Version):
			out.Successor = successor.ID
		case in.Successor != "":
			return out, fault.Invalid("invalid_arguments", "A skill cannot succeed itself; publish the new version first.").At("successor")
		}
		for _, number := range out.Versions {
			if _, err := tx.Exec(ctx, `INSERT INTO skill_deprecations (org, id, version, workspace_id, successor, reason) VALUES ($1, $2, $3, $4, $5, $6)
				ON CONFLICT (org, id, version) DO UPDATE SET successor = $5, reason = $6`,
				call.Org, named.ID, number, call.Workspace, out.Successor, out.Reason); err != nil {
				return out, err
			}
		}
		return out, nil
	})
}
