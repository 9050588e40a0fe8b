package fetch

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	_ "time/tzdata" // An evaluator's work begins before the program's other packages are ready.

	"github.com/itchyny/gojq"
)

// evaluatorVariable makes a process an evaluator.
const evaluatorVariable = "ASSAY_JQ_EVALUATOR"

// maxStackBytes is ample for any value whose depth the server would accept.
const maxStackBytes = 64 << 20

// The switch is made here and not in main, so that every program that can start an evaluator can be one.
func init() {
	if os.Getenv(evaluatorVariable) == "" {
		return
	}
	// A signal to the whole group must not end an evaluation that the server is waiting to finish.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	debug.SetMaxStack(maxStackBytes)
	for questions := json.NewDecoder(os.Stdin); ; {
		var q question
		if questions.Decode(&q) != nil {
			os.Exit(0)
		}
		if _, err := os.Stdout.Write(q.answer()); err != nil {
			os.Exit(1)
		}
	}
}

// answer returns the JSON of an answer. Past a limit it ends the process.
func (q question) answer() []byte {
	var input any
	var values []any
	e, err := compile(q.Expression)
	err = errors.Join(err, decodeExactly(q.Input, &input), decodeExactly(q.Variables, &values))

	ctx, done := context.WithCancel(context.Background())
	defer done()
	giveUp := func(error) { os.Exit(1) }
	go q.Limits.watch(ctx, heapBytes(), giveUp)

	reply := map[string]any{}
	if err == nil {
		reply["Outputs"], err = e.run(ctx, input, values)
	}
	if errors.Is(err, errTooMuch) {
		giveUp(err)
	}
	if err != nil {
		reply["Failure"] = err.Error()
	}
	if raised, ok := errors.AsType[gojq.ValueError](err); ok {
		reply["Raised"] = raised.Value()
	}
	encoded, _ := gojq.Marshal(reply) // It has no error to return.
	return encoded
}

// decodeExactly keeps every digit of a number.
func decodeExactly(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}
