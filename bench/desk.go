package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

// A usual workspace has this many bars in a series, and this many symbols, strategies, runs and sessions.
const (
	usualBars  = 5000
	usualItems = 10
)

// desk is a served workspace in which some research has been done.
type desk struct {
	client
	install *install
	// prices is the text of each symbol's price file.
	prices string
	// run is a finished backtest.
	run backtestReply
	// serial makes names and parameters that the server has not seen.
	serial int
}

// newDesk returns a workspace that is some times the usual size, in bars and in items.
func (l *lab) newDesk(ctx context.Context, times int) (d *desk, err error) {
	d = &desk{}
	if d.prices, err = l.firstBars(times * usualBars); err != nil {
		return nil, err
	}
	if d.install, err = l.install(ctx, sqlite); err != nil {
		return nil, err
	}
	if d.client, err = d.install.serve(ctx, "analyst", "ASSAY_MCP_TOOLS=all"); err != nil {
		return nil, err
	}
	for i := range times * usualItems {
		symbol := fmt.Sprint("S", i)
		strategy := crossSpec([]string{symbol}, 0)
		strategy["name"] = symbol
		_, sessionErr := d.rest(ctx, "session_context", object{"prompt": "Try a cross on " + symbol})
		_, importErr := d.rest(ctx, "import_bars", object{"symbol": symbol, "text": d.prices})
		d.run, err = decode[backtestReply](succeeded(d.rest(ctx, "backtest_run", object{"spec": strategy})))
		if err := errors.Join(sessionErr, importErr, err); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// firstBars returns the start of the long input as a price file.
func (l *lab) firstBars(bars int) (string, error) {
	paths, err := l.inputs("long")
	if err != nil || len(paths) == 0 {
		return "", errors.Join(err, errors.New("the long input is missing"))
	}
	file, err := os.Open(paths[0])
	if err != nil {
		return "", err
	}
	defer file.Close()
	var text strings.Builder
	lines := bufio.NewReader(file)
	for range bars + 1 {
		line, err := lines.ReadString('\n')
		if err != nil {
			return "", fmt.Errorf("read %d bars of %s: %w", bars, paths[0], err)
		}
		text.WriteString(line)
	}
	return text.String(), nil
}

// next returns a number that it has not returned before.
func (d *desk) next() int {
	d.serial++
	return d.serial
}

// newSpec returns a strategy that the server has not seen. Only its cash is
// new, so that the work is the same however many have gone before.
func (d *desk) newSpec() object {
	strategy := crossSpec([]string{"S0"}, 0)
	strategy["execution"] = execution(d.next())
	return strategy
}

// newPrices returns the arguments that import a series which the server has not
// seen. One more bar makes it new, so that its blob must be written.
func (d *desk) newPrices() object {
	n := d.next()
	return object{"symbol": fmt.Sprint("N", n), "text": fmt.Sprintf("%s2021-01-01T00:00:00Z,100,100,100,100,%d\n", d.prices, n)}
}

// cli calls a verb with `assay call`, which opens the data directory itself. The time is the whole process's.
func (d *desk) cli(ctx context.Context, verb string, args object) (reply, error) {
	encoded, err := json.Marshal(args)
	if err != nil {
		return reply{}, err
	}
	cmd := d.install.assay(ctx, "call", verb, "-")
	cmd.Stdin = bytes.NewReader(encoded)
	began := time.Now()
	out, err := output(cmd)
	return reply{out, time.Since(began).Seconds()}, err
}
