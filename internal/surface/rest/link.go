package rest

import (
	"bufio"
	"cmp"
	_ "embed" // For the upload page.
	"encoding/json"
	"html/template"
	"mime"
	"net/http"
	"strings"

	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/platform/link"
	"assay/internal/platform/verb"
	"assay/internal/surface/door"
)

// serveLink makes the call that a link holds, as the key that was given the link.
func (a *API) serveLink(w http.ResponseWriter, r *http.Request) {
	d := a.Door.Dispatcher
	visit := a.Door.Visit(w, r, verb.REST, "", link.Prefix)
	// A stricter policy would make browsers send the page's own form with a null Origin.
	w.Header().Set("Referrer-Policy", "same-origin")
	if !visit.Pass(visit.URL, visit.Site, visit.Open) {
		return
	}
	request, err := d.OpenLink(r.Context(), r.PathValue("token"))
	if visit.Caller = request.Caller; err != nil {
		answer(w, visit, visit.Record(err))
		return
	}
	request.Surface, request.RequestID = verb.REST, visit.RequestID

	switch {
	case !request.Verb.Writes:
		if visit.Pass(func() error { return visit.Method(http.MethodGet) }) {
			a.download(w, visit, d.Do(r.Context(), request))
		}
	case r.Method == http.MethodGet:
		showPage(w, visit, http.StatusOK, page{Form: true})
	case visit.Pass(func() error { return visit.Method(http.MethodPut, http.MethodPost, http.MethodGet) }):
		r.Body = door.PatientBody{ReadCloser: r.Body, W: w}
		if request.NextFile, err = arriving(visit, w, r, nil); err != nil {
			answer(w, visit, visit.Record(err))
			return
		}
		answer(w, visit, d.Do(r.Context(), request))
	}
}

func (a *API) download(w http.ResponseWriter, visit *door.Visit, reply dispatch.Reply) {
	if reply.Download == nil {
		answer(w, visit, reply)
		return
	}
	w.Header().Set("Content-Type", reply.Download.ContentType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": reply.Download.Name}))
	out := bufio.NewWriterSize(door.PatientWriter{ResponseWriter: w}, 64<<10)
	if err := cmp.Or(reply.Download.Write(out), out.Flush()); err != nil {
		a.Door.Dispatcher.Log.Warn("a download broke off", "request_id", visit.RequestID, "error", fault.Cause(err))
		// Breaking the connection keeps the client from taking part of a file for the whole.
		panic(http.ErrAbortHandler)
	}
}

//go:embed link.html
var pageText string

// page is what a person sees who follows a link in a browser.
type page struct {
	Form     bool
	Problem  string
	UploadID string `json:"upload_id"`
	Count    int
	Files    []struct {
		Name  string
		Bytes int64
	}
}

// answer replies with a page to a browser, and with JSON to anything else.
func answer(w http.ResponseWriter, visit *door.Visit, reply dispatch.Reply) {
	var shown page
	switch {
	case !visit.Accepts("text/html"):
		visit.Send(http.StatusOK, reply)
	case reply.Refusal != nil:
		showPage(w, visit, reply.Refusal.Status, page{Problem: reply.Refusal.Message})
	case json.Unmarshal(reply.Body, &shown) == nil:
		showPage(w, visit, http.StatusOK, shown)
	}
}

func showPage(w http.ResponseWriter, visit *door.Visit, status int, shown page) {
	var out strings.Builder
	if err := template.Must(template.New("").Parse(pageText)).Execute(&out, shown); err != nil {
		visit.Refuse(err)
		return
	}
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'")
	visit.Write(status, "text/html; charset=utf-8", []byte(out.String()))
}
