package skill

import (
	"context"
	"maps"
	"slices"
	"sync"

	"assay/internal/research/internal/parallel"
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
	err := parallel.Each(context.Background(), len(reads), func(i int) error {
		skills[i] = reads[i]()
		return nil
	})
	if err != nil {
		panic(err) // A built-in manifest has a fault.
	}
	return skills
}
