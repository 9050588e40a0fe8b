package broker

import (
	"sync"
	"time"
)

// Daily keeps what a broker publishes once a day, such as its list of instruments. The zero value is ready for use.
type Daily[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*dailyEntry[V]
}

type dailyEntry[V any] struct {
	mu    sync.Mutex
	value V
	at    time.Time
}

// dailyLife is short enough that a list fetched overnight is fetched again by the open.
const dailyLife = time.Hour

// maxDailyEntries bounds what one Daily holds.
const maxDailyEntries = 10_000

// Get returns the value of a key, calling load unless it has lately been loaded. Errors are not remembered.
func (d *Daily[K, V]) Get(key K, now time.Time, load func() (V, error)) (V, error) {
	d.mu.Lock()
	if d.entries == nil || len(d.entries) >= maxDailyEntries {
		d.entries = map[K]*dailyEntry[V]{}
	}
	if d.entries[key] == nil {
		d.entries[key] = new(dailyEntry[V])
	}
	e := d.entries[key]
	d.mu.Unlock()

	e.mu.Lock()
	defer e.mu.Unlock()
	if now.Sub(e.at) < dailyLife {
		return e.value, nil
	}
	value, err := load()
	if err == nil {
		e.value, e.at = value, now
	}
	return value, err
}
