package fetch

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/itchyny/gojq"
)

func published(t *testing.T, text string) *expression {
	t.Helper()
	c := compiler{published: true}
	e := c.expression(text, "map")
	if len(c.faults) > 0 {
		t.Fatal(c.faults)
	}
	return e
}

func TestAnEvaluatorGivesWhatTheServerWould(t *testing.T) {
	s := scope{input: map[string]any{"a": 1.5}, item: "x", steps: map[string]any{"one": []any{2}}, now: time.Unix(86400, 0), given: new(int64)}
	for _, text := range []string{
		`.n + 1, 0.1 + 0.2, 12345678901234567890 + 1`, `[$input.a, $item, $page, $steps.one[0], $today, $now]`, `empty`, `null`,
		`"4.33%" | percent`, `0 | local("Asia/Tokyo")`, `"<a b='é'/>" | fromxml`, `no_data("none")`, `error("")`, `1, need("b")`, `$ENV, env`,
	} {
		outcome := func(e *expression) string {
			outputs, err := e.all(t.Context(), map[string]any{"n": 1}, s)
			if raised, ok := errors.AsType[gojq.ValueError](err); ok {
				outputs = []any{err.Error(), raised.Value()}
			} else if err != nil {
				t.Fatalf("%s: %v", text, err)
			}
			encoded, _ := gojq.Marshal(outputs)
			return string(encoded)
		}
		builtIn, _ := compile(text)
		if got, want := outcome(published(t, text)), outcome(builtIn); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestAMappingThatCannotBeInterruptedEndsOnlyItsEvaluator(t *testing.T) {
	const doubled = `reduce range(60) as $i ([]; [., .])`
	small := limits{Time: time.Hour, HeapBytes: 16 << 20, OutputBytes: 1 << 20}
	for text, bounds := range map[string]limits{
		doubled + ` | tojson | length`:        small,
		doubled:                               small,
		`[] | .[100000000] = 1`:               small,
		`"x" * 2000000`:                       small,
		`reduce range(20000) as $i ([]; [.])`: small,
		doubled + ` | . == .`:                 {Time: 50 * time.Millisecond, HeapBytes: MaxMapBytes, OutputBytes: MaxOutputBytes},
	} {
		e := published(t, text)
		e.limits = bounds
		if _, err := e.all(t.Context(), nil, scope{given: new(int64)}); !errors.Is(err, errTooMuch) {
			t.Errorf("%s: err = %v", text, err)
		}
		if value, err := published(t, `"well"`).first(t.Context(), nil, scope{given: new(int64)}); value != "well" {
			t.Errorf("after %s, the next gives %v, %v", text, value, err)
		}
	}
}

func TestARunsOutputsShareOneLimit(t *testing.T) {
	e, s := published(t, `"x" * 600`), scope{given: new(int64)}
	e.limits.OutputBytes = 1000
	if _, err := e.all(t.Context(), nil, s); err != nil {
		t.Fatal(err)
	}
	if _, err := e.all(t.Context(), nil, s); !errors.Is(err, errTooMuch) {
		t.Errorf("the second time, err = %v", err)
	}
}

func TestCancellingEndsAnEvaluation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer time.AfterFunc(20*time.Millisecond, cancel).Stop()
	if _, err := published(t, `last(repeat(1))`).all(ctx, nil, scope{given: new(int64)}); !errors.Is(err, context.Canceled) {
		t.Errorf("err = %v", err)
	}
}
