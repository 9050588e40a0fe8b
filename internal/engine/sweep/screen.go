package sweep

import (
	"context"
	"slices"

	"assay/internal/engine/internal/work"
)

// screen finds the cells that put a number out of range, before any is run. Where
// only some combinations do, as with a window of slow - fast, those are skipped.
// A value that works in no cell at all is a slip, and refuses the sweep.
func (s *Sweep) screen(ctx context.Context) error {
	runner, err := s.plan.NewRunner(nil, 1)
	if err != nil {
		return err
	}
	defer runner.Close()
	s.skipped = make([]bool, s.Grid.Cells())
	for cell := range s.skipped {
		if cell%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		s.skipped[cell] = runner.Bind(s.params(0, cell)) != nil
	}
	first := slices.Index(s.skipped, true)
	if first < 0 {
		return nil
	}
	why := func(cell int) error { return s.naming(cell, runner.Bind(s.params(0, cell))) }
	s.whySkipped = why(first)

	works := make([][]bool, len(s.Grid))
	for i, axis := range s.Grid {
		works[i] = make([]bool, len(axis.Values))
	}
	for cell, skipped := range s.skipped {
		s.Grid.Each(cell, func(axis, index int) { works[axis][index] = works[axis][index] || !skipped })
	}
	stride := len(s.skipped)
	for _, values := range works {
		stride /= len(values)
		if index := slices.Index(values, false); index >= 0 {
			return why(index * stride)
		}
	}
	return nil
}

func count(marks []bool) (n int) {
	for _, marked := range marks {
		n += work.OneIf(marked)
	}
	return n
}
