package run

import (
	"context"
	"fmt"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

const (
	// pollEvery is how often a subscriber looks for events, which any process may write.
	pollEvery = 100 * time.Millisecond
	// eventsPerReply keeps a reply small. The subscriber asks again from the cursor.
	eventsPerReply = 100
)

// Event is a change in a run's state or progress.
type Event struct {
	ID       int64      `json:"id" doc:"Counts from 1 within the run."`
	At       store.Time `json:"at"`
	State    State      `json:"state"`
	Progress `json:"progress" db:""`
}

// addEvent records where a run now stands, unless its last event already says so.
// The caller has just written the run's row, which keeps other writers out.
func addEvent(ctx context.Context, tx *store.Tx, id string, at time.Time) error {
	_, err := tx.Exec(ctx, `INSERT INTO run_events (run_id, id, workspace_id, at, state, done, total)
		SELECT r.id, COALESCE(e.id, 0) + 1, r.workspace_id, $2, r.state, r.done, r.total FROM runs r
		LEFT JOIN run_events e ON e.run_id = r.id AND e.id = (SELECT MAX(id) FROM run_events WHERE run_id = $1)
		WHERE r.id = $1 AND (e.id IS NULL OR e.state <> r.state OR e.done <> r.done)`, id, store.At(at))
	if err != nil {
		return fmt.Errorf("insert run event: %w", err)
	}
	return nil
}

type subscribeInput struct {
	runInput
	After int64   `json:"after" min:"0" doc:"The cursor of the previous reply."`
	WaitS float64 `json:"wait_s" min:"0" max:"120" default:"45" doc:"Seconds to wait for a new event."`
}

// Feed is a run's events after a cursor.
type Feed struct {
	RunID  string  `json:"run_id"`
	State  State   `json:"state"`
	Events []Event `json:"events"`
	Cursor int64   `json:"cursor" doc:"Pass it as after to go on."`
	Ended  bool    `json:"ended" doc:"True when the run has ended and no event is left."`
}

func (s *Service) subscribeVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "subscribe_run", Title: "Follow a run", Tier: verb.Research,
		Summary: "Return a run's events after a cursor, waiting for a new one if there is none. " +
			"A client that asks for progress is sent each event until the run ends or the wait is over.",
		Permission: access.Read,
	}, s.subscribe)
}

func (s *Service) subscribe(ctx context.Context, call *verb.Call, in subscribeInput) (Feed, error) {
	feed := Feed{RunID: in.RunID, Events: []Event{}, Cursor: in.After}
	patience := time.After(Wait{in.WaitS}.duration())
	for {
		// The state is read first, so that a final one means every event is there.
		run, err := s.visible(ctx, s.db, call, in.RunID)
		if err != nil {
			return feed, err
		}
		events, err := store.Select[Event](ctx, s.db, `SELECT id, at, state, done, total FROM run_events
			WHERE run_id = $1 AND id > $2 ORDER BY id LIMIT $3`, run.ID, feed.Cursor, eventsPerReply-len(feed.Events))
		if err != nil {
			return feed, fmt.Errorf("list run events: %w", err)
		}
		feed.State = run.State
		for _, event := range events {
			call.Progress(event.Done, event.Total, string(event.State))
			feed.Events, feed.Cursor = append(feed.Events, event), event.ID
			if event.State.Final() {
				feed.State = event.State
			}
		}
		full := len(feed.Events) == eventsPerReply
		feed.Ended = feed.State.Final() && !full
		if feed.Ended || full || len(events) > 0 && call.OnProgress == nil {
			return feed, nil
		}
		select {
		case <-time.After(pollEvery):
		case <-patience:
			return feed, nil
		case <-s.life.Done():
			return feed, nil
		case <-ctx.Done():
			return feed, ctx.Err()
		}
	}
}
