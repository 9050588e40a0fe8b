package console

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"

	"assay/internal/platform/access"
	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/surface/console/view"
)

const (
	// listRows is the rows of a page of a list, and traceRows the calls of a page of a trace.
	listRows, traceRows = 50, 100
	// firstCall sorts before the id of every event.
	firstCall = "evt_"
)

var traceRoutes = []route{
	{section: "sessions", path: "sessions", show: sessionsPage},
	{section: "sessions", path: "sessions/{session}", show: tracePage, actions: actions{"again": runAgain}},
	{section: "sessions", path: "calls", show: tracePage, actions: actions{"again": runAgain}},
}

// paged returns the arguments of the page of a list that the address asks for, with some of its parameters.
func (p *page) paged(parameters ...string) record {
	arguments := p.asked(append(parameters, "cursor")...)
	arguments["limit"] = listRows
	return arguments
}

// asked returns the parameters of the address that are set, as a verb's arguments.
func (p *page) asked(parameters ...string) record {
	arguments := record{}
	for _, name := range parameters {
		if value := p.Query(name); value != "" {
			arguments[name] = value
		}
	}
	return arguments
}

// sessions returns a list of sessions with their totals and their owners' names.
func (p *page) sessions(arguments record) record {
	list := p.call("list_sessions", arguments)
	sessions := view.Records(list["sessions"])
	var ids []any
	for _, session := range sessions {
		ids = append(ids, session["session_id"])
	}
	totals := view.Object(p.call("summarise_sessions", record{"ids": ids})["sessions"])
	for _, session := range sessions {
		session["totals"] = totals[view.Text(session["session_id"])]
	}
	return record{"sessions": sessions, "next_cursor": list["next_cursor"], "names": p.names(sessions, "owner")}
}

func sessionsPage(p *page) error {
	data := p.sessions(p.paged())
	data["trace"] = p.call("get_trace", record{"limit": 1})
	return p.show("sessions", "Sessions", data)
}

// awaitNews holds a live page's request until its trace changes, and then has the
// page asked for anew, so that it is judged by the person's standing at that time.
func (p *page) awaitNews() error {
	var stop func()
	p.ctx, stop = p.c.Door.UntilClosed(p.ctx)
	defer stop()
	arguments := p.asked("seen", "refused")
	arguments["id"], arguments["limit"] = p.r.PathValue("session"), 1
	reply, _ := p.try("get_trace", arguments) // The page itself will say what is wrong.
	if reply["version"] == p.Query("seen") || p.ctx.Err() != nil {
		p.w.WriteHeader(http.StatusNoContent)
		return nil
	}
	return p.redirect(p.With("seen", ""))
}

// tracePage shows a session's calls, or the workspace's, with one of them opened.
// Without a call in its address it follows the newest.
func tracePage(p *page) error {
	arguments := p.asked("from", "before", "refused")
	arguments["id"], arguments["limit"] = p.r.PathValue("session"), traceRows
	if p.Query("from") == "" && p.Query("before") == "" {
		arguments["from"] = p.Query("call")
	}
	trace := p.call("get_trace", arguments)
	calls, session := view.Records(trace["events"]), view.Object(trace["session"])
	data := record{"trace": trace, "calls": calls, "session": session, "first": firstCall}
	data["names"] = p.names(append(slices.Clone(calls), session), "caller_key_id", "owner")
	if len(calls) > 0 {
		at := slices.IndexFunc(calls, func(call record) bool { return call["id"] == p.Query("call") })
		if at < 0 && p.Query("from") == "" {
			at = len(calls) - 1
		}
		at = max(at, 0)
		data["from"], data["call"] = calls[0]["id"], p.openCall(view.Text(calls[at]["id"]))
		data["previous"], data["next"] = p.neighbours(trace, calls, at)
	}
	title := "All calls"
	if session != nil {
		title = "Session"
	}
	return p.show("trace", title, data)
}

// neighbours returns the addresses that step to the calls before and after one, across pages.
func (p *page) neighbours(trace record, calls []record, at int) (previous, next string) {
	if at > 0 {
		previous = p.With("from", calls[0]["id"], "before", "", "call", calls[at-1]["id"])
	} else if trace["earlier"] == true {
		previous = p.With("from", "", "before", calls[0]["id"], "call", "")
	}
	if at+1 < len(calls) {
		next = p.With("from", calls[0]["id"], "before", "", "call", calls[at+1]["id"])
	} else if trace["next"] != nil {
		next = p.With("from", trace["next"], "before", "", "call", trace["next"])
	}
	return previous, next
}

// recorded is a call from the audit trail, with its bodies as they were sent.
type recorded struct {
	Event             record `json:"-"`
	Arguments, Result json.RawMessage
	// Again says how the call can be run again: "read", "backtest", or not at all.
	Again string `json:"-"`
}

func (p *page) readCall(id string) (*recorded, error) {
	event, err := p.try("get_audit_event", record{"id": id})
	if err != nil {
		return nil, err
	}
	call := &recorded{Event: event}
	if err := json.Unmarshal(p.latest, call); err != nil {
		return nil, err
	}
	v, _ := p.c.Door.Dispatcher.Find(view.Text(event["verb"])) // An event of no verb cannot be run again.
	result := view.Object(event["result"])
	switch {
	case v == nil || result == nil:
	case v.Name == "backtest_run" && result["state"] == "succeeded" && p.Can(access.Verify):
		call.Again = "backtest"
	case repeatable(v):
		call.Again = "read"
	}
	return call, nil
}

// repeatable reports whether calling a verb again changes nothing and sends nothing to anyone.
func repeatable(v *verb.Verb) bool {
	return v.Permission == access.Read && !v.Writes && !v.OpensSession && !v.OrgWide
}

func (p *page) openCall(id string) *recorded {
	call, err := p.readCall(id)
	p.failure = cmp.Or(p.failure, err)
	return call
}

// runAgain repeats a read as the person, under the as_of that it had, or recomputes a backtest without storing it.
func runAgain(p *page) error {
	call, err := p.readCall(p.Typed("call"))
	if err != nil {
		return err
	}
	result := view.Object(call.Event["result"])
	asThen := func(r *dispatch.Request) {
		r.Workspace, r.AsOf = view.Text(call.Event["workspace_id"]), verb.Day(view.Text(result["as_of"]))
	}
	switch call.Again {
	case "backtest":
		recomputed, err := p.try("verify_run", record{"run_id": result["run_id"]}, asThen)
		p.Outcome = record{"call": call.Event["id"], "recomputed": recomputed}
		return err
	case "read":
		var arguments map[string]json.RawMessage
		if json.Unmarshal(call.Arguments, &arguments) != nil {
			return fault.Invalid("not_repeatable", "This call's arguments were not a JSON object, so it cannot be run again.")
		}
		delete(arguments, "session_id")
		_, now, err := p.send(view.Text(call.Event["verb"]), arguments, asThen)
		if now == nil {
			return err
		}
		p.Outcome = record{"call": call.Event["id"], "compared": true, "changes": view.CompareReplies(call.Result, access.WithoutKeys(now))}
		return nil
	}
	return fault.Invalid("not_repeatable", "Replay runs only reads and backtests again. It never repeats a write or an order.")
}
