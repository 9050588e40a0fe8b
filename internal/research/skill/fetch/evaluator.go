package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/itchyny/gojq"

	"assay/internal/platform/fault"
)

// A published skill's jq is evaluated in a child process. One step of jq, such as writing out a
// value that holds itself twice at forty levels, can take all memory and cannot be interrupted;
// there it ends only the child. This file is the server's side, and evaluator_child.go the child's.

// question asks an evaluator for an expression's outputs. Input and Variables are JSON.
type question struct {
	Expression string
	Input      json.RawMessage
	Variables  json.RawMessage
	Limits     limits
}

// answer has the outputs, or else an error's text with the value that it was raised with.
type answer struct {
	Outputs []any
	Failure string
	Raised  any
}

// raisedError is an error of jq's that has come from an evaluator.
type raisedError struct{ answer }

func (e raisedError) Error() string { return e.Failure }

// Value implements gojq.ValueError.
func (e raisedError) Value() any { return e.Raised }

// evaluator is a child process that answers one question at a time, until its input closes.
type evaluator struct {
	process   *os.Process
	questions io.Writer
	answers   io.Reader
	ended     chan struct{}
}

// evaluators has a place for each core. A place is nil until it is needed.
var evaluators = func() chan *evaluator {
	places := make(chan *evaluator, runtime.GOMAXPROCS(0))
	for range cap(places) {
		places <- nil
	}
	return places
}()

// startEvaluator runs this program again, with none of its settings or keys.
func startEvaluator() (*evaluator, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program)
	cmd.Env = []string{evaluatorVariable + "=true"}
	e := &evaluator{ended: make(chan struct{})}
	if e.questions, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if e.answers, err = cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	e.process = cmd.Process
	go func() {
		_ = cmd.Wait() // However it ended, its asker gets no answer.
		close(e.ended)
	}()
	return e, nil
}

func (e *evaluator) alive() bool {
	if e == nil {
		return false
	}
	select {
	case <-e.ended:
		return false
	default:
		return true
	}
}

func (e *evaluator) kill() {
	_ = e.process.Kill() // It may have ended by itself.
	<-e.ended
}

// ask returns the answer, and adds its size to given, which may not pass the limit.
func (e *evaluator) ask(ctx context.Context, q question, given *int64) (a answer, err error) {
	// The child keeps to the time itself. This is for one that has stopped altogether.
	ctx, cancel := context.WithTimeout(ctx, 2*q.Limits.Time)
	defer cancel()
	spare := context.AfterFunc(ctx, e.kill)
	answers := json.NewDecoder(io.LimitReader(e.answers, q.Limits.OutputBytes-*given))
	answers.UseNumber()
	if err = json.NewEncoder(e.questions).Encode(q); err == nil {
		err = answers.Decode(&a)
	}
	if *given += answers.InputOffset(); !spare() || err != nil {
		e.kill()
		return a, errTooMuch
	}
	return a, nil
}

// apart is all, in an evaluator.
func (e *expression) apart(ctx context.Context, input any, s scope) ([]any, error) {
	// Earlier steps' outputs can be large, and most expressions read none.
	if !strings.Contains(e.text, "$steps") {
		s.steps = nil
	}
	q := question{Expression: e.text, Limits: e.limits}
	q.Input, _ = gojq.Marshal(input) // It has no error to return.
	q.Variables, _ = gojq.Marshal(s.values())

	var child *evaluator
	select {
	case child = <-evaluators:
		defer func() { evaluators <- child }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if !child.alive() {
		var err error
		if child, err = startEvaluator(); err != nil {
			return nil, fault.Unavailable("evaluator_unavailable", "A process for the skill's jq could not be started; the server's log says why.").Because(err)
		}
	}
	a, err := child.ask(ctx, q, s.given)
	if err == nil && a.Failure != "" {
		err = raisedError{a}
	}
	return a.Outputs, cmp.Or(ctx.Err(), err)
}
