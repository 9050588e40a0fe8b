package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest"
	"assay/internal/research/backtest/figure"
	"assay/internal/trading/account"
	"assay/internal/trading/approval"
	"assay/internal/trading/deploy"
	"assay/internal/trading/order"
)

// trade takes a backtest to paper trading on its own last year. Where the demo has no operator, it says so and ends.
func (d *demo) trade(ctx context.Context, run backtest.Reply) error {
	end := verb.Day(run.End[:len(time.DateOnly)])
	start := max(end.Add(-365), verb.Day(run.Start[:len(time.DateOnly)]))
	d.session = "" // The session is the agent's, and the operator is someone else.
	var paper account.View
	d.heading("The operator opens a paper account that replays the last year", "assay accounts create")
	arguments := object{"name": "demo " + run.RunID[len(run.RunID)-6:], "start": start, "currency": cmp.Or(run.Currency, "USD")}
	if err := d.callInto(ctx, request{verb: "create_account", arguments: arguments, asOperator: true}, &paper); err != nil {
		return d.stopShort(err)
	}
	if err := d.printAccount(paper); err != nil {
		return err
	}
	id, err := d.promote(ctx, run.RunID, paper.AccountID)
	if err != nil {
		return err
	}
	var decided approval.Approval
	d.heading("The operator approves", "assay approvals approve")
	arguments = object{"approval_id": id, "decision": "approve", "note": "A demonstration, on a replay."}
	if err := d.callInto(ctx, request{verb: "decide_approval", arguments: arguments, asOperator: true, loosens: true}, &decided); err != nil {
		return d.stopShort(err)
	}
	if err := d.table([][]string{{"Approved by", decided.DecidedBy}, {"Deployment", decided.DeploymentID}}); err != nil {
		return err
	}
	if err := d.replay(ctx, paper.AccountID, decided.DeploymentID, end); err != nil {
		return err
	}
	return d.explain(ctx, paper.AccountID)
}

// stopShort ends the demo without failing where only a person could go on.
func (d *demo) stopShort(err error) error {
	if refusal, ok := errors.AsType[*fault.Error](err); !errors.Is(err, errNoAnswer) && (!ok || refusal.Status != 403) {
		return err
	}
	fmt.Fprintf(d.out, "This step takes an admin other than the agent, so the trading part ends here: %v\n", err)
	return nil
}

// promote has the agent request a promotion, and then try to approve it.
func (d *demo) promote(ctx context.Context, runID, accountID string) (string, error) {
	var asked approval.Approval
	arguments := object{"run_id": runID, "account_id": accountID, "reason": "To see it trade on paper."}
	if err := d.step(ctx, "The agent asks to trade it", "request_promotion", arguments, &asked); err != nil {
		return "", err
	}
	if err := d.table([][]string{{"Request", asked.Summary}, {"Approval", asked.ID}, {"State", string(asked.State)}}); err != nil {
		return "", err
	}
	err := d.step(ctx, "The agent tries to approve its own request", "decide_approval", object{"approval_id": asked.ID, "decision": "approve"}, &asked)
	if err == nil {
		return "", errors.New("the agent approved its own request")
	}
	return asked.ID, d.table([][]string{{"Refused", err.Error()}})
}

func (d *demo) replay(ctx context.Context, accountID, deploymentID string, end verb.Day) error {
	var advanced deploy.Advanced
	if err := d.step(ctx, "The year is replayed", "advance_clock", object{"account_id": accountID, "to": end}, &advanced); err != nil {
		return err
	}
	var shown struct {
		Capital string
		Metrics deploy.Metrics
	}
	if err := d.agent.call(ctx, "get_deployment", object{"deployment_id": deploymentID}, &shown); err != nil {
		return err
	}
	return d.table([][]string{
		{"Clock", fmt.Sprintf("%s, after %d bars", advanced.Clock, advanced.Bars)}, {"Orders filled", fmt.Sprint(shown.Metrics.Orders)},
		{"Equity", figure.Whole(shown.Metrics.FinalEquity) + ", from " + shown.Capital}, {"Result", showMetrics(shown.Metrics)},
	})
}

func (d *demo) explain(ctx context.Context, accountID string) error {
	var book order.Book
	if err := d.agent.call(ctx, "get_order_book", object{"account_id": accountID, "status": "filled", "limit": 1}, &book); err != nil {
		return err
	}
	if len(book.Orders) == 0 {
		_, err := fmt.Fprintln(d.out, "\nThe strategy made no order in that year, so there is none to explain.")
		return err
	}
	var why deploy.Explanation
	if err := d.step(ctx, "Why was the last order made?", "explain_order", object{"order_id": book.Orders[0].ID}, &why); err != nil {
		return err
	}
	o := why.Order
	rows := [][]string{{"Order", fmt.Sprintf("%s %s %s at %s on %s (%s)", o.Action, o.Filled.Round(2), o.Symbol, o.AveragePrice.Round(2), o.Date, o.Reason)}}
	var guards []string
	for _, check := range why.Guards {
		guards = append(guards, check.Guard)
	}
	rows = append(rows, []string{"Guards", fault.Some(guards, len(guards))})
	if why.Signal != nil {
		rows = append(rows, []string{"Signal", fmt.Sprintf("at the close of %s, a target of %s", why.Signal.Bar, figure.Percent(why.Signal.Weight))})
		for _, reading := range why.Signal.Values {
			value := fmt.Sprint(reading.Value)
			if number, ok := reading.Value.(float64); ok {
				value = fmt.Sprintf("%.5g", number)
			}
			rows = append(rows, []string{"", reading.Formula + " = " + value})
		}
	}
	return d.table(append(rows,
		[]string{"Approved by", why.Approval.DecidedBy}, []string{"Backtest", why.Backtest.RunID},
		[]string{"Spec", fmt.Sprintf("%s, version %d, %.12s", why.Strategy.Name, why.Strategy.Version, why.Strategy.SpecHash)},
		[]string{"Data", fmt.Sprintf("%s, %.12s", why.Data[0].Symbol, why.Data[0].Hash)}, []string{"Prompt", why.Prompt}))
}
