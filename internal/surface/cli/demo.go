package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"assay/examples"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest"
	"assay/internal/research/backtest/bundle"
	"assay/internal/research/market"
)

// demoWorkspace keeps generated prices apart from real ones.
const demoWorkspace = "demo"

func (p *program) demoCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "demo [PRICE_FILE...]",
		Short: "Show the whole workflow, through a real MCP client",
		Long: "Do what an agent would: start a session, import prices, propose a strategy, backtest it, fetch its signed bundle,\n" +
			"and have an operator approve it for a replayed year of paper trading.\n" +
			"Without files it uses generated prices, labelled synthetic, in the workspace " + demoWorkspace + ".",
		RunE: func(cmd *cobra.Command, paths []string) error { return p.demo(cmd.Context(), paths, out) },
	}
	cmd.Flags().StringVar(&out, "out", "", "a folder for the bundle, in place of a temporary one")
	return cmd
}

// demo is one showing of the workflow.
type demo struct {
	*program
	agent *agent
	steps int
}

func (p *program) demo(ctx context.Context, paths []string, out string) error {
	options := object{}
	files, err := p.attachAll(paths)
	if err == nil && out != "" {
		err = p.checkOut(out)
	}
	if err == nil && len(files) == 0 {
		files, options = []verb.File{syntheticPrices()}, object{"source": "synthetic", "replace": true}
		err = p.enterDemoWorkspace(ctx)
	}
	if err != nil {
		return err
	}
	d := &demo{program: p}
	if d.agent, err = p.startAgent(ctx); err != nil {
		return err
	}
	defer d.agent.close()

	if err := d.startSession(ctx); err != nil {
		return err
	}
	if err := d.readReport(ctx); err != nil {
		return err
	}
	symbols, err := d.importPrices(ctx, files, options)
	if err != nil {
		return err
	}
	run, err := d.test(ctx, examples.MovingAverageCross, symbols[:1])
	if err == nil && len(symbols) > rotationHolds {
		run, err = d.test(ctx, examples.Rotation, symbols)
	}
	if err != nil {
		return err
	}
	if out, err = d.fetchBundle(ctx, run.RunID, out); err != nil {
		return err
	}
	if err := d.trade(ctx, run); err != nil {
		return err
	}
	fmt.Fprintf(d.out, "\nOpen %s for the report.\nEvery call above is in the audit trail. To hand these tools to an agent, run `assay connect claude-code`.\n",
		filepath.Join(out, bundle.Report))
	return nil
}

func (p *program) enterDemoWorkspace(ctx context.Context) error {
	if p.workspace == "" {
		_, err := p.call(ctx, request{verb: "create_workspace", arguments: object{"name": demoWorkspace}})
		if err != nil && fault.Code(err) != "workspace_exists" {
			return err
		}
		p.workspace = demoWorkspace
	}
	fmt.Fprintf(p.out, "These prices are synthetic, and kept in the workspace %q. For your own, run `assay demo FILE`.\n", p.workspace)
	return nil
}

// rotationHolds is how many symbols the rotation example holds, so it needs more to choose from.
const rotationHolds = 3

// step prints a heading and calls its tool.
func (d *demo) step(ctx context.Context, title, tool string, arguments object, out any) error {
	d.heading(title, tool)
	return d.agent.call(ctx, tool, arguments, out)
}

func (d *demo) heading(title, how string) {
	d.steps++
	fmt.Fprintf(d.out, "\n%d. %s  [%s]\n\n", d.steps, title, how)
}

func (d *demo) startSession(ctx context.Context) error {
	const prompt = "Would following the trend have beaten holding these prices?"
	var session struct {
		ID      string `json:"session_id"`
		Symbols int    `json:"symbol_count"`
	}
	if err := d.step(ctx, "Start a session", "session_context", object{"prompt": prompt}, &session); err != nil {
		return err
	}
	d.session, d.agent.sessionID = session.ID, session.ID
	return d.table([][]string{{"Prompt", prompt}, {"Session", session.ID}, {"Symbols stored", fmt.Sprint(session.Symbols)}})
}

// importPrices sends files through an upload link, and returns the symbols that share the first one's interval.
func (d *demo) importPrices(ctx context.Context, files []verb.File, options object) ([]string, error) {
	var imported market.ImportOutput
	if err := d.step(ctx, "Import prices through a one-time upload link", "import_bars", object{}, &imported); err != nil {
		return nil, err
	}
	server := d.Remote
	if server == nil {
		server = serverOf(imported.UploadURL)
	}
	if reply, err := server.upload(ctx, imported.UploadURL, files); err != nil {
		return nil, err
	} else if reply.Refusal != nil {
		return nil, reply.Refusal
	}
	options["upload_id"], options["limit"] = imported.UploadID, listedSeries
	if err := d.agent.call(ctx, "import_bars", options, &imported); err != nil {
		return nil, err
	}
	var symbols []string
	for _, s := range imported.Series {
		if s.Interval == imported.Series[0].Interval {
			symbols = append(symbols, s.Symbol)
		}
	}
	return symbols, d.printImported(imported)
}

// test proposes an example on some symbols and backtests it.
func (d *demo) test(ctx context.Context, example string, symbols []string) (result backtest.Reply, err error) {
	spec, err := examples.Spec(example, symbols...)
	if err != nil {
		return result, err
	}
	var proposed struct {
		ID      string `json:"strategy_id"`
		Version int
		Spec    struct {
			Description   string
			Signals, Rank json.RawMessage
		}
	}
	if err := d.step(ctx, "Propose a strategy", "propose_strategy", object{"spec": spec}, &proposed); err != nil {
		return result, err
	}
	err = d.table([][]string{
		{"Idea", proposed.Spec.Description}, {"Universe", fault.Some(symbols, 10)},
		{"Rules", string(proposed.Spec.Signals) + string(proposed.Spec.Rank)}, {"Stored as", fmt.Sprintf("%s, version %d", proposed.ID, proposed.Version)},
	})
	if err != nil {
		return result, err
	}
	if err := d.step(ctx, "Backtest it", "backtest_run", object{"strategy_id": proposed.ID, "version": proposed.Version, "wait_s": 120}, &result); err != nil {
		return result, err
	}
	if err := runError(result.RunID, result.State, result.Error, false); err != nil {
		return result, err
	}
	d.printBacktest(result)
	return result, nil
}

// fetchBundle saves a run's bundle, and returns the folder that it is in.
func (d *demo) fetchBundle(ctx context.Context, runID, dir string) (_ string, err error) {
	var artifact backtest.Artifact
	if err := d.step(ctx, "Fetch the signed bundle", "get_artifact", object{"run_id": runID}, &artifact); err != nil {
		return "", err
	}
	rows := [][]string{{"FILE", "BYTES", "SHA-256"}}
	for _, file := range artifact.Files {
		rows = append(rows, []string{file.Name, fmt.Sprint(file.Bytes), file.SHA256})
	}
	if dir == "" {
		if dir, err = os.MkdirTemp("", "assay-demo-"); err != nil {
			return "", err
		}
	}
	if err := cmp.Or(d.table(rows), d.saveBundle(ctx, runID, dir)); err != nil {
		return "", err
	}
	// A remote server's key is not known here, so its bundle cannot be checked without --signer.
	if d.Remote == nil {
		fmt.Fprintln(d.out)
		if err := d.verify(ctx, dir, nil); err != nil {
			return "", err
		}
	}
	return dir, nil
}
