// Package rest serves verbs as JSON over HTTP, with their OpenAPI description,
// and serves the links that verbs hand out.
package rest

import (
	"cmp"
	"encoding/json"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/platform/link"
	"assay/internal/platform/verb"
	"assay/internal/surface/door"
)

// API is the REST surface.
type API struct {
	Door    *door.Door
	Version string
}

// Mount adds the surface's routes, and the answer to any path that nothing else serves.
func (a *API) Mount(mux *http.ServeMux) {
	mux.HandleFunc("/v1/public/{verb}", a.servePublic)
	mux.HandleFunc("/v1/runs/{id}/events", a.serveRunEvents)
	a.MountLinks(mux)
	for path, byMethod := range routes(a.Door.Dispatcher.Verbs()) {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) { a.serveRoute(w, r, path, byMethod) })
	}
	description := sync.OnceValues(func() ([]byte, error) { return OpenAPI(a.Door.Dispatcher.Verbs(), a.Version) })
	mux.HandleFunc("/openapi.json", func(w http.ResponseWriter, r *http.Request) {
		visit := a.Door.Visit(w, r, verb.REST, "", "/openapi.json")
		body, err := description()
		if visit.Pass(visit.URL, visit.Site, func() error { return visit.Method(http.MethodGet, http.MethodHead) }, func() error { return err }) {
			visit.Write(http.StatusOK, "application/json", body)
		}
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if visit := a.Door.Visit(w, r, verb.REST, "", "/"); visit.Pass(visit.URL, visit.Site) {
			visit.Send(0, dispatch.Refused(fault.NotFound("Nothing is served here. Agents connect to /mcp, and /openapi.json lists the other routes.")))
		}
	})
}

// MountLinks adds only the routes that serve links.
func (a *API) MountLinks(mux *http.ServeMux) {
	mux.HandleFunc(link.Prefix+"{token}", a.serveLink)
	mux.HandleFunc(link.Prefix+"{token}/{name...}", a.serveLink)
}

// routes groups the verbs that have routes of their own by path and method.
func routes(verbs []*verb.Verb) map[string]map[string]*verb.Verb {
	byPath := map[string]map[string]*verb.Verb{}
	for _, v := range verbs {
		if method, path, ok := strings.Cut(v.Route, " "); ok {
			if byPath[path] == nil {
				byPath[path] = map[string]*verb.Verb{}
			}
			byPath[path][method] = v
		}
	}
	return byPath
}

func (a *API) servePublic(w http.ResponseWriter, r *http.Request) {
	name, path := "", "/v1/public/"
	v, unknown := a.Door.Dispatcher.Find(r.PathValue("verb"))
	if unknown == nil {
		name, path = v.Name, v.Path()
	}
	visit := a.Door.Visit(w, r, verb.REST, name, path)
	if visit.Admit(http.MethodPost) && visit.Pass(func() error { return cmp.Or(unknown, onlyDefaults(visit.Query)) }) {
		visit.Send(http.StatusOK, a.call(visit, visit.Request(v, visit.Body)))
	}
}

// onlyDefaults refuses an argument in the query. Passed over, an account_id or an idempotency_key there would mislead.
func onlyDefaults(query url.Values) error {
	for name := range query {
		if name != "workspace_id" && name != "session_id" {
			return fault.Invalid("invalid_query", "The URL takes only workspace_id and session_id; put %s in the JSON body.", fault.Quote(name))
		}
	}
	return nil
}

func (a *API) serveRoute(w http.ResponseWriter, r *http.Request, path string, byMethod map[string]*verb.Verb) {
	v, name := byMethod[r.Method], ""
	if v != nil {
		name = v.Name
	}
	visit := a.Door.Visit(w, r, verb.REST, name, path)
	// A verb that takes uploads takes a body that is not JSON as its files, of any size.
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	hasFiles := v != nil && v.Takes("upload_id") && r.ContentLength != 0 && mediaType != "application/json"
	if !visit.AdmitHead(slices.Sorted(maps.Keys(byMethod))...) || !hasFiles && !visit.Pass(visit.Read) {
		return
	}
	named := map[string]any{}
	for name, values := range visit.Query {
		// The name of a body's file is no argument. Any other is one, and is refused if misspelt: it may have been meant to restrict.
		if name != "name" || !hasFiles || v.Takes(name) {
			named[name] = oneOrMany(values)
		}
	}
	request := visit.Request(v, visit.Body)
	if hasFiles {
		r.Body = door.PatientBody{ReadCloser: r.Body, W: w}
		if !visit.Pass(func() (err error) { request.NextFile, err = arriving(visit, w, r, named); return err }) {
			return
		}
	}
	for _, name := range pathParameters(path) {
		named[name] = r.PathValue(name)
	}
	request.Arguments = verb.WithMembers(request.Arguments, named)
	status := http.StatusCreated
	if r.Method == http.MethodGet {
		status = http.StatusOK
	}
	visit.Send(status, a.call(visit, request))
}

func oneOrMany(values []string) any {
	if len(values) == 1 {
		return values[0]
	}
	return values
}

func (a *API) call(visit *door.Visit, request dispatch.Request) dispatch.Reply {
	ctx, stop := visit.Context()
	defer stop()
	return a.Door.Dispatcher.Do(ctx, request)
}

func pathParameters(path string) []string {
	var names []string
	for segment := range strings.SplitSeq(path, "/") {
		if strings.HasPrefix(segment, "{") {
			names = append(names, strings.Trim(segment, "{}"))
		}
	}
	return names
}

// mustJSON encodes plain strings and numbers, which cannot fail.
func mustJSON(value any) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}
