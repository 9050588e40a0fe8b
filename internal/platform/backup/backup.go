// Package backup copies a running install into one file, and that file into a new install.
//
// The file is a zip whose entries are compressed with Zstandard: manifest.json,
// tables/NAME for each table, blobs/SPACE/HASH for each blob, and perhaps secret.key.
// It does not depend on the kind of database or of blob storage.
package backup

import (
	"archive/zip"
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/zstd"

	"assay/internal/platform/blob"
	"assay/internal/platform/sign"
	"assay/internal/platform/store"
)

// The entries of a backup.
const (
	manifestEntry = "manifest.json"
	secretEntry   = "secret.key"
	tablesFolder  = "tables/"
	blobsFolder   = "blobs/"
)

// Manifest describes a backup.
type Manifest struct {
	// Format is that of the database.
	Format  int64      `json:"format"`
	Version string     `json:"assay_version"`
	TakenAt store.Time `json:"taken_at"`
	Rows    int64      `json:"rows"`
	Blobs   int        `json:"blobs"`
	// Missing lists the blobs, as SPACE/HASH, that the install had already lost or that were damaged.
	Missing []string `json:"missing,omitempty"`
	// SecretCheck tells whether a secret is the install's, and HasSecret whether the backup holds it.
	SecretCheck string `json:"secret_check"`
	HasSecret   bool   `json:"has_secret"`
}

// Install is what a backup is taken of.
type Install struct {
	DB      *store.DB
	Blobs   *blob.Store
	Signer  *sign.Signer
	Version string
	// Secret goes into the backup, unless it is empty.
	Secret string
	// Names says which blobs the rows of a snapshot name, and Needs visits those that they cannot do without.
	Names func(store.Reader) blob.Names
	Needs func(ctx context.Context, r store.Reader, visit func(space, hash string)) error
}

// Take writes a backup to a new file, which has its name only once it is whole and durable.
func Take(ctx context.Context, from Install, path string, now time.Time) (m Manifest, err error) {
	if _, err := os.Lstat(path); err == nil {
		return m, fmt.Errorf("%s exists already; name a new file", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-*")
	if err != nil {
		return m, err
	}
	buffered := bufio.NewWriterSize(file, 1<<20)
	w := &writer{Install: from, zip: zip.NewWriter(buffered), now: now, sound: map[string]bool{}}
	w.zip.RegisterCompressor(zstd.ZipMethodWinZip, zstd.ZipCompressor(zstd.WithEncoderLevel(zstd.SpeedFastest)))
	if err = w.write(ctx); err == nil {
		err = errors.Join(w.zip.Close(), buffered.Flush(), file.Sync())
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return m, errors.Join(err, os.Remove(file.Name()))
	}
	return w.manifest, blob.SyncDir(filepath.Dir(path))
}

type writer struct {
	Install
	zip      *zip.Writer
	now      time.Time
	manifest Manifest
	// sound says of each blob written, by SPACE/HASH, whether it matched its hash.
	sound map[string]bool
}

func (w *writer) write(ctx context.Context) (err error) {
	// A backup that noted the wrong secret would refuse the right one.
	if _, err := w.Signer.Key(ctx); err != nil {
		return err
	}
	m := &w.manifest
	*m = Manifest{Format: store.Format(), Version: w.Version, TakenAt: store.At(w.now), HasSecret: w.Secret != ""}
	if m.SecretCheck, err = secretCheck(w.Signer); err != nil {
		return err
	}
	release, err := w.Blobs.Hold(ctx)
	if err != nil {
		return err
	}
	err = w.DB.Snapshot(ctx, func(s *store.Snapshot) error {
		if err := w.tables(ctx, s); err != nil {
			return err
		}
		return w.blobs(ctx, s)
	})
	if err := errors.Join(err, release()); err != nil {
		return err
	}
	if m.HasSecret {
		if err := w.plain(secretEntry, []byte(w.Secret)); err != nil {
			return err
		}
	}
	encoded, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	return w.plain(manifestEntry, encoded)
}

func (w *writer) entry(name string, method uint16) (io.Writer, error) {
	header := &zip.FileHeader{Name: name, Method: method, Modified: w.now}
	header.SetMode(0o600)
	return w.zip.CreateHeader(header)
}

// plain writes a line uncompressed, so that any unzip can read it.
func (w *writer) plain(name string, line []byte) error {
	entry, err := w.entry(name, zip.Store)
	if err == nil {
		_, err = entry.Write(append(line, '\n'))
	}
	return err
}

func (w *writer) tables(ctx context.Context, s *store.Snapshot) error {
	for _, table := range store.Tables(store.Format()) {
		entry, err := w.entry(tablesFolder+table.Name, zstd.ZipMethodWinZip)
		if err != nil {
			return err
		}
		rows, err := s.Dump(ctx, table, entry)
		if err != nil {
			return fmt.Errorf("copy the table %s: %w", table.Name, err)
		}
		w.manifest.Rows += rows
	}
	return nil
}

func (w *writer) blobs(ctx context.Context, s *store.Snapshot) error {
	err := w.Blobs.Export(ctx, w.Names(s), func(space, hash string, content io.Reader) error {
		name := space + "/" + hash
		if _, written := w.sound[name]; written {
			return nil
		}
		entry, err := w.entry(blobsFolder+name, zstd.ZipMethodWinZip)
		if err != nil {
			return err
		}
		sum := sha256.New()
		if _, err := io.Copy(io.MultiWriter(entry, sum), content); err != nil {
			return fmt.Errorf("copy the blob %s: %w", name, err)
		}
		if w.sound[name] = hex.EncodeToString(sum.Sum(nil)) == hash; !w.sound[name] {
			w.manifest.Missing = append(w.manifest.Missing, name)
		}
		w.manifest.Blobs++
		return nil
	})
	if err != nil {
		return err
	}
	return w.Needs(ctx, s, func(space, hash string) {
		name := space + "/" + hash
		if _, seen := w.sound[name]; !seen {
			w.sound[name], w.manifest.Missing = false, append(w.manifest.Missing, name)
		}
	})
}

func secretCheck(signer *sign.Signer) (string, error) {
	derived, err := signer.Derive("backup")
	return hex.EncodeToString(derived), err
}
