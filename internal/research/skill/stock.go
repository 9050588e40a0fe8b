package skill

import (
	"maps"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"assay/internal/research/skill/catalogue"
)

// stock holds the built-in skills, which have one version each. A manifest is read when it is
// first needed, so that a command which runs one skill does not read them all.
type stock struct {
	fetching map[string]func() *Skill
	computed []func() *Skill
}

func newStock(computed []func() *Skill) *stock {
	st := &stock{fetching: map[string]func() *Skill{}}
	for _, id := range catalogue.IDs() {
		st.fetching[id] = sync.OnceValue(func() *Skill { return fetching(catalogue.Manifest(id), false) })
	}
	for _, declared := range computed {
		st.computed = append(st.computed, sync.OnceValue(declared))
	}
	return st
}

// find returns a skill, or nil.
func (st *stock) find(id string) *Skill {
	if read, ok := st.fetching[id]; ok {
		return read()
	}
	for _, read := range st.computed {
		if skill := read(); skill.ID == id {
			return skill
		}
	}
	return nil
}

// all returns every skill, in no order.
func (st *stock) all() []*Skill {
	reads := slices.AppendSeq(slices.Clone(st.computed), maps.Values(st.fetching))
	skills := make([]*Skill, len(reads))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, read := range reads {
		group.Go(func() error {
			skills[i] = read()
			return nil
		})
	}
	_ = group.Wait() // None of them fails.
	return skills
}
