package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxArgumentBytes bounds what `assay call` reads from standard input.
const maxArgumentBytes = 64 << 20

func (p *program) callCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "call TOOL [JSON | -]",
		Short:   "Call any verb with JSON and print its reply",
		Long:    "Call any verb with JSON arguments, or - to read them from standard input, and print its JSON.\nA refusal prints its JSON and exits 1.",
		Example: `  assay call market_get_ohlcv '{"symbol": "AAPL", "start": "2020-01-01"}'`,
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			arguments := []byte("{}")
			if len(args) == 2 {
				arguments = []byte(args[1])
			}
			if string(arguments) == "-" {
				if arguments, err = io.ReadAll(io.LimitReader(decoded(p.in), maxArgumentBytes+1)); err != nil {
					return fmt.Errorf("read standard input: %w", err)
				}
				if len(arguments) > maxArgumentBytes {
					return fmt.Errorf("the arguments are over %d MiB; `assay import` takes large files", maxArgumentBytes>>20)
				}
			}
			return p.printJSON(p.call(cmd.Context(), request{verb: args[0], arguments: json.RawMessage(arguments)}))
		},
		ValidArgsFunction: p.completeVerb,
	}
}

// decoded reads text as UTF-8, whatever byte-order mark a Windows shell gave it.
func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func (p *program) completeVerb(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	install, err := p.open(cmd.Context())
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var names []cobra.Completion
	for _, v := range install.Dispatcher().Verbs() {
		if !v.ByLink && strings.HasPrefix(v.Tool(), typed) {
			names = append(names, cobra.CompletionWithDesc(v.Tool(), v.Title))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
