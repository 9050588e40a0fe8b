package store

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"assay/internal/platform/fault"
	"assay/internal/testenv"
)

func open(t *testing.T, target string) *DB {
	t.Helper()
	db, err := Open(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func eachTarget(t *testing.T, test func(t *testing.T, target string)) {
	testenv.EachDatabase(t, func(t *testing.T, url string) { test(t, cmp.Or(url, filepath.Join(t.TempDir(), "a b#%.db"))) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestBothDatabasesBindSortAndStoreAlike(t *testing.T) {
	eachTarget(t, func(t *testing.T, target string) {
		db := open(t, target)
		for _, name := range []string{"b", "B", "a_b", "a", "nul\x00\xff"} {
			must(db.Exec(t.Context(), `INSERT INTO organisations (name, created_at) VALUES ($2, $1)`, Time(1<<60), name))
		}
		got := must(Select[string](t.Context(), db, `SELECT name FROM organisations WHERE created_at = $1 ORDER BY name`, int64(1<<60)))
		if want := []string{"B", "a", "a_b", "b", "nul\uFFFD\uFFFD"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if _, err := Get[string](t.Context(), db, `SELECT name FROM organisations WHERE name = $1`, "none"); !IsNoRows(err) {
			t.Errorf("err = %v", err)
		}
	})
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	eachTarget(t, func(t *testing.T, target string) {
		db, failure := open(t, target), errors.New("no")
		err := db.Write(t.Context(), func(tx *Tx) error {
			must(tx.Exec(t.Context(), `INSERT INTO organisations (name, created_at) VALUES ('a', 1)`))
			return failure
		})
		if count := must(Get[int](t.Context(), db, `SELECT COUNT(*) FROM organisations`)); count != 0 || !errors.Is(err, failure) {
			t.Errorf("%d rows, %v", count, err)
		}
	})
}

func TestRacingFirstStartsAndLockedWritesLoseNothing(t *testing.T) {
	eachTarget(t, func(t *testing.T, target string) {
		var all sync.WaitGroup
		for range 3 {
			all.Go(func() {
				db := open(t, target)
				must(db.Exec(t.Context(), `INSERT INTO organisations (name, created_at) VALUES ('a', 0) ON CONFLICT DO NOTHING`))
				for range 10 {
					must(0, db.Write(t.Context(), func(tx *Tx) error {
						must(0, tx.Lock(t.Context(), "counter"))
						n := must(Get[int64](t.Context(), tx, `SELECT created_at FROM organisations`))
						_, err := tx.Exec(t.Context(), `UPDATE organisations SET created_at = $1`, n+1)
						return err
					}))
				}
			})
		}
		all.Wait()
		if n := must(Get[int](t.Context(), open(t, target), `SELECT created_at FROM organisations`)); n != 30 {
			t.Errorf("counted to %d, want 30", n)
		}
	})
}

func TestANewerDatabaseIsRefused(t *testing.T) {
	eachTarget(t, func(t *testing.T, target string) {
		must(open(t, target).Exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`))
		if _, err := Open(t.Context(), target); err == nil || !strings.Contains(err.Error(), "upgrade Assay") {
			t.Errorf("err = %v", err)
		}
	})
}

func TestTheFilesArePrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a b&c=+.db")
	open(t, path)
	for _, name := range []string{path, path + "-wal"} {
		if mode := must(os.Stat(name)).Mode().Perm(); mode != 0o600 {
			t.Errorf("%s has mode %o", name, mode)
		}
	}
}

func TestStatementsSurviveNestingAndEviction(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "a.db"))
	const query = `SELECT $1 UNION ALL SELECT $1 + 1`
	must(0, db.Write(t.Context(), func(tx *Tx) error {
		rows, err := tx.Query(t.Context(), query, 1)
		if err != nil {
			return err
		}
		defer rows.Close()
		for want := 1; rows.Next(); want++ {
			inner := must(Select[int](t.Context(), tx, query, 10))
			for i := range cachedStatements + 1 {
				must(Get[int](t.Context(), tx, `SELECT 1`+strings.Repeat(" ", i)))
			}
			var got int
			if err := rows.Scan(&got); err != nil || got != want || !slices.Equal(inner, []int{10, 11}) {
				t.Errorf("outer %d, inner %v, %v", got, inner, err)
			}
		}
		return rows.Err()
	}))
}

func TestAFullDiskLeavesRoomForUrgentWrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	db := open(t, path)
	must(0, db.KeepReserve())
	// SQLite reports a database at its page limit exactly as it does a full disk.
	must(db.write.ExecContext(t.Context(), `PRAGMA max_page_count = 1`))
	const insert = `INSERT INTO organisations (name, created_at) VALUES ($1, 0)`
	if _, err := db.Exec(t.Context(), insert, strings.Repeat("x", 1<<20)); fault.Code(err) != "disk_full" {
		t.Fatalf("err = %v", err)
	}
	if size := must(os.Stat(path + ".reserve")).Size(); size != 0 {
		t.Errorf("the reserve still takes %d bytes", size)
	}
	if _, err := db.Exec(t.Context(), insert, "ordinary"); fault.Code(err) != "disk_full" {
		t.Errorf("an ordinary write: %v", err)
	}
	must(db.Exec(Urgently(t.Context()), insert, "urgent"))
	must(0, db.KeepReserve())
	must(db.Exec(t.Context(), insert, "ordinary"))
}

func TestIDsSortByTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at := time.UnixMicro(rapid.Int64Range(0, 1<<55).Draw(t, "at"))
		later := at.Add(time.Duration(rapid.Int64Range(1000, 1<<50).Draw(t, "gap")))
		if id := NewID("x", at); id < FirstID("x", at) || id >= FirstID("x", later) {
			t.Fatalf("%s is out of order", id)
		}
	})
}

func TestAMemoSeesAnotherProcesssWriteAtTheNextCall(t *testing.T) {
	eachTarget(t, func(t *testing.T, target string) {
		ours, theirs := open(t, target), open(t, target)
		var memo Memo[string, int]
		loads := 0
		count := func() int {
			return must(memo.Get(must(ours.Generation(t.Context())), "frozen", func() (int, error) {
				loads++
				return Get[int](t.Context(), ours, `SELECT COUNT(*) FROM organisations WHERE frozen`)
			}))
		}
		for i, statement := range []string{
			`INSERT INTO organisations (name, frozen, created_at) VALUES ('a', TRUE, 0)`, `UPDATE organisations SET frozen = FALSE`,
			`UPDATE organisations SET frozen = TRUE`, `DELETE FROM organisations`,
		} {
			must(theirs.Exec(t.Context(), statement))
			if first, again := count(), count(); first != 1-i%2 || again != first {
				t.Errorf("%d and %d after %s", first, again, statement)
			}
		}
		if !ours.Postgres() && loads != 4 {
			t.Errorf("%d loads, want 4", loads)
		}
	})
}
