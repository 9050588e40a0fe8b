package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"
)

// describeRun says when, on what and with which inputs the figures are taken.
func describeRun(ctx context.Context, o options) string {
	// What cannot be found out is left blank: it changes no figure.
	processor, _ := procField("/proc/cpuinfo", "model name")
	memory, _ := procMegabytes("/proc/meminfo", "MemTotal")
	commit, _ := output(command(ctx, nil, "git", "describe", "--always", "--dirty"))
	inputs := fmt.Sprintf("seed %d, scale %g", o.seed, o.scale)
	if o.data != "" {
		inputs = fmt.Sprintf("existing inputs, scale %g", o.scale)
	}
	return fmt.Sprintf("Measured on %s at commit %s: %s, %d cores, %.0f GB, %s/%s, %s; %s; load %s before the run.",
		time.Now().Format(time.DateOnly), bytes.TrimSpace(commit), processor, runtime.NumCPU(), memory/1024,
		runtime.GOOS, runtime.GOARCH, runtime.Version(), inputs, loadAverage())
}

// loadAverage returns the machine's load over the last minute.
func loadAverage() string {
	text, _ := os.ReadFile("/proc/loadavg") // An unknown load is left blank.
	load, _, _ := strings.Cut(string(text), " ")
	return load
}

// procField returns the first value of a name in a file of "name: value" lines.
func procField(path, name string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value), nil
		}
	}
	return "", fmt.Errorf("%s has no %s", path, name)
}

// procMegabytes returns such a value that is given in kilobytes.
func procMegabytes(path, name string) (float64, error) {
	value, err := procField(path, name)
	if err != nil {
		return 0, err
	}
	var kilobytes float64
	_, err = fmt.Sscanf(value, "%f kB", &kilobytes)
	return kilobytes / 1024, err
}
