package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/platform/backup"
	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
)

func (p *program) backupCommand() *cobra.Command {
	var withoutKey bool
	cmd := &cobra.Command{
		Use: "backup FILE", Short: "Copy the whole install into one file, while it runs", Args: cobra.ExactArgs(1),
		Long: "Copy every organisation's records and blobs, as they stand at one instant, into a new file. Servers go on working meanwhile.\n" +
			"The data directory's secret.key goes with them. ASSAY_SECRET_KEY never does.",
		Example: "  assay backup assay-monday.backup",
		RunE: p.operator(func(ctx context.Context, d *dispatch.Dispatcher, args []string) error {
			m, err := p.install.Backup(ctx, args[0], withoutKey)
			if err != nil {
				return withCause(err)
			}
			fmt.Fprintf(p.out, "Wrote %d rows and %d blobs to %s.\n", m.Rows, m.Blobs, printable(args[0]))
			if m.HasSecret {
				fmt.Fprintln(p.out, "It holds the secret key, which opens broker credentials: keep it as safe as the data directory.")
			} else {
				fmt.Fprintln(p.out, "It does not hold the secret key, without which it cannot be restored: keep that apart.")
			}
			return errors.Join(noteInEveryOrg(ctx, d, "backup", m), missingFrom(m))
		}),
	}
	cmd.Flags().BoolVar(&withoutKey, "without-key", false, "leave secret.key out")
	return cmd
}

func (p *program) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use: "restore FILE", Short: "Fill a new install from a backup", Args: cobra.ExactArgs(1),
		Long: "Fill a new data directory, or an empty PostgreSQL database, from a backup of either kind. Nothing is ever overwritten.\n" +
			"Trading is halted until an admin resumes it.",
		Example: "  ASSAY_DATA_DIR=restored assay restore assay-monday.backup",
		RunE: func(cmd *cobra.Command, args []string) error {
			if p.Remote != nil {
				return errNotLocal
			}
			m, err := p.Restore(cmd.Context(), args[0])
			if err != nil {
				return withCause(err)
			}
			fmt.Fprintf(p.out, "Restored %d rows and %d blobs, as they stood at %s.\n", m.Rows, m.Blobs, m.TakenAt.Time().Format(time.RFC3339))
			fmt.Fprint(p.out, "Keys, people and grants that were revoked after that work again; revoke them anew.\n"+
				"Trading is halted. Stop the old install, start this one, check each account against its broker, and then run `assay accounts resume`.\n")
			install, err := p.open(cmd.Context())
			if err != nil {
				return err
			}
			return errors.Join(noteInEveryOrg(cmd.Context(), install.Dispatcher(), "restore", m), missingFrom(m))
		},
	}
}

// noteInEveryOrg puts a backup or a restore in the trail of each organisation that it concerned.
func noteInEveryOrg(ctx context.Context, d *dispatch.Dispatcher, action string, m backup.Manifest) error {
	orgs, err := d.Identity.Orgs(ctx)
	for i := 0; i < len(orgs) && err == nil; i++ {
		err = d.Note(ctx, orgs[i].Name, action, object{"taken_at": m.TakenAt})
	}
	return err
}

func missingFrom(m backup.Manifest) error {
	if len(m.Missing) == 0 {
		return nil
	}
	return fmt.Errorf("the backup has everything but the blobs that were missing or damaged when it was taken (%d): %s", len(m.Missing), fault.Some(m.Missing, 3))
}

// withCause tells the operator what a refusal keeps from callers, such as the storage's own answer.
func withCause(err error) error {
	if cause := fault.Cause(err); cause != err.Error() {
		return fmt.Errorf("%w (%s)", err, cause)
	}
	return err
}
