// Package testenv finds what tests need from outside the repository.
//
// A test whose need is absent is skipped with the reason. Under
// ASSAY_TEST_ALL=1 it fails instead, so CI cannot pass by skipping.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Absent skips the test, or fails it under ASSAY_TEST_ALL=1.
func Absent(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("ASSAY_TEST_ALL") == "1" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Repo returns the path of a file or folder in the repository.
func Repo(t testing.TB, path string) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(dir, filepath.FromSlash(path))
		}
	}
	t.Fatal("the test does not run inside the repository")
	return ""
}

// Shared returns the path of third-party reference data, which is kept in a
// folder named shared beside the repository.
func Shared(t testing.TB, path string) string {
	t.Helper()
	full := Repo(t, "../shared/"+path)
	if _, err := os.Stat(full); err != nil {
		Absent(t, "needs reference data at ../shared/%s", path)
	}
	return full
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Absent(t, "needs %s on PATH", name)
	}
	return path
}
