package market_test

import (
	"io/fs"
	"net/http"
	"path/filepath"
	"sync"
	"testing"

	"assay/internal/apptest"
)

func hasBlob(t *testing.T, app *apptest.App, hash string) (found bool) {
	t.Helper()
	must(t, filepath.WalkDir(app.Env["ASSAY_DATA_DIR"], func(_ string, entry fs.DirEntry, err error) error {
		found = found || (err == nil && entry.Name() == hash)
		return nil
	}))
	return found
}

func TestAVersionGoesWithItsLastReference(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		store := func(in args) string { return c.Call(t, "import_bars", in).Text("series.0.hash") }
		short := store(args{"symbol": "A", "text": bars(1, 1, 2)})
		long := store(args{"symbol": "A", "text": bars(3, 3)})
		expect(t, hasBlob(t, app, short), false)

		other := apptest.Reply{Body: c.Do(t, http.MethodPost, "/v1/workspaces", args{"name": "other"}).Body}.Text("workspace_id")
		expect(t, store(args{"symbol": "B", "text": bars(1, 1, 2, 3)}), long)
		expect(t, store(args{"symbol": "C", "text": bars(1, 1, 2, 3), "workspace_id": other}), long)
		for _, in := range []args{{"symbol": "A"}, {"symbol": "B"}, {"symbol": "C", "workspace_id": other}} {
			expect(t, hasBlob(t, app, long), true)
			expect(t, closes(t, c, in), "[1 2 3]")
			c.Call(t, "delete_bars", in)
		}
		expect(t, hasBlob(t, app, long), false)
		expect(t, c.Do(t, http.MethodGet, "/v1/usage", nil).Number("quotas.stored_bytes.count"), 0)
	})
}

func TestARunKeepsTheVersionItUsed(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		used := c.Call(t, "import_bars", args{"symbol": "A", "text": bars(1, 1, 2, 3, 4)}).Text("series.0.hash")
		spec := args{"spec_version": "1.0", "name": "hold", "universe": []string{"A"}, "signals": args{"enter_long": "close > 0"}}
		run := c.Call(t, "backtest_run", args{"spec": spec}).Text("run_id")
		unused := c.Call(t, "import_bars", args{"symbol": "A", "text": bars(1, 9, 8), "replace": true}).Text("series.0.hash")
		expect(t, c.Call(t, "run_skill", args{"skill_id": "analytics.drawdowns", "input": args{"symbols": []string{"A"}}}).Text("state"), "succeeded")
		c.Call(t, "delete_bars", args{"symbol": "A"})
		expect(t, hasBlob(t, app, used), true)
		expect(t, hasBlob(t, app, unused), false)
		// A second process has nothing in its cache.
		apptest.Start(t, app.Env).As(t, "acme").Call(t, "get_artifact", args{"run_id": run, "name": "equity.csv"})
	})
}

func TestADeletionNeverTakesTheBlobOfARacingImport(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		for round := range 15 {
			text := bars(1, float64(round+1))
			c.Call(t, "import_bars", args{"symbol": "OLD", "text": text})
			var racers sync.WaitGroup
			racers.Go(func() { expect(t, c.Try(t, "delete_bars", args{"symbol": "OLD"}).Status, http.StatusOK) })
			hash := c.Call(t, "import_bars", args{"symbol": "NEW", "text": text, "replace": true}).Text("series.0.hash")
			racers.Wait()
			expect(t, hasBlob(t, app, hash), true)
		}
	})
}
