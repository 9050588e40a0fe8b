package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/platform/link"
	"assay/internal/platform/run"
	"assay/internal/platform/upload"
	"assay/internal/platform/verb"
)

// Remote is a server that commands call over HTTP.
type Remote struct {
	// URL is the server's origin.
	URL, Key     string
	MaxBodyBytes int64
}

// serverOf returns the server that a link leads to, for following links alone.
func serverOf(target string) *Remote {
	origin, _, _ := strings.Cut(target, link.Prefix)
	return &Remote{URL: origin}
}

// httpClient follows no redirect, which would carry the key to another host.
var httpClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (r *Remote) send(ctx context.Context, method, path string, header http.Header, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, r.URL+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Api-Key", r.Key)
	maps.Copy(request.Header, header)
	response, err := httpClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// The whole URL is left out, since a link's is a secret.
		return nil, fmt.Errorf("cannot reach %s (ASSAY_URL): %w", r.URL, failure.Err)
	}
	return response, err
}

func (r *Remote) post(ctx context.Context, path string, header http.Header, body io.Reader) (dispatch.Reply, error) {
	response, err := r.send(ctx, http.MethodPost, path, header, body)
	if err != nil {
		return dispatch.Reply{}, err
	}
	defer response.Body.Close()
	return readReply(response)
}

func readReply(response *http.Response) (dispatch.Reply, error) {
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return dispatch.Reply{}, fmt.Errorf("read the server's reply: %w", err)
	}
	var refused struct{ Detail json.RawMessage }
	switch {
	case json.Unmarshal(body, &refused) != nil, response.StatusCode >= 300 && refused.Detail == nil:
		return dispatch.Reply{}, fmt.Errorf("ASSAY_URL did not answer as an Assay server does (%s)", response.Status)
	case response.StatusCode >= 300:
		return dispatch.Reply{Body: refused.Detail, Refusal: fault.FromDetail(response.StatusCode, refused.Detail)}, nil
	}
	return dispatch.Reply{Body: body}, nil
}

func (r *Remote) verb(ctx context.Context, name string, arguments json.RawMessage, workspace string) (dispatch.Reply, error) {
	return r.post(ctx, "/v1/public/"+url.PathEscape(name)+query("workspace_id", workspace), nil, bytes.NewReader(arguments))
}

// checkOrg refuses a key of another organisation than the one that the person has named.
// If the server does not say whose it is, the command itself reports why.
func (r *Remote) checkOrg(ctx context.Context, org string) error {
	var usage struct{ Org string }
	if reply, err := r.verb(ctx, "get_usage", nil, ""); err == nil && json.Unmarshal(reply.Body, &usage) == nil && usage.Org != "" && !strings.EqualFold(usage.Org, org) {
		return fmt.Errorf("--org names %s, but ASSAY_API_KEY is a key of %s; nothing was done", org, usage.Org)
	}
	return nil
}

// query returns a query string of the pairs that have a value.
func query(pairs ...string) string {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			values.Set(pairs[i], pairs[i+1])
		}
	}
	if len(values) == 0 {
		return ""
	}
	return "?" + values.Encode()
}

func (r *Remote) call(ctx context.Context, req request, arguments json.RawMessage, workspace string) (dispatch.Reply, error) {
	reply, err := r.verb(ctx, req.verb, arguments, workspace)
	if err != nil || reply.Refusal != nil {
		return reply, err
	}
	if len(req.files) > 0 {
		// Called with no content, the verb has answered with an upload link.
		var ticket upload.Ticket
		if err := json.Unmarshal(reply.Body, &ticket); err != nil {
			return dispatch.Reply{}, fmt.Errorf("read the upload link: %w", err)
		}
		if reply, err = r.upload(ctx, ticket.UploadURL, req.files); err != nil || reply.Refusal != nil {
			return reply, err
		}
		return r.verb(ctx, req.verb, verb.WithMembers(arguments, object{"upload_id": ticket.UploadID}), workspace)
	}
	if req.waits {
		return r.finish(ctx, req, reply)
	}
	return reply, nil
}

// finish waits for a run that a reply left unfinished, and lays its outcome over that reply.
func (r *Remote) finish(ctx context.Context, req request, first dispatch.Reply) (dispatch.Reply, error) {
	var started struct {
		run.Feed
		Workspace string `json:"workspace_id"`
		Session   string `json:"session_id"`
	}
	if json.Unmarshal(first.Body, &started) != nil || started.RunID == "" || started.State.Final() {
		return first, nil //nolint:nilerr // The reply is not an unfinished run.
	}
	arguments, _ := verb.Marshal(map[string]string{"run_id": started.RunID, "session_id": started.Session}) // Strings always encode.
	for feed := started.Feed; !feed.Ended; {
		reply, err := r.verb(ctx, "subscribe_run", verb.WithMembers(arguments, object{"after": feed.Cursor}), started.Workspace)
		if err != nil || reply.Refusal != nil {
			return reply, err
		}
		if err := json.Unmarshal(reply.Body, &feed); err != nil {
			return reply, fmt.Errorf("read the run's events: %w", err)
		}
		if n := len(feed.Events); n > 0 && req.progress != nil {
			req.progress(feed.Events[n-1].Done, feed.Events[n-1].Total, string(feed.State))
		}
	}
	reply, err := r.verb(ctx, "get_run", arguments, started.Workspace)
	if err != nil || reply.Refusal != nil {
		return reply, err
	}
	var ended run.Run
	var outcome map[string]json.RawMessage
	if err := json.Unmarshal(reply.Body, &ended); err != nil {
		return reply, fmt.Errorf("read the run: %w", err)
	}
	if req.answersWithRun {
		ended.Result = reply.Body
	}
	if json.Unmarshal(ended.Result, &outcome) != nil {
		outcome = map[string]json.RawMessage{"error": ended.Error}
	}
	body := verb.WithMembers(first.Body, object{"state": ended.State, "progress": ended.Progress})
	return dispatch.Reply{Body: verb.WithMembers(body, outcome)}, nil
}

func (r *Remote) upload(ctx context.Context, target string, files []verb.File) (dispatch.Reply, error) {
	reader, writer := io.Pipe()
	defer reader.Close()
	form := multipart.NewWriter(writer)
	go func() { writer.CloseWithError(writeForm(form, files)) }()
	return r.post(ctx, link.Prefix+link.Token(target), http.Header{"Content-Type": {form.FormDataContentType()}}, reader)
}

func writeForm(form *multipart.Writer, files []verb.File) error {
	for _, file := range files {
		// A part without a name would not count as a file; the server reads "." as no name.
		name := file.Name
		if name == "" {
			name = "."
		}
		part, err := form.CreateFormFile("file", name)
		if err != nil {
			return err
		}
		content, err := file.Open()
		if err != nil {
			return err
		}
		_, err = io.Copy(part, content)
		if err := errors.Join(err, content.Close()); err != nil {
			return err
		}
	}
	return form.Close()
}

func (r *Remote) download(ctx context.Context, target string) (io.ReadCloser, error) {
	response, err := r.send(ctx, http.MethodGet, link.Prefix+link.Token(target), nil, nil)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	reply, err := readReply(response)
	if err != nil {
		return nil, err
	}
	return nil, reply.Refusal
}
