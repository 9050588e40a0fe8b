package audit

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// Verbs returns the verbs that read the trail.
func (l *Log) Verbs() []verb.Verb {
	return []verb.Verb{
		verb.New(verb.Spec{
			Name: "list_audit_events", Title: "List audit events", Route: "GET /v1/audit/events",
			Summary: "List the caller's own calls, newest first; an admin's list has the whole organisation's. " +
				"workspace_id and session_id filter the list.",
			Permission: access.Read, OrgWide: true, NarrowsToDocuments: true,
		}, l.list),
		verb.New(verb.Spec{
			Name: "get_audit_event", Title: "Read an audit event", Route: "GET /v1/audit/events/{id}",
			Summary:    "Read one event with its arguments and result, secrets removed.",
			Permission: access.Read, OrgWide: true, NarrowsToDocuments: true,
		}, l.get),
	}
}

// moment is a bound of a time filter. A plain day covers all of that day in UTC.
type moment struct{ first, last time.Time }

func (m *moment) UnmarshalText(text []byte) error {
	// A plus sign that nobody escaped reaches a query string as a space.
	stamp := strings.Replace(strings.TrimSpace(string(text)), " ", "+", 1)
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, stamp); err == nil {
			*m = moment{t, t}
			return nil
		}
	}
	var day verb.Day
	if day.UnmarshalText(text) != nil || day == "" {
		return errors.New("a time such as 2024-01-31T09:30:00Z, or a day")
	}
	*m = moment{day.Start(), day.Add(1).Start().Add(-time.Microsecond)}
	return nil
}

type listInput struct {
	RequestID string  `json:"request_id" max:"200"`
	Verb      string  `json:"verb" max:"200"`
	Caller    string  `json:"caller_key_id" max:"200"`
	NoViews   bool    `json:"without_views" doc:"Leave out what the console's pages read."`
	Since     *moment `json:"since" doc:"RFC 3339 or a day, included."`
	Until     *moment `json:"until" doc:"RFC 3339 or a day, included."`
	verb.Page
}

type eventList struct {
	Events     []Event `json:"events"`
	NextCursor *string `json:"next_cursor"`
}

func (l *Log) list(ctx context.Context, call *verb.Call, in listInput) (out eventList, err error) {
	if err := in.CheckID("evt"); err != nil {
		return out, err
	}
	// Ids sort by time, so the time filters are bounds on the id.
	var f filter
	before := in.Before()
	if in.Until != nil {
		before = min(before, store.FirstID("evt", in.Until.last.Add(time.Microsecond)))
	}
	f.where = `id < ` + f.args.Add(before)
	if in.Since != nil {
		f.where += ` AND id >= ` + f.args.Add(store.FirstID("evt", in.Since.first))
	}
	f.equal("request_id", in.RequestID)
	f.equal("session_id", call.Session)
	f.equal("verb", in.Verb)
	f.equal("caller_key_id", in.Caller)
	if in.NoViews {
		f.where += ` AND NOT (surface = 'console' AND status_code = 200 AND verb IN ` + f.args.List(l.readers...) + `)`
	}
	f.visible(call.Caller)
	f.equal("workspace_id", call.Workspace)
	if err := f.chooseIndex(ctx, l.db, call.Org, before); err != nil {
		return out, fmt.Errorf("choose an index: %w", err)
	}

	size := in.Size(100)
	events, err := store.Select[Event](ctx, l.db,
		`SELECT `+Columns+` FROM audit_events WHERE `+f.sql()+` ORDER BY id DESC LIMIT `+f.args.Add(size+1), f.args...)
	if err != nil {
		return out, fmt.Errorf("list audit events: %w", err)
	}
	out.Events, out.NextCursor = verb.Cut(in.Page, events, size, func(e Event) string { return e.ID })
	return out, nil
}

type getInput struct {
	ID string `json:"id" required:"true" max:"200"`
}

// Detail is an event with its bodies.
type Detail struct {
	Event
	BodySHA256 string          `json:"body_sha256"`
	Erased     bool            `json:"bodies_erased" doc:"True once the arguments and the result have been erased, by age or with a document that they quote."`
	Hidden     bool            `json:"bodies_hidden,omitempty" doc:"True where the call was made before the workspace's holdout, which now hides what it saw."`
	Arguments  json.RawMessage `json:"arguments"`
	Result     json.RawMessage `json:"result"`
}

func (e *Event) detail() Detail {
	return Detail{Event: *e, BodySHA256: hex.EncodeToString(e.BodyHash), Erased: e.Result == nil, Arguments: e.Arguments, Result: e.Result}
}

func (l *Log) get(ctx context.Context, call *verb.Call, in getInput) (Detail, error) {
	event, err := l.find(ctx, call, in.ID)
	if err != nil {
		return Detail{}, err
	}
	// The trail notes that the event was read. A second copy of its bodies would outlive their erasure.
	call.Recorded = map[string]string{"id": event.ID}
	detail := event.detail()
	if event.WorkspaceID == "" || event.StatusCode != http.StatusOK {
		return detail, nil
	}
	cut, err := l.cut(ctx, call.Caller, string(event.WorkspaceID))
	if !detail.Erased && !cut.Covers(event.Result) {
		detail.Arguments, detail.Result, detail.Hidden = nil, nil, true
	}
	return detail, err
}

func (l *Log) find(ctx context.Context, call *verb.Call, id string) (Event, error) {
	var f filter
	f.where = `id = ` + f.args.Add(id)
	f.visible(call.Caller)
	event, err := store.Get[Event](ctx, l.db, `SELECT `+Columns+`, arguments, result FROM audit_events WHERE `+f.sql(), f.args...)
	if store.IsNoRows(err) {
		return event, fault.NotFound("There is no audit event %s that this key may read.", fault.Quote(id)).At("id")
	}
	return event, err
}

// FaultsKind is the kind of dataset that holds every fault of a refused call, by its event's id.
const FaultsKind = "faults"

// Faults is the dataset.Source of FaultsKind.
func (l *Log) Faults(ctx context.Context, call *verb.Call, eventID string) (*dataset.Table, error) {
	event, err := l.find(ctx, call, eventID)
	if err != nil {
		return nil, err
	}
	var body struct {
		Detail struct{ Faults fault.List }
	}
	if string(event.WorkspaceID) != call.Workspace || json.Unmarshal(event.Result, &body) != nil {
		return nil, fault.NotFound("That call's faults are not kept in this workspace; make the call again.")
	}
	faults := body.Detail.Faults
	return &dataset.Table{
		Columns: []dataset.Column{
			{Name: "field", Type: dataset.Text}, {Name: "column", Type: dataset.Number},
			{Name: "message", Type: dataset.Text}, {Name: "suggestion", Type: dataset.Text},
		},
		Rows: len(faults),
		Cell: func(row, column int) any {
			item := faults[row]
			return [...]any{item.Field, float64(item.Column), item.Message, item.Suggestion}[column]
		},
	}, nil
}
