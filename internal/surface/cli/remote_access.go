package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"assay/internal/platform/dispatch"
)

// remoteCommand is the remote kill switch for whoever has a shell and no browser at hand.
func (p *program) remoteCommand() *cobra.Command {
	command := func(use, short, verbName, said string, loosens bool) *cobra.Command {
		return &cobra.Command{
			Use: use, Short: short, Args: cobra.NoArgs,
			RunE: p.operator(func(ctx context.Context, _ *dispatch.Dispatcher, _ []string) error {
				_, err := p.call(ctx, request{verb: verbName, asOperator: true, loosens: loosens})
				if err == nil {
					fmt.Fprintln(p.out, said)
				}
				return err
			}),
		}
	}
	return group("remote", "Cut off hosted clients, or let them connect again",
		command("halt", "End every OAuth token and stream, and refuse new grants", "halt_remote_access", "Every grant of the organisation has ended.", false),
		command("resume", "Allow new grants", "resume_remote_access", "Clients can be granted access again.", true))
}
