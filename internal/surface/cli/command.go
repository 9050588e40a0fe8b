package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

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

// refuseEmpty keeps an unset shell variable from removing the limit that was meant.
func refuseEmpty(flags ...string) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		for _, name := range flags {
			if flag := cmd.Flag(name); flag.Changed && strings.Trim(flag.Value.String(), `[] ,"`) == "" {
				return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
			}
		}
		return nil
	}
}
