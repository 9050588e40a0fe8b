package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"assay/internal/trading/account"
	"assay/internal/trading/ledger"
)

func (p *program) haltCommand() *cobra.Command {
	var reduceOnly, cancel, asJSON bool
	cmd := &cobra.Command{
		Use: "halt [ACCOUNT]", Short: "Stop new orders at once, on one account or on all of the organisation's", Args: cobra.MaximumNArgs(1),
		Long: "The kill switch. It holds from the next order in every process, and survives a restart. It asks for no password.\n" +
			"`assay accounts resume` lifts it.",
		RunE: func(cmd *cobra.Command, args []string) error {
			arguments := given(cmd, switchOf(args), "reason")
			if arguments["cancel_orders"] = cancel; reduceOnly {
				arguments["state"] = ledger.ReduceOnly
			}
			err := operate(cmd.Context(), p, request{verb: "halt_trading", arguments: arguments}, asJSON, p.printSwitched)
			if p.Remote != nil && len(args) == 0 && err != nil && !asJSON {
				// A key that may not halt the organisation still halts all that it reaches.
				fmt.Fprintf(p.err, "The organisation was not halted: %v\nHalting the accounts that this key reaches.\n", err)
				delete(arguments, "organisation")
				return operate(cmd.Context(), p, request{verb: "halt_trading", arguments: arguments}, false, p.printSwitched)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&reduceOnly, "reduce-only", false, "still let positions be closed")
	cmd.Flags().BoolVar(&cancel, "cancel", false, "also cancel working orders, except deployments' stops and targets")
	cmd.Flags().String("reason", "", "why, for the record")
	return jsonFlag(cmd, &asJSON)
}

func (p *program) resumeCommand() *cobra.Command {
	var reduceOnly, asJSON bool
	cmd := &cobra.Command{
		Use: "resume [ACCOUNT]", Short: "Lift the kill switch of one account, or the organisation's", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			arguments := given(cmd, switchOf(args), "reason")
			if reduceOnly {
				arguments["state"] = ledger.ReduceOnly
			}
			return operate(cmd.Context(), p, request{verb: "resume_trading", arguments: arguments, loosens: true}, asJSON, p.printSwitched)
		},
	}
	cmd.Flags().BoolVar(&reduceOnly, "reduce-only", false, "only let positions be closed")
	cmd.Flags().String("reason", "", "why, for the record")
	return jsonFlag(cmd, &asJSON)
}

// switchOf returns the arguments that name a kill switch: an account's, or without one the organisation's.
func switchOf(args []string) object {
	if len(args) == 0 {
		return object{"organisation": true}
	}
	return object{"account_id": args[0]}
}

func (p *program) printSwitched(s account.Switched) error {
	fmt.Fprintf(p.out, "Trading is %s. The organisation's switch is %s.\n", s.State, s.Organisation.State)
	if s.Cancelled > 0 {
		fmt.Fprintf(p.out, "Orders cancelled: %d.\n", s.Cancelled)
	}
	rows := [][]string{{"ACCOUNT", "NAME", "MODE", "STATE"}}
	for _, a := range s.Accounts {
		rows = append(rows, []string{a.AccountID, a.Name, showMode(a.Mode), string(a.State)})
	}
	if len(rows) == 1 {
		return nil
	}
	return p.table(rows)
}

// showMode writes live in capitals, so that it cannot be missed.
func showMode(mode ledger.Mode) string {
	if mode == ledger.Live {
		return "LIVE"
	}
	return string(mode)
}
