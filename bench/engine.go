package main

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
)

// engineBenchmark is one of the engine's Go benchmarks, which are the only way
// in which the engine is timed alone.
type engineBenchmark struct {
	pkg, name string
	// logged matches the results that the benchmark logs. Its groups have the peers' names.
	logged *regexp.Regexp
}

var (
	backtestLog = regexp.MustCompile(`(?P<orders>\d+) orders, equity (?P<final_equity>\S+), Sharpe (?P<sharpe>\S+), drawdown (?P<max_drawdown>\S+)`)
	sweepLog    = regexp.MustCompile(`(?P<all_orders>\d+) orders; best map\[fast:(?P<fast>\d+) slow:(?P<slow>\d+)\] with Sharpe (?P<sharpe>\S+)`)
	timingLine  = regexp.MustCompile(`(\S+) ns/op`)
)

// time runs the benchmark on the inputs, and returns the median of its timings in seconds.
func (b engineBenchmark) time(ctx context.Context, l *lab) (float64, results, error) {
	out, err := output(command(ctx, []string{"CGO_ENABLED=0", "ASSAY_BENCH_DATA=" + l.data},
		"go", "test", "-vet=off", "-run=^$", "-bench="+b.name, "-benchtime=200ms", "-count=7", "./internal/engine/"+b.pkg))
	if err != nil {
		return 0, nil, err
	}
	return b.read(string(out))
}

func (b engineBenchmark) read(out string) (seconds float64, found results, err error) {
	timings, logged := timingLine.FindAllStringSubmatch(out, -1), b.logged.FindStringSubmatch(out)
	if timings == nil || logged == nil {
		return 0, nil, fmt.Errorf("%s printed no timing or no results:\n%s", b.name, out)
	}
	nanoseconds := make([]float64, len(timings))
	for i, timing := range timings {
		if nanoseconds[i], err = strconv.ParseFloat(timing[1], 64); err != nil {
			return 0, nil, err
		}
	}
	found = results{}
	for i, name := range b.logged.SubexpNames()[1:] {
		if found[name], err = strconv.ParseFloat(logged[i+1], 64); err != nil {
			return 0, nil, err
		}
	}
	return median(nanoseconds) / 1e9, found, nil
}
