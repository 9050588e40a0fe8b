package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"assay/internal/platform/audit"
	"assay/internal/platform/dispatch"
)

func (p *program) auditCommand() *cobra.Command {
	checkpoint := &cobra.Command{
		Use: "checkpoint", Short: "Print the signed head of the trail, to keep elsewhere", Args: cobra.NoArgs,
		RunE: p.operator(func(ctx context.Context, d *dispatch.Dispatcher, _ []string) error {
			if err := d.Audit.Seal(ctx, p.install.Signer(), d.Now()); err != nil {
				return err
			}
			head, err := d.Audit.Head(ctx)
			if err != nil {
				return err
			}
			return p.printValue(object{"checkpoint": head})
		}),
	}
	return group("audit", "Verify and export the audit trail", p.verifyAuditCommand(), p.exportAuditCommand(), checkpoint)
}

func (p *program) verifyAuditCommand() *cobra.Command {
	var path string
	var asJSON bool
	cmd := &cobra.Command{
		Use: "verify", Short: "Check the trail's chain, and name the first event edited or removed", Args: cobra.NoArgs,
		RunE: p.operator(func(ctx context.Context, d *dispatch.Dispatcher, _ []string) error {
			checkpoint, err := readCheckpoint(path)
			if err != nil {
				return err
			}
			key, err := p.install.Signer().PublicKey(ctx)
			if err != nil {
				return err
			}
			report, err := d.Audit.Verify(ctx, key, checkpoint)
			if err != nil {
				return err
			}
			if asJSON {
				return p.printValue(report)
			}
			fmt.Fprintf(p.out, "The audit trail is intact: %d events under %d seals, %d of them with their bodies erased. %d newer events are not sealed yet.\n",
				report.Events, report.Seals, report.Erased, report.Unsealed)
			if checkpoint == nil {
				fmt.Fprintln(p.out, "Only --checkpoint can show that its end has not been cut off.")
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&path, "checkpoint", "", "an earlier export or checkpoint `FILE` that the trail must still reach")
	return jsonFlag(cmd, &asJSON)
}

func readCheckpoint(path string) (*audit.Checkpoint, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	checkpoint, err := audit.ReadCheckpoint(decoded(file))
	if err != nil || checkpoint == nil {
		return nil, fmt.Errorf("%s does not end in a checkpoint; `assay audit export` and `assay audit checkpoint` write one", path)
	}
	return checkpoint, nil
}

func (p *program) exportAuditCommand() *cobra.Command {
	var bodies bool
	cmd := &cobra.Command{
		Use: "export", Short: "Print the trail as JSON lines, ending in a checkpoint", Args: cobra.NoArgs,
		Long: "Print every organisation's events, or with --org one's, as JSON lines, oldest first. The last line is a checkpoint.",
	}
	cmd.RunE = p.operator(func(ctx context.Context, d *dispatch.Dispatcher, _ []string) error {
		var only string
		if cmd.Flags().Changed("org") {
			org, err := d.Identity.Org(ctx, p.org)
			if err != nil {
				return err
			}
			only = org.Name
		}
		if err := d.Audit.Seal(ctx, p.install.Signer(), d.Now()); err != nil {
			return err
		}
		return d.Audit.Export(ctx, p.out, only, bodies)
	})
	cmd.Flags().BoolVar(&bodies, "bodies", false, "include each call's arguments and result")
	return cmd
}
