package blob

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// folder is a shelf on a file system.
type folder string

// partial begins the name of a file that is still being written, or that a crash has left.
const partial = "partial-"

func (f folder) path(key string) string { return filepath.Join(string(f), filepath.FromSlash(key)) }

func (f folder) stage(_ context.Context, dir string, fill func(io.Writer) error) (func(string) error, error) {
	if err := makeDir(f.path(dir)); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(f.path(dir), partial+"*")
	if err != nil {
		return nil, err
	}
	if err := fill(file); err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	return func(name string) error {
		if err := errors.Join(file.Sync(), file.Close()); err != nil {
			return errors.Join(err, os.Remove(file.Name()))
		}
		return os.Rename(file.Name(), f.path(dir+"/"+name))
	}, nil
}

func (f folder) flush(dir string) error { return unlessGone(SyncDir(f.path(dir))) }

func (f folder) holds(key string, data []byte) bool {
	stored, err := os.ReadFile(f.path(key))
	return err == nil && bytes.Equal(stored, data)
}

func (f folder) open(_ context.Context, key string) (io.ReadCloser, int64, error) {
	file, err := os.Open(f.path(key))
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, info.Size(), nil
}

func (f folder) source(_ context.Context, key string) (Source, error) { return os.Open(f.path(key)) }

func (f folder) remove(_ context.Context, key string) error {
	return unlessGone(os.Remove(f.path(key)))
}

func (f folder) removeAll(_ context.Context, dir string) error { return os.RemoveAll(f.path(dir)) }

func (f folder) walk(ctx context.Context, prefix string, visit func(string, time.Time) error) error {
	dir, start := path.Split(prefix)
	entries, err := os.ReadDir(f.path(dir))
	if err != nil {
		return unlessGone(err)
	}
	for _, entry := range entries {
		var info fs.FileInfo
		switch key := dir + entry.Name(); {
		case ctx.Err() != nil:
			return ctx.Err()
		case !strings.HasPrefix(entry.Name(), start):
		case entry.IsDir():
			err = f.walk(ctx, key+"/", visit)
		default:
			if info, err = entry.Info(); err == nil {
				err = visit(key, info.ModTime())
			} else {
				err = unlessGone(err)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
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
	return SyncDir(parent)
}

// SyncDir makes the names in a folder survive a power cut.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // Folders cannot be flushed there; NTFS journals the rename.
	}
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
