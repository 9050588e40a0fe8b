package cli

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/research/backtest"
	"assay/internal/research/backtest/attest"
	"assay/internal/research/backtest/bundle"
	"assay/internal/research/backtest/figure"
	"assay/internal/research/strategy"
	"assay/internal/research/strategy/spec"
)

// runFlags are those of every command that runs a spec.
type runFlags struct {
	start, end string
	json       bool
}

func (f *runFlags) add(cmd *cobra.Command, verb string) {
	cmd.Flags().StringVar(&f.start, "start", "", "the first day traded, as YYYY-MM-DD; earlier bars warm the indicators up")
	cmd.Flags().StringVar(&f.end, "end", "", "the last day traded")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the reply of "+verb)
}

type backtestFlags struct {
	runFlags
	out string
}

func (p *program) backtestCommand() *cobra.Command {
	var f backtestFlags
	cmd := &cobra.Command{
		Use:   "backtest SPEC",
		Short: "Backtest a strategy from a JSON or YAML file",
		Long: "Backtest the strategy in a JSON or YAML file, or on standard input for -.\nPrices that are not stored are fetched. " +
			"It exits 0 if the run succeeded, whatever the verdict of its checks.",
		Example: "  assay import AAPL.csv\n  assay backtest examples/moving-average-cross.json --start 2010-01-01 --out result",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return p.backtest(cmd.Context(), args[0], f) },
	}
	f.add(cmd, "backtest_run")
	cmd.Flags().StringVar(&f.out, "out", "", "a folder for the report and the other signed files")
	return cmd
}

// readSpec returns the JSON in a spec's file.
func (p *program) readSpec(path string) (json.RawMessage, error) {
	content, err := p.openFile(path)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return spec.ReadFile(path, content)
}

// refuse returns a command's own error, and prints a refusal as a verb's if JSON was asked for.
func (p *program) refuse(err error, asJSON bool) error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok && asJSON {
		return p.printJSON(dispatch.Refused(refusal), nil)
	}
	return err
}

// runSpec runs the spec in a file to its end, and reads the verb's reply into out,
// of which ended is a part. It fails unless the run succeeded.
func (p *program) runSpec(ctx context.Context, verb, path string, f runFlags, arguments map[string]any, out any, ended *backtest.Standing) error {
	text, err := p.readSpec(path)
	if err != nil {
		return p.refuse(err, f.json)
	}
	arguments["spec"], arguments["start"], arguments["end"] = text, f.start, f.end
	progress, finish := p.progressBar("Running")
	if progress != nil && p.Remote != nil {
		arguments["wait_s"] = 1 // A server tells of progress only once the call has returned.
	}
	reply, err := p.call(ctx, request{verb: verb, waits: true, arguments: arguments, progress: progress})
	if finish(); f.json {
		err = p.printJSON(reply, err)
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(reply.Body, out); err != nil {
		return fmt.Errorf("read the reply: %w", err)
	}
	return runError(ended.RunID, ended.State, ended.Error, f.json)
}

// heading names what was run, and over which bars.
func heading(ref strategy.Ref, s backtest.Scope) string {
	return printable(fmt.Sprintf("%s, version %d: %s to %s, %s of %s", ref.Name, ref.Version, s.Start, s.End, figure.Count(s.Bars, "bar"), s.Interval))
}

func (p *program) backtest(ctx context.Context, path string, f backtestFlags) error {
	if f.out != "" {
		if err := p.checkOut(f.out); err != nil {
			return err
		}
	}
	var ended backtest.Reply
	if err := p.runSpec(ctx, "backtest_run", path, f.runFlags, map[string]any{}, &ended, &ended.Standing); err != nil {
		return err
	}
	if !f.json {
		p.printBacktest(ended)
	}
	if f.out == "" {
		return nil
	}
	if err := p.saveBundle(ctx, ended.RunID, f.out); err != nil {
		return fmt.Errorf("save the files of %s: %w", ended.RunID, err)
	}
	if !f.json {
		fmt.Fprintf(p.out, "Report       %s\n", filepath.Join(f.out, bundle.Report))
	}
	return nil
}

func (p *program) printBacktest(r backtest.Reply) {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n\n", heading(r.Ref, r.Scope))
	const row = "%-18s %14s %14s"
	fmt.Fprintf(&out, row+"\n", "", "Strategy", "Benchmark")
	ours, theirs := figure.Values(r.Metrics.Metrics), figure.Values(r.Metrics.Benchmark)
	for _, group := range []figure.Group{figure.Headline, figure.Trading} {
		for _, m := range group.Metrics {
			compared := ""
			if group.Compared {
				compared = m.Of(theirs)
			}
			fmt.Fprintln(&out, strings.TrimRight(fmt.Sprintf(row, m.Label, m.Of(ours), compared), " "))
		}
	}

	var concerns []string
	for _, c := range r.Attestation.Checks {
		if c.Status != attest.Pass {
			concerns = append(concerns, fmt.Sprintf("  %s  %s: %s\n", c.Status, c.Name, c.Message))
		}
	}
	checks := len(r.Attestation.Checks)
	fmt.Fprintf(&out, "\nVerdict: %s (%d of %d checks passed)\n%s", r.Attestation.Verdict, checks-len(concerns), checks, strings.Join(concerns, ""))
	for _, note := range r.Notes {
		fmt.Fprintf(&out, "  note  %s\n", note)
	}
	fmt.Fprintf(&out, "\nTrials       %s on these prices\nRun          %s\nResult hash  %s\n", figure.Whole(float64(r.Attestation.Trials)), r.RunID, r.ResultHash)
	fmt.Fprint(p.out, printable(out.String()))
}

// checkOut refuses a folder in which a bundle would overwrite anything but an earlier bundle.
func (p *program) checkOut(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("--out must name a folder: %w", err)
	}
	var taken []string
	for _, entry := range entries {
		if slices.Contains(bundle.Names, strings.ToLower(entry.Name())) {
			taken = append(taken, entry.Name())
		}
	}
	if len(taken) > 0 && !slices.Contains(taken, bundle.Attestation) {
		return fmt.Errorf("--out would overwrite %s in %s; choose another folder", strings.Join(taken, ", "), dir)
	}
	if len(entries) > len(taken) {
		fmt.Fprintf(p.err, "assay: %s holds other files, which `assay verify` will report as added.\n", dir)
	}
	return nil
}

func (p *program) listFiles(ctx context.Context, runID string) (*backtest.Listing, error) {
	var artifact backtest.Artifact
	if err := p.callInto(ctx, request{verb: "get_artifact", arguments: map[string]string{"run_id": runID}}, &artifact); err != nil {
		return nil, err
	}
	if artifact.Listing == nil {
		return nil, errors.New("the server listed no files")
	}
	return artifact.Listing, nil
}

// saveBundle writes a run's eight files into a folder. They come through the
// same link that an agent would follow, so a remote server works alike.
func (p *program) saveBundle(ctx context.Context, runID, dir string) error {
	listing, err := p.listFiles(ctx, runID)
	if err != nil {
		return err
	}
	download, err := p.follow(ctx, listing.Download.URL)
	if err != nil {
		return err
	}
	defer download.Close()
	zipped, err := io.ReadAll(download)
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	// attestation.json goes first: it marks the folder as a bundle's, so an interrupted save can be repeated.
	for _, name := range slices.Backward(bundle.Names) {
		if err := unzipInto(archive, name, dir); err != nil {
			return err
		}
	}
	return nil
}

func unzipInto(archive fs.FS, name, dir string) error {
	content, err := archive.Open(name)
	if err != nil {
		return err
	}
	defer content.Close()
	file, err := os.Create(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
