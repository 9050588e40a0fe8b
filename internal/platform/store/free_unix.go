//go:build unix

package store

import (
	"path/filepath"
	"syscall"
)

// freeBytes returns the room left on the disk that holds a file's folder.
func freeBytes(path string) (uint64, error) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(filepath.Dir(path), &disk)
	return uint64(disk.Bavail) * uint64(disk.Bsize), err //nolint:unconvert // The fields' types differ between systems.
}
