package blob

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"assay/internal/platform/fault"
)

func TestABlobIsItsSpacesAloneAndDamageIsFoundAndMended(t *testing.T) {
	s, ctx := Open(t.TempDir()+"/a/b"), t.Context()
	hash, err := s.Put(ctx, "acme", []byte("bars"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{{"globex", hash}, {"globex", "../_acme/" + hash}, {"x/../_acme/..", hash}} {
		if _, err := s.Get(ctx, c[0], c[1]); fault.Code(err) != "blob_unavailable" {
			t.Errorf("%q: %v", c, err)
		}
	}
	if err := os.WriteFile(s.path("acme", hash), []byte("barz"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Get(ctx, "acme", hash); fault.Code(err) != "blob_unavailable" {
		t.Errorf("a damaged blob: %v", err)
	}
	if _, err := s.Put(ctx, "acme", []byte("bars")); err != nil {
		t.Fatal(err)
	}
	if data, err := s.Get(ctx, "acme", hash); string(data) != "bars" {
		t.Errorf("%q, %v", data, err)
	}
}

func TestABrokenStreamLeavesNoFile(t *testing.T) {
	s := Open(t.TempDir())
	batch := s.Batch("acme")
	hash, size, err := batch.Copy(t.Context(), strings.NewReader("whole"))
	if hash != Hash([]byte("whole")) || size != 5 || err != nil {
		t.Fatal(hash, size, err)
	}
	if _, _, err := batch.Copy(t.Context(), io.MultiReader(strings.NewReader("part"), iotest.ErrReader(errors.New("cut")))); err == nil {
		t.Error("no error")
	}
	if err := batch.Sync(); err != nil {
		t.Fatal(err)
	}
	if files, _ := os.ReadDir(s.dir("acme")); len(files) != 1 || files[0].Name() != hash {
		t.Errorf("files = %v", files)
	}
}
