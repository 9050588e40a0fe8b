package reason

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"assay/internal/documents/exact"
	"assay/internal/documents/library"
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
	if err := cmp.Or(r.checkBasis(ctx, figure), p.check(figure)); err != nil {
		return nil, err
	}
	a := &Answer{Figure: figure, Text: p.style.write(figure.Quantity), Notes: slices.Concat(p.Notes, Remarks(figure))}
	if !p.chooses() && (!p.acrossEntities || p.Operation != "difference") {
		return a, nil
	}
	options := make([]option, len(p.options))
	for i, text := range p.options {
		options[i].name = p.choices[i]
		if options[i].Figure, err = Evaluate(Slot{}, mustCompile(text), input); err != nil {
			return nil, err
		}
	}
	return a, p.compare(a, options)
}

// option is the measure for one of the periods or entities that a question compares.
type option struct {
	name string
	*Figure
}

// compare makes an answer's choice, and writes it with the figure and period of each entity, so that it can be quoted alone.
func (p *Plan) compare(a *Answer, options []option) error {
	level := p.style
	level.points = ""
	if p.chooses() {
		slices.SortStableFunc(options, func(x, y option) int {
			if p.Operation == "highest" {
				x, y = y, x
			}
			return x.Value.Cmp(y.Value)
		})
		if a.Choice = options[0].name; options[0].Value.Cmp(options[1].Value) == 0 {
			return gap(ambiguous, "%s and %s are equal, at %s.", a.Choice, options[1].name, a.Text)
		}
	}
	var each []string
	for _, o := range options {
		each = append(each, strings.TrimSuffix(o.name+", at "+level.write(o.Quantity)+" in "+o.Period().String(), " in "))
	}
	switch {
	case !p.acrossEntities:
		a.Text = a.Choice + ", at " + a.Text
	case p.chooses():
		a.Text = strings.Join(each, "; then ")
	default:
		a.Text += ", between " + strings.Join(each, ", and ")
	}
	return nil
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
	if p.style.money && unit == exact.Pure {
		return gap(undefined, "The figure is a ratio, and not an amount.")
	}
	if i := slices.IndexFunc(f.Inputs, func(in Input) bool { return in.Metric.namesNegative() && in.Value.Sign() > 0 }); p.bySize && i >= 0 {
		return gap(undefined, "%s is %s, which is no %s. Ask about it by its usual name.", f.Inputs[i].Slot, describe(f.Inputs[i].Quantity), f.Inputs[i].Metric.Words)
	}
	if p.falls && f.Value.Sign() > 0 {
		return gap(undefined, "The figure rose, and did not fall; ask for its change.")
	}
	if err := checkLengths(f); err != nil || p.Operation == "lookup" || p.bySize {
		return err
	}
	negatives := keep(f.Inputs, func(in Input) bool { return in.Value.Sign() < 0 })
	line := p.Slots[0].Metric.Statement == "" && len(p.Slots[0].Metric.Definitions()) == 0
	switch relative := p.Operation == "growth" || p.Operation == "cagr"; {
	case relative && f.Inputs[0].Unit.String() == exact.Pure && len(p.Slots) == 2:
		return gap(ambiguous, "A percentage change in a ratio can be in points or relative; ask for its change, or use doc_derive.")
	case relative && len(negatives) > 0 && (!line || len(negatives) < len(f.Inputs)):
		return gap(undefined, "A rate of growth from or to a negative figure means nothing; ask for the change.")
	case line && len(negatives) == len(f.Inputs) && p.chooses():
		return gap(ambiguous, "The figures are printed as negatives, so the largest can be by size or by sign.")
	}
	return nil
}

// checkLengths refuses to set one entity's quarter against another's year, as their latest figures may be.
func checkLengths(f *Figure) error {
	for _, in := range f.Inputs {
		for _, other := range f.Inputs {
			if a, b := in.Period(), other.Period(); in.Entity != other.Entity && a.Months() > 0 && b.Months() > a.Months() {
				return gap(ambiguous, "The periods differ in length: %s's %s, and %s's %s. Name one that both have.", in.Entity, a, other.Entity, b)
			}
		}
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
			if x := other.Best; x.Attribute == best.Attribute {
				notes = append(notes, misalignment(x.Entity, x.Period, best.Entity, best.Period))
			}
		}
	}
	return slices.Compact(slices.DeleteFunc(notes, func(note string) bool { return note == "" }))
}

// misalignment says how two entities' periods differ, or returns "" if a comparison needs no warning.
func misalignment(a *library.Entity, p library.Period, b *library.Entity, q library.Period) string {
	if a == b || p.End == "" || q.End == "" {
		return ""
	}
	if days := library.DaysApart(p.End, q.End); days > farApartDays {
		return fmt.Sprintf("The periods end %d days apart: %s's %s on %s, and %s's %s on %s.", days, a, p, p.End, b, q, q.End)
	} else if p.Label != q.Label {
		return fmt.Sprintf("The periods have different names: %s's %s ends on %s, and %s's %s on %s.", a, p, p.End, b, q, q.End)
	}
	return ""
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
		if q.Unit.String() == exact.Pure && !st.percent && st.points == "" {
			places = 4
		}
	}
	switch {
	case st.points == basisPoints:
		return exact.Grouped(exact.Round(exact.Shift(q.Value, 4), max(st.places, 0))) + " " + st.points
	case st.points == percentagePoints:
		return exact.Round(exact.Shift(q.Value, 2), places) + " " + st.points
	case st.percent:
		return exact.Round(exact.Shift(q.Value, 2), places) + "%"
	}
	if _, ends := q.Value.FloatPrec(); ends && st.places < 0 && st.scale == 0 {
		return strings.TrimSpace(exact.Grouped(exact.String(q.Value)) + " " + unitName(q.Unit))
	}
	return strings.TrimSpace(exact.Grouped(exact.Round(exact.Shift(q.Value, -st.scale), places)) + scaleNames[st.scale] + " " + unitName(q.Unit))
}
