package reason

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"assay/internal/documents/exact"
	"assay/internal/documents/library"
	"assay/internal/documents/proof"
	"assay/internal/documents/vocabulary"
	"assay/internal/platform/verb"
)

// Figure is a slot's value, and how it was come by.
type Figure struct {
	Slot
	exact.Quantity
	// Address is that of a figure that is printed. One that is worked out has a Formula, and Inputs by their names in it.
	Address *library.Address
	Formula *exact.Formula
	Inputs  []Input
}

// Input is a figure under its name in a formula, some years back.
type Input struct {
	Name string
	Back int
	*Figure
}

// Figure returns a slot's figure: the fact at its address, or else what its formula gives.
func (r *Reasoner) Figure(ctx context.Context, slot Slot) (*Figure, error) {
	figure, err := r.figure(ctx, slot)
	if err == nil {
		err = cmp.Or(figure.suits(), r.checkBasis(ctx, figure))
	}
	return figure, err
}

func (r *Reasoner) figure(ctx context.Context, slot Slot) (*Figure, error) {
	var err error
	if slot.When, err = r.fix(ctx, slot); err != nil {
		return nil, err
	}
	if own := r.defined[slot.Metric.Name]; own != nil {
		return r.derive(ctx, slot, own)
	}
	address, absent := r.Find(ctx, slot)
	if absent != nil && AsGap(absent) == nil {
		return nil, absent
	}
	// A formula over the statements is surer than a line of the notes, and exact where a printed ratio is rounded.
	if absent != nil || slot.Metric.Computed() || address.Best.Standing < vocabulary.InStatement && address.Best.Correction == nil && address.Rivals == nil && slot.Metric.Statement != "" {
		for _, formula := range slot.Metric.Definitions() {
			figure, err := r.derive(ctx, slot, formula)
			if err == nil && absent == nil && !slot.Metric.Computed() && figure.standing() <= address.Best.Standing {
				break
			}
			if g := AsGap(err); g == nil || g.Kind == conflict {
				return figure, err
			}
			if absent != nil && AsGap(absent).Kind == missing && slot.Metric.Statement == "" {
				absent = err
			}
		}
	}
	switch {
	case absent != nil:
		return r.quarterOf(ctx, slot, absent)
	case address.Rivals != nil && (address.Best.Unit == exact.Pure) != (address.Rivals[0].Unit == exact.Pure):
		return nil, gap(ambiguous, "%s is given both as an amount and as a percentage; take one of the facts.", slot).cite(address.Best).cite(address.Rivals...)
	case address.Rivals != nil:
		g := gap(conflict, "Sources disagree on %s: %s and %s. doc_resolve settles which holds.", slot, address.Best.Value, address.Rivals[0].Value)
		r.call.Quote(address.Best.Document.ID)
		r.call.Quote(address.Rivals[0].Document.ID)
		return nil, g.cite(address.Best).cite(address.Rivals...)
	}
	return printedFigure(slot, address), nil
}

func printedFigure(slot Slot, address *library.Address) *Figure {
	return &Figure{Slot: slot, Quantity: exact.Quantity{Value: address.Best.Number(), Unit: exact.UnitOf(address.Best.Unit)}, Address: address}
}

// standing returns the least standing of the facts that a figure rests on.
func (f *Figure) standing() vocabulary.Standing {
	least := vocabulary.AtHome
	for _, a := range f.Addresses() {
		least = min(least, a.Best.Standing)
	}
	return least
}

func (r *Reasoner) derive(ctx context.Context, slot Slot, formula *exact.Formula) (*Figure, error) {
	// A ratio that sets a year's flow against an average balance would mislead for a shorter period.
	if w := slot.When; strings.Contains(formula.Text, "average(") && w.Part() != "FY" && max(w.Months, w.Period.Months()) != 12 && slot.Metric.Computed() {
		return nil, gap(undefined, "%s is defined for whole years.", slot.Metric.Name)
	}
	return Evaluate(slot, formula, func(name string, back int) (*Figure, error) {
		a, _ := r.View.Vocabulary.Find(name)
		return r.Figure(ctx, Slot{slot.Entity, Metric{Attribute: a, Within: slot.Metric.Within}, slot.When.Back(back)})
	})
}

// Derive returns what a formula over attributes gives for an entity in a period.
func (r *Reasoner) Derive(ctx context.Context, e *library.Entity, when When, formula *exact.Formula) (*Figure, error) {
	return r.derive(ctx, Slot{e, Metric{Attribute: &vocabulary.Attribute{}}, when}, formula)
}

// Evaluate works a formula out over figures, and keeps them as its inputs.
func Evaluate(slot Slot, formula *exact.Formula, input func(name string, back int) (*Figure, error)) (*Figure, error) {
	out := &Figure{Slot: slot, Formula: formula}
	var err error
	out.Quantity, err = formula.Evaluate(func(name string, back int) (exact.Quantity, error) {
		if i := slices.IndexFunc(out.Inputs, func(in Input) bool { return in.Name == name && in.Back == back }); i >= 0 {
			return out.Inputs[i].Quantity, nil
		}
		figure, err := input(name, back)
		if err != nil {
			return exact.Quantity{}, err
		}
		out.Inputs = append(out.Inputs, Input{name, back, figure})
		return figure.Quantity, nil
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}

// yearToDate holds, for a quarter, the parts of the year whose difference it is.
var yearToDate = map[string][2]string{"Q2": {"H1", "Q1"}, "Q3": {"9M", "H1"}, "Q4": {"FY", "9M"}}

var difference = mustCompile("to_date - before")

func mustCompile(text string) *exact.Formula {
	formula, err := exact.Compile(text)
	if err != nil {
		panic(err)
	}
	return formula
}

// quarterOf works out a quarter that was filed only within a longer period. If it cannot, it returns absent.
func (r *Reasoner) quarterOf(ctx context.Context, slot Slot, absent error) (*Figure, error) {
	parts, ok := yearToDate[slot.When.Part()]
	if m := slot.Metric; !ok || AsGap(absent).Kind != missing || m.Statement == "" || m.Balance() || m.Measure != vocabulary.Money {
		return nil, absent
	}
	figure, err := Evaluate(slot, difference, func(name string, _ int) (*Figure, error) {
		part := slot
		if part.When.Label = library.Label(parts[0], slot.When.Year()); name == "before" {
			part.When.Label = library.Label(parts[1], slot.When.Year())
		}
		return r.Figure(ctx, part)
	})
	// One of the two may have been restated and the other not.
	if AsGap(err) != nil || err == nil && slices.ContainsFunc(figure.Addresses(), func(a *library.Address) bool { return a.Earlier != nil }) {
		return nil, absent
	}
	return figure, err
}

// Periods returns those for which a metric, or else its formula's first input, has facts, latest first.
func (r *Reasoner) Periods(ctx context.Context, e *library.Entity, m Metric) ([]library.Period, error) {
	addresses, err := r.Addresses(ctx, Slot{Entity: e, Metric: m})
	formulas := r.formulas(m.Attribute)
	if err != nil || len(formulas) == 0 || len(formulas[0].Names()) == 0 {
		return periodsOf(addresses), err
	}
	input, _ := r.View.Vocabulary.Find(formulas[0].Names()[0])
	periods, err := r.Periods(ctx, e, Metric{Attribute: input, Within: m.Within})
	if len(periods) == 0 {
		return periodsOf(addresses), err
	}
	return periods, err
}

// fix returns a slot's period in the filer's own terms: the only one, the latest, or the one that lies most in a calendar year.
func (r *Reasoner) fix(ctx context.Context, slot Slot) (When, error) {
	w := slot.When
	if w.Given() && w.Latest == "" && !w.Calendar {
		return w, nil
	}
	periods, err := r.Periods(ctx, slot.Entity, slot.Metric)
	if err != nil {
		return w, err
	}
	if w.Calendar {
		if i := slices.IndexFunc(periods, w.holdsMostOf); i >= 0 {
			return WhenOf(periods[i]), nil
		}
		return w, gap(missing, "No fact gives %s.%s %s", slot, listPeriods(periods), byCalendar)
	}
	var names []string
	for _, p := range periods {
		year, quarter := p.Part() == "FY" || p.Months() == 12, p.Months() == 3 || p.Balance() || strings.HasPrefix(p.Label, "Q")
		if w.Latest == "year" && year || w.Latest == "quarter" && quarter || w.Latest == "any" && (year || quarter) {
			return WhenOf(p), nil
		}
		names = append(names, p.String())
	}
	switch names = slices.Compact(names); {
	case w.Latest != "":
		return w, gap(missing, "No fact gives %s.", slot)
	case len(names) > 1, len(names) == 1 && r.hasUndated(ctx, slot):
		return w, gap(ambiguous, "Name the period: %s has facts for %s.", slot, strings.Join(names[:min(len(names), 8)], ", "))
	case len(names) == 1:
		return WhenOf(periods[0]), nil
	}
	return w, nil
}

// hasUndated reports whether a slot's metric also has a fact of no period, such as a total beside its years.
func (r *Reasoner) hasUndated(ctx context.Context, slot Slot) bool {
	addresses, _ := r.Addresses(ctx, slot) // They have been read already.
	return slices.ContainsFunc(addresses, func(a *library.Address) bool { return a.Best.Period == library.Period{} })
}

// Addresses returns those of the facts that the figure rests on, each once.
func (f *Figure) Addresses() (all []*library.Address) {
	if f.Address != nil {
		return []*library.Address{f.Address}
	}
	for _, in := range f.Inputs {
		for _, a := range in.Addresses() {
			if !slices.ContainsFunc(all, func(other *library.Address) bool { return other.Best.Key == a.Best.Key }) {
				all = append(all, a)
			}
		}
	}
	return all
}

// Period returns the period of the figure's first fact, preferring one that has a length.
func (f *Figure) Period() (p library.Period) {
	for _, in := range f.Inputs {
		if other := in.Period(); in.Back == 0 && (p == library.Period{} || p.Balance() && !other.Balance()) {
			p = other
		}
	}
	if f.Address != nil {
		return f.Address.Best.Period
	}
	if f.Formula == difference {
		p.Label, p.Start = f.When.Label, ""
		if before := f.Inputs[1].Period(); before.End != "" {
			p.Start = nextDay(before.End)
		}
	}
	return p
}

// Working returns the steps that lead to the figure, the figure itself last.
func (f *Figure) Working() []string { return f.steps(true) }

// steps returns the working, without the look-ups of facts unless they are asked for.
func (f *Figure) steps(lookUps bool) (steps []string) {
	value := strings.TrimSpace(exact.String(f.Value) + " " + unitName(f.Unit))
	if f.Address != nil && !lookUps {
		return nil
	} else if f.Address != nil {
		return []string{fmt.Sprintf("%s = %s (%s)", f.Slot, value, f.Address.Best.ID())}
	}
	var given []string
	for _, in := range f.Inputs {
		for _, step := range in.steps(lookUps) {
			if !slices.Contains(steps, step) {
				steps = append(steps, step)
			}
		}
		given = append(given, proof.InputName(in.Name, in.Back)+" = "+exact.String(in.Value))
	}
	step := f.Formula.Text + " = " + value + ", where " + strings.Join(given, ", ")
	if f.Metric.Attribute != nil && f.Metric.Name != "" {
		step = f.String() + " = " + step
	}
	return append(steps, step)
}

func unitName(u exact.Unit) string { return strings.TrimSuffix(u.String(), exact.Pure) }

func nextDay(day string) string { return string(verb.Day(day).Add(1)) }
