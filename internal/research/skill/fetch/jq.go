package fetch

import (
	"context"
	_ "embed" // For the prelude.
	"errors"
	"fmt"
	"runtime/metrics"
	"strings"
	"sync"
	"time"

	"github.com/itchyny/gojq"

	"assay/internal/platform/fault"
)

//go:embed prelude.jq
var preludeText string

var prelude = sync.OnceValue(func() []*gojq.FuncDef {
	query, err := gojq.Parse(preludeText + ".")
	if err != nil {
		panic(err)
	}
	return query.FuncDefs
})

// scope holds the variables that expressions see.
type scope struct {
	input, item, page, steps, asOf any
	now                            time.Time
	// given counts the bytes that evaluators have given the run.
	given *int64
}

var variables = []string{"$input", "$item", "$page", "$steps", "$as_of", "$today", "$now"}

func (s scope) values() []any {
	return []any{s.input, s.item, s.page, s.steps, s.asOf, s.now.UTC().Format(time.DateOnly), int(s.now.Unix())}
}

// expression is compiled jq. A nil one gives no outputs. It cannot read files or the environment.
type expression struct {
	text   string
	code   *gojq.Code
	limits limits
	// published is true for one that did not come with Assay, which is evaluated in another process.
	published bool
}

func compile(text string) (*expression, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	query, err := gojq.Parse(text)
	if parse, ok := errors.AsType[*gojq.ParseError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+strings.Count(text[:min(parse.Offset, len(text))], "\n"), err)
	}
	if err != nil {
		return nil, err
	}
	query.FuncDefs = append(prelude()[:len(prelude()):len(prelude())], query.FuncDefs...)
	code, err := gojq.Compile(query, append(functions(), gojq.WithVariables(variables))...)
	return &expression{text: text, code: code, limits: limits{MaxMapTime, MaxMapBytes, MaxOutputBytes}}, err
}

const (
	// MaxMapTime bounds one evaluation.
	MaxMapTime = 15 * time.Second
	// MaxMapBytes bounds how far the heap may grow during one.
	MaxMapBytes = 1 << 30
	// MaxRows bounds the outputs of a step, and so a result's rows.
	MaxRows = 1_000_000
	// MaxOutputBytes bounds all that a published skill's expressions give in one run, as JSON.
	MaxOutputBytes = 128 << 20
)

// limits bound an evaluation.
type limits struct {
	Time        time.Duration
	HeapBytes   uint64
	OutputBytes int64
}

var errTooMuch = fault.TooLarge("mapping_too_large",
	"The skill's jq passed a limit: %s, %d GiB of memory, %d rows or %d MiB of output. Ask for less, or correct its manifest.",
	MaxMapTime, MaxMapBytes>>30, MaxRows, MaxOutputBytes>>20)

// all returns every output.
func (e *expression) all(ctx context.Context, input any, s scope) ([]any, error) {
	if e == nil {
		return nil, nil
	}
	if e.published {
		return e.apart(ctx, input, s)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// Nearly every evaluation is over before the watch begins.
	defer time.AfterFunc(watchEvery, func() { e.limits.watch(ctx, heapBytes(), cancel) }).Stop()
	return e.run(ctx, input, s.values())
}

func (e *expression) run(ctx context.Context, input any, values []any) ([]any, error) {
	var outputs []any
	for iter := e.code.RunWithContext(ctx, input, values...); len(outputs) <= MaxRows; {
		output, ok := iter.Next()
		if !ok {
			return outputs, nil
		}
		if err, failed := output.(error); failed {
			if ctx.Err() != nil {
				err = context.Cause(ctx)
			}
			return nil, err
		}
		outputs = append(outputs, output)
	}
	return nil, errTooMuch
}

const watchEvery = 10 * time.Millisecond

// watch stops an evaluation that runs away. jq has no limits of its own.
func (l limits) watch(ctx context.Context, heapBefore uint64, stop context.CancelCauseFunc) {
	for deadline := time.Now().Add(l.Time); ctx.Err() == nil; time.Sleep(watchEvery) {
		if heapBytes() > heapBefore+l.HeapBytes || time.Now().After(deadline) {
			stop(errTooMuch)
		}
	}
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// first returns the first output, or nil.
func (e *expression) first(ctx context.Context, input any, s scope) (any, error) {
	outputs, err := e.all(ctx, input, s)
	if len(outputs) == 0 {
		return nil, err
	}
	return outputs[0], err
}

// holds reports whether a condition on the input is true. No condition is.
func (e *expression) holds(ctx context.Context, s scope) (bool, error) {
	value, err := e.first(ctx, s.input, s)
	return e == nil || truthy(value), err
}

func truthy(value any) bool { return value != nil && value != false }
