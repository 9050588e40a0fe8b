package parallel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestEachVisitsEveryIndexOnce(t *testing.T) {
	visits := make([]int, 1000)
	err := Each(t.Context(), len(visits), func(i int) error { visits[i]++; return nil })
	if err != nil || slices.Min(visits) != 1 || slices.Max(visits) != 1 {
		t.Errorf("%d to %d visits, error %v", slices.Min(visits), slices.Max(visits), err)
	}
}

func TestEachReturnsTheLowestFailureEvenIfItIsAPanic(t *testing.T) {
	err := Each(t.Context(), 1000, func(i int) error {
		switch {
		case i == 7:
			panic("seven")
		case i > 7:
			return fmt.Errorf("task %d", i)
		}
		return nil
	})
	if err == nil || !strings.HasPrefix(err.Error(), "panic: seven") {
		t.Errorf("error = %v", err)
	}
}

func TestEachStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Each(ctx, 3, func(int) error { return errors.New("it ran") }); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}
