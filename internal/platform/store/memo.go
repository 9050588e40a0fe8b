package store

import (
	"context"
	"sync"
)

// Generation counts the changes to the tables that a migration marks ${WATCH name}.
// Triggers raise it, so it covers every write of every process. It is always
// zero on PostgreSQL, where one counter would make all writers queue.
type Generation int64

// Generation returns the count as it stands now.
func (db *DB) Generation(ctx context.Context) (Generation, error) {
	if db.postgres {
		return 0, nil
	}
	return db.generations.Do(struct{}{}, func([]struct{}) (g Generation, _ error) {
		if err := db.QueryRow(ctx, `SELECT changes FROM generation`).Scan((*int64)(&g)); err != nil {
			return 0, Unavailable(err)
		}
		return g, nil
	})
}

// memoSize bounds what one Memo holds.
const memoSize = 10_000

// Memo remembers look-ups in watched tables for as long as none of those
// changes, so that a call makes one query where it would make four. An answer
// is as fresh as the generation given, which a call reads once as it arrives:
// it does not show the call's own writes. The zero value is ready for use.
type Memo[K comparable, V any] struct {
	mu         sync.RWMutex
	generation Generation
	values     map[K]V
}

// Get returns the value of a key, calling load unless it is known at this generation. Errors are not remembered.
func (m *Memo[K, V]) Get(g Generation, key K, load func() (V, error)) (V, error) {
	if g == 0 {
		return load()
	}
	m.mu.RLock()
	value, known := m.values[key]
	known = known && m.generation == g
	m.mu.RUnlock()
	if known {
		return value, nil
	}
	value, err := load()
	if err != nil {
		return value, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if g != m.generation || len(m.values) >= memoSize {
		m.generation, m.values = g, map[K]V{}
	}
	m.values[key] = value
	return value, nil
}
