package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// patience bounds the wait for a server to start or to stop.
const patience = time.Minute

// command prepares a program with some settings. The user's own Assay settings
// are left out, since they could name a real data directory or server.
func command(ctx context.Context, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "ASSAY_") }), env...)
	return cmd
}

// output runs a command and returns what it printed, which a failure quotes.
func output(cmd *exec.Cmd) ([]byte, error) {
	var problems bytes.Buffer
	cmd.Stderr = &problems
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %.200s: %w\n%.2000s%s", filepath.Base(cmd.Path), strings.Join(cmd.Args[1:], " "), err, out, &problems)
	}
	return out, nil
}

// outputJSON runs a command and decodes the last line that it printed.
func outputJSON(cmd *exec.Cmd, into any) error {
	out, err := output(cmd)
	if err != nil {
		return err
	}
	out = bytes.TrimSpace(out)
	if err := json.Unmarshal(out[bytes.LastIndexByte(out, '\n')+1:], into); err != nil {
		return fmt.Errorf("%s printed %.200q: %w", filepath.Base(cmd.Path), out, err)
	}
	return nil
}

// peakOf returns the most memory that a finished command held, in megabytes.
func peakOf(cmd *exec.Cmd) float64 {
	return float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

// server is a process that listens on loopback.
type server struct {
	url string
	pid int
	// stop ends the process and waits for it. It may be called more than once.
	stop func()
}

// listen starts the server that prepare returns for a free port, and waits until
// it accepts connections. It is stopped when the case ends.
func (l *lab) listen(ctx context.Context, prepare func(ctx context.Context, port string) *exec.Cmd) (*server, error) {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	addr := probe.Addr().String()
	if err := probe.Close(); err != nil {
		return nil, err
	}
	_, port, _ := net.SplitHostPort(addr) // The listener made it.

	ctx, cancel := context.WithCancel(ctx)
	cmd := prepare(ctx, port)
	var problems bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &problems, patience
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if err := cmd.Start(); err != nil {
		cancel()
		return nil, err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // A server that ends early fails the calls made to it.
	}()
	s := &server{url: "http://" + addr, pid: cmd.Process.Pid, stop: func() {
		cancel()
		<-ended
	}}
	l.later(func() error {
		s.stop()
		return nil
	})

	for deadline := time.After(patience); ; {
		select {
		case <-ended:
			return nil, fmt.Errorf("%s ended before it listened:\n%s", cmd, &problems)
		case <-deadline:
			return nil, errors.New(cmd.String() + " did not listen in time")
		case <-time.After(20 * time.Millisecond):
			if conn, err := net.Dial("tcp", addr); err == nil {
				return s, conn.Close()
			}
		}
	}
}

// The fields of a process's status that hold its memory.
const (
	residentNow  = "VmRSS"
	residentPeak = "VmHWM"
	// residentOwn leaves out the mapped pages of the binary, which processes share and the system can drop.
	residentOwn = "RssAnon"
)

// memory returns one of those fields in megabytes.
func (s *server) memory(field string) (float64, error) {
	return procMegabytes(fmt.Sprintf("/proc/%d/status", s.pid), field)
}
