package sign

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"assay/internal/platform/blob"

	"github.com/gofrs/flock"
)

// MinSecretLength is the fewest characters that the install's secret may have.
const MinSecretLength = 16

// SecretFile returns the secret kept in a file, which it makes the first time.
func SecretFile(path string) (string, error) { return SecretFileOr(path, rand.Text()+rand.Text()) }

// SecretFileOr is SecretFile, given the secret that a new file gets.
func SecretFileOr(path, secret string) (string, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		data, err = makeSecret(path, secret)
	}
	if err != nil {
		return "", fmt.Errorf("open the secret key: %w", err)
	}
	return strings.TrimSpace(string(data)), nil
}

// makeSecret lets one of several first starts write the file, whole or not at all.
func makeSecret(path, secret string) ([]byte, error) {
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	if data, err := os.ReadFile(path); err == nil {
		return data, nil
	}
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	data := []byte(secret + "\n")
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return nil, err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return nil, err
	}
	// The database is about to hold keys that only this secret opens.
	return data, blob.SyncDir(filepath.Dir(path))
}
