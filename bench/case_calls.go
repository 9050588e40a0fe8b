package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
)

// fiveBars are the arguments of market_get_ohlcv for the first week of the sweep's input.
var fiveBars = object{"symbol": "ONE", "start": "2005-01-03", "end": "2005-01-07"}

// timeCalls loads our servers and the SDKs' empty ones in turn.
func timeCalls(ctx context.Context, l *lab) ([]row, error) {
	python, bare, err := l.serveSDKs(ctx)
	if err != nil {
		return nil, err
	}
	echo := object{"text": "hi"}
	trials := []trial{l.load(ctx, client{server: python}, "echo", echo), l.load(ctx, client{server: bare}, "echo", echo)}
	paths, err := l.inputs("sweep")
	if err != nil {
		return nil, err
	}
	var ours []client
	for _, db := range l.databases() {
		c, _, err := l.serveFiles(ctx, db, paths)
		if err != nil {
			return nil, err
		}
		if _, err := c.getFiveBars(ctx); err != nil {
			return nil, err
		}
		ours, trials = append(ours, c), append(trials, l.load(ctx, c, "market_get_ohlcv", fiveBars))
	}
	rates, err := sampleInTurn(3, trials...)
	if err != nil {
		return nil, err
	}

	var rows []row
	for i, db := range l.databases() {
		peakMB, err := ours[i].memory(residentPeak)
		if err != nil {
			return nil, err
		}
		goal, measure := target{}, "Five bars, "+string(db)
		if db == sqlite {
			goal = atLeast(15)
		}
		rows = append(rows,
			beside(measure, perSecond, rates[2+i], "Python SDK, empty tool", rates[0], goal),
			beside(measure, perSecond, rates[2+i], "Go SDK, empty tool", rates[1], target{}),
			alone("Server's peak memory, "+string(db), megabytes, peakMB, target{}))
	}
	return rows, nil
}

// serveSDKs starts the servers that have one empty tool and nothing else.
func (l *lab) serveSDKs(ctx context.Context) (python, bare *server, err error) {
	binary := filepath.Join(l.scratch, "peer_mcp_go")
	build := command(ctx, []string{"CGO_ENABLED=0"}, "go", "build", "-C", filepath.Join(l.peers, "peer_mcp_go"), "-buildvcs=false", "-o", binary)
	if _, err := output(build); err != nil {
		return nil, nil, err
	}
	if bare, err = l.listen(ctx, func(ctx context.Context, port string) *exec.Cmd { return command(ctx, nil, binary, port) }); err != nil {
		return nil, nil, err
	}
	python, err = l.listen(ctx, func(ctx context.Context, port string) *exec.Cmd {
		return command(ctx, nil, l.python, filepath.Join(l.peers, "peer_mcp.py"), port)
	})
	return python, bare, err
}

// getFiveBars makes the call once and returns its seconds, if it gave five bars.
func (c client) getFiveBars(ctx context.Context) (float64, error) {
	r, err := c.tool(ctx, "market_get_ohlcv", fiveBars)
	got, err := decode[struct{ Bars []json.RawMessage }](r, err)
	if err == nil && len(got.Bars) != 5 {
		err = fmt.Errorf("market_get_ohlcv gave %d bars, not five", len(got.Bars))
	}
	return r.seconds, err
}

// load returns a trial of a tool's calls a second at 32 connections. One bad reply fails it.
func (l *lab) load(ctx context.Context, c client, tool string, args object, flags ...string) trial {
	return func(round int) (float64, error) {
		encoded, err := json.Marshal(args)
		if err != nil {
			return 0, err
		}
		// Two seconds hold one sealing of the audit trail, so that no round escapes its cost.
		length := "-d2s"
		if round == 0 {
			length = "-d1s"
		}
		var summary struct {
			Requests, Bad int
			SocketErrors  int     `json:"socket_errors"`
			PerSecond     float64 `json:"per_s"`
		}
		err = outputJSON(command(ctx, []string{"TOOL=" + tool, "ARGS=" + string(encoded), "KEY=" + c.key.Secret},
			"wrk", append(flags, "-t1", "-c32", length, "-s", filepath.Join(l.peers, "call.lua"), c.url+"/mcp")...), &summary)
		if err == nil && (summary.Requests == 0 || summary.Bad+summary.SocketErrors > 0) {
			err = fmt.Errorf("%s under load: %+v", tool, summary)
		}
		return summary.PerSecond, err
	}
}
