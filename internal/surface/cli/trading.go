package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
)

func (p *program) tradingCommands() []*cobra.Command {
	return []*cobra.Command{p.haltCommand(), p.approvalsCommand(), p.accountsCommand()}
}

// operate makes an operator's call, and prints its JSON or else has show print its reply.
func operate[Out any](ctx context.Context, p *program, r request, asJSON bool, show func(Out) error) error {
	if r.asOperator = true; asJSON {
		return p.printJSON(p.call(ctx, r))
	}
	var out Out
	if err := p.callInto(ctx, r, &out); err != nil {
		return err
	}
	return show(out)
}

// everyRow is the limit of a command's list.
const everyRow = 10_000

// given returns the arguments that a command's flags were given, each under its flag's name.
func given(cmd *cobra.Command, arguments object, flags ...string) object {
	for _, name := range flags {
		if flag := cmd.Flags().Lookup(name); flag.Changed {
			arguments[strings.ReplaceAll(name, "-", "_")] = flag.Value.String()
		}
	}
	return arguments
}
