package store

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/testenv"
)

func orSQLite(t *testing.T, url string) string {
	return cmp.Or(url, filepath.Join(t.TempDir(), "assay.db"))
}

func TestABackupListsEveryTable(t *testing.T) {
	db := must(Open(t.Context(), testenv.Postgres(t)))
	defer db.Close()
	want := append(slices.Clone(ownTables), "goose_db_version")
	for _, table := range Tables(Format()) {
		want = append(want, table.Name)
	}
	slices.Sort(want)
	if got := must(Select[string](t.Context(), db, `SELECT tablename::text COLLATE "C" FROM pg_tables WHERE schemaname = 'public' ORDER BY 1`)); !slices.Equal(got, want) {
		t.Errorf("the database has %v\nand a backup knows of %v", got, want)
	}
}

func TestASnapshotOfAnEarlierFormatLoadsExactlyAndIsUpgraded(t *testing.T) {
	const format, words = 9, WordIndex("page_words")
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		ctx := t.Context()
		old := must(connect(ctx, orSQLite(t, url), format))
		defer old.Close()
		must(old.Exec(ctx, `INSERT INTO organisations VALUES ('acme', TRUE, '2020-01-02T03:04:05.000Z', 1);
			INSERT INTO workspaces VALUES ('w', 'acme', '', '', 1);`))
		must(old.Exec(ctx, `INSERT INTO trial_pools (workspace_id, id, name, through, mean, squares, neighbours) VALUES ('w', $1, '₹', '', $2, $3, $4)`,
			int64(math.MinInt64), 0.1+math.Pi, math.Inf(1), []byte{}))
		err := old.Write(ctx, func(tx *Tx) error {
			return cmp.Or(words.Put(ctx, tx, [][]any{{int64(1), "net sales"}, {int64(255), "net"}, {int64(256), "net loss"}, {int64(600), "net"}, {int64(601), "net"}}),
				words.Delete(ctx, tx, 256, 511))
		})
		dumps := map[string]*bytes.Buffer{}
		err = cmp.Or(err, old.Snapshot(ctx, func(s *Snapshot) error {
			// Neither this nor the scrub waits for the snapshot.
			must(old.Exec(ctx, `UPDATE organisations SET frozen = FALSE`))
			for _, table := range Tables(format) {
				dumps[table.Name] = new(bytes.Buffer)
				must(s.Dump(ctx, table, dumps[table.Name]))
			}
			return old.Scrub(ctx)
		}))
		if err != nil {
			t.Fatal(err)
		}
		testenv.EachDatabase(t, func(t *testing.T, url string) {
			url = orSQLite(t, url)
			loader := must(OpenEmpty(ctx, url, format))
			dumped := func(table Table) (io.ReadCloser, error) {
				return io.NopCloser(bytes.NewReader(dumps[table.Name].Bytes())), nil
			}
			if err := cmp.Or(loader.Load(ctx, dumped, func(*Tx) error { return nil }), loader.Close()); err != nil {
				t.Fatal(err)
			}
			db := must(Open(ctx, url))
			defer db.Close()
			same := must(Get[bool](ctx, db, `SELECT frozen AND quotas = '2020-01-02T03:04:05.000Z' AND id = $1 AND p.name = '₹' AND mean = $2 AND squares = $3
				AND length(neighbours) = 0 AND segments IS NULL FROM organisations, trial_pools p`, int64(math.MinInt64), 0.1+math.Pi, math.Inf(1)))
			found := must(words.Find(ctx, db, []string{"loss", "net"}, 0, 600))
			if slices.Sort(found[1]); !same || found[0] != nil || !slices.Equal(found[1], []int64{1, 255, 600}) || must(InstallID(ctx, db)) == "" {
				t.Errorf("same: %v; pages: %v", same, found)
			}
		})
	})
}

func FuzzDumpedRows(f *testing.F) {
	f.Add(`[{"name":"a","kind":"text"},{"name":"b","kind":"boolean"}]` + "\n\x03hi\x09\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00")
	f.Fuzz(func(t *testing.T, dump string) {
		in, err := newRowReader(strings.NewReader(dump))
		for row := []any{}; err == nil && row != nil; {
			if row, _, err = in.next(); row != nil && len(row) != len(in.columns) {
				t.Errorf("%d values for %d columns", len(row), len(in.columns))
			}
		}
	})
}
