package backup

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"

	"assay/internal/platform/blob"
	"assay/internal/platform/sign"
	"assay/internal/platform/store"
)

// blobsAtOnce is how many blobs a restore writes side by side.
const blobsAtOnce = 16

// Backup is an opened backup.
type Backup struct {
	Manifest
	zip *zip.ReadCloser
}

// Open opens a backup, and refuses one of a later format.
func Open(path string) (*Backup, error) {
	archive, err := zip.OpenReader(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, err
	} else if err != nil {
		return nil, notABackup(path, err)
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	b := &Backup{zip: archive}
	encoded, err := fs.ReadFile(archive, manifestEntry)
	if err == nil {
		err = json.Unmarshal(encoded, &b.Manifest)
	}
	if err != nil || b.Format < 1 {
		err = notABackup(path, errors.New("it has no readable manifest"))
	} else {
		err = store.CheckFormat("backup", b.Format)
	}
	if err != nil {
		return nil, errors.Join(err, archive.Close())
	}
	return b, nil
}

func notABackup(path string, cause error) error {
	return fmt.Errorf("%s is not a whole file made by `assay backup`: %w", path, cause)
}

// Close closes the file.
func (b *Backup) Close() error { return b.zip.Close() }

// Secret returns the secret that the backup holds.
func (b *Backup) Secret() (string, error) {
	secret, err := fs.ReadFile(b.zip, secretEntry)
	return strings.TrimSpace(string(secret)), err
}

// Opens reports whether a secret is that of the install which was backed up.
func (b *Backup) Opens(secret string) bool {
	signer, err := sign.New(nil, secret)
	if err != nil {
		return false
	}
	check, err := secretCheck(signer)
	return err == nil && check == b.SecretCheck
}

// Restore fills an empty database, and blob storage that no other database uses. Finish is called
// in the transaction that loads the rows. After a failure the database is still empty.
func (b *Backup) Restore(ctx context.Context, database string, at blob.Location, finish func(*store.Tx) error) (err error) {
	loader, err := store.OpenEmpty(ctx, database, b.Format)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, loader.Close()) }()
	blobs, err := blob.Open(at, loader.InstallID)
	if err != nil {
		return err
	}
	// Each of two installs would delete blobs that the other still names.
	if strangers, err := blobs.Strangers(ctx); err != nil {
		return err
	} else if len(strangers) > 0 {
		return fmt.Errorf("%w; restore into a new data directory, or set ASSAY_BLOB_URL to a new folder or prefix", blob.ErrShared)
	}
	if err := b.restoreBlobs(ctx, blobs); err != nil {
		return err
	}
	return loader.Load(ctx, func(table store.Table) (io.ReadCloser, error) { return b.zip.Open(tablesFolder + table.Name) }, finish)
}

func (b *Backup) restoreBlobs(ctx context.Context, blobs *blob.Store) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(blobsAtOnce)
	for _, file := range b.zip.File {
		if name, ok := strings.CutPrefix(file.Name, blobsFolder); ok && !slices.Contains(b.Missing, name) {
			group.Go(func() error { return restoreBlob(ctx, blobs, name, file) })
		}
	}
	return group.Wait()
}

func restoreBlob(ctx context.Context, blobs *blob.Store, name string, file *zip.File) error {
	content, err := file.Open()
	if err != nil {
		return damaged(name, err)
	}
	defer content.Close()
	space, want, _ := strings.Cut(name, "/")
	batch, source := blobs.Batch(space), &watched{Reader: content}
	hash, _, err := batch.Copy(ctx, source)
	switch err = errors.Join(err, batch.Sync()); {
	case source.err != nil:
		return damaged(name, source.err)
	case err == nil && hash != want:
		return damaged(name, errors.New("it does not match its hash"))
	}
	return err
}

// watched remembers a failure to read, so that it is not taken for one to write.
type watched struct {
	io.Reader
	err error
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

func damaged(name string, cause error) error {
	return fmt.Errorf("the backup is damaged at the blob %s: %w", name, cause)
}
