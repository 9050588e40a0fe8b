package documents_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"assay/internal/apptest"
	"assay/internal/extract"
	"assay/internal/platform/verb"
)

func revenue(amount string) string { return table("Results", "Item | FY2023", "Revenue | "+amount) }

// filesWith lists the files of a folder that hold a text.
func filesWith(t *testing.T, dir, text string) (found []string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, ".reserve") {
			return err
		}
		content, err := os.ReadFile(path)
		if bytes.Contains(content, []byte(text)) {
			found = append(found, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestTheSameBytesAreOneDocumentAndNewOnesReplaceIt(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		c.Call(t, "doc_documents", nil)
		var all sync.WaitGroup
		ids := make([]string, 4)
		for i := range ids {
			all.Go(func() { ids[i] = add(t, c, "a.md", revenue("10"), "external_id", "drive:1") })
		}
		all.Wait()
		first := c.Call(t, "doc_documents", nil)
		expect(t, "racing ingests", fmt.Sprint(first.Number("total"), ids[0] == ids[1], ids[2] == ids[3], ids[0] == ids[3]), "1 true true true")
		expect(t, "other principals", add(t, c, "a.md", revenue("10"), "principals", []string{"group:x"}) != ids[0], true)

		second := c.Call(t, "doc_ingest", args{"name": "a.md", "text": revenue("12"), "external_id": "drive:1", "available_at": "2024-03-01T09:00:00Z"})
		expect(t, "replaced", second.Text("replaced")+" "+second.Text("available_at"), ids[0]+" 2024-03-01")
		expect(t, "now", values(factsAt(t, c, args{"document_id": "drive:1"})), "12:conflicting")
		expect(t, "then", values(factsAt(t, c, args{}, "generation", first.Text("generation"))), "10")
		diff := c.Call(t, "doc_diff", args{"from": first.Text("generation")})
		expect(t, "the difference", fmt.Sprint(diff.Get("counts"), diff.Text("changed.0.before.value"), ">", diff.Text("changed.0.after.value")), "map[added:1 changed:1 removed:0]10>12")
		expect(t, "generations", c.Call(t, "doc_generations", nil).Number("total"), 3)
	})
}

func TestAFileThatCannotBeReadLeavesNothing(t *testing.T) {
	app := apptest.New(t)
	c := app.As(t, "acme")
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, strings.Repeat(report, 20))
	w.Close()
	for name, content := range map[string][]byte{"cut.md.gz": packed.Bytes()[:packed.Len()/2], "a.png": []byte("\x89PNG\x00\x00"), "a.xlsx": []byte("PK\x03\x04 cut short")} {
		if reply := upload(t, c, name, content); reply.Status != 422 {
			t.Errorf("%s: %d %s", name, reply.Status, reply.Body)
		}
	}
	c.Refused(t, "doc_ingest", args{"name": "a.pdf", "text": "A marker of its own"}, 422, "unreadable_file")
	c.Refused(t, "doc_ingest", args{"text": "x", "principals": []string{"finance"}}, 422, "invalid_principals")
	expect(t, "documents", c.Call(t, "doc_documents", nil).Number("total"), 0)
	expect(t, "blobs", len(filesWith(t, filepath.Join(app.Env["ASSAY_DATA_DIR"], "blobs"), "A marker")), 0)

	whole := upload(t, c, "report.md.gz", packed.Bytes())
	expect(t, "gzipped", factsAt(t, c, args{"document_id": whole.Text("document_id"), "attribute": "revenue"})[0].ByteVerified, true)
}

func TestFilesAndFolders(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"a.md": revenue("10"), "copy.md": revenue("10"), "b.csv": "Item,FY2022\nRevenue,9\n", "bad.pdf": "no", "old/c.md": revenue("8"), "logo.png": "x"} {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	env := apptest.NewEnv(t, "", "ASSAY_IMPORT_DIRS", dir)
	out := env.Run(t, "ingest", dir, "--json", "--entity", "ACME")
	if lines := strings.Split(strings.TrimSpace(out.Stdout), "\n"); out.Status != 1 || len(lines) != 5 || !strings.Contains(out.Stderr, "bad.pdf") || !strings.Contains(lines[3], `"duplicate":true`) {
		t.Errorf("assay ingest: %+v", out)
	}
	if out := env.MustRun(t, "ingest", filepath.Join(dir, "a.md")); !strings.Contains(out, "ACME") || !strings.Contains(out, "stored before") {
		t.Errorf("assay ingest: %s", out)
	}
	byPath := apptest.Reply{Body: []byte(apptest.NewEnv(t, "", "ASSAY_IMPORT_DIRS", dir).MustRun(t, "call", "doc_ingest", fmt.Sprintf(`{"path": %q}`, dir)))}
	expect(t, "by path", fmt.Sprint(byPath.Number("documents_total"), byPath.Number("documents_failed"), byPath.Number("files_skipped"), byPath.Number("facts"), " ", byPath.Text("documents.0.name")), "4 1 1 3 bad.pdf")

	app := apptest.New(t)
	c := app.As(t, "acme")
	c.Refused(t, "doc_ingest", args{"path": dir}, 403, "path_not_allowed")
	remote := apptest.NewEnv(t, "", "ASSAY_URL", app.URL, "ASSAY_API_KEY", c.Key)
	remote.MustRun(t, "ingest", filepath.Join(dir, "b.csv"))
	listed := c.Call(t, "doc_documents", nil)
	posted := c.With("Content-Type", "text/markdown").Do(t, http.MethodPost, "/v1/workspaces/"+listed.Text("workspace_id")+"/documents?name=a.md&entity=ACME", []byte(revenue("10")))
	expect(t, "posted", fmt.Sprint(posted.Status, " ", posted.Text("entity"), " ", posted.Number("facts")), "201 ACME 1")
	rows := c.Over(verb.REST).Call(t, "get_dataset", args{"dataset_id": "ds_doc_" + strings.TrimPrefix(listed.Text("documents.0.document_id"), "doc_")})
	expect(t, "the CSV as rows", rows.Number("rows.0.FY2022"), 9)
}

func TestAFileOverTheLimitIsRefusedByItsSizeAndStopsNoOther(t *testing.T) {
	dir := t.TempDir()
	large := filepath.Join(dir, "large.txt")
	if err := cmp.Or(os.WriteFile(filepath.Join(dir, "a.md"), []byte(revenue("10")), 0o600), os.WriteFile(large, nil, 0o600), os.Truncate(large, extract.MaxBytes+1)); err != nil {
		t.Fatal(err)
	}
	reply := apptest.Reply{Body: []byte(apptest.NewEnv(t, "", "ASSAY_IMPORT_DIRS", dir).MustRun(t, "call", "doc_ingest", fmt.Sprintf(`{"path": %q}`, dir)))}
	expect(t, "the refusal, and the other's facts", fmt.Sprint(reply.Text("documents.0.error.type"), " ", reply.Number("facts")), "file_too_large 1")
}

func TestACallerCanGoOnWaiting(t *testing.T) {
	app := apptest.New(t)
	c := app.As(t, "acme")
	started := c.Call(t, "doc_ingest", args{"name": "r.md", "text": report, "entity": "HL", "wait_s": 0})
	done := c.Call(t, "doc_ingest", args{"run_id": started.Text("run_id")})
	expect(t, "the end", done.Text("state")+" "+done.Text("entity"), "succeeded Harbor Lantern Corp")
	app.As(t, "acme").Refused(t, "doc_ingest", args{"run_id": started.Text("run_id")}, 404, "not_found")
}

func TestTheQuotaOfDocuments(t *testing.T) {
	app := apptest.New(t)
	c := app.As(t, "acme")
	add(t, c, "a.md", revenue("1"), "external_id", "a")
	app.MustRun(t, "orgs", "quota", "acme", "documents=1")
	c.Refused(t, "doc_ingest", args{"text": revenue("2")}, 402, "quota_exceeded")
	add(t, c, "a.md", revenue("1"))
	add(t, c, "a.md", revenue("3"), "external_id", "a")
	expect(t, "reading goes on", values(factsAt(t, c, args{})), "3")
}

func TestConnect(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		long := c.Call(t, "doc_connect", args{"rows": `[
			{"ticker": "AAA", "metric": "Revenue", "start": "2023-01-01", "end": "2023-12-31", "value": 12345678901234567890.25, "unit": "USD", "filed": "2024-02-01"},
			{"ticker": "BBB", "metric": "Revenue", "start": "2023-01-01", "end": "2023-12-31", "value": "7", "unit": "EUR", "filed": "2024-03-01"}]`})
		expect(t, "the mapping", long.Text("mapping.layout")+" "+long.Text("mapping.attribute"), "long metric")
		f := factsAt(t, c, args{"entity": "AAA"})[0]
		expect(t, "a row's fact", fmt.Sprint(f.Value, " ", f.Basis, " ", f.Receipt.Cell, " ", f.AvailableAt, " ", f.ByteVerified), "12345678901234567890.25 connected E2 2024-02-01 true")
		expect(t, "as of a day between", values(factsAt(t, c, args{}, "as_of", "2024-02-15")), f.Value)
		c.Refused(t, "doc_region", args{"document_id": f.DocumentID, "as_of": "2024-02-15"}, 403, "hidden_by_as_of")
		expect(t, "search then", c.Call(t, "doc_search", args{"query": "BBB", "as_of": "2024-02-15"}).Number("total"), 0)

		c.Call(t, "doc_connect", args{
			"text": "Firma;Jahr;Revenue;Diluted EPS;Stores\nCCC;2022;1.100,5;2,5;9\n", "unit": "EUR", "scale": 6,
			"mapping": args{"entity": "Firma", "period": "Jahr", "values": []string{"Revenue", "Diluted EPS"}},
		})
		wide := factsAt(t, c, args{"entity": "CCC", "period": "FY2022"})
		expect(t, "a wide table", values(wide)+" "+*wide[1].Unit, "1100500000 2.5 EUR/shares")
		if reply := c.Try(t, "doc_connect", args{"text": "a,b\n1,2\n", "mapping": args{"value": "c"}}); reply.Status != 422 {
			t.Errorf("an unknown heading: %s", reply.Body)
		}
		c.Refused(t, "doc_connect", args{"rows": `[{"a": {"b": 1}}]`}, 422, "invalid_rows")
	})
}

func TestAFilingCountsFromADayGivenSoonAfterItsSignature(t *testing.T) {
	for given, want := range map[string]string{"2024-02-10": "2024-02-15", "2024-02-20": "2024-02-20", "2024-09-01": "2024-02-15"} {
		a := args{"text": report + "\nDate: February 15, 2024\n\n/s/ A. Keeper\n", "available_at": given}
		expect(t, "given "+given, apptest.New(t).As(t, "acme").Call(t, "doc_ingest", a).Text("available_at"), want)
	}
}
