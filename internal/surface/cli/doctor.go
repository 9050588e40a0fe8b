package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/research/skill"
)

func (p *program) doctorCommand() *cobra.Command {
	var asJSON bool
	return jsonFlag(&cobra.Command{
		Use: "doctor [PROVIDER...]", Short: "Try each provider: what works, what lacks a key, what is blocked",
		RunE: func(cmd *cobra.Command, names []string) error {
			reply, err := p.call(cmd.Context(), request{verb: "check_providers", arguments: object{"providers": names}})
			return shown(p, asJSON, reply, err, func(probes skill.Probes) error {
				rows := [][]string{{"PROVIDER", "STATE", "DETAIL"}}
				for _, probe := range probes.Providers {
					rows = append(rows, []string{probe.Provider, strings.ReplaceAll(probe.State, "_", " "), probe.Detail})
				}
				return p.table(rows)
			})
		},
	}, &asJSON)
}
