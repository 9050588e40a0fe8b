package documents_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/documents/library"
	"assay/internal/testenv"
)

type args = apptest.Args

// add ingests a text, with pairs of further arguments, and returns the document's id.
func add(t testing.TB, c *apptest.Client, name, text string, more ...any) string {
	t.Helper()
	a := args{"name": name, "text": text}
	for i := 0; i < len(more); i += 2 {
		a[more[i].(string)] = more[i+1]
	}
	reply := c.Call(t, "doc_ingest", a)
	if reply.Text("state") != "succeeded" {
		t.Fatalf("ingest %s: %s", name, reply.Body)
	}
	return reply.Text("document_id")
}

// upload sends a file through a link, and returns the ingest's reply whatever it is.
func upload(t testing.TB, c *apptest.Client, name string, content []byte) apptest.Reply {
	t.Helper()
	ticket := c.Call(t, "doc_ingest", nil)
	if sent := c.Do(t, http.MethodPut, ticket.Text("upload_url")+name, content); sent.Status != 200 {
		t.Fatalf("upload %s: %s", name, sent.Body)
	}
	return c.Try(t, "doc_ingest", args{"upload_id": ticket.Text("upload_id"), "wait_s": 120})
}

func addSample(t testing.TB, c *apptest.Client, path string) string {
	t.Helper()
	content, err := os.ReadFile(testenv.Shared(t, "data/filings/"+path))
	if err != nil {
		t.Fatal(err)
	}
	reply := upload(t, c, filepath.Base(path), content)
	if reply.Text("state") != "succeeded" {
		t.Fatalf("ingest %s: %s", path, reply.Body)
	}
	return reply.Text("document_id")
}

// lines reads a JSON Lines file of the sample set.
func lines[T any](t testing.TB, path string) (all []T) {
	t.Helper()
	content, err := os.ReadFile(testenv.Shared(t, "data/filings/"+path))
	var reader io.Reader = bytes.NewReader(content)
	if err == nil && strings.HasSuffix(path, ".gz") {
		reader, err = gzip.NewReader(reader)
	}
	if err != nil {
		t.Fatal(err)
	}
	scanner := bufio.NewScanner(reader)
	scanner.Buffer(nil, 1<<24)
	for scanner.Scan() {
		var one T
		if err := json.Unmarshal(scanner.Bytes(), &one); err != nil {
			t.Fatal(err)
		}
		all = append(all, one)
	}
	return all
}

// factsAt returns every fact at a coordinate, in full, with pairs of further arguments.
func factsAt(t testing.TB, c *apptest.Client, coordinate args, more ...any) (all []library.Shown) {
	t.Helper()
	a := args{"coordinate": coordinate, "output_mode": "full", "limit": 10000}
	for i := 0; i < len(more); i += 2 {
		a[more[i].(string)] = more[i+1]
	}
	for {
		var page struct {
			Facts      []library.Shown
			NextCursor string `json:"next_cursor"`
		}
		c.Call(t, "doc_facts", a).Into(t, &page)
		if all, a["cursor"] = append(all, page.Facts...), page.NextCursor; page.NextCursor == "" {
			return all
		}
	}
}

func values(facts []library.Shown) string {
	var all []string
	for _, f := range facts {
		all = append(all, strings.TrimSuffix(f.Value+":"+string(f.Status), ":"))
	}
	return strings.Join(all, " ")
}

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}
