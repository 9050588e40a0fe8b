package blob

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

// pendingSyncs bounds the files being flushed at once. File systems merge
// flushes that overlap, so many small blobs cost little more than one.
const pendingSyncs = 64

// Batch stores several blobs, flushing them in the background. It is safe for
// concurrent use. Nothing is durable until Sync returns, and Sync must be called.
type Batch struct {
	store   *Store
	space   string
	mkdir   func() error
	pending errgroup.Group
}

// Batch starts a batch of writes to a space.
func (s *Store) Batch(space string) *Batch {
	b := &Batch{store: s, space: space}
	b.mkdir = sync.OnceValue(func() error { return makeDir(s.dir(space)) })
	b.pending.SetLimit(pendingSyncs)
	return b
}

// Put writes a blob and returns its hash. The caller may reuse data afterwards.
func (b *Batch) Put(ctx context.Context, data []byte) (string, error) {
	hash := Hash(data)
	// Comparing the stored copy lets a second import mend a damaged blob.
	if stored, err := os.ReadFile(b.store.path(b.space, hash)); err == nil && bytes.Equal(stored, data) {
		return hash, nil
	}
	return b.write(ctx, func(w io.Writer) (string, error) {
		_, err := w.Write(data)
		return hash, err
	})
}

// Copy is Put for a stream, and also returns its length.
func (b *Batch) Copy(ctx context.Context, r io.Reader) (hash string, size int64, err error) {
	hash, err = b.write(ctx, func(w io.Writer) (string, error) {
		sum := sha256.New()
		size, err = io.Copy(io.MultiWriter(w, sum), r)
		return hex.EncodeToString(sum.Sum(nil)), err
	})
	return hash, size, err
}

// write gives a blob its name only once it is whole and flushed, so a crash leaves no part of one.
func (b *Batch) write(ctx context.Context, fill func(io.Writer) (string, error)) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if err := b.mkdir(); err != nil {
		return "", unwritable(err)
	}
	file, err := os.CreateTemp(b.store.dir(b.space), "partial-*")
	if err != nil {
		return "", unwritable(err)
	}
	hash, err := fill(file)
	if err != nil {
		return "", unwritable(errors.Join(err, file.Close(), os.Remove(file.Name())))
	}
	b.pending.Go(func() error {
		if err := errors.Join(file.Sync(), file.Close()); err != nil {
			return errors.Join(err, os.Remove(file.Name()))
		}
		return os.Rename(file.Name(), b.store.path(b.space, hash))
	})
	return hash, nil
}

// Sync waits until every blob of the batch is durable.
func (b *Batch) Sync() error {
	if err := errors.Join(b.pending.Wait(), b.mkdir()); err != nil {
		return unwritable(err)
	}
	return unwritable(syncDir(b.store.dir(b.space)))
}

// makeDir makes a folder and its parents so that they survive a power cut.
func makeDir(dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	parent := filepath.Dir(dir)
	if parent != dir {
		if err := makeDir(parent); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return syncDir(parent)
}

func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // Folders cannot be flushed there; NTFS journals the rename.
	}
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
