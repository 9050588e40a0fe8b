package cli

import "github.com/spf13/cobra"

func (p *program) tradingCommands() []*cobra.Command { return nil }
