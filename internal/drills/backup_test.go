package drills

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/app"
	"assay/internal/apptest"
	"assay/internal/platform/blob"
	"assay/internal/platform/store"
	"assay/internal/testenv"
	"assay/internal/trading/tradingtest"
)

// open opens an install without serving it or working on it.
func open(t *testing.T, env apptest.Env) *app.App { return openAt(t, env, time.Now) }

func openAt(t *testing.T, env apptest.Env, now func() time.Time) *app.App {
	t.Helper()
	settings, err := app.ReadSettings(func(name string) string { return env[name] })
	check(t, err)
	install, err := app.Open(t.Context(), settings, slog.New(slog.DiscardHandler), now)
	check(t, err)
	t.Cleanup(func() { check(t, install.Close()) })
	return install
}

func inBucket(env apptest.Env, host, prefix string) apptest.Env {
	return env.With("ASSAY_BLOB_URL", "s3://"+testenv.Bucket+"/"+prefix+"?endpoint=http://"+host,
		"AWS_ACCESS_KEY_ID", testenv.AccessKey, "AWS_SECRET_ACCESS_KEY", testenv.SecretKey)
}

func refused(t *testing.T, env apptest.Env, want string, command ...string) {
	t.Helper()
	if out := env.Run(t, command...); out.Status != 1 || !strings.Contains(out.Stderr, want) {
		t.Errorf("assay %s: want %q, got %+v", command[0], want, out)
	}
}

// churn adds, replaces and deletes series and documents, and runs backtests, until stop is called.
func churn(t *testing.T, c *apptest.Client) (stop func()) {
	var stopped atomic.Bool
	var rounds atomic.Int64
	var all sync.WaitGroup
	for _, step := range []func(i int){
		func(i int) {
			c.Call(t, "import_bars", args{"symbol": "FLUX", "text": apptest.Prices(60, float64(10+i)), "replace": true})
			if i%8 == 0 {
				c.Call(t, "backtest_run", args{"spec": apptest.Cross("FLUX", 3, 8)})
			}
		},
		func(i int) {
			id := c.Call(t, "doc_ingest", args{"name": "flux.md", "entity": "FLUX", "text": strings.ReplaceAll(report(1000+i), "zeppelin", "barge")}).Text("document_id")
			if i%4 > 0 {
				c.Call(t, "doc_delete_document", args{"document_id": id})
			}
			rounds.Add(1)
		},
	} {
		all.Go(func() {
			for i := 0; !stopped.Load(); i++ {
				step(i)
			}
		})
	}
	apptest.Eventually(t, "the load has begun", func() bool { return rounds.Load() > 2 })
	return func() {
		stopped.Store(true)
		all.Wait()
	}
}

// verifyChurn checks whatever the load had stored by the instant of the backup.
func verifyChurn(t *testing.T, env apptest.Env) {
	var runs struct {
		Runs []struct {
			ID string `json:"run_id"`
		}
	}
	call(t, env, "list_runs", args{"kind": "backtest", "state": "succeeded", "limit": 1000}).Into(t, &runs)
	var ids []string
	for _, run := range runs.Runs {
		ids = append(ids, run.ID)
	}
	verifyBundles(t, env, ids)
	call(t, env, "market_get_ohlcv", args{"symbol": "FLUX"})
	documents := call(t, env, "doc_documents", args{"limit": 1000})
	for i := range documents.Len("documents") {
		facts := call(t, env, "doc_facts", args{"coordinate": args{"document_id": documents.Text(fmt.Sprint("documents.", i, ".document_id"))}, "output_mode": "full"})
		if facts.Len("facts") != 4 || bytes.Count(facts.Body, []byte(`"byte_verified":true`)) != 4 {
			t.Errorf("receipts: %s", facts.Body)
		}
	}
}

func TestABackupTakenUnderLoadRestores(t *testing.T) {
	t.Parallel()
	// Each install is restored from a backup of the one before, taken while that is in use.
	move := func(t *testing.T, from *apptest.App, to apptest.Env, v *inventory) *apptest.App {
		c, file := from.As(t, "local").Over("rest"), filepath.Join(t.TempDir(), "monday.backup")
		// The load has a workspace of its own, since it would change what searches find.
		workspace := c.Call(t, "create_workspace", args{"name": "load " + tradingtest.Key()}).Text("workspace_id")
		stop := churn(t, from.WithKey(t, keyFor(workspace)))
		out := from.Run(t, "backup", file)
		if stop(); out.Status != 0 {
			t.Fatalf("%+v", out)
		}
		to.MustRun(t, "restore", file)
		v.verify(t, to)
		verifyChurn(t, to.With(inWorkspace, workspace))
		server := apptest.Start(t, to)
		c.URL = server.URL
		c.Call(t, "doc_ingest", args{"workspace_id": workspace, "name": "later.md", "text": "# Later\n\nThe counters go on."})
		return server
	}
	const secret = "the secret of all three installs"
	laptop := apptest.New(t, "ASSAY_SECRET_KEY", secret)
	v := stock(t, laptop)
	t.Run("on SQLite", func(t *testing.T) { move(t, laptop, apptest.NewEnv(t, "", "ASSAY_SECRET_KEY", secret), v) })
	t.Run("into PostgreSQL and S3, and back", func(t *testing.T) {
		firm := move(t, laptop, inBucket(apptest.NewEnv(t, testenv.Postgres(t), "ASSAY_SECRET_KEY", secret), testenv.S3(t), "firm"), v)
		move(t, firm, apptest.NewEnv(t, "", "ASSAY_SECRET_KEY", secret), v)
	})
}

func TestARestoreOverwritesNothingAndNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	env, dir := apptest.NewEnv(t, ""), t.TempDir()
	file, keyless := filepath.Join(dir, "a.backup"), filepath.Join(dir, "keyless.backup")
	refused(t, env, "holds nothing", "backup", file)
	call(t, env, "import_bars", args{"symbol": "ACME", "text": apptest.Prices(60, 10)})
	env.MustRun(t, "backup", file)
	env.MustRun(t, "backup", keyless, "--without-key")
	refused(t, env, "exists already", "backup", file)
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("%v, %v", info, err)
	}

	fresh := apptest.NewEnv(t, "")
	refused(t, env, "in use already", "restore", file)
	refused(t, fresh, "does not hold its secret key", "restore", keyless)
	refused(t, fresh.With("ASSAY_SECRET_KEY", "another install's secret"), "unzip -p", "restore", file)
	refused(t, fresh.With("ASSAY_BLOB_URL", filepath.Join(env["ASSAY_DATA_DIR"], "blobs")), "another database's blobs", "restore", file)
	whole, err := os.ReadFile(file)
	check(t, err)
	altered := func(content []byte) string {
		path := filepath.Join(t.TempDir(), "altered")
		check(t, os.WriteFile(path, content, 0o600))
		return path
	}
	refused(t, fresh, "not a whole file", "restore", altered(whole[:len(whole)/2]))
	archive, err := zip.NewReader(bytes.NewReader(whole), int64(len(whole)))
	check(t, err)
	for _, prefix := range []string{"blobs/", "tables/series"} {
		entry := archive.File[slices.IndexFunc(archive.File, func(f *zip.File) bool { return strings.HasPrefix(f.Name, prefix) })]
		offset, err := entry.DataOffset()
		check(t, err)
		flipped := slices.Clone(whole)
		flipped[offset+int64(entry.CompressedSize64)*3/4] ^= 1
		refused(t, fresh, strings.TrimSuffix(prefix[:5], "s"), "restore", altered(flipped))
	}
	var later bytes.Buffer
	w := zip.NewWriter(&later)
	manifest, err := w.Create("manifest.json")
	check(t, err)
	_, err = io.WriteString(manifest, `{"format": 9999}`)
	check(t, err)
	check(t, w.Close())
	refused(t, fresh, "upgrade Assay", "restore", altered(later.Bytes()))

	// None of those failures is in the way.
	fresh.MustRun(t, "restore", file)
	call(t, fresh, "market_get_ohlcv", args{"symbol": "ACME"})

	check(t, os.RemoveAll(filepath.Join(env["ASSAY_DATA_DIR"], "blobs", "_local")))
	refused(t, env, "missing or damaged when it was taken (1)", "backup", filepath.Join(dir, "lacking.backup"))
}

func TestARestoredInstallTradesOnlyOnceItHasReconciled(t *testing.T) {
	t.Parallel()
	w := tradingtest.New(t)
	b := w.Live(t, "alpaca", nil)
	buy := func(quantity int) args { return tradingtest.Order(b.Account, "BUY", quantity, b.Share.Symbol) }
	w.Agent.Call(t, "place_order", buy(1))
	file := filepath.Join(t.TempDir(), "a.backup")
	w.MustRun(t, "backup", file)
	w.Agent.Call(t, "place_order", buy(2))

	w.Env = w.With("ASSAY_DATA_DIR", t.TempDir())
	w.MustRun(t, "restore", file)
	w.Restart(t, time.Minute)
	if refusal := w.Agent.Try(t, "place_order", buy(4)).Refusal(t); refusal == nil || !strings.Contains(refusal.Message, "Restored from a backup") {
		t.Fatalf("an order after the restore: %v", refusal)
	}
	w.MustRun(t, "accounts", "resume")
	w.Agent.Call(t, "place_order", buy(8))
	w.Pass(time.Minute)
	tradingtest.Expect(t, w.Agent.Call(t, "get_position_book", args{"account_id": b.Account}), "positions.0.quantity", "11")
	if incidents := w.Admin.Call(t, "list_incidents", args{"account_id": b.Account}); !bytes.Contains(incidents.Body, []byte("outside_order")) {
		t.Errorf("the order made after the backup is not reported: %s", incidents.Body)
	}
}

func TestANewerDatabaseIsRefused(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, postgresURL string) {
		env := apptest.NewEnv(t, postgresURL)
		_, err := open(t, env).Dispatcher().DB.Exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES ($1, TRUE)`, store.Format()+1)
		check(t, err)
		refused(t, env, fmt.Sprintf("has format %d, and this Assay reads up to %d: upgrade Assay", store.Format()+1, store.Format()), "serve", "--addr", "127.0.0.1:0")
	})
}

func TestCollectingTakesOnlyLitter(t *testing.T) {
	t.Parallel()
	apptest.EachDatabase(t, func(t *testing.T, server *apptest.App) {
		v := stock(t, server)
		root := filepath.Join(server.Env["ASSAY_DATA_DIR"], "blobs")
		files := func() []string {
			inUse, _ := filepath.Glob(filepath.Join(root, "_*", "*")) // The pattern is sound.
			aside, _ := filepath.Glob(filepath.Join(root, "unnamed", "*", "*"))
			return append(inUse, aside...)
		}
		before := files()
		// Two series, a backtest's orders, the facts that it read, a sweep's cells and a skill's rows.
		if own, _ := filepath.Glob(filepath.Join(root, "_local", "*")); len(own) != 6 {
			t.Errorf("the organisation's own space has %d blobs, so some kind of row is not tried", len(own))
		}
		for _, space := range []string{"_local", "_local+doc_lost", "_local+upl_lost", "_local+shr_lost"} {
			check(t, os.MkdirAll(filepath.Join(root, space), 0o700))
			check(t, os.WriteFile(filepath.Join(root, space, blob.Hash([]byte("litter"))), []byte("litter"), 0o600))
		}
		for _, weeks := range []time.Duration{1, 3} {
			check(t, server.CollectBlobs(t.Context(), time.Now().Add(weeks*blob.RemoveAfter)))
		}
		if after := files(); !slices.Equal(before, after) {
			t.Errorf("before: %v\nafter: %v", before, after)
		}
		v.verify(t, server.Env)
	})
}
