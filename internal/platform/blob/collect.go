package blob

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"
)

const (
	// SetAsideAfter is the age from which a blob that no row names is set aside.
	SetAsideAfter = 24 * time.Hour
	// RemoveAfter is how long it then stays, and comes back if it is read or a row names it.
	RemoveAfter = 7 * 24 * time.Hour
)

// Names returns what tells whether a row names a blob of a space.
type Names func(ctx context.Context, space string) (named func(hash string) bool, err error)

// entry is a blob as found in one area.
type entry struct {
	space, hash string
	written     time.Time
	named       bool
}

func (e entry) key() string { return keyOf(e.space, e.hash) }

// whole reports whether the entry is a blob, and not a part of one or someone else's file.
func (e entry) whole() bool {
	raw, err := hex.DecodeString(e.hash)
	return err == nil && len(raw) == sha256.Size
}

// each visits the files in an area's spaces.
func (s *Store) each(ctx context.Context, area string, names Names, visit func(entry) error) error {
	var space string
	var named func(string) bool
	return s.shelf.walk(ctx, area+"_", func(key string, written time.Time) (err error) {
		e := entry{written: written}
		if e.space, e.hash, _ = strings.Cut(key[len(area+"_"):], "/"); named == nil || e.space != space {
			if named, err = names(ctx, e.space); err != nil {
				return err
			}
			space = e.space
		}
		e.named = named(e.hash)
		return visit(e)
	})
}

// Collect removes what crashes and refused calls have left, in two steps a week apart.
//
// It takes no lock, and yet cannot race a write. A writer may find a blob in place,
// and commit its row, just as the blob is set aside; but a read finds it there too, and
// the second step asks again. Nothing but that step removes a copy that is set aside.
func (s *Store) Collect(ctx context.Context, names Names, now time.Time) error {
	if err := s.checkAlone(ctx); err != nil {
		return err
	}
	if held, err := s.held(ctx); err != nil || held {
		return err
	}
	err := s.each(ctx, setAside, names, func(e entry) error {
		switch {
		case e.named && e.whole():
			if err := s.copy(ctx, e.key(), setAside, inUse); err != nil {
				return unlessGone(err)
			}
		case now.Sub(e.written) < RemoveAfter:
			return nil
		}
		return s.shelf.remove(ctx, setAside+e.key())
	})
	if err != nil {
		return err
	}
	return s.each(ctx, inUse, names, func(e entry) error {
		switch {
		case now.Sub(e.written) < SetAsideAfter:
			return nil
		case strings.HasPrefix(e.hash, partial):
		case e.named || !e.whole():
			return nil
		default:
			if err := s.copy(ctx, e.key(), inUse, setAside); err != nil {
				return unlessGone(err)
			}
		}
		return s.shelf.remove(ctx, e.key())
	})
}

// installs holds an empty file for each database that has written to the store.
const installs = "installs/"

// mark records that this database has blobs here, before the first is written.
func (s *Store) mark(ctx context.Context) error {
	if s.marked.Load() {
		return nil
	}
	id, err := s.install(ctx)
	if err == nil && !s.shelf.holds(installs+id, nil) {
		err = s.write(ctx, installs+id, strings.NewReader(""))
	}
	s.marked.Store(err == nil)
	return err
}

// ErrShared says that the blobs may be named by rows which this database does not have.
var ErrShared = errors.New("the blob storage holds another database's blobs")

// Strangers returns the ids of the other databases that have written to the store.
func (s *Store) Strangers(ctx context.Context) (ids []string, err error) {
	own, err := s.install(ctx)
	if err != nil {
		return nil, err
	}
	err = s.shelf.walk(ctx, installs, func(key string, _ time.Time) error {
		if id := path.Base(key); id != own && !strings.HasPrefix(id, partial) {
			ids = append(ids, id)
		}
		return nil
	})
	return ids, unavailable(err)
}

// checkAlone keeps a process that was given the wrong database from taking every blob for unnamed.
func (s *Store) checkAlone(ctx context.Context) error {
	strangers, err := s.Strangers(ctx)
	if err == nil && len(strangers) > 0 {
		return fmt.Errorf("%w, so none is collected; if that database is gone for good, delete %s%s there", ErrShared, installs, strangers[0])
	}
	return err
}
