package console

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/platform/user"
	"assay/internal/platform/verb"
	"assay/internal/surface/console/view"
	"assay/internal/surface/door"
)

// record is a verb's arguments or reply, or what a template shows.
type record = view.Record

// page is one request. Its exported parts are for templates.
type page struct {
	User    user.User
	Caller  *access.Caller
	Section string
	Title   string
	Data    record
	// Problem is why a form was refused, Notice what one did, and Outcome a reply to one that is shown only once.
	Problem *fault.Error
	Notice  string
	Outcome record
	Shell   *shell

	c        *Console
	w        http.ResponseWriter
	r        *http.Request
	ctx      context.Context
	visit    *door.Visit
	status   int
	answered bool
	// loading is the shell's calls, which run beside the page's own.
	loading sync.WaitGroup
	// failure is the first refusal that call met, and replies holds every reply for the page's JSON.
	failure error
	replies map[string]json.RawMessage
	// latest is the last of them as it was written, with its members in their order.
	latest  json.RawMessage
	keeping sync.Mutex
}

// request returns a call of a verb by the person, in the page's workspace.
func (p *page) request(name string, arguments any) (dispatch.Request, error) {
	v, err := p.c.Door.Dispatcher.Find(name)
	if err != nil {
		return dispatch.Request{}, err
	}
	encoded, err := verb.Marshal(arguments)
	request := p.visit.Request(v, encoded)
	// A page's address says all that it shows: a stray query cannot move a call.
	request.Caller, request.Workspace, request.Session = p.Caller, "", ""
	if !v.OrgWide {
		request.Workspace = p.r.PathValue("workspace")
	}
	return request, err
}

// send makes a call. It is safe for concurrent use.
func (p *page) send(name string, arguments any, adjust ...func(*dispatch.Request)) (record, []byte, error) {
	request, err := p.request(name, arguments)
	if err != nil {
		return nil, nil, err
	}
	for _, change := range adjust {
		change(&request)
	}
	reply := p.c.Door.Dispatcher.Do(p.ctx, request)
	if reply.Refusal != nil {
		return nil, reply.Wrapped(), reply.Refusal
	}
	return view.Read(reply.Body), reply.Body, nil
}

// meanwhile starts a call whose refusal leaves only a gap in the page, and returns the way to its reply.
// A page that uses it cannot rely on latest.
func (p *page) meanwhile(name string, arguments any) func() record {
	reply := sync.OnceValue(func() record {
		reply, _ := p.try(name, arguments)
		return reply
	})
	p.loading.Go(func() { reply() })
	return reply
}

// try calls a verb whose refusal the page can live with.
func (p *page) try(name string, arguments any, adjust ...func(*dispatch.Request)) (record, error) {
	reply, body, err := p.send(name, arguments, adjust...)
	if body != nil {
		p.keep(name, body)
	}
	return reply, err
}

// keep adds a reply to the page's JSON.
func (p *page) keep(name string, body []byte) {
	p.keeping.Lock()
	defer p.keeping.Unlock()
	if p.replies == nil {
		p.replies = map[string]json.RawMessage{}
	}
	key := name
	for n := 2; p.replies[key] != nil; n++ {
		key = name + " " + strconv.Itoa(n)
	}
	p.replies[key], p.latest = body, body
}

// call calls a verb that the page needs. After a refusal it and every later
// call return nothing, and show reports the refusal in place of the page.
func (p *page) call(name string, arguments any, adjust ...func(*dispatch.Request)) (reply record) {
	if p.failure == nil {
		reply, p.failure = p.try(name, arguments, adjust...)
	}
	return reply
}

// thisWorkspace confines a verb about the organisation to the page's workspace.
func (p *page) thisWorkspace(r *dispatch.Request) { r.Workspace = p.r.PathValue("workspace") }

// Query returns a parameter of the page's address.
func (p *page) Query(name string) string { return p.visit.Query.Get(name) }

// Can reports whether the person holds a permission.
func (p *page) Can(permission access.Permission) bool {
	return p.Caller != nil && p.Caller.Can(permission)
}

// Base is the path of the workspace, against which a page's links are written.
func (p *page) Base() string {
	if workspace := p.r.PathValue("workspace"); workspace != "" {
		return "/w/" + url.PathEscape(workspace) + "/"
	}
	return "/"
}

// Path is the page's address without its query.
func (p *page) Path() string { return p.r.URL.EscapedPath() }

// With returns the page's address with pairs of a parameter and its value. An empty value removes one.
func (p *page) With(pairs ...any) string {
	query := p.r.URL.Query()
	for i := 0; i < len(pairs); i += 2 {
		name := view.Text(pairs[i])
		if query.Set(name, view.Text(pairs[i+1])); query.Get(name) == "" {
			query.Del(name)
		}
	}
	return (&url.URL{Path: p.r.URL.Path, RawPath: p.r.URL.RawPath, RawQuery: query.Encode()}).String()
}

// Now is the server's time.
func (p *page) Now() time.Time { return p.c.Door.Dispatcher.Now() }

// Origin is the scheme and host at which the person reaches this server.
func (p *page) Origin() string {
	origin, _ := p.visit.Origin() // Over HTTP there always is one.
	return origin
}

func (p *page) redirect(target string) error {
	p.answered = true
	p.w.Header().Set("Location", target)
	p.w.WriteHeader(http.StatusSeeOther)
	return nil
}

// fail shows why there is no page, or leads someone who is signed out to sign in and come back.
func (p *page) fail(refusal *fault.Error) {
	if refusal == user.ErrSignedOut {
		target := "/sign-in"
		if back := p.With("seen", ""); back != "/" {
			target += "?" + url.Values{"next": {back}}.Encode()
		}
		_ = p.redirect(target)
		return
	}
	p.failure, p.Problem, p.status = nil, nil, refusal.Status
	title := map[int]string{403: "Not allowed", 404: "Not found", 410: "This link has ended", 429: "Slow down"}[refusal.Status]
	if title == "" {
		title = "That did not work"
	}
	if err := p.show("error", title, record{"refusal": refusal, "request": p.visit.RequestID}); err != nil {
		p.visit.Refuse(err)
	}
}
