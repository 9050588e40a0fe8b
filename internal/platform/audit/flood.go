package audit

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/time/rate"
)

// DoorEventsPerMinute is how many like refusals at the door are stored one by
// one. Beyond that they are counted, so that nobody fills the disk without a key.
const DoorEventsPerMinute = 120

// floodKey is what makes refusals alike. No part of it is the sender's to invent.
type floodKey struct {
	org, workspace, keyID string
	status                int
}

type flood struct {
	limiter *rate.Limiter
	// first stands for all that have been counted since the last flush.
	first *Event
}

type floods struct {
	mu    sync.Mutex
	kinds map[floodKey]*flood
}

// RecordRefusal stores the event of a request refused at the door, or counts it if it is part of a flood.
func (l *Log) RecordRefusal(ctx context.Context, event *Event) error {
	if l.floods.counted(event) {
		return nil
	}
	return l.Record(ctx, event)
}

func (f *floods) counted(event *Event) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	key := floodKey{event.Org, string(event.WorkspaceID), string(event.CallerKeyID), event.StatusCode}
	kind := f.kinds[key]
	if kind == nil {
		if f.kinds == nil {
			f.kinds = map[floodKey]*flood{}
		}
		kind = &flood{limiter: rate.NewLimiter(DoorEventsPerMinute/60, DoorEventsPerMinute)}
		f.kinds[key] = kind
	}
	if kind.limiter.AllowN(event.At.Time(), 1) {
		return false
	}
	if kind.first == nil {
		kind.first = event
	}
	kind.first.Repeats++
	return true
}

// FlushFloods stores one event for each flood counted since the last flush.
func (l *Log) FlushFloods(ctx context.Context) error {
	var events []*Event
	l.floods.mu.Lock()
	for _, kind := range l.floods.kinds {
		if kind.first != nil {
			events, kind.first = append(events, kind.first), nil
		}
	}
	l.floods.mu.Unlock()
	var err error
	for _, event := range events {
		err = errors.Join(err, l.Record(ctx, event))
	}
	return err
}
