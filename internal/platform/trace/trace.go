// Package trace shows a session as a person reviews it: its prompts, its calls
// in order, and who made them. It only reads what sessions and the audit trail hold.
package trace

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/audit"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

const (
	// usualCalls is the calls of a page, and listedPrompts the most prompts that come with it.
	usualCalls, listedPrompts = 40, 20
	// promptCharacters is how much of each prompt comes. Its session_context call has it whole.
	promptCharacters = 4000
	// lookEvery is how often a waiting call looks for news, which any process may have written.
	lookEvery = 200 * time.Millisecond
)

// Service reads traces.
type Service struct{ DB *store.DB }

// Verbs returns the verbs that read traces.
func (s Service) Verbs() []verb.Verb {
	return []verb.Verb{
		verb.New(verb.Spec{
			Name: "get_trace", Title: "Read a trace", Permission: access.Read,
			Summary: "Read a session's prompts, totals and calls, oldest first; without id, the workspace's calls. " +
				"A caller reads its own and an admin everyone's. The console's calls are left out.",
		}, s.get),
		verb.New(verb.Spec{
			Name: "summarise_sessions", Title: "Summarise sessions", Permission: access.Read,
			Summary: "Count the calls and refusals of sessions that the caller may read.",
		}, s.summarise),
		verb.New(verb.Spec{
			Name: "name_callers", Title: "Name callers", Permission: access.Read, OrgWide: true,
			Summary: "Give the names of the keys, users and OAuth clients behind ids in the audit trail. Only an admin learns others' names.",
		}, s.name),
	}
}

type getInput struct {
	ID      string  `json:"id" max:"200" doc:"A session's id."`
	From    string  `json:"from" max:"200" doc:"The id of the page's first event. Default: the page ends with the newest."`
	Before  string  `json:"before" max:"200" doc:"In place of from: the page ends just before this event."`
	Refused bool    `json:"refused" doc:"Only the calls that were refused."`
	Limit   int     `json:"limit" min:"1" max:"10000"`
	Seen    string  `json:"seen" max:"200" doc:"The version of an earlier reply. The call waits until there is more to show, and returns no calls if there is not."`
	WaitS   float64 `json:"wait_s" min:"0" max:"120" default:"25"`
}

// Prompt is something that the person asked.
type Prompt struct {
	Prompt    string     `json:"prompt"`
	CreatedAt store.Time `json:"at"`
}

// Totals measures a session.
type Totals struct {
	Calls    int          `json:"calls"`
	Refused  int          `json:"refused"`
	Duration audit.Micros `json:"duration_ms"`
}

// Session is the head of a trace.
type Session struct {
	ID        string     `json:"session_id"`
	Owner     string     `json:"owner"`
	AsOf      verb.Day   `json:"as_of,omitempty"`
	CreatedAt store.Time `json:"created_at"`
	Prompts   []Prompt   `json:"prompts" db:"-"`
	Totals    `db:"-"`
}

// Call is an event with the start of its arguments, which is left out under an as_of.
type Call struct {
	audit.Event
	Start   []byte `json:"-"`
	Preview string `json:"arguments_start" db:"-"`
}

// Trace is the reply of get_trace.
type Trace struct {
	Session *Session `json:"session,omitempty"`
	Events  []Call   `json:"events"`
	// Earlier is true if there are calls before the page, and Next is the first after it.
	Earlier bool   `json:"earlier"`
	Next    string `json:"next,omitempty"`
	// Version changes when a call arrives, or one that was waiting for its run ends.
	Version string `json:"version"`
}

// selection is the calls that a trace is made of.
type selection struct {
	where string
	args  store.Args
}

func (s Service) get(ctx context.Context, call *verb.Call, in getInput) (out Trace, err error) {
	// The page that waits here asks again and again, and the trail has these events already.
	call.Recorded = map[string]string{"id": in.ID}
	var calls selection
	calls.where = `org = ` + calls.args.Add(call.Org)
	switch {
	case in.ID != "":
		if out.Session, err = s.session(ctx, call, in.ID); err != nil {
			return out, err
		}
		calls.where += ` AND session_id <> '' AND session_id = ` + calls.args.Add(in.ID)
	case call.Caller.Can(access.Administer):
		calls.where += ` AND surface <> 'console' AND workspace_id = ` + calls.args.Add(call.Workspace)
	default:
		calls.where += ` AND surface <> 'console' AND workspace_id || '' = ` + calls.args.Add(call.Workspace) +
			` AND principals = '' AND caller_key_id = ` + calls.args.Add(call.Caller.KeyID)
	}
	if in.Refused {
		calls.where += ` AND status_code >= 400`
	}
	if out.Version, err = s.await(ctx, calls, in); err != nil || out.Version == in.Seen {
		return out, err
	}
	if out.Session != nil {
		if err := s.describe(ctx, call.Org, out.Session); err != nil {
			return out, err
		}
	}
	err = s.page(ctx, calls, in, &out)
	for i := 0; i < len(out.Events) && call.AsOf == ""; i++ {
		out.Events[i].Preview = strings.ToValidUTF8(string(out.Events[i].Start), "")
	}
	return out, err
}

func (s Service) session(ctx context.Context, call *verb.Call, id string) (*Session, error) {
	found, err := store.Get[Session](ctx, s.DB, `SELECT id, owner, as_of, created_at FROM sessions WHERE id = $1 AND workspace_id = $2 AND (owner = $3 OR $4)`,
		id, call.Workspace, call.Caller.Owner(), call.Caller.Can(access.Administer))
	if store.IsNoRows(err) {
		return nil, fault.NotFound("There is no session %s that you may read in this workspace. Only an admin reads other callers' sessions.", fault.Quote(id)).At("id")
	}
	return &found, err
}

func (s Service) describe(ctx context.Context, org string, session *Session) (err error) {
	if session.Totals, err = s.totals(ctx, org, session.ID); err != nil {
		return err
	}
	session.Prompts, err = store.Select[Prompt](ctx, s.DB, `SELECT CASE WHEN LENGTH(prompt) > $3 THEN SUBSTR(prompt, 1, $3) || '…' ELSE prompt END AS prompt,
		created_at FROM prompts WHERE session_id = $1 ORDER BY id LIMIT $2`, session.ID, listedPrompts, promptCharacters)
	return err
}

// await returns the version of a trace, once it is not the one seen or the wait is over.
func (s Service) await(ctx context.Context, calls selection, in getInput) (string, error) {
	for deadline := time.Now().Add(time.Duration(in.WaitS * float64(time.Second))); ; {
		// A call is recorded when it ends but sorts by when it began, so more than the newest is looked at.
		var recorded, spent int64
		err := s.DB.QueryRow(ctx, `SELECT CAST(COALESCE(SUM(seq), 0) AS BIGINT), CAST(COALESCE(SUM(duration_us), 0) AS BIGINT) FROM (
			SELECT seq, duration_us FROM audit_events WHERE `+calls.where+` ORDER BY id DESC LIMIT 50) AS newest`, calls.args...).Scan(&recorded, &spent)
		version := fmt.Sprintf("%x.%x", recorded, spent)
		if err != nil || version != in.Seen || time.Now().After(deadline) {
			return version, err
		}
		select {
		case <-ctx.Done():
			return version, nil
		case <-time.After(lookEvery):
		}
	}
}

func (s Service) page(ctx context.Context, calls selection, in getInput, out *Trace) (err error) {
	size := verb.Page{Limit: in.Limit}.Size(usualCalls)
	read := func(comparison, id, order string, limit int) ([]Call, error) {
		args := slices.Clone(calls.args)
		return store.Select[Call](ctx, s.DB, `SELECT `+audit.Columns+`, SUBSTR(arguments, 1, 240) AS start FROM audit_events WHERE `+calls.where+
			` AND id `+comparison+args.Add(id)+` ORDER BY id `+order+` LIMIT `+args.Add(limit), args...)
	}
	if in.From != "" {
		out.Events, err = read(">=", in.From, "ASC", size)
	} else {
		out.Events, err = read("<", verb.Page{Cursor: in.Before}.Before(), "DESC", size)
		slices.Reverse(out.Events)
	}
	if err != nil || len(out.Events) == 0 {
		return err
	}
	earlier, err := read("<", out.Events[0].ID, "DESC", 1)
	if err != nil {
		return err
	}
	later, err := read(">", out.Events[len(out.Events)-1].ID, "ASC", 1)
	if out.Earlier = len(earlier) > 0; len(later) > 0 {
		out.Next = later[0].ID
	}
	return err
}
