package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"syscall"

	"github.com/ncruces/go-sqlite3"

	"assay/internal/platform/fault"
)

// ReserveBytes is the room held back beside a SQLite database: enough for some hundreds of urgent calls.
const ReserveBytes = 16 << 20

// reserve is a file that holds room on the disk. When the disk fills, the file
// is emptied and only urgent writes go on, until the file can be filled again.
// Its being empty is also how other processes learn of this.
type reserve struct {
	// path is empty on PostgreSQL, whose disk is not ours.
	path  string
	spent atomic.Bool
}

type urgentKey struct{}

// Urgently marks the writes under a context as ones that may use the reserve.
func Urgently(ctx context.Context) context.Context { return context.WithValue(ctx, urgentKey{}, true) }

// CheckRoom refuses all but urgent work while the disk is full.
func (db *DB) CheckRoom(ctx context.Context) error {
	if db.reserve.spent.Load() && ctx.Value(urgentKey{}) == nil {
		return fault.Unavailable("disk_full", "The data directory's disk is full, so only cancelling works. Free some room; Assay then resumes by itself.")
	}
	return nil
}

// KeepReserve makes the reserve if it is missing or spent and the disk has room.
func (db *DB) KeepReserve() error { return db.reserve.fill() }

func (r *reserve) open(path string) {
	r.path = path
	if info, err := os.Stat(path); err == nil && info.Size() == 0 {
		_ = r.fill() // If it fails the reserve stays spent, which every write then reports.
	}
}

func (r *reserve) fill() error {
	if r.path == "" {
		return nil
	}
	info, err := os.Stat(r.path)
	if r.spent.Store(err == nil && info.Size() == 0); err == nil && info.Size() > 0 {
		return nil
	}
	// Trying on a disk that is still full would take the room that urgent writes need.
	if room, err := freeBytes(r.path); err != nil || room < 2*ReserveBytes {
		return err
	}
	// Random bytes take their room on a file system that compresses, too.
	partial := r.path + "." + rand.Text()
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, rand.Reader, ReserveBytes)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(partial))
	}
	if err := os.Rename(partial, r.path); err != nil {
		return err
	}
	r.spent.Store(false)
	return nil
}

// spendIfFull frees the reserve if err says that the disk is full, and reports whether it did.
func (r *reserve) spendIfFull(err error) bool {
	if r.path == "" || !errors.Is(err, sqlite3.FULL) && !errors.Is(err, syscall.ENOSPC) || os.Truncate(r.path, 0) != nil {
		return false
	}
	r.spent.Store(true)
	return true
}
