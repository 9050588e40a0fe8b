package blob

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openAs(at Location, install string) *Store {
	return must(Open(at, func(context.Context) (string, error) { return install, nil }))
}

func bucketAt(host, prefix, secret string) Location {
	keys := map[string]string{"AWS_ACCESS_KEY_ID": testenv.AccessKey, "AWS_SECRET_ACCESS_KEY": secret}
	return must(ParseBucket("s3://"+testenv.Bucket+"/"+prefix+"?endpoint=http://"+host, func(name string) string { return keys[name] }))
}

func TestEachKindOfStorage(t *testing.T) {
	promises := map[string]func(*testing.T, Location){
		"a blob is its space's alone, and damage is found and mended": testDamage,
		"a broken stream leaves nothing":                              testBrokenStream,
		"a blob is read in parts":                                     testParts,
		"only what stays unnamed for a week is removed":               testCollecting,
		"collecting cannot race a write":                              testRace,
		"another database's blobs are not collected":                  testStranger,
		"a backup finds what is deleted meanwhile":                    testHold,
	}
	t.Run("folder", func(t *testing.T) {
		for name, test := range promises {
			t.Run(name, func(t *testing.T) { test(t, Location{Folder: t.TempDir() + "/a/b"}) })
		}
	})
	t.Run("bucket", func(t *testing.T) {
		host := testenv.S3(t)
		for name, test := range promises {
			t.Run(name, func(t *testing.T) { test(t, bucketAt(host, Hash([]byte(name)), testenv.SecretKey)) })
		}
		refused := openAs(bucketAt(host, "", "the wrong secret"), "one")
		if _, err := refused.Get(t.Context(), "acme", Hash(nil)); fault.Code(err) != "storage_unavailable" {
			t.Errorf("storage that refuses was taken for a missing blob: %v", err)
		}
	})
}

// keys lists the files of every area but the marks.
func keys(t *testing.T, s *Store) (all []string) {
	check(t, s.shelf.walk(t.Context(), "", func(key string, _ time.Time) error {
		if !strings.HasPrefix(key, installs) {
			all = append(all, key)
		}
		return nil
	}))
	return all
}

func naming(hashes ...string) Names {
	return func(context.Context, string) (func(string) bool, error) {
		return func(hash string) bool { return slices.Contains(hashes, hash) }, nil
	}
}

func testDamage(t *testing.T, at Location) {
	s, ctx := openAs(at, "one"), t.Context()
	hash := must(s.Put(ctx, "acme", []byte("bars")))
	for _, c := range [][2]string{{"globex", hash}, {"globex", "../_acme/" + hash}, {"x/../_acme", hash + "0"}} {
		if _, err := s.Get(ctx, c[0], c[1]); fault.Code(err) != "blob_unavailable" {
			t.Errorf("%q: %v", c, err)
		}
	}
	check(t, s.write(ctx, keyOf("acme", hash), strings.NewReader("barz")))
	if _, err := s.Get(ctx, "acme", hash); fault.Code(err) != "blob_unavailable" {
		t.Errorf("a damaged blob: %v", err)
	}
	must(s.Put(ctx, "acme", []byte("bars")))
	empty := must(s.Put(ctx, "acme+doc_1", nil))
	check(t, s.Drop(ctx, "acme+doc"))
	if data := must(s.Get(ctx, "acme", hash)); string(data) != "bars" || len(must(s.Get(ctx, "acme+doc_1", empty))) != 0 {
		t.Errorf("%q", data)
	}
	check(t, errors.Join(s.Drop(ctx, "acme+doc_1"), s.Delete(ctx, "acme", hash), s.Delete(ctx, "acme", hash)))
	if left := keys(t, s); left != nil {
		t.Errorf("left %v", left)
	}
}

func testBrokenStream(t *testing.T, at Location) {
	s := openAs(at, "one")
	batch := s.Batch("acme")
	hash, size, err := batch.Copy(t.Context(), strings.NewReader("whole"))
	if hash != Hash([]byte("whole")) || size != 5 || err != nil {
		t.Fatal(hash, size, err)
	}
	if _, _, err := batch.Copy(t.Context(), io.MultiReader(strings.NewReader("part"), iotest.ErrReader(errors.New("cut")))); err == nil {
		t.Error("no error")
	}
	check(t, batch.Sync())
	if left := keys(t, s); !slices.Equal(left, []string{keyOf("acme", hash)}) {
		t.Errorf("left %v", left)
	}
}

func testParts(t *testing.T, at Location) {
	s, content := openAs(at, "one"), []byte("Revenue was 460.")
	source := must(s.Source(t.Context(), "acme", must(s.Put(t.Context(), "acme", content))))
	defer source.Close()
	check(t, iotest.TestReader(io.NewSectionReader(source, 0, int64(len(content))), content))
	if n, err := source.ReadAt(make([]byte, 9), 12); n != 4 || !errors.Is(err, io.EOF) {
		t.Errorf("past the end: %d, %v", n, err)
	}
	if _, err := s.Source(t.Context(), "acme", Hash(nil)); fault.Code(err) != "blob_unavailable" {
		t.Errorf("a missing blob: %v", err)
	}
}

func testCollecting(t *testing.T, at Location) {
	s, ctx, now := openAs(at, "one"), t.Context(), time.Now()
	put := func(text string) string { return must(s.Put(ctx, "acme", []byte(text))) }
	named, late, read, erased := put("named"), put("named late"), put("read"), put("erased")
	put("litter")
	check(t, errors.Join(s.write(ctx, "_acme/partial-1", strings.NewReader("half")), s.write(ctx, "_acme/notes.txt", strings.NewReader("someone's"))))
	expect := func(stage string, inPlace, aside int) {
		t.Helper()
		all := keys(t, s)
		if got := strings.Count(strings.Join(all, " "), setAside); got != aside || len(all)-got != inPlace {
			t.Fatalf("%s: %v", stage, all)
		}
	}
	check(t, s.Collect(ctx, naming(named), now))
	expect("while they are new", 7, 0)
	check(t, s.Collect(ctx, naming(named), now.Add(SetAsideAfter+time.Minute)))
	expect("after a day", 2, 4)
	must(s.Get(ctx, "acme", read))
	check(t, s.Delete(ctx, "acme", erased))
	expect("after a read and a deletion", 3, 3)
	failing := func(context.Context, string) (func(string) bool, error) { return nil, errors.New("no database") }
	if s.Collect(ctx, failing, now.Add(2*RemoveAfter)) == nil {
		t.Error("no error")
	}
	expect("without the database", 3, 3)
	check(t, s.Collect(ctx, naming(named, late, read), now.Add(2*RemoveAfter)))
	expect("after a week", 4, 0)
	must(s.Get(ctx, "acme", late))
}

// testRace has writers name old, unnamed blobs at any point of a collection that has already found them unnamed.
func testRace(t *testing.T, at Location) {
	s, ctx := openAs(at, "one"), t.Context()
	var mu sync.Mutex
	rows := map[string]bool{}
	names := func(context.Context, string) (func(string) bool, error) {
		mu.Lock()
		defer mu.Unlock()
		then := maps.Clone(rows)
		return func(hash string) bool { return then[hash] }, nil
	}
	const count = 24
	for i := range count {
		must(s.Put(ctx, "acme", []byte(strconv.Itoa(i))))
	}
	var writers sync.WaitGroup
	var left atomic.Int64
	left.Store(count)
	for i := range count {
		writers.Go(func() {
			defer left.Add(-1)
			time.Sleep(time.Duration(i) * time.Millisecond)
			hash := must(s.Put(ctx, "acme", []byte(strconv.Itoa(i))))
			mu.Lock()
			rows[hash] = true
			mu.Unlock()
			if _, err := s.Get(ctx, "acme", hash); err != nil {
				t.Error(err)
			}
		})
	}
	// Files that are still being written would look a day old.
	settled := &Store{shelf: hidingPartials{s.shelf}, install: s.install}
	for left.Load() > 0 {
		check(t, settled.Collect(ctx, names, time.Now().Add(2*SetAsideAfter)))
	}
	writers.Wait()
	for range 2 {
		check(t, s.Collect(ctx, names, time.Now().Add(2*RemoveAfter)))
	}
	for hash := range rows {
		must(s.Get(ctx, "acme", hash))
	}
}

type hidingPartials struct{ shelf }

func (h hidingPartials) walk(ctx context.Context, prefix string, visit func(string, time.Time) error) error {
	return h.shelf.walk(ctx, prefix, func(key string, written time.Time) error {
		if strings.Contains(key, partial) {
			return nil
		}
		return visit(key, written)
	})
}

func testStranger(t *testing.T, at Location) {
	must(openAs(at, "one").Put(t.Context(), "acme", []byte("bars")))
	mistaken := openAs(at, "two")
	if err := mistaken.Collect(t.Context(), naming(), time.Now().Add(2*RemoveAfter)); !errors.Is(err, ErrShared) || keys(t, mistaken)[0][0] != '_' {
		t.Errorf("%v, leaving %v", err, keys(t, mistaken))
	}
}

func testHold(t *testing.T, at Location) {
	s, server, ctx := openAs(at, "one"), openAs(at, "one"), t.Context()
	bars, page := must(s.Put(ctx, "acme", []byte("bars"))), must(s.Put(ctx, "acme+doc_1", []byte("page")))
	release := must(s.Hold(ctx))
	check(t, errors.Join(server.Delete(ctx, "acme", bars), server.Drop(ctx, "acme+doc_1"), server.Collect(ctx, naming(), time.Now().Add(2*RemoveAfter))))
	if _, err := server.Get(ctx, "acme+doc_1", page); fault.Code(err) != "blob_unavailable" {
		t.Errorf("a deleted blob can be read: %v", err)
	}
	found := map[string]string{}
	check(t, s.Export(ctx, naming(bars, page), func(space, _ string, content io.Reader) error {
		found[space] = string(must(io.ReadAll(content)))
		return nil
	}))
	if check(t, release()); found["acme"] != "bars" || found["acme+doc_1"] != "page" || keys(t, s) != nil {
		t.Errorf("found %v, and left %v", found, keys(t, s))
	}
}

func TestAFolderThatCannotBeWrittenIsAnOutage(t *testing.T) {
	path := t.TempDir() + "/file"
	check(t, os.WriteFile(path, nil, 0o600))
	if _, err := openAs(Location{Folder: path}, "one").Put(t.Context(), "acme", []byte("bars")); fault.Code(err) != "storage_unavailable" {
		t.Error(err)
	}
}

func TestBadBucketURLsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"ftp://x": "must be a folder", "s3://key:secret@bucket": "must be a folder", "s3://host:9000/bucket": "must be a folder",
		"s3://b?endpont=http://h": "only the options", "s3://b?endpoint=h:9000": "needs an endpoint", "s3://b?endpoint=http://h": "AWS_ACCESS_KEY_ID",
	} {
		if _, err := ParseBucket(text, func(string) string { return "" }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
