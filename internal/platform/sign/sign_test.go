package sign

import (
	"bytes"
	"cmp"
	"path/filepath"
	"sync"
	"testing"

	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/testenv"
)

func TestEveryProcessOfAnInstallSignsWithOneWrappedKey(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		dir := t.TempDir()
		db, err := store.Open(t.Context(), cmp.Or(url, filepath.Join(dir, "a.db")))
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		var keys [4][]byte
		var all sync.WaitGroup
		for i := range keys {
			all.Go(func() {
				secret, _ := SecretFile(filepath.Join(dir, "secret.key"))
				signer, err := New(db, secret)
				if err == nil {
					keys[i], err = signer.Key(t.Context())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
		wrapped, _ := store.Get[string](t.Context(), db, `SELECT wrapped FROM signing_keys`)
		for _, key := range keys {
			if !bytes.Equal(key, keys[0]) || bytes.Contains([]byte(wrapped), key[:32]) {
				t.Error("the keys differ, or one is stored in the clear")
			}
		}
		other, _ := New(db, "another install's secret")
		if _, err := other.Key(t.Context()); fault.Code(err) != "wrong_secret_key" {
			t.Errorf("err = %v", err)
		}
	})
}
