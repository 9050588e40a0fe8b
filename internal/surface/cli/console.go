package cli

import "github.com/spf13/cobra"

func (p *program) consoleCommands() []*cobra.Command { return nil }
