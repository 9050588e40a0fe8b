package skill

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/research/skill/catalogue"
	"assay/internal/research/skill/fetch"
	"assay/internal/research/skill/manifest"
	"assay/internal/research/skill/search"
)

// Deprecation says that a version still runs but should be left.
type Deprecation struct {
	Successor string `json:"successor,omitempty"`
	Reason    string `json:"reason,omitempty"`
}

type version struct {
	id     string
	number int
}

// shelf is an organisation's catalogue at one revision. It never changes.
type shelf struct {
	stock *stock
	// published holds the versions of each of the organisation's own skills, oldest first.
	published  map[string][]*Skill
	deprecated map[version]*Deprecation
	// current gives the version that each skill runs by default, in order of id, and index ranks them.
	current func() []*Skill
	index   func() *search.Index
}

func newShelf(builtIn *stock, published []*Skill, deprecated map[version]*Deprecation) *shelf {
	sh := &shelf{stock: builtIn, published: map[string][]*Skill{}, deprecated: deprecated}
	slices.SortFunc(published, func(a, b *Skill) int { return a.Version - b.Version })
	for _, skill := range published {
		sh.published[skill.ID] = append(sh.published[skill.ID], skill)
	}
	sh.current, sh.index = sync.OnceValue(sh.listCurrent), sync.OnceValue(sh.buildIndex)
	return sh
}

func (sh *shelf) listCurrent() []*Skill {
	skills := slices.DeleteFunc(sh.stock.all(), func(s *Skill) bool { return sh.published[s.ID] != nil })
	for id := range sh.published {
		skills = append(skills, sh.newest(id))
	}
	slices.SortFunc(skills, func(a, b *Skill) int { return strings.Compare(a.ID, b.ID) })
	return skills
}

// versions returns a skill's versions, oldest first. Should a later release add
// a skill of the same name as a published one, the organisation keeps its own.
func (sh *shelf) versions(id string) []*Skill {
	if own := sh.published[id]; own != nil {
		return own
	}
	if builtIn := sh.stock.find(id); builtIn != nil {
		return []*Skill{builtIn}
	}
	return nil
}

// newest returns a skill's newest version that is not deprecated, or else its newest.
func (sh *shelf) newest(id string) *Skill {
	versions := sh.versions(id)
	for _, skill := range slices.Backward(versions) {
		if sh.deprecation(skill) == nil {
			return skill
		}
	}
	return versions[len(versions)-1]
}

func (sh *shelf) deprecation(skill *Skill) *Deprecation {
	return sh.deprecated[version{skill.ID, skill.Version}]
}

// find returns a version of a skill, or for zero its default one.
func (sh *shelf) find(id string, number int) (*Skill, error) {
	id = strings.ToLower(strings.TrimSpace(id))
	versions := sh.versions(id)
	if versions == nil {
		var ids []string
		for _, skill := range sh.current() {
			ids = append(ids, skill.ID)
		}
		hint := "search_skills finds one."
		if near := fault.Nearest(id, ids); near != "" {
			hint = fmt.Sprintf("Did you mean %q? %s", near, hint)
		}
		return nil, fault.NotFound("There is no skill %s. %s", fault.Quote(id), hint).At("skill_id")
	}
	if number == 0 {
		return sh.newest(id), nil
	}
	if i := slices.IndexFunc(versions, func(s *Skill) bool { return s.Version == number }); i >= 0 {
		return versions[i], nil
	}
	return nil, fault.NotFound("%s has no version %d; leave version out for %d.", id, number, sh.newest(id).Version).At("version")
}

var providers = sync.OnceValue(func() map[string]*manifest.Provider {
	byName := map[string]*manifest.Provider{}
	for name, provider := range catalogue.Providers() {
		byName[name] = &provider.Provider
	}
	return byName
})

// fetching makes a skill of a manifest. It is compiled when first run.
func fetching(m *manifest.Manifest, published bool) *Skill {
	return &Skill{Manifest: m, Published: published, form: sync.OnceValue(m.Form), program: sync.OnceValues(func() (*fetch.Program, error) {
		program, faults := fetch.Compile(m, published, providers(), nil)
		return program, faults.Err("invalid_manifest")
	})}
}

// Check reads a manifest and returns every fault. Reach, if given, is asked about each host that it names.
func Check(text []byte, reach func(*url.URL) error) (*manifest.Manifest, error) {
	m, faults := manifest.Read(text)
	if m != nil {
		_, more := fetch.Compile(m, true, providers(), reach)
		faults = append(faults, more...)
	}
	return m, faults.Err("invalid_manifest")
}

type revision struct {
	org    string
	number int64
}

// shelf returns an organisation's catalogue as the database has it now.
func (s *Service) shelf(ctx context.Context, r store.Reader, org string) (*shelf, error) {
	at := revision{org: org}
	err := r.QueryRow(ctx, `SELECT revision FROM skill_revisions WHERE org = $1`, org).Scan(&at.number)
	if store.IsNoRows(err) {
		return s.builtIn(), nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the catalogue's revision: %w", err)
	}
	if known, ok := s.shelves.Get(at); ok {
		return known, nil
	}
	sh, err := s.readShelf(ctx, r, at)
	if err == nil {
		s.shelves.Add(at, sh)
	}
	return sh, err
}

func (s *Service) readShelf(ctx context.Context, r store.Reader, at revision) (*shelf, error) {
	type row struct {
		ID       string
		Version  int
		Manifest string
		Deprecation
	}
	published, err := store.Select[row](ctx, r, `SELECT id, version, manifest FROM skills WHERE org = $1`, at.org)
	deprecations, err2 := store.Select[row](ctx, r, `SELECT id, version, successor, reason FROM skill_deprecations WHERE org = $1`, at.org)
	if err := cmp.Or(err, err2); err != nil {
		return nil, fmt.Errorf("read the catalogue: %w", err)
	}
	// A version never changes, so those that the last revision had need no second reading.
	previous, _ := s.shelves.Peek(revision{at.org, at.number - 1})
	previous = cmp.Or(previous, s.builtIn())
	var skills []*Skill
	for _, stored := range published {
		i := slices.IndexFunc(previous.published[stored.ID], func(s *Skill) bool { return s.Version == stored.Version })
		if i >= 0 {
			skills = append(skills, previous.published[stored.ID][i])
			continue
		}
		m, faults := manifest.Read([]byte(stored.Manifest))
		if err := faults.Err("invalid_manifest"); err != nil {
			return nil, fmt.Errorf("read the published skill %s: %s", stored.ID, err.Error())
		}
		skills = append(skills, fetching(m, true))
	}
	deprecated := map[version]*Deprecation{}
	for _, stored := range deprecations {
		deprecated[version{stored.ID, stored.Version}] = &stored.Deprecation
	}
	return newShelf(previous.stock, skills, deprecated), nil
}
