package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	// growth is how many times the usual size the large workspace is.
	growth = 10
	// noise is how much slower a job may be there if it has no reason to grow.
	noise      = 2
	verbRounds = 7
)

var onlyVerbs = flag.String("verbs", "", "time only the verbs that match this `pattern`, in the case of that name")

// adminVerbs are called with an admin's key, and by a command that is given that key and the server.
var adminVerbs = []string{
	"create_workspace", "configure_workspace", "decide_approval", "resume_deployment", "resume_trading", "create_account", "configure_account",
	"reconcile_account", "resolve_incident", "broker_login", "correct", "resolve", "apply_pack", "delete_document", "reconcile", "get_audit_event", "get_trace", "publish_skill", "deprecate_skill",
}

func timeVerbs(ctx context.Context, l *lab) (rows []row, err error) {
	chosen, err := regexp.Compile(*onlyVerbs)
	if err != nil {
		return nil, err
	}
	large, err := l.newDesk(ctx, growth)
	if err != nil {
		return nil, err
	}
	usual, err := l.newDesk(ctx, 1)
	if err != nil {
		return nil, err
	}
	verbs, failures := usual.admin.registry(ctx)
	// Those of the console come last, since they need an admin.
	others := slices.DeleteFunc(slices.Clone(verbs), listedVerb.inConsole)
	for _, v := range append(others, slices.DeleteFunc(verbs, func(v listedVerb) bool { return !v.inConsole() })...) {
		if !chosen.MatchString(v.name) {
			continue
		}
		r, err := v.time(large, usual)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", v.name, err))
			large.err, usual.err = nil, nil
		}
		rows = append(rows, r)
	}
	return rows, failures
}

// surface times one call of a verb. A command also reports its peak memory.
type surface func(*desk, listedVerb) (seconds, peakMB float64, err error)

// time returns one row for MCP, REST and the command line, whose ratio is the worst of theirs.
func (v listedVerb) time(large, usual *desk) (row, error) {
	p, measure := plans[v.name], "`"+cmp.Or(v.tool, v.name)+"`"
	surfaces := []surface{(*desk).overMCP, (*desk).overREST, (*desk).byCommand}
	switch {
	case v.inConsole():
		surfaces, measure = []surface{(*desk).byPage}, measure+", by its page"
	case p.command != nil:
		surfaces[0], surfaces[1] = nil, nil
	case v.tool == "":
		surfaces[0] = nil
	}
	var times [2][]string
	var peaksMB [2]float64
	var worst float64
	for _, call := range surfaces {
		on := func(size int, d *desk) trial {
			return func(int) (float64, error) {
				seconds, peakMB, err := call(d, v)
				peaksMB[size] = max(peaksMB[size], peakMB)
				return seconds, cmp.Or(d.err, err)
			}
		}
		cells := [2]string{"–", "–"}
		if call != nil {
			seconds, err := sampleInTurn(verbRounds, on(0, large), on(1, usual))
			if err != nil {
				return row{}, err
			}
			cells, worst = [2]string{digits(1000 * seconds[0]), digits(1000 * seconds[1])}, max(worst, seconds[0]/seconds[1])
		}
		times[0], times[1] = append(times[0], cells[0]), append(times[1], cells[1])
	}
	figures := [2]string{strings.Join(times[0], " / ") + " ms", strings.Join(times[1], " / ") + " ms"}
	if peaksMB[1] > 0 {
		figures, worst = [2]string{figures[0] + ", " + megabytes(peaksMB[0]), figures[1] + ", " + megabytes(peaksMB[1])}, max(worst, peaksMB[0]/peaksMB[1])
	}
	bound := atMost(noise)
	if p.grows {
		bound = atMost(growth)
	}
	return row{measure: measure, ours: figures[0], against: "usual size", theirs: figures[1]}.withRatio(worst, bound), nil
}

// arguments returns those of a verb's plan that it takes, and what else it needs from those that the desk knows.
func (d *desk) arguments(v listedVerb) object {
	args := object{}
	if plan := plans[v.name].args; plan != nil {
		maps.Copy(args, plan(d))
	}
	maps.DeleteFunc(args, func(name string, _ any) bool { return !slices.Contains(v.takes, name) })
	for _, name := range v.needs {
		if args[name] == nil {
			args[name] = d.known[name]
		}
		if args[name] == nil {
			d.err = cmp.Or(d.err, fmt.Errorf("it needs %s: give it a plan, or the desk a value", name))
		}
	}
	if slices.Contains(v.takes, "idempotency_key") {
		args["idempotency_key"] = d.newName()
	}
	return args
}

func (d *desk) caller(v listedVerb) client {
	if slices.Contains(adminVerbs, v.name) {
		return d.admin
	}
	return d.agent
}

func (d *desk) overMCP(v listedVerb) (seconds, _ float64, err error) {
	r, err := finished(d.caller(v).tool(d.ctx, v.tool, d.arguments(v)))
	return r.seconds, 0, err
}

func (d *desk) overREST(v listedVerb) (seconds, _ float64, err error) {
	r, err := finished(d.caller(v).rest(d.ctx, v.name, d.arguments(v)))
	return r.seconds, 0, err
}

// byCommand times a whole process. It opens the data directory itself, unless it needs an admin's key.
func (d *desk) byCommand(v listedVerb) (seconds, peakMB float64, err error) {
	var cmd *exec.Cmd
	if command := plans[v.name].command; command != nil {
		cmd = d.install.assay(d.ctx, command(d)...)
	} else {
		encoded, err := json.Marshal(d.arguments(v))
		if err != nil {
			return 0, 0, err
		}
		cmd = d.install.assay(d.ctx, "call", v.name, "-")
		cmd.Stdin = bytes.NewReader(encoded)
		if d.caller(v).key == d.admin.key {
			cmd.Env = append(cmd.Env, "ASSAY_URL="+d.admin.url, "ASSAY_API_KEY="+d.admin.key.Secret)
		}
	}
	began := time.Now()
	out, err := output(cmd)
	r, err := finished(reply{out, time.Since(began).Seconds()}, err)
	if err != nil {
		return 0, 0, err
	}
	return r.seconds, peakOf(cmd), nil
}

// operate runs one of the operator's commands, which is not timed.
func (d *desk) operate(args ...string) gjson.Result {
	out, err := output(d.install.assay(d.ctx, args...))
	d.err = cmp.Or(d.err, err)
	return gjson.ParseBytes(out)
}

// finished is succeeded for a reply that may or may not be a run's.
func finished(r reply, err error) (reply, error) {
	if state := gjson.GetBytes(r.body, "state").Str; slices.Contains([]string{"queued", "running", "failed"}, state) {
		return succeeded(r, err)
	}
	return r, err
}
