package upload_test

import (
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/upload"
)

func TestOneOfSeveralRacingUploadsIsKeptUntilItExpires(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		ticket := c.Call(t, "import_bars", nil)
		var winner atomic.Int64
		var all sync.WaitGroup
		for bars := range int64(6) {
			all.Go(func() {
				if c.Do(t, http.MethodPut, ticket.Text("upload_url")+"A.csv", apptest.Prices(int(bars)+2, 10)).Status == 200 && winner.Swap(bars+2) != 0 {
					t.Error("the link worked twice")
				}
			})
		}
		all.Wait()
		id := apptest.Args{"upload_id": ticket.Text("upload_id")}
		if count := c.Call(t, "import_bars", id).Number("series.0.count"); count != float64(winner.Load()) {
			t.Errorf("%v bars, but the upload of %d won", count, winner.Load())
		}
		kept := func() int {
			files, _ := filepath.Glob(filepath.Join(app.Env["ASSAY_DATA_DIR"], "blobs", "*upl*"))
			return len(files)
		}
		if kept() != 1 {
			t.Errorf("%d uploads are on disk", kept())
		}
		c.Refused(t, "import_bars", apptest.Args{"upload_id": ticket.Text("upload_id"), "text": "x"}, 422, "invalid_arguments")

		app.Advance(upload.Retention)
		c.Refused(t, "import_bars", id, 404, "not_found")
		app.Stop()
		later := apptest.Start(t, app.Env)
		later.Advance(upload.Retention)
		apptest.Eventually(t, "the upload is removed", func() bool { return kept() == 0 })
	})
}
