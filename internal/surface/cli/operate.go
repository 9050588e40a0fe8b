package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"assay/internal/platform/dispatch"
)

var errNotLocal = errors.New("this command works on the server's own data, not through ASSAY_URL; run it there, or unset ASSAY_URL")

// operator wraps a command that works on the database itself, with the
// authority of whoever can open it.
func (p *program) operator(run func(ctx context.Context, d *dispatch.Dispatcher, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if p.Remote != nil {
			return errNotLocal
		}
		install, err := p.open(cmd.Context())
		if err != nil {
			return err
		}
		return run(cmd.Context(), install.Dispatcher(), args)
	}
}

// group returns a command that only holds others, and refuses any other word.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

func jsonFlag(cmd *cobra.Command, asJSON *bool) *cobra.Command {
	cmd.Flags().BoolVar(asJSON, "json", false, "print JSON")
	return cmd
}
