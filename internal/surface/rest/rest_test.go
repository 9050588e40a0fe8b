package rest_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"assay/internal/apptest"
	"assay/internal/platform/link"
	"assay/internal/platform/upload"
	"assay/internal/platform/verb"
)

type args = apptest.Args

func TestRepliesFitTheirOpenAPISchemas(t *testing.T) {
	app := apptest.New(t)
	c := app.As(t, "acme").Over(verb.REST)
	description := (&apptest.Client{URL: app.URL}).Do(t, http.MethodGet, "/openapi.json", nil)
	for _, v := range app.Dispatcher().Verbs() {
		if described := description.Get("paths."+v.Path()+".post") != nil; described == v.ByLink {
			t.Errorf("%s: described = %v", v.Name, described)
		}
	}
	call := func(name string, a args) apptest.Reply {
		reply := c.Call(t, name, a)
		encoded, _ := json.Marshal(description.Get("paths./v1/public/" + name + ".post.responses.200.content.application/json.schema"))
		var schema jsonschema.Schema
		var value any
		apptest.Reply{Body: encoded}.Into(t, &schema)
		reply.Into(t, &value)
		resolved, err := schema.Resolve(nil)
		if err == nil {
			err = resolved.Validate(value)
		}
		if err != nil || len(reply.Body) > verb.MaxReplyBytes {
			t.Errorf("%s: %d bytes, %v", name, len(reply.Body), err)
		}
		return reply
	}
	call("import_bars", args{"symbol": "A", "text": apptest.Prices(3000, 10)})
	call("import_bars", args{})
	call("get_dataset", args{"dataset_id": call("market_get_ohlcv", args{"symbol": "A"}).Text("dataset_id")})
	strategy := args{"strategy_id": call("propose_strategy", args{"spec": apptest.Cross("A", 2, 5)}).Text("strategy_id")}
	run := args{"run_id": call("backtest_run", strategy).Text("run_id")}
	call("get_strategy", strategy)
	for _, name := range []string{"get_run", "subscribe_run", "cancel_run", "get_artifact"} {
		call(name, run)
	}
	for _, name := range []string{"session_context", "list_runs", "list_sessions", "list_strategies", "list_workspaces", "get_usage"} {
		call(name, args{})
	}
	call("get_audit_event", args{"id": call("list_audit_events", args{}).Text("events.0.id")})
}

func TestMalformedCallsAreExplained(t *testing.T) {
	c := apptest.New(t).As(t, "acme").Over(verb.REST)
	c.Refused(t, "get_run", `{"run_id":`, 422, "invalid_arguments")
	if refusal := c.Refused(t, "get_runs", nil, 404, "not_found"); !strings.Contains(refusal.Message, `"get_run"`) {
		t.Error(refusal)
	}
	if reply := c.Do(t, http.MethodPost, "/v1/public/list_runs", nil); reply.Status != 200 {
		t.Errorf("no body: %s", reply.Body)
	}
	if reply := c.Do(t, http.MethodGet, "/v1/audit/events?since=yesterday&limit=0", nil); reply.Len("detail.faults") != 2 {
		t.Errorf("%s", reply.Body)
	}
}

func TestAnUploadLinkWorksOnceForItsOwner(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c, anyone := app.As(t, "acme"), new(apptest.Client)
		ticket := c.Call(t, "import_bars", nil)
		url, upload := ticket.Text("upload_url"), args{"upload_id": ticket.Text("upload_id")}
		c.Refused(t, "import_bars", upload, 404, "not_found")
		for _, step := range []struct {
			body   string
			status int
		}{{"", 422}, {apptest.Prices(9, 10), 200}, {apptest.Prices(3, 10), 410}} {
			if reply := anyone.Do(t, http.MethodPut, url+"abc.csv", step.body); reply.Status != step.status {
				t.Fatalf("got %d %s, want %d", reply.Status, reply.Body, step.status)
			}
		}
		app.As(t, "acme").Refused(t, "import_bars", upload, 404, "not_found")
		if reply := c.Call(t, "import_bars", upload); reply.Text("series.0.symbol") != "ABC" || reply.Number("series.0.count") != 9 {
			t.Errorf("%s", reply.Body)
		}
		if trail := app.MustRun(t, "audit", "export", "--bodies"); strings.Contains(trail, link.Token(url)) || !strings.Contains(trail, "receive_upload") {
			t.Errorf("the trail holds the link, or not the upload:\n%s", trail)
		}
	})
}

func TestAnUploadThatIsDeclaredTooLargeIsRefusedUnread(t *testing.T) {
	app := apptest.New(t)
	c := app.As(t, "acme")
	ticket := c.Call(t, "import_bars", nil)
	for _, target := range []string{ticket.Text("upload_url"), app.URL + "/v1/workspaces/default/documents"} {
		for kind, length := range map[string]int64{"text/csv": upload.MaxBytes + 1, "multipart/form-data; boundary=b": 2 * upload.MaxBytes} {
			request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, target, iotest.ErrReader(errors.New("the body was asked for")))
			request.RequestURI, request.ContentLength, request.Header = "", length, http.Header{"X-Api-Key": {c.Key}, "Content-Type": {kind}, "Expect": {"100-continue"}}
			response, err := (&http.Transport{ExpectContinueTimeout: time.Minute, DisableKeepAlives: true}).RoundTrip(request)
			if err != nil {
				t.Fatal(err)
			}
			if response.Body.Close(); response.StatusCode != http.StatusRequestEntityTooLarge {
				t.Errorf("%s to %s: %s", kind, target, response.Status)
			}
		}
	}
}

func TestABrowserUploadsSeveralFiles(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	ticket := c.Call(t, "import_bars", nil)
	browser := new(apptest.Client).With("Accept", "text/html").With("Origin", c.URL)
	if page := browser.Do(t, http.MethodGet, ticket.Text("upload_url"), nil); !strings.Contains(string(page.Body), `type="file"`) {
		t.Fatalf("%s", page.Body)
	}
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for _, name := range []string{"one.csv", `C:\prices\<b>two.csv`} {
		part, _ := form.CreateFormFile("file", name)
		_, _ = part.Write([]byte("symbol," + strings.ReplaceAll(strings.TrimSpace(apptest.Prices(4, 10)), "\n", "\n"+name[:1]+",")))
	}
	_ = form.Close()
	browser = browser.With("Content-Type", form.FormDataContentType())
	if cut := browser.Do(t, http.MethodPost, ticket.Text("upload_url"), body.Bytes()[:body.Len()-80]); cut.Status != 400 {
		t.Errorf("a form cut short: %d %s", cut.Status, cut.Body)
	}
	page := string(browser.Do(t, http.MethodPost, ticket.Text("upload_url"), body.Bytes()).Body)
	if !strings.Contains(page, "Received 2 files") || !strings.Contains(page, "<td>&lt;b&gt;two.csv") {
		t.Error(page)
	}
	if reply := c.Call(t, "import_bars", args{"upload_id": ticket.Text("upload_id")}); reply.Len("series") != 2 {
		t.Errorf("%s", reply.Body)
	}
}

func TestALinkEndsWithTimeAndWithItsKey(t *testing.T) {
	app := apptest.New(t)
	c, anyone := app.As(t, "acme"), new(apptest.Client)
	c.Call(t, "import_bars", args{"symbol": "A", "text": apptest.Prices(30, 10)})
	dataset := c.Call(t, "market_get_ohlcv", args{"symbol": "A"}).Text("dataset_id")
	download := func() string {
		return c.Call(t, "get_dataset", args{"dataset_id": dataset, "columns": "date,open", "where": "date < '2020-01-02'"}).Text("download.url")
	}
	url := download()
	if file := anyone.Do(t, http.MethodGet, url, nil); string(file.Body) != "date,open\n2020-01-01,10\n" {
		t.Errorf("%q", file.Body)
	}
	if status := anyone.Do(t, http.MethodGet, url[:len(url)-4], nil).Status; status != 404 {
		t.Errorf("a damaged link: %d", status)
	}
	app.Advance(link.Lifetime + time.Second)
	if status := anyone.Do(t, http.MethodGet, url, nil).Status; status != 410 {
		t.Errorf("an old link: %d", status)
	}
	url = download()
	app.MustRun(t, "keys", "revoke", c.Key)
	if status := anyone.Do(t, http.MethodGet, url, nil).Status; status != 403 {
		t.Errorf("a revoked key's link: %d", status)
	}
}

func TestRunEventsStreamAndResume(t *testing.T) {
	app := apptest.New(t)
	c := app.As(t, "acme").With("Accept", "text/event-stream")
	calls := c.With("Accept", "application/json")
	calls.Call(t, "import_bars", args{"symbol": "A", "text": apptest.Prices(30, 10)})
	path := "/v1/runs/" + calls.Call(t, "backtest_run", args{"spec": apptest.Cross("A", 2, 5), "wait_s": 0}).Text("run_id") + "/events"

	events := strings.Split(strings.TrimSpace(string(c.Do(t, http.MethodGet, path, nil).Body)), "\n\n")
	last := events[len(events)-1]
	if !strings.HasPrefix(events[0], "id: 1\n") || !strings.Contains(last, `"state":"succeeded"`) {
		t.Fatalf("%q", events)
	}
	if rest := string(c.With("Last-Event-ID", "1").Do(t, http.MethodGet, path, nil).Body); strings.Contains(rest, "id: 1\n") || !strings.Contains(rest, last) {
		t.Errorf("resumed: %q", rest)
	}
	if status := c.With("Last-Event-ID", strings.Fields(last)[1]).Do(t, http.MethodGet, path, nil).Status; status != 204 {
		t.Errorf("after the end: %d", status)
	}
	if status := app.As(t, "globex").Do(t, http.MethodGet, path, nil).Status; status != 404 {
		t.Errorf("another organisation: %d", status)
	}
}

func TestAFormsFieldsAreArgumentsUnlessTheyComeTooLate(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	send := func(parts ...string) apptest.Reply {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		for _, part := range parts {
			if name, value, isField := strings.Cut(part, "="); isField {
				_ = form.WriteField(name, value)
			} else if file, err := form.CreateFormFile("file", part); err == nil {
				_, _ = io.WriteString(file, "Revenue was $5 million in "+part)
			}
		}
		form.Close()
		return c.With("Content-Type", form.FormDataContentType()).Do(t, http.MethodPost, "/v1/workspaces/default/documents", body.Bytes())
	}
	c.Call(t, "doc_documents", nil)
	if late := send("late.txt", "principals=group:finance"); late.Text("detail.type") != "field_after_file" {
		t.Errorf("a late field got %d %s", late.Status, late.Body)
	}
	send("principals=group:finance", "principals=group:legal", "entity=Acme", "early.txt")
	if stored := c.Call(t, "doc_documents", nil); stored.Number("total") != 1 || stored.Len("documents.0.principals") != 2 || stored.Text("documents.0.name") != "early.txt" {
		t.Errorf("stored %s", stored.Body)
	}
}

func TestNoPartOfAQueryIsPassedOver(t *testing.T) {
	c := apptest.New(t).As(t, "acme").Over(verb.REST)
	c.Call(t, "doc_documents", nil)
	misspelt := c.With("Content-Type", "text/plain").Do(t, http.MethodPost, "/v1/workspaces/default/documents?name=pay.txt&principal=group:finance", []byte("Pay was $5 million."))
	if misspelt.Status != http.StatusUnprocessableEntity || !strings.Contains(string(misspelt.Body), `principals`) || c.Call(t, "doc_documents", nil).Number("total") != 0 {
		t.Errorf("a misspelt restriction got %d %s", misspelt.Status, misspelt.Body)
	}
	if misplaced := c.Do(t, http.MethodPost, "/v1/public/create_workspace?idempotency_key=1", apptest.Args{"name": "desk"}); misplaced.Text("detail.type") != "invalid_query" {
		t.Errorf("an argument in the URL got %d %s", misplaced.Status, misplaced.Body)
	}
}
