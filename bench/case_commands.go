package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"time"
)

// timeCold times a newcomer's first two commands against a script that starts, reads a file and backtests it.
func timeCold(ctx context.Context, l *lab) ([]row, error) {
	paths, err := l.inputs("sweep")
	if err != nil {
		return nil, err
	}
	strategy, err := json.Marshal(crossSpec(symbolsOf(paths), 0))
	if err != nil {
		return nil, err
	}
	var run backtestReply
	var peakMB float64
	seconds, err := l.sampleNewInstalls(ctx, 15, func(in *install) error {
		stored, err := in.importFiles(ctx, paths)
		if err != nil {
			return err
		}
		cmd := in.assay(ctx, "backtest", "--json", "-")
		cmd.Stdin = bytes.NewReader(strategy)
		if err := outputJSON(cmd, &run); err != nil {
			return err
		}
		peakMB = max(peakMB, stored.peakMB, peakOf(cmd))
		return nil
	})
	if err != nil {
		return nil, err
	}
	p, err := l.timePeer(ctx, "cold", "vectorbt")
	if err != nil {
		return nil, err
	}
	return []row{
		faster("`assay import`, then `assay backtest`", seconds, p, atLeast(15)),
		beside("Peak memory", megabytes, peakMB, p.Name, p.PeakMB, target{}),
	}, agree(run.Metrics.results(peerPeriods), p.Results)
}

// timeImport times storing the files durably against only parsing them.
func timeImport(ctx context.Context, l *lab) ([]row, error) {
	paths, err := l.inputs("wide", "long")
	if err != nil {
		return nil, err
	}
	var stored imported
	var peakMB float64
	seconds, err := l.sampleNewInstalls(ctx, 5, func(in *install) (err error) {
		stored, err = in.importFiles(ctx, paths)
		peakMB = max(peakMB, stored.peakMB)
		return err
	})
	if err != nil {
		return nil, err
	}
	pandas, err := l.timePeer(ctx, "import", "pandas")
	if err != nil {
		return nil, err
	}
	arrow, err := l.timePeer(ctx, "import", "pyarrow")
	if err != nil {
		return nil, err
	}
	counted := results{"files": float64(stored.Series), "rows": float64(stored.Bars)}
	return []row{
		faster("`assay import`", seconds, pandas, atLeast(5)),
		faster("`assay import`", seconds, arrow, target{}),
		beside("Peak memory", megabytes, peakMB, pandas.Name, pandas.PeakMB, target{}),
	}, errors.Join(agree(counted, pandas.Results), agree(counted, arrow.Results))
}

// sampleNewInstalls returns the median seconds of some work, which has a new data directory each time.
func (l *lab) sampleNewInstalls(ctx context.Context, rounds int, work func(*install) error) (float64, error) {
	return sample(rounds, func(int) (float64, error) {
		in, err := l.install(ctx, sqlite)
		if err != nil {
			return 0, err
		}
		began := time.Now()
		err = work(in)
		return time.Since(began).Seconds(), err
	})
}
