package backtest_test

import (
	"bytes"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/blob"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest"
)

func TestPagesJoinToTheFilesListed(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	store(t, c, "A", wave(1500, 20)...)
	id := succeed(t, c, args{"spec": cross("A")}).RunID
	var listed backtest.Artifact
	if c.Call(t, "get_artifact", args{"run_id": id}).Into(t, &listed); len(listed.Files) != 8 {
		t.Fatalf("files = %+v", listed.Files)
	}
	bundle := bundleOf(t, c, id)
	for _, file := range listed.Files {
		var joined string
		for arguments := (args{"run_id": id, "name": file.Name}); ; {
			page := c.Call(t, "get_artifact", arguments)
			if joined += page.Text("content"); len(page.Body) > verb.MaxReplyBytes {
				t.Errorf("a page of %s has %d bytes", file.Name, len(page.Body))
			}
			if arguments["cursor"] = page.Get("next_cursor"); arguments["cursor"] == nil {
				break
			}
		}
		if joined != read(t, bundle, file.Name) || blob.Hash([]byte(joined)) != file.SHA256 || int64(len(joined)) != file.Bytes {
			t.Errorf("the pages of %s differ from the file", file.Name)
		}
	}
	page := c.Call(t, "get_artifact", args{"run_id": id, "name": "Equity.csv", "limit": 1000})
	if strings.Count(page.Text("content"), "\n") != 1000 || page.Number("lines") != 1501 {
		t.Errorf("1000 lines of %v: %.200s", page.Number("lines"), page.Body)
	}
}

func TestABundleOutlivesItsBarsAndItsProcess(t *testing.T) {
	t.Parallel()
	app := apptest.New(t)
	c := app.As(t, "acme")
	store(t, c, "A", wave(300, 20)...)
	id := succeed(t, c, args{"spec": cross("A")}).RunID
	first := zipOf(t, c, id)
	c.Call(t, "import_bars", args{"symbol": "A", "text": prices(wave(100, 14)...), "replace": true})
	app.Stop()
	if again := zipOf(t, apptest.Start(t, app.Env).As(t, "acme"), id); !bytes.Equal(first, again) {
		t.Error("the bundle changed")
	}
}

func TestUsersTextStaysTextInTheBundle(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	const symbol = "@ES"
	store(t, c, symbol, wave(60, 20)...)
	spec := cross(symbol)
	spec["name"] = "<img src=x onerror=alert(1)>"
	bundle := bundleOf(t, c, succeed(t, c, args{"spec": spec}).RunID)
	for _, name := range []string{"orders.csv", "positions.csv"} {
		if cell := rows(t, read(t, bundle, name))[1][1]; cell != "'"+symbol {
			t.Errorf("%s has the symbol %q", name, cell)
		}
	}
	if page := read(t, bundle, "report.html"); strings.Contains(page, "<img") || !strings.Contains(page, "cross_above(close, sma(close, 5))") {
		t.Error("the report has markup from the name, or lacks the rules")
	}
}
