package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"
)

// idleTime lets a new server start its workers and do each of its chores once.
const idleTime = 4 * time.Second

func timeStart(ctx context.Context, l *lab) ([]row, error) {
	paths, err := l.inputs("sweep")
	if err != nil {
		return nil, err
	}
	existing, err := l.install(ctx, sqlite)
	if err != nil {
		return nil, err
	}
	if _, err := existing.importFiles(ctx, paths); err != nil {
		return nil, err
	}
	seconds, err := sampleInTurn(15,
		func(int) (float64, error) {
			in, err := l.install(ctx, sqlite)
			if err != nil {
				return 0, err
			}
			return in.initialize(ctx)
		},
		func(int) (float64, error) { return existing.initialize(ctx) })
	if err != nil {
		return nil, err
	}

	linkedMB, ownMB, linkedErr := existing.idle(ctx)
	copiedMB, _, copiedErr := existing.idleFromCopy(ctx)
	return []row{
		alone("`assay mcp` answers `initialize`, new data directory", duration, seconds[0], atMost(0.05)),
		alone("`assay mcp` answers `initialize`, existing data directory", duration, seconds[1], atMost(0.05)),
		alone("Idle memory of `assay serve`, as the linker has just written it", megabytes, linkedMB, atMost(50)),
		alone("The part of that which is not the mapped binary", megabytes, ownMB, target{}),
		alone("Idle memory of a copy of that binary", megabytes, copiedMB, atMost(50)),
	}, errors.Join(linkedErr, copiedErr)
}

// idle returns the resident memory of a server that is left alone, and the part that is its own.
func (in *install) idle(ctx context.Context) (residentMB, ownMB float64, err error) {
	c, err := in.serve(ctx, "analyst")
	if err != nil {
		return 0, 0, err
	}
	defer c.stop()
	time.Sleep(idleTime)
	residentMB, residentErr := c.memory(residentNow)
	ownMB, ownErr := c.memory(residentOwn)
	return residentMB, ownMB, errors.Join(residentErr, ownErr)
}

// idleFromCopy is idle for a copy of the binary. Linux maps a file in the pieces in which it cached it, and counts them whole.
func (in *install) idleFromCopy(ctx context.Context) (residentMB, ownMB float64, err error) {
	l, other := *in.lab, *in
	l.binary, other.lab = in.binary+"-copy", &l
	if _, err := output(command(ctx, nil, "cp", in.binary, l.binary)); err != nil {
		return 0, 0, err
	}
	return other.idle(ctx)
}

// initialize returns the seconds from starting `assay mcp` to its first answer.
func (in *install) initialize(ctx context.Context) (float64, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := in.assay(ctx, "mcp")
	cmd.Stderr = os.Stderr
	requests, inErr := cmd.StdinPipe()
	answers, outErr := cmd.StdoutPipe()
	began := time.Now()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return 0, err
	}
	var answer struct {
		Result struct{ ServerInfo struct{ Name string } }
	}
	err := json.NewEncoder(requests).Encode(rpc("initialize", object{
		"protocolVersion": protocolVersion, "capabilities": object{}, "clientInfo": object{"name": "bench", "version": "1"},
	}))
	if err == nil {
		err = json.NewDecoder(answers).Decode(&answer)
	}
	seconds := time.Since(began).Seconds()
	if name := answer.Result.ServerInfo.Name; err == nil && name != "assay" {
		err = fmt.Errorf("the answer to initialize names the server %q", name)
	}
	return seconds, errors.Join(err, requests.Close(), cmd.Wait())
}
