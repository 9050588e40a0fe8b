// Command bench times the assay binary beside its peers, checks that their
// results agree, and prints a Markdown table. It runs on Linux, from the root of
// the repository. docs/performance.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// benchCase is one entry of the command line. To add one, write its run
// function in a file of its own and list it in cases.
type benchCase struct {
	name, about string
	run         func(context.Context, *lab) ([]row, error)
}

// cases run in this order, whatever the order asked for. Those that make the
// harness large come last, because Linux starts a command's peak memory at its parent's.
var cases = slices.Concat([]benchCase{
	{"cold", "import and backtest one file in a new data directory", timeCold},
	{"import", "store 501 price files durably", timeImport},
	{"long", "one backtest over a million bars", longWorkload.time},
	{"wide", "one rotation over 500 symbols", wideWorkload.time},
	{"sweep", "10,000 moving-average crosses", sweepWorkload.time},
	{"sweeps", "sweeps with stops and RSI, and over a rotation", timeOtherSweeps},
	{"start", "idle memory, and the time to answer initialize", timeStart},
	{"calls", "calls a second at 32 connections", timeCalls},
	{"verbs", "every verb on each surface, at two sizes", timeVerbs},
	{"skills", "searching 1,000 skills, and a cached run", timeSkills},
	{"audit", "calls and audit queries with a million events stored", timeAudit},
}, documentCases, tradingCases, consoleCases, opsCases)

// options are the command's flags.
type options struct {
	peers, python, readers, data, postgres, write string
	seed                                          int
	scale                                         float64
}

func main() {
	var o options
	flag.StringVar(&o.peers, "peers", "../shared/bench", "the `folder` of the peers' scripts")
	flag.StringVar(&o.python, "python", "python3", "the `interpreter` that has the peers installed")
	flag.StringVar(&o.readers, "documents-python", "", "the `interpreter` that has pandas, lxml, pymupdf and pdfplumber; by default that of -python")
	flag.StringVar(&o.data, "data", "", "a `folder` that workloads.py has filled; by default new inputs are made")
	flag.IntVar(&o.seed, "seed", 1, "the seed of new inputs")
	flag.Float64Var(&o.scale, "scale", 1, "multiplies the bars of new inputs and the events of the large audit trail, from 0.05")
	flag.StringVar(&o.postgres, "postgres", "", "the `URL` of a PostgreSQL server on which to create, time and drop databases too")
	flag.StringVar(&o.write, "write", "", "a Markdown `file` whose table, between its marker lines, is replaced after a run of every case")
	flag.Usage = usage
	flag.Parse()

	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, flag.Args())
	stop()
	if err != nil {
		log.Fatalf("FAILED: %v", err)
	}
}

func usage() {
	fmt.Fprint(os.Stderr, "Usage: go run ./bench [flags] [case...]\n\nCases, by default all:\n")
	for _, c := range cases {
		fmt.Fprintf(os.Stderr, "  %-8s%s\n", c.name, c.about)
	}
	fmt.Fprint(os.Stderr, "\nFlags:\n")
	flag.PrintDefaults()
}

// choose returns the named cases, or all of them if none is named.
func choose(names []string) ([]benchCase, error) {
	for _, name := range names {
		if !slices.ContainsFunc(cases, func(c benchCase) bool { return c.name == name }) {
			return nil, fmt.Errorf("there is no case %q; -help lists them, and flags go before them", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(cases), func(c benchCase) bool { return len(names) > 0 && !slices.Contains(names, c.name) }), nil
}

// run times the cases. One that fails does not stop the others, but no file is written.
func run(ctx context.Context, o options, names []string) error {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	if o.write != "" {
		if len(chosen) < len(cases) {
			return errors.New("-write replaces the whole table, so it needs every case")
		}
		// A page without markers is refused before the minutes are spent.
		if _, err := withTable(o.write, ""); err != nil {
			return err
		}
	}
	heading := describeRun(ctx, o)
	scratch, err := os.MkdirTemp("", "assay-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	l, err := newLab(ctx, o, scratch)
	if err != nil {
		return err
	}

	var sections []section
	var failures error
	for _, c := range chosen {
		began := time.Now()
		rows, err := c.run(ctx, l)
		load := loadAverage()
		if err = errors.Join(err, l.tidy()); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", c.name, err))
			log.Printf("%s failed", c.name)
			continue
		}
		sections = append(sections, section{name: c.name, load: load, rows: rows})
		log.Printf("%s took %.0f s", c.name, time.Since(began).Seconds())
	}
	report := heading + "\n\n" + table(sections)
	fmt.Print(report)
	if failures != nil || o.write == "" {
		return failures
	}
	page, err := withTable(o.write, report)
	if err != nil {
		return err
	}
	return os.WriteFile(o.write, []byte(page), 0o644)
}
