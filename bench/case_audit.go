package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// smallTrail and largeTrail are the events stored, the latter at scale 1.
	smallTrail = 1000
	largeTrail = 1_000_000
	// auditRounds is small because each query adds an event to the small trail.
	auditRounds = 15
	// auditPage is the events asked for, which both trails have for every filter but a request's id.
	auditPage = rareEvents / 2
)

// auditQueries are the kinds of question put to a trail. Each returns its seconds.
var auditQueries = []struct {
	name string
	ask  func(context.Context, *trail) (float64, error)
}{
	{"Newest events", func(ctx context.Context, t *trail) (float64, error) { return t.admin.events(ctx, auditPage) }},
	{"A page from the middle", func(ctx context.Context, t *trail) (float64, error) {
		return t.admin.events(ctx, auditPage, "cursor", t.middle.ID)
	}},
	{"By `since` and `until`", func(ctx context.Context, t *trail) (float64, error) {
		at := t.middle.At.Time()
		return t.admin.events(ctx, auditPage, "since", at.AddDate(0, 0, -2).Format(time.RFC3339), "until", at.Format(time.RFC3339))
	}},
	{"By `request_id`", func(ctx context.Context, t *trail) (float64, error) {
		return t.admin.events(ctx, 1, "request_id", t.middle.RequestID)
	}},
	{"By `session_id`", func(ctx context.Context, t *trail) (float64, error) {
		return t.quiet.events(ctx, auditPage, "session_id", t.session)
	}},
	{"By a rare `verb`", func(ctx context.Context, t *trail) (float64, error) {
		return t.admin.events(ctx, auditPage, "verb", rareVerb)
	}},
	{"By a quiet `workspace_id`", func(ctx context.Context, t *trail) (float64, error) {
		return t.admin.events(ctx, auditPage, "workspace_id", t.quietWorkspace)
	}},
	{"By a common `verb` in a quiet workspace", func(ctx context.Context, t *trail) (float64, error) {
		return t.admin.events(ctx, auditPage, "verb", commonVerb, "workspace_id", t.quietWorkspace)
	}},
	{"A quiet key's own events", func(ctx context.Context, t *trail) (float64, error) { return t.quiet.events(ctx, auditPage) }},
	{"A quiet key's own, by a common `verb`", func(ctx context.Context, t *trail) (float64, error) {
		return t.quiet.events(ctx, auditPage, "verb", commonVerb)
	}},
	{"One event with its bodies", func(ctx context.Context, t *trail) (float64, error) {
		r, err := t.admin.send(ctx, http.MethodGet, "/v1/audit/events/"+t.middle.ID, nil)
		return r.seconds, err
	}},
	{"One call for five bars", func(ctx context.Context, t *trail) (float64, error) { return t.admin.getFiveBars(ctx) }},
}

// events lists the trail under filters given as names and values. It returns the seconds, if it got the events wanted.
func (c client) events(ctx context.Context, want int, filters ...string) (float64, error) {
	query := url.Values{"limit": {strconv.Itoa(auditPage)}}
	for i := 0; i < len(filters); i += 2 {
		query.Set(filters[i], filters[i+1])
	}
	r, err := c.send(ctx, http.MethodGet, "/v1/audit/events?"+query.Encode(), nil)
	list, err := decode[struct{ Events []json.RawMessage }](r, err)
	if err == nil && len(list.Events) != want {
		err = fmt.Errorf("the query %s gave %d events, not %d", query.Encode(), len(list.Events), want)
	}
	return r.seconds, err
}

func timeAudit(ctx context.Context, l *lab) (rows []row, err error) {
	// Each database has a large trail and then a small one.
	var trails []*trail
	for _, db := range l.databases() {
		for _, events := range []int{max(smallTrail, int(largeTrail*l.scale)), smallTrail} {
			t, err := l.newTrail(ctx, db, events)
			if err != nil {
				return nil, err
			}
			trails = append(trails, t)
		}
	}
	// Filling takes most of the case's time, so the trails are filled side by side.
	group, filling := errgroup.WithContext(ctx)
	for _, t := range trails {
		group.Go(func() error { return t.fill(filling) })
	}
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("fill the audit trail: %w", err)
	}
	for i, db := range l.databases() {
		more, err := l.compareTrails(ctx, db, trails[2*i], trails[2*i+1])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", db, err)
		}
		rows = append(rows, more...)
	}
	return rows, nil
}

func (l *lab) compareTrails(ctx context.Context, db database, large, small *trail) (rows []row, err error) {
	for _, t := range []*trail{large, small} {
		if err := t.serve(ctx); err != nil {
			return nil, err
		}
		defer t.admin.stop()
	}
	against := fmt.Sprint(smallTrail, " events")
	for _, query := range auditQueries {
		seconds, err := sampleInTurn(auditRounds,
			func(int) (float64, error) { return query.ask(ctx, large) },
			func(int) (float64, error) { return query.ask(ctx, small) })
		if err != nil {
			return nil, err
		}
		rows = append(rows, beside(query.name+", "+string(db), duration, seconds[0], against, seconds[1], atMost(2)))
	}
	// This comes last, since it adds thousands of events to both.
	rates, err := sampleInTurn(1, l.load(ctx, large.admin, commonVerb, fiveBars), l.load(ctx, small.admin, commonVerb, fiveBars))
	if err != nil {
		return nil, err
	}
	return append(rows, beside("Calls at 32 connections, "+string(db), perSecond, rates[0], against+" at first", rates[1], atLeast(0.5))), nil
}
