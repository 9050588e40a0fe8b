// Package blob stores immutable bytes under their SHA-256, in a folder that
// any number of processes share.
//
// Blobs live in a space, which is usually an organisation's name, so that one
// organisation cannot learn what another holds. A blob must be durable before
// the row that names it is committed.
package blob

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"assay/internal/platform/fault"
)

// Store is a folder of blobs.
type Store struct{ root string }

// Open returns the store in a folder, which is made when first written.
func Open(root string) *Store { return &Store{root: root} }

// Hash returns the name that data is stored under.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Put stores one blob durably and returns its hash.
func (s *Store) Put(ctx context.Context, space string, data []byte) (string, error) {
	batch := s.Batch(space)
	hash, err := batch.Put(ctx, data)
	return hash, errors.Join(err, batch.Sync())
}

// Get returns a blob, after checking it against its hash.
func (s *Store) Get(ctx context.Context, space, hash string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(s.path(space, hash))
	if err != nil {
		return nil, damaged(hash, err)
	}
	if Hash(data) != hash {
		return nil, damaged(hash, errors.New("its content has changed"))
	}
	return data, nil
}

// Reader opens a blob to be read as a stream, unchecked.
func (s *Store) Reader(_ context.Context, space, hash string) (io.ReadCloser, error) {
	file, err := os.Open(s.path(space, hash))
	if err != nil {
		return nil, damaged(hash, err)
	}
	return file, nil
}

// Source is a blob that is open for reading in parts.
type Source interface {
	io.ReaderAt
	io.Closer
}

// Source opens a blob to be read in parts, unchecked.
func (s *Store) Source(_ context.Context, space, hash string) (Source, error) {
	file, err := os.Open(s.path(space, hash))
	if err != nil {
		return nil, damaged(hash, err)
	}
	return file, nil
}

// Delete removes a blob that no row names any longer.
func (s *Store) Delete(_ context.Context, space, hash string) error {
	if err := os.Remove(s.path(space, hash)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Drop removes a whole space.
func (s *Store) Drop(_ context.Context, space string) error { return os.RemoveAll(s.dir(space)) }

func (s *Store) dir(space string) string { return filepath.Join(s.root, filepath.Base("_"+space)) }

func (s *Store) path(space, hash string) string {
	return filepath.Join(s.dir(space), filepath.Base(hash))
}

func damaged(hash string, cause error) error {
	return fault.Unavailable("blob_unavailable",
		"Stored data %.12s is missing or damaged. Import it again, or restore the blob folder from a backup.", hash).
		Because(fmt.Errorf("read blob: %w", cause))
}

func unwritable(cause error) error {
	if _, ok := errors.AsType[*fault.Error](cause); ok || cause == nil {
		return cause
	}
	return fault.Unavailable("storage_unavailable", "The blob folder cannot be written; check that its disk has room.").
		Because(fmt.Errorf("write blob: %w", cause))
}
