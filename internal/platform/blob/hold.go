package blob

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"strings"
	"sync"
	"time"
)

const (
	// backups holds an empty file for each backup that is being taken.
	backups = "backups/"
	// holdFor is how long such a file counts without being written again.
	holdFor = 10 * time.Minute
)

// Hold keeps every blob within reach of Export, even one that is deleted, until
// release is called. Take it before the snapshot whose rows name the blobs.
func (s *Store) Hold(ctx context.Context) (release func() error, err error) {
	key := backups + rand.Text()
	renew := func() error { return s.write(ctx, key, strings.NewReader("")) }
	if err := renew(); err != nil {
		return nil, unavailable(err)
	}
	var renewing sync.WaitGroup
	released := make(chan struct{})
	renewing.Go(func() {
		for {
			select {
			case <-released:
				return
			case <-time.After(holdFor / 10):
				_ = renew() // If the hold lapses and a blob goes, the backup finds it missing.
			}
		}
	})
	return func() error {
		close(released)
		renewing.Wait()
		ctx := context.WithoutCancel(ctx)
		if err := s.shelf.remove(ctx, key); err != nil {
			return unavailable(err)
		}
		return unavailable(s.DropWithheld(ctx))
	}, nil
}

// held reports whether a backup is being taken.
func (s *Store) held(ctx context.Context) (held bool, err error) {
	err = s.shelf.walk(ctx, backups, func(key string, written time.Time) error {
		if time.Since(written) > holdFor {
			return s.shelf.remove(ctx, key)
		}
		held = true
		return nil
	})
	return held, err
}

// DropWithheld removes what was deleted during backups that have all ended.
// It asks for each file, as a backup that begins meanwhile may need the later ones.
func (s *Store) DropWithheld(ctx context.Context) error {
	return s.shelf.walk(ctx, withheld, func(key string, _ time.Time) error {
		if held, err := s.held(ctx); err != nil || held {
			return err
		}
		return s.shelf.remove(ctx, key)
	})
}

// Export visits each blob that is named, under a Hold. It may visit one more than once.
func (s *Store) Export(ctx context.Context, names Names, visit func(space, hash string, content io.Reader) error) error {
	// A blob is copied to a later area before it leaves an earlier one.
	for _, area := range []string{inUse, setAside, withheld} {
		err := s.each(ctx, area, names, func(e entry) error {
			if !e.named || !e.whole() {
				return nil
			}
			content, _, err := s.shelf.open(ctx, area+e.key())
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			} else if err != nil {
				return unavailable(err)
			}
			defer content.Close()
			return visit(e.space, e.hash, content)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
