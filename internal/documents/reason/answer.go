package reason

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"assay/internal/documents/exact"
	"assay/internal/documents/library"
	"assay/internal/documents/vocabulary"
)

// Answer is what a plan gives.
type Answer struct {
	*Figure
	// Choice is the period or the entity, for a question that asks which.
	Choice string
	// Text is the answer as the question asked for it.
	Text  string
	Notes []string
}

// Run works a plan out.
func (r *Reasoner) Run(ctx context.Context, p *Plan) (*Answer, error) {
	input := func(name string, _ int) (*Figure, error) { return r.Figure(ctx, p.Slots[name[0]-'a']) }
	figure, err := Evaluate(Slot{}, p.Formula, input)
	if err != nil {
		return nil, err
	}
	if len(p.Slots) == 1 {
		figure = figure.Inputs[0].Figure
	}
	if err := p.check(figure); err != nil {
		return nil, err
	}
	a := &Answer{Figure: figure, Text: p.style.write(figure.Quantity), Notes: slices.Concat(p.Notes, Remarks(figure))}
	for i, choice := range p.choices {
		option, err := Evaluate(Slot{}, mustCompile(p.options[i]), input)
		switch {
		case err != nil:
			return nil, err
		case option.Value.Cmp(figure.Value) != 0:
		case a.Choice != "":
			return nil, gap(ambiguous, "%s and %s are equal, at %s.", a.Choice, choice, a.Text)
		default:
			a.Choice = choice
		}
	}
	if a.Choice != "" {
		a.Text = a.Choice + ", at " + a.Text
	}
	return a, nil
}

// check refuses a result that is arithmetic but no answer.
func (p *Plan) check(f *Figure) error {
	unit, _, _ := strings.Cut(f.Unit.String(), "/")
	if want := p.style.currency; want != "" && unit != "" && unit != want {
		return gap(undefined, "The figure is in %s and not %s, and nothing is converted.", f.Unit, want)
	}
	if p.style.percent && unit != exact.Pure && unit != "" {
		return gap(undefined, "The figure is in %s, and is not a percentage.", f.Unit)
	}
	if p.Operation == "lookup" {
		return nil
	}
	negatives := keep(f.Inputs, func(in Input) bool { return in.Value.Sign() < 0 })
	line := p.Slots[0].Metric.Statement == "" && len(p.Slots[0].Metric.Definitions()) == 0
	switch relative := p.Operation == "growth" || p.Operation == "cagr"; {
	case relative && f.Inputs[0].Unit.String() == exact.Pure && len(p.Slots) == 2:
		return gap(ambiguous, "A percentage change in a ratio can be in points or relative; ask for its change, or use doc_derive.")
	case relative && len(negatives) > 0 && (!line || len(negatives) < len(f.Inputs)):
		return gap(undefined, "A rate of growth from or to a negative figure means nothing; ask for the change.")
	case line && len(negatives) == len(f.Inputs) && p.choices != nil:
		return gap(ambiguous, "The figures are printed as negatives, so the largest can be by size or by sign.")
	}
	return nil
}

// farApartDays is how far the ends of two companies' years can be apart before a comparison says so.
const farApartDays = 90

// Remarks returns what a reader of a figure should know of its facts: restatements, corrections, and years that do not line up.
func Remarks(f *Figure) (notes []string) {
	addresses := f.Addresses()
	for i, a := range addresses {
		best := a.Best
		what := strings.TrimSpace(best.Entity.String() + " " + best.Attribute + " " + best.Period.String())
		for _, earlier := range a.Earlier {
			notes = append(notes, fmt.Sprintf("%s was restated: %s as of %s (%s), and %s as of %s (%s).%s",
				what, earlier.Value, earlier.AvailableOn, earlier.ID(), best.Value, best.AvailableOn, best.ID(), splitHint(earlier, best)))
		}
		if best.Correction != nil {
			notes = append(notes, fmt.Sprintf("%s was corrected from %s: %s", what, best.Original, best.Correction.Reason))
		}
		for _, other := range addresses[:i] {
			x, y := other.Best, best
			if x.Entity == y.Entity || x.Attribute != y.Attribute || x.Period.End == "" || y.Period.End == "" {
				continue
			}
			if days := library.DaysBetween(x.Period.End, y.Period.End); max(days, -days) > farApartDays {
				notes = append(notes, fmt.Sprintf("The periods end %d days apart: %s's %s on %s, and %s's %s on %s.",
					max(days, -days), x.Entity, x.Period, x.Period.End, y.Entity, y.Period, y.Period.End))
			} else if x.Period.Label != y.Period.Label {
				notes = append(notes, fmt.Sprintf("The periods have different names: %s's %s ends on %s, and %s's %s on %s.",
					x.Entity, x.Period, x.Period.End, y.Entity, y.Period, y.Period.End))
			}
		}
	}
	return slices.Compact(notes)
}

// splitHint names the ratio by which a figure for each share was restated, if that is a split's.
func splitHint(earlier, later *library.Fact) string {
	from, to := earlier.Number(), later.Number()
	if later.Unit == "shares" {
		from, to = to, from
	} else if !strings.HasSuffix(later.Unit, "/shares") {
		return ""
	}
	if to.Sign() == 0 {
		return ""
	}
	ratio, _ := new(big.Rat).Quo(from, to).Float64()
	if whole := float64(int(ratio + 0.5)); whole >= 2 && max(ratio/whole, whole/ratio) < 1.02 {
		return fmt.Sprintf(" That is the ratio of a %g-for-1 stock split.", whole)
	}
	return ""
}

var scaleNames = map[int]string{3: " thousand", 6: " million", 9: " billion"}

func (st style) write(q exact.Quantity) string {
	places := st.places
	if places < 0 {
		places = 2
		if q.Unit.String() == exact.Pure && !st.percent {
			places = 4
		}
	}
	if st.percent {
		return exact.Round(exact.Shift(q.Value, 2), places) + "%"
	}
	if _, ends := q.Value.FloatPrec(); ends && st.places < 0 && st.scale == 0 {
		return strings.TrimSpace(exact.Grouped(exact.String(q.Value)) + " " + unitName(q.Unit))
	}
	return strings.TrimSpace(exact.Grouped(exact.Round(exact.Shift(q.Value, -st.scale), places)) + scaleNames[st.scale] + " " + unitName(q.Unit))
}

// metricOf returns the metric of an attribute's name or alias, narrowed by a qualifier.
func (r *Reasoner) metricOf(attribute, qualifier string) Metric {
	a, known := r.View.Vocabulary.Find(attribute)
	m := Metric{Attribute: a, Within: wordsOf(qualifier), Words: strings.ToLower(attribute)}
	if known && a.Name != attribute && r.View.Vocabulary.Renamed(vocabulary.Key(attribute)) == "" {
		m.Printed = vocabulary.Line(attribute)
	}
	return m
}
