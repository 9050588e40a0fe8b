package blob

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"path"

	"golang.org/x/sync/errgroup"
)

// pendingSyncs bounds the blobs being flushed at once. File systems merge
// flushes that overlap, so many small blobs cost little more than one.
const pendingSyncs = 64

// Batch stores several blobs, flushing them in the background. It is safe for
// concurrent use. Nothing is durable until Sync returns, and Sync must be called.
type Batch struct {
	store   *Store
	space   string
	pending errgroup.Group
}

// Batch starts a batch of writes to a space.
func (s *Store) Batch(space string) *Batch {
	b := &Batch{store: s, space: space}
	b.pending.SetLimit(pendingSyncs)
	return b
}

// Put writes a blob and returns its hash. The caller may reuse data afterwards.
func (b *Batch) Put(ctx context.Context, data []byte) (string, error) {
	hash := Hash(data)
	// Comparing the stored copy lets a second import mend a damaged blob.
	if b.store.shelf.holds(keyOf(b.space, hash), data) {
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

func (b *Batch) write(ctx context.Context, fill func(io.Writer) (string, error)) (hash string, err error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if err := b.store.mark(ctx); err != nil {
		return "", unavailable(err)
	}
	// The write outlives this call, and so perhaps its context.
	commit, err := b.store.shelf.stage(context.WithoutCancel(ctx), dirOf(b.space), func(w io.Writer) (err error) {
		hash, err = fill(w)
		return err
	})
	if err != nil {
		return "", unavailable(err)
	}
	b.pending.Go(func() error { return commit(hash) })
	return hash, nil
}

// Sync waits until every blob of the batch is durable.
func (b *Batch) Sync() error {
	if err := b.pending.Wait(); err != nil {
		return unavailable(err)
	}
	return unavailable(b.store.shelf.flush(dirOf(b.space)))
}

// write stores content under a key, durably.
func (s *Store) write(ctx context.Context, key string, content io.Reader) error {
	commit, err := s.shelf.stage(ctx, path.Dir(key), func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	})
	if err == nil {
		err = commit(path.Base(key))
	}
	if err != nil {
		return err
	}
	return s.shelf.flush(path.Dir(key))
}

// copy copies a key from one area to another.
func (s *Store) copy(ctx context.Context, key, from, to string) error {
	content, _, err := s.shelf.open(ctx, from+key)
	if err != nil {
		return err
	}
	defer content.Close()
	return s.write(ctx, to+key, content)
}
