// Package blob stores immutable bytes under their SHA-256, in a folder or a
// bucket that any number of processes share.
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
	"path/filepath"
	"sync/atomic"
	"time"

	"assay/internal/platform/fault"
)

// shelf is where the bytes are. A key is a path with slashes. Reading one that
// is not there is fs.ErrNotExist, and removing it is no error.
type shelf interface {
	// stage takes content for a folder, and returns what gives it a name once it is whole and durable.
	stage(ctx context.Context, dir string, fill func(io.Writer) error) (commit func(name string) error, err error)
	// flush makes the names given in a folder durable.
	flush(dir string) error
	// holds reports whether a key is known to have exactly this content.
	holds(key string, data []byte) bool
	open(ctx context.Context, key string) (content io.ReadCloser, size int64, err error)
	source(ctx context.Context, key string) (Source, error)
	remove(ctx context.Context, key string) error
	removeAll(ctx context.Context, dir string) error
	// walk visits each key that begins with a prefix. Those of one folder come together.
	walk(ctx context.Context, prefix string, visit func(key string, written time.Time) error) error
}

// The areas of a shelf, which begin its keys.
const (
	// inUse holds the spaces.
	inUse = ""
	// setAside holds blobs that no row named when the collector came by. Reading one brings it back.
	setAside = "unnamed/"
	// withheld holds blobs that were deleted while a backup was being taken.
	withheld = "deleted/"
)

// Store holds blobs.
type Store struct {
	shelf shelf
	// install returns the id of the database whose rows name the blobs.
	install func(context.Context) (string, error)
	marked  atomic.Bool
}

// Open returns the store at a location, which it does not touch until it is used.
func Open(at Location, install func(context.Context) (string, error)) (*Store, error) {
	if at.Bucket == "" {
		return &Store{shelf: folder(at.Folder), install: install}, nil
	}
	b, err := openBucket(at)
	return &Store{shelf: b, install: install}, err
}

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
func (s *Store) Get(ctx context.Context, space, hash string) (data []byte, err error) {
	err = s.read(ctx, space, hash, func(key string) error {
		content, size, err := s.shelf.open(ctx, key)
		if err != nil {
			return err
		}
		defer content.Close()
		data = make([]byte, size)
		_, err = io.ReadFull(content, data)
		return err
	})
	if err != nil {
		return nil, err
	}
	if Hash(data) != hash {
		return nil, damaged(hash, errChanged)
	}
	return data, nil
}

// Reader opens a blob to be read as a stream, unchecked.
func (s *Store) Reader(ctx context.Context, space, hash string) (content io.ReadCloser, err error) {
	err = s.read(ctx, space, hash, func(key string) (err error) {
		content, _, err = s.shelf.open(ctx, key)
		return err
	})
	return content, err
}

// Source is a blob that is open for reading in parts.
type Source interface {
	io.ReaderAt
	io.Closer
}

// Source opens a blob to be read in parts, unchecked.
func (s *Store) Source(ctx context.Context, space, hash string) (source Source, err error) {
	err = s.read(ctx, space, hash, func(key string) (err error) {
		source, err = s.shelf.source(ctx, key)
		return err
	})
	return source, err
}

// read calls do with a blob's key, after bringing the blob back if it has been set aside.
func (s *Store) read(ctx context.Context, space, hash string, do func(key string) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	err := do(keyOf(space, hash))
	if errors.Is(err, fs.ErrNotExist) {
		// If it is not there either, another process may just have brought it back.
		if err = unlessGone(s.copy(ctx, keyOf(space, hash), setAside, inUse)); err == nil {
			err = do(keyOf(space, hash))
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return damaged(hash, err)
	}
	return unavailable(err)
}

// Delete removes a blob that no row names any longer.
func (s *Store) Delete(ctx context.Context, space, hash string) error {
	return s.erase(ctx, keyOf(space, hash), keyOf(space, hash), s.shelf.remove)
}

// Drop removes a whole space.
func (s *Store) Drop(ctx context.Context, space string) error {
	return s.erase(ctx, dirOf(space), dirOf(space)+"/", s.shelf.removeAll)
}

// erase removes a key or a folder, whose keys begin with prefix. A backup that is being taken gets a copy first.
func (s *Store) erase(ctx context.Context, target, prefix string, remove func(context.Context, string) error) error {
	held, err := s.held(ctx)
	for _, area := range []string{setAside, inUse} {
		if err == nil && held {
			err = s.shelf.walk(ctx, area+prefix, func(key string, _ time.Time) error {
				return unlessGone(s.copy(ctx, key[len(area):], area, withheld))
			})
		}
		if err == nil {
			err = remove(ctx, area+target)
		}
	}
	return unavailable(err)
}

func dirOf(space string) string { return filepath.Base("_" + space) }

func keyOf(space, hash string) string { return dirOf(space) + "/" + filepath.Base(hash) }

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

var errChanged = errors.New("its content has changed")

func damaged(hash string, cause error) error {
	return fault.Unavailable("blob_unavailable",
		"Stored data %.12s is missing or damaged. Import it again, or restore a backup.", hash).
		Because(fmt.Errorf("read blob: %w", cause))
}

func unavailable(cause error) error {
	if _, ok := errors.AsType[*fault.Error](cause); ok || cause == nil || errors.Is(cause, context.Canceled) {
		return cause
	}
	refusal := fault.Unavailable("storage_unavailable",
		"The blob storage (ASSAY_BLOB_URL) cannot be reached, or its disk is full; try again shortly.").Because(fmt.Errorf("blob storage: %w", cause))
	refusal.RetryAfter = 5 * time.Second
	return refusal
}
