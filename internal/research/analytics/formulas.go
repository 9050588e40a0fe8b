package analytics

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"assay/internal/engine/calendar"
	"assay/internal/engine/formula"
	"assay/internal/engine/series"
	"assay/internal/platform/dataset"
)

var (
	// namedFormula matches "name = formula", but not a comparison with ==.
	namedFormula = regexp.MustCompile(`(?s)^\s*([A-Za-z]\w*)\s*=([^=].*)$`)
	notOfAName   = regexp.MustCompile(`[^a-z0-9]+`)
	spelledOut   = strings.NewReplacer(">", " above ", "<", " below ", "/", " over ")
)

// sheet is a set of formulas, each with a column of the result. A formula's slot is its place.
type sheet struct {
	formulas []formula.Formula
	columns  []dataset.Column
}

func (s *sheet) add(field, text string, want formula.Kind) (slot int) {
	s.formulas = append(s.formulas, formula.Formula{Field: "input." + field, Text: text, Want: want, Slot: len(s.formulas)})
	return len(s.formulas) - 1
}

// show adds formulas as columns, in which a condition is 1 or 0. It must come before any add.
func (s *sheet) show(field string, texts []string) {
	for i, text := range texts {
		name := text
		if parts := namedFormula.FindStringSubmatch(text); parts != nil {
			name, text = parts[1], parts[2]
		}
		name = strings.Trim(notOfAName.ReplaceAllString(spelledOut.Replace(strings.ToLower(name)), "_"), "_")
		if name == "" || len(name) > 60 {
			name = fmt.Sprint("formula_", i+1)
		}
		for (&dataset.Table{Columns: s.columns}).Index(name) >= 0 {
			name += fmt.Sprint("_", i+1)
		}
		if _, faults := formula.Check(field, text, nil, formula.Condition); len(faults) == 0 {
			text = "(" + text + "\n) ? 1 : 0"
		}
		s.add(fmt.Sprintf("%s[%d]", field, i), text, formula.Number)
		s.columns = append(s.columns, dataset.Column{Name: name, Type: dataset.Number})
	}
}

// compile checks a sheet, and has the loader read all the history and the columns that it needs.
func (l *loader) compile(s *sheet, lastOnly bool) (*formula.Program, error) {
	program, faults := formula.Compile(s.formulas, nil, lastOnly)
	if err := faults.Err("invalid_input"); err != nil {
		return nil, err
	}
	l.warm, l.columns = true, program.Needs.Columns
	for _, columns := range program.Needs.Of {
		l.columns |= columns
	}
	return program, nil
}

// attachFacts gives the data's series the facts that formulas read. The assets are its universe, and then those of of() in order.
func (l *loader) attachFacts(ctx context.Context, wanted []formula.Fact, assets []asset, data *formula.Data) error {
	if wanted == nil {
		return nil
	}
	pinned, notes, err := l.facts.Read(ctx, l.job.Call, refsOf(assets), wanted)
	if err != nil {
		return err
	}
	bars := make([]*series.Series, len(assets))
	for i, a := range assets {
		bars[i] = a.Series
	}
	assumed, err := pinned.Attach(ctx, l.prices, l.job.Call.Org, refsOf(assets), bars)
	if err != nil {
		return err
	}
	copy(data.Universe, bars)
	for i, name := range slices.Sorted(maps.Keys(data.Of)) {
		data.Of[name] = bars[len(data.Universe)+i]
	}
	notes = append(notes, assumed...)
	l.out.Notes = append(l.out.Notes, notes[:min(len(notes), maxFactNotes)]...)
	return nil
}

const maxFactNotes = 10

// evaluate runs a program on every bar, or on the last date only. The caller closes the evaluator.
func (l *loader) evaluate(ctx context.Context, program *formula.Program, assets []asset, lastOnly bool) (*formula.Evaluator, error) {
	data := &formula.Data{Of: map[string]*series.Series{}, Latest: lastOnly}
	for _, a := range assets {
		for i, name := range formula.SeriesNames() {
			if column := series.Columns(1 << i); program.Needs.Columns&column != 0 && formula.Column(a.Series, column) == nil {
				return nil, invalid("dataset_id", "A formula needs %s, which %s lacks; the values of a dataset are called close.", name, a.name)
			}
		}
		data.Symbols, data.Universe = append(data.Symbols, a.name), append(data.Universe, a.Series)
	}
	all := slices.Clone(assets)
	l.Interval = string(assets[0].Interval)
	for _, name := range slices.Sorted(maps.Keys(program.Needs.Of)) {
		if isDataset(name) {
			return nil, invalid("formulas", "of() takes a symbol, not a dataset.")
		}
		other, err := l.one(ctx, "formulas", name)
		if err != nil {
			return nil, err
		}
		all, data.Of[name] = append(all, other), other.Series
	}
	err := sameClock(all)
	if err != nil {
		return nil, err
	}
	if err := l.attachFacts(ctx, program.Needs.Facts, all, data); err != nil {
		return nil, err
	}
	if data.Calendar, err = calendar.Join(ctx, data.Universe, maxBars); err != nil {
		return nil, err
	}
	if lastOnly {
		data.Rows = []int32{int32(data.Calendar.Dates.Len() - 1)}
	}
	e, err := formula.NewEvaluator(program, data, nil, runtime.GOMAXPROCS(0))
	if err != nil {
		return nil, err
	}
	if err := e.Evaluate(ctx, nil, 0); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}
