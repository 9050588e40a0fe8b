package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/platform/fault"
	"assay/internal/research/backtest"
	"assay/internal/research/backtest/figure"
)

type sweepFlags struct {
	runFlags
	grid      []string
	objective string
	folds     int
	pbo       bool
}

func (p *program) sweepCommand() *cobra.Command {
	var f sweepFlags
	cmd := &cobra.Command{
		Use:   "sweep SPEC --grid NAME=VALUES...",
		Short: "Backtest every combination of a strategy's parameters",
		Long: "Backtest every combination of values of the params in a JSON or YAML file, and say how likely the best is luck.\n" +
			"It exits 0 if the run succeeded, whatever the answer.",
		Example: "  assay sweep examples/moving-average-cross.json --grid fast=2..101 --grid slow=102..201\n" +
			"  assay sweep spec.json --grid n=7,14,28 --grid stop=0.02..0.1:0.02 --walk-forward 5",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return p.sweep(cmd.Context(), args[0], f) },
	}
	f.add(cmd, "backtest_sweep")
	cmd.Flags().StringArrayVar(&f.grid, "grid", nil, "a parameter's values: `NAME=FROM..TO`, NAME=FROM..TO:STEP or NAME=A,B,C")
	cmd.Flags().StringVar(&f.objective, "objective", "sharpe", "the metric to rank by")
	cmd.Flags().IntVar(&f.folds, "walk-forward", 0, "test out of sample over so many `FOLDS`")
	cmd.Flags().BoolVar(&f.pbo, "pbo", false, "estimate the probability of backtest overfitting")
	return cmd
}

// parseGrid turns the flags into the verb's grid. The verb reads the numbers.
func parseGrid(flags []string) (map[string]any, error) {
	const forms = "write --grid fast=2..101, --grid stop=0.02..0.1:0.02 or --grid n=7,14,28"
	if len(flags) == 0 {
		return nil, fault.Invalid("invalid_grid", "There is nothing to vary; %s.", forms)
	}
	grid := map[string]any{}
	for _, flag := range flags {
		name, values, found := strings.Cut(flag, "=")
		if name = strings.TrimSpace(name); !found || name == "" || strings.Contains(values, "...") {
			return nil, fault.Invalid("invalid_grid", "%s is not a parameter with its values; %s.", fault.Quote(flag), forms)
		}
		if grid[name] != nil {
			return nil, fault.Invalid("invalid_grid", "%s is in --grid twice; list its values once.", fault.Quote(name))
		}
		from, rest, isRange := strings.Cut(values, "..")
		if !isRange {
			grid[name] = strings.Split(values, ",")
		} else if to, step, stepped := strings.Cut(rest, ":"); stepped {
			grid[name] = map[string]string{"from": from, "to": to, "step": step}
		} else {
			grid[name] = map[string]string{"from": from, "to": to}
		}
	}
	return grid, nil
}

func (p *program) sweep(ctx context.Context, path string, f sweepFlags) error {
	grid, err := parseGrid(f.grid)
	if err != nil {
		return p.refuse(err, f.json)
	}
	var ended backtest.SweepReply
	arguments := map[string]any{"grid": grid, "objective": f.objective, "walk_forward": f.folds, "pbo": f.pbo}
	if err := p.runSpec(ctx, "backtest_sweep", path, f.runFlags, arguments, &ended, &ended.Standing); err != nil || f.json {
		return err
	}
	return p.printSweep(ended)
}

func (p *program) printSweep(r backtest.SweepReply) error {
	fmt.Fprintf(p.out, "%s: %s, ranked by %s\n\n", heading(r.Ref, r.Scope), figure.Count(r.Trials, "trial"), r.Objective)
	if err := p.table(bestRows(r.SweepResult)); err != nil {
		return err
	}
	var out strings.Builder
	o := r.Overfitting
	fmt.Fprintf(&out, "\nOverfitting: %s. %s\n", o.Status, o.Message)
	if o.PBO != nil {
		fmt.Fprintf(&out, "The best on half of the bars was below the median on the rest in %s of splits.\n", figure.Percent(*o.PBO))
	}
	if w := o.WalkForward; w != nil {
		fmt.Fprintf(&out, "Walking forward over %s returned %s, with a Sharpe ratio of %s.\n",
			figure.Count(w.FoldCount, "fold"), figure.Percent(figure.OrNaN(w.OutOfSample.TotalReturn)), figure.Ratio(figure.OrNaN(w.OutOfSample.Sharpe)))
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&out, "  note  %s\n", note)
	}
	fmt.Fprintf(&out, "\nRun          %s\nEvery trial  %s\n", r.RunID, r.DatasetID)
	_, err := fmt.Fprint(p.out, printable(out.String()))
	return err
}

// bestRows lays the best cells out under a header, with the objective among their metrics.
func bestRows(r *backtest.SweepResult) [][]string {
	if len(r.Best) == 0 {
		return nil
	}
	names := []string{"sharpe", "total_return", "annual_return", "max_drawdown", "orders", string(r.Objective)}
	shown := slices.DeleteFunc(slices.Concat(figure.Headline.Metrics, figure.Risk.Metrics, figure.Trading.Metrics),
		func(m figure.Metric) bool { return !slices.Contains(names, m.Name) })
	params := slices.Sorted(maps.Keys(r.Best[0].Params))
	rows := [][]string{slices.Clone(params)}
	for _, m := range shown {
		rows[0] = append(rows[0], m.Label)
	}
	for _, trial := range r.Best {
		var row []string
		for _, name := range params {
			row = append(row, fmt.Sprintf("%.15g", trial.Params[name]))
		}
		for _, m := range shown {
			row = append(row, m.Of(map[string]float64{m.Name: figure.OrNaN(trial.Metrics[m.Name])}))
		}
		rows = append(rows, row)
	}
	return rows
}
