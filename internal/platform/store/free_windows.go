package store

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// freeBytes returns the room left on the disk that holds a file's folder.
func freeBytes(path string) (free uint64, err error) {
	dir, err := windows.UTF16PtrFromString(filepath.Dir(path))
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(dir, &free, nil, nil)
	}
	return free, err
}
