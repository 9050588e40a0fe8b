package cli

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"assay/internal/platform/fault"
	"assay/internal/research/backtest/figure"
	"assay/internal/trading/approval"
	"assay/internal/trading/deploy"
	"assay/internal/trading/desk"
)

func (p *program) approvalsCommand() *cobra.Command {
	cmd := p.listApprovalsCommand("approvals", "List what waits for a person, and decide what is on paper")
	cmd.AddCommand(p.listApprovalsCommand("list", "List the workspace's approvals"), p.showApprovalCommand(),
		p.decideCommand("approve", "Approve a request on a paper account"), p.decideCommand("deny", "Deny a request"))
	return cmd
}

func (p *program) listApprovalsCommand(use, short string) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		r := request{verb: "list_approvals", arguments: given(cmd, object{"limit": everyRow}, "state")}
		return operate(cmd.Context(), p, r, asJSON, func(list approval.List) error {
			rows := [][]string{{"APPROVAL", "STATE", "MODE", "ASKED", "BY", "REQUEST"}}
			for _, a := range list.Approvals {
				rows = append(rows, []string{a.ID, string(a.State), showMode(a.Mode), showTime(a.CreatedAt), a.RequestedBy, a.Summary})
			}
			if len(rows) == 1 {
				rows = [][]string{{"There are none in this workspace. --workspace names another."}}
			}
			return p.table(rows)
		})
	}}
	cmd.Flags().String("state", "", "only those that are pending, approved, denied or expired")
	return jsonFlag(cmd, &asJSON)
}

// approvalDetail is the reply of get_approval, with its subject still to be read.
type approvalDetail struct {
	approval.Detail
	Subject json.RawMessage `json:"subject"`
}

func (p *program) showApprovalCommand() *cobra.Command {
	var asJSON bool
	return jsonFlag(&cobra.Command{
		Use: "show APPROVAL", Short: "Show all that a decision needs", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// The holdout result is an approver's, so reading it takes the same proof as deciding.
			return operate(cmd.Context(), p, request{verb: "get_approval", arguments: object{"approval_id": args[0]}, loosens: true}, asJSON, p.printApproval)
		},
	}, &asJSON)
}

func (p *program) printApproval(a approvalDetail) error {
	rows := [][]string{{"Request", a.Summary}, {"Mode", showMode(a.Mode)}, {"State", string(a.State)}, {"Asked by", a.RequestedBy}, {"Reason given", a.Reason}}
	switch a.Kind {
	case approval.Promotion:
		var promotion deploy.Promotion
		if err := json.Unmarshal(a.Subject, &promotion); err != nil {
			return err
		}
		rows = append(rows, promotionRows(promotion)...)
	case approval.Order:
		var held desk.Held
		if err := json.Unmarshal(a.Subject, &held); err != nil {
			return err
		}
		rows = append(rows, []string{"Held because", held.Why})
		for _, o := range held.Orders {
			rows = append(rows, []string{"Order", desk.Describe(o.Action, o.Symbol, o.Terms)})
		}
	case approval.GoLive:
	}
	if a.Account != nil {
		rows = append(rows, []string{"Account's limits", showLimits(a.Account.Limits)})
	}
	return p.table(rows)
}

func showMetrics(m deploy.Metrics) string {
	return fmt.Sprintf("return %s, Sharpe %s, drawdown %s", figure.Percent(figure.OrNaN(m.TotalReturn)), figure.Ratio(figure.OrNaN(m.Sharpe)), figure.Percent(figure.OrNaN(m.MaxDrawdown)))
}

func promotionRows(promotion deploy.Promotion) (rows [][]string) {
	for _, rule := range promotion.Rules {
		rows = append(rows, []string{rule.Label, rule.Text})
	}
	var sources []string
	for _, source := range promotion.Sources {
		sources = append(sources, source.Symbol+" from "+source.From)
	}
	rows = append(rows,
		[]string{"Reads", fault.Some(sources, 6)},
		[]string{"Backtest", promotion.Start + " to " + promotion.End + ": " + showMetrics(promotion.Metrics)},
		[]string{"Benchmark", showMetrics(promotion.Benchmark)},
		[]string{"Verdict", fmt.Sprintf("%s, after %s in the organisation", promotion.Verdict, figure.Count(promotion.Trials, "trial"))})
	for _, check := range promotion.Warnings {
		rows = append(rows, []string{"  " + string(check.Status), check.Message})
	}
	if h := promotion.Holdout; h != nil {
		result := h.Error
		if h.Metrics != nil {
			result = showMetrics(*h.Metrics)
		}
		rows = append(rows, []string{"Holdout", fmt.Sprintf("from %s, run %s: %s", h.From, figure.Count(h.Runs, "time"), result)})
	}
	if paper := promotion.Paper; paper != nil && paper.Metrics != nil {
		rows = append(rows, []string{"On paper", showMetrics(*paper.Metrics)})
	}
	return rows
}

func (p *program) decideCommand(decision, short string) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{Use: decision + " APPROVAL", Short: short, Args: cobra.ExactArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
		r := request{verb: "decide_approval", arguments: given(cmd, object{"approval_id": args[0], "decision": decision}, "note"), loosens: decision == "approve"}
		return operate(cmd.Context(), p, r, asJSON, func(a approval.Approval) error {
			return p.table([][]string{{"Request", a.Summary}, {"State", string(a.State)}, {"Deployment", cmp.Or(a.DeploymentID, "-")}})
		})
	}}
	cmd.Flags().String("note", "", "why; a backtest that failed its attestation is not approved without one")
	return jsonFlag(cmd, &asJSON)
}
