package main

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// lab is what every case starts from: the binary, the inputs and a scratch folder.
type lab struct {
	options
	scratch, binary string
	undo            []func() error
}

// newLab builds the binary as it is released, and makes the inputs unless they were given.
func newLab(ctx context.Context, o options, scratch string) (l *lab, err error) {
	l = &lab{options: o, scratch: scratch, binary: filepath.Join(scratch, "assay")}
	if l.peers, err = filepath.Abs(l.peers); err != nil {
		return nil, err
	}
	log.Print("building assay")
	if _, err := output(command(ctx, []string{"CGO_ENABLED=0"}, "go", "build", "-o", l.binary, "./cmd/assay")); err != nil {
		return nil, err
	}
	if l.data != "" {
		l.data, err = filepath.Abs(l.data)
		return l, err
	}
	log.Print("making the inputs")
	l.data = filepath.Join(scratch, "data")
	_, err = output(command(ctx, nil, l.python, filepath.Join(l.peers, "workloads.py"), l.data,
		"--seed", strconv.Itoa(l.seed), "--scale", strconv.FormatFloat(l.scale, 'g', -1, 64)))
	return l, err
}

// later arranges for something to be undone when the case ends, however it ends.
func (l *lab) later(undo func() error) { l.undo = append(l.undo, undo) }

// tidy undoes what the case set up, newest first.
func (l *lab) tidy() (err error) {
	for _, undo := range slices.Backward(l.undo) {
		err = errors.Join(err, undo())
	}
	l.undo = nil
	return err
}

// folder returns a new folder that lasts as long as the case.
func (l *lab) folder() (string, error) {
	path, err := os.MkdirTemp(l.scratch, "")
	if err == nil {
		l.later(func() error { return os.RemoveAll(path) })
	}
	return path, err
}

// inputs lists the price files of some workloads, each in order of name.
func (l *lab) inputs(workloads ...string) (paths []string, err error) {
	for _, workload := range workloads {
		folder := filepath.Join(l.data, workload)
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".csv" {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return paths, nil
}
