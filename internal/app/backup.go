package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"assay/internal/platform/backup"
	"assay/internal/platform/sign"
	"assay/internal/platform/store"
	"assay/internal/trading/desk"
)

func (s *Settings) secretFile() string { return filepath.Join(s.DataDir, "secret.key") }

// Backup writes the whole install to a new file. A secret that lives in the data directory goes
// with it unless told otherwise, since the disk that it is on is what a backup is to outlast.
func (a *App) Backup(ctx context.Context, path string, withoutKey bool) (m backup.Manifest, err error) {
	if used, err := store.Get[bool](ctx, a.db, `SELECT EXISTS (SELECT 1 FROM organisations)`); err != nil || !used {
		return m, cmp.Or(err, errors.New("this install holds nothing; check that ASSAY_DATA_DIR and ASSAY_DATABASE_URL are the server's"))
	}
	from := backup.Install{DB: a.db, Blobs: a.blobs, Signer: a.signer, Version: Version, Names: blobNames, Needs: neededBlobs}
	if a.settings.SecretKey == "" && !withoutKey {
		if from.Secret, err = sign.SecretFile(a.settings.secretFile()); err != nil {
			return m, err
		}
	}
	return backup.Take(ctx, from, path, a.now())
}

// restore fills the new install that some settings describe from a backup, with trading halted.
func restore(ctx context.Context, settings Settings, path string, now time.Time) (backup.Manifest, error) {
	b, err := backup.Open(path)
	if err != nil {
		return backup.Manifest{}, err
	}
	defer b.Close()
	if err := os.MkdirAll(settings.DataDir, 0o700); err != nil {
		return b.Manifest, fmt.Errorf("create the data directory (ASSAY_DATA_DIR): %w", err)
	}
	if err := restoreSecret(&settings, b, path); err != nil {
		return b.Manifest, err
	}
	return b.Manifest, b.Restore(ctx, settings.Database, settings.Blobs, func(tx *store.Tx) error {
		// The processes that held runs are gone, through no fault of the runs.
		if _, err := tx.Exec(ctx, `UPDATE runs SET lease_until = 0 WHERE finished_at = 0`); err != nil {
			return err
		}
		return desk.Restored(ctx, tx, now)
	})
}

// restoreSecret makes sure that the restored install will have the secret of the one that was backed up.
func restoreSecret(settings *Settings, b *backup.Backup, path string) error {
	where := "It is the ASSAY_SECRET_KEY, or the file secret.key, of the install that was backed up"
	if b.HasSecret {
		where = fmt.Sprintf("`unzip -p %s secret.key` prints it", path)
	}
	if settings.SecretKey != "" {
		if !b.Opens(settings.SecretKey) {
			return fmt.Errorf("ASSAY_SECRET_KEY is not the backup's secret key. %s", where)
		}
		return nil
	}
	var secret string
	var err error
	if _, absent := os.Stat(settings.secretFile()); !errors.Is(absent, fs.ErrNotExist) {
		secret, err = sign.SecretFile(settings.secretFile())
	} else if !b.HasSecret {
		return fmt.Errorf("the backup does not hold its secret key, so set ASSAY_SECRET_KEY. %s", where)
	} else if secret, err = b.Secret(); err == nil && b.Opens(secret) {
		secret, err = sign.SecretFileOr(settings.secretFile(), secret)
	}
	if err == nil && !b.Opens(secret) {
		return fmt.Errorf("%s is another install's data directory; set ASSAY_DATA_DIR to a new one", settings.DataDir)
	}
	return err
}
