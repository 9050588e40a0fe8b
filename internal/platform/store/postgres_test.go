package store

import (
	"sync"
	"testing"

	"assay/internal/platform/fault"
	"assay/internal/testenv"
)

func TestAnUrgentWriteDoesNotWaitForStalledOnes(t *testing.T) {
	db := must(Open(t.Context(), testenv.Postgres(t)))
	defer db.Close()
	var begun, stalled sync.WaitGroup
	release := make(chan struct{})
	for range postgresConnections {
		begun.Add(1)
		stalled.Go(func() {
			must(0, db.Write(t.Context(), func(*Tx) error {
				begun.Done()
				<-release
				return nil
			}))
		})
	}
	begun.Wait()
	if changed := must(db.Exec(Urgently(t.Context()), `UPDATE install SET collected_at = 1`)); changed != 1 {
		t.Errorf("%d rows changed", changed)
	}
	close(release)
	stalled.Wait()
}

func TestALostConnectionIsAnOutageAndABadQueryIsNot(t *testing.T) {
	db := must(Open(t.Context(), testenv.Postgres(t)))
	defer db.Close()
	for query, want := range map[string]string{`SELECT pg_terminate_backend(pg_backend_pid())`: "database_unavailable", `SELECT nonsense`: "internal_error"} {
		if _, err := db.Exec(t.Context(), query); fault.Code(err) != want {
			t.Errorf("%s: %v", query, err)
		}
	}
}
