package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/research/market"
)

// listedSeries is the most series that a reply can list.
const listedSeries = 10_000

type importFlags struct {
	market.ImportInput
	actions string
	json    bool
}

func (p *program) importCommand() *cobra.Command {
	f := importFlags{ImportInput: market.ImportInput{Limit: listedSeries}}
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Import prices from CSV, xlsx or Parquet files",
		Long: "Import price bars as vendors and spreadsheets write them, or from standard input for -.\n" +
			"Either every file is stored or none is. A stored series is extended where the overlap agrees.",
		Example: "  assay import prices/*.csv\n  assay import as-traded.csv --symbol AAPL --actions splits-and-dividends.csv",
		RunE:    func(cmd *cobra.Command, paths []string) error { return p.importFiles(cmd.Context(), paths, f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Symbol, "symbol", "", "the symbol; by default the file's symbol column, else its name")
	flags.StringVar(&f.actions, "actions", "", "a file of splits and dividends (date,type,value), for prices as traded")
	flags.StringVar(&f.Currency, "currency", "", "the prices' currency, such as USD, or GBX for pence")
	flags.StringVar(&f.TimeZone, "time-zone", "", "the market's time zone, such as America/New_York")
	flags.StringVar(&f.DateOrder, "date-order", "", "dmy, mdy or ymd, where the dates do not show it")
	flags.StringVar(&f.DecimalMark, "decimal-mark", "", "point or comma, where the numbers do not show it")
	flags.StringVar(&f.Duplicates, "duplicates", "", "keep the first or last of two rows that disagree about one time")
	flags.StringVar(&f.Interval, "interval", "", "such as 5m or 1w, for a file with too few bars to show it")
	flags.StringVar(&f.Source, "source", "", "a label for where the prices come from; synthetic for generated ones")
	flags.BoolVar(&f.Replace, "replace", false, "replace a stored series instead of extending it")
	flags.BoolVar(&f.json, "json", false, "print the reply of import_bars")
	return cmd
}

func (p *program) importFiles(ctx context.Context, paths []string, f importFlags) error {
	if f.actions != "" {
		paths = append(paths, f.actions)
	}
	if len(paths) == 0 {
		return errors.New("name a file of prices; see `assay import --help`")
	}
	files, err := p.attachAll(paths)
	if err != nil {
		return err
	}
	if last := &files[len(files)-1]; f.actions != "" {
		last.Name = cmp.Or(strings.Trim(last.Name, "."), "actions")
		f.ActionsFile = last.Name
	}
	progress, finish := p.progressBar("Importing")
	reply, err := p.call(ctx, request{verb: "import_bars", arguments: f.ImportInput, files: files, progress: progress})
	if finish(); f.json {
		return p.printJSON(reply, err)
	}
	if err != nil {
		return err
	}
	var imported market.ImportOutput
	if err := json.Unmarshal(reply.Body, &imported); err != nil {
		return fmt.Errorf("read the reply: %w", err)
	}
	return p.printImported(imported)
}

func (p *program) printImported(imported market.ImportOutput) error {
	rows := [][]string{{"SYMBOL", "INTERVAL", "BARS", "FIRST", "LAST", "ADJUSTMENT", "OUTCOME"}}
	var remarks []string
	for _, s := range imported.Series {
		first, last, outcome := "-", "-", s.Outcome
		if s.First != nil {
			first, last = s.First.Date, s.Last.Date
		}
		if s.StoredCount != s.Count {
			outcome += fmt.Sprintf(", %d stored", s.StoredCount)
		}
		rows = append(rows, []string{s.Symbol, string(s.Interval), strconv.Itoa(s.Count), first, last, string(s.Adjustment), outcome})
		for _, skip := range s.Skipped {
			remarks = append(remarks, fmt.Sprintf("%s: skipped %d, the first on line %d: %s.", s.Symbol, skip.Count, skip.Lines[0], skip.Reason))
		}
		for _, note := range s.Notes {
			remarks = append(remarks, s.Symbol+": "+note)
		}
	}
	if imported.SeriesCount > 1 {
		remarks = append(remarks, fmt.Sprintf("%d bars in %d series.", imported.BarCount, imported.SeriesCount))
	}
	if len(imported.Series) < imported.SeriesCount {
		remarks = append(remarks, fmt.Sprintf("The first %d are listed; the dataset %s has them all.", len(imported.Series), imported.DatasetID))
	}
	err := p.table(rows)
	if err == nil && len(remarks) > 0 {
		_, err = fmt.Fprintln(p.out, printable(strings.Join(remarks, "\n")))
	}
	return err
}
