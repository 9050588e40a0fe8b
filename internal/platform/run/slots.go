package run

import (
	"slices"
	"sync"
)

// slots shares out the runs of one kind that a process works on at once. A free slot goes
// to the organisation that has fewest. One that has none need not wait for another's
// long runs to end: it gets a spare slot, of which there are as many again.
type slots struct {
	size int

	mu      sync.Mutex
	busy    int
	byOrg   map[string]int
	waiting []*turn
}

func newSlots(size int) *slots { return &slots{size: size, byOrg: map[string]int{}} }

// turn is a run's place in line, and from when begun closes its slot.
type turn struct {
	slots *slots
	org   string
	begun chan struct{}
}

// ask joins the line. The turn must be ended, whether or not it has begun.
func (s *slots) ask(org string) *turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := &turn{slots: s, org: org, begun: make(chan struct{})}
	s.waiting = append(s.waiting, t)
	s.admit()
	return t
}

func (t *turn) end() {
	s := t.slots
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.Index(s.waiting, t); i >= 0 {
		s.waiting = slices.Delete(s.waiting, i, i+1)
		return
	}
	s.busy--
	if s.byOrg[t.org]--; s.byOrg[t.org] == 0 {
		delete(s.byOrg, t.org)
	}
	s.admit()
}

func (s *slots) admit() {
	for len(s.waiting) > 0 {
		// Of equals this is the first, who has waited longest.
		t := slices.MinFunc(s.waiting, func(a, b *turn) int { return s.byOrg[a.org] - s.byOrg[b.org] })
		if !s.fits(t.org) {
			return
		}
		s.waiting = slices.DeleteFunc(s.waiting, func(other *turn) bool { return other == t })
		s.busy++
		s.byOrg[t.org]++
		close(t.begun)
	}
}

func (s *slots) fits(org string) bool {
	return s.busy < s.size || s.busy < 2*s.size && s.byOrg[org] == 0
}

// room reports whether an organisation's run would begin at once, and how many runs are at work.
func (s *slots) room(org string) (fits bool, busy int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.fits(org), s.busy
}
