package rest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"

	"assay/internal/platform/run"
	"assay/internal/platform/verb"
	"assay/internal/surface/door"
)

// keepAliveSeconds is the longest that a stream stays silent, so that proxies keep it open.
const keepAliveSeconds = 15

// serveRunEvents streams a run's events as a series of subscribe_run calls, each judged by the key anew.
func (a *API) serveRunEvents(w http.ResponseWriter, r *http.Request) {
	v, unknown := a.Door.Dispatcher.Find("subscribe_run")
	visit := a.Door.Visit(w, r, verb.REST, "subscribe_run", "/v1/runs/{id}/events")
	if !visit.Pass(visit.URL, visit.Site, visit.Open, visit.Key, func() error { return cmp.Or(visit.Method(http.MethodGet), unknown) }) {
		return
	}
	arguments := map[string]any{
		"run_id": r.PathValue("id"), "session_id": visit.Query.Get("session_id"), "wait_s": 0,
		"after": cmp.Or(r.Header.Get("Last-Event-Id"), visit.Query.Get("after")),
	}
	ctx, stop := visit.WhileValid()
	defer stop()
	out := door.PatientWriter{ResponseWriter: w}
	for first := true; ; first = false {
		reply := a.Door.Dispatcher.Do(ctx, visit.Request(v, mustJSON(arguments)))
		var feed run.Feed
		if reply.Refusal != nil || json.Unmarshal(reply.Body, &feed) != nil {
			if first {
				visit.Send(0, reply)
			}
			return
		}
		if first && feed.Ended && len(feed.Events) == 0 {
			w.WriteHeader(http.StatusNoContent) // It tells an EventSource not to reconnect.
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("X-Accel-Buffering", "no")
		for _, event := range feed.Events {
			fmt.Fprintf(out, "id: %d\ndata: %s\n\n", event.ID, mustJSON(event))
		}
		if len(feed.Events) == 0 {
			fmt.Fprint(out, ": waiting\n\n")
		}
		out.Flush()
		if feed.Ended || ctx.Err() != nil || visit.Open() != nil || visit.Key() != nil {
			return
		}
		arguments["after"], arguments["wait_s"] = feed.Cursor, keepAliveSeconds
	}
}
