package reason

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/internal/documents/exact"
	"assay/internal/documents/library"
	"assay/internal/documents/proof"
	"assay/internal/documents/vocabulary"
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

// Operand is a formula's input: a fact's id, or a coordinate.
type Operand struct {
	FactID string `json:"fact_id,omitempty"`
	Coordinate
}

// UnmarshalJSON takes a bare id, a coordinate, or an object with either under its name.
func (o *Operand) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &o.FactID) == nil {
		return nil
	}
	var given struct {
		FactID string      `json:"fact_id"`
		Nested *Coordinate `json:"coordinate"`
		Coordinate
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&given) != nil {
		return errors.New("an input is a fact_id, or a coordinate of entity, attribute, period, qualifier and document_id as text")
	}
	if o.FactID, o.Coordinate = given.FactID, given.Coordinate; given.Nested != nil {
		o.Coordinate = *given.Nested
	}
	return nil
}

// Derivation is a formula with its inputs.
type Derivation struct {
	Formula string `json:"formula" required:"true" max:"2000" doc:"Such as (a - b) / a. Also ^, comparisons, abs, min, max, sum, mean, root(x, n), and prior(x) and average(x) of a coordinate."`
	// Inputs are by their names in the formula.
	Inputs map[string]Operand `json:"inputs" required:"true" doc:"Each name's fact_id, whose value keeps its printed sign, or its coordinate, where a cost is positive."`
}

type deriveInput struct {
	Derivation
	library.Moment
}

type deriveOutput struct {
	Value      string   `json:"value"`
	Unit       *string  `json:"unit"`
	Proof      shown    `json:"proof"`
	Notes      []string `json:"notes,omitempty"`
	Generation string   `json:"generation,omitempty"`
	Notice     string   `json:"notice"`
}

// shown is a proof with its facts and its steps in words.
type shown struct {
	proof.Step
	Working []string        `json:"working"`
	Facts   []library.Shown `json:"facts"`
	// FactsTotal is set where not all fit in the reply. The steps have the id of each.
	FactsTotal int `json:"facts_total,omitempty"`
}

func (s *Service) deriveVerb() verb.Verb {
	return verb.New(advanced("derive", "Work out a formula", access.Verify,
		"Evaluate a formula over named facts in exact decimals, and return the value with its proof. Units that do not fit are refused."), s.derive)
}

func (s *Service) derive(ctx context.Context, call *verb.Call, in deriveInput) (out deriveOutput, err error) {
	r, err := Open(ctx, s.Library, call, in.Moment, "")
	if err != nil {
		return out, err
	}
	figure, err := r.work(ctx, in.Derivation)
	if err != nil {
		return out, err
	}
	reader := r.View.Reader(call)
	defer reader.Close()
	out = deriveOutput{
		Value: exact.String(figure.Value), Unit: library.Nullable(figure.Unit.String()), Notes: Remarks(figure),
		Proof: shown{Step: figure.Proof(), Working: figure.Working()}, Generation: r.View.Generation, Notice: library.Notice,
	}
	all := cited(ctx, reader, figure.Addresses())
	if out.Proof.Facts = verb.Fit(all, verb.PageBytes/2); len(out.Proof.Facts) < len(all) {
		out.Proof.FactsTotal = len(all)
	}
	return out, nil
}

// work evaluates a derivation. Whatever keeps it from a value is a refusal.
func (r *Reasoner) work(ctx context.Context, d Derivation) (*Figure, error) {
	formula, err := exact.Compile(d.Formula)
	if err != nil {
		return nil, fault.From(err).At("formula")
	}
	if len(formula.Names()) > maxSlots {
		return nil, fault.Invalid("invalid_formula", "A formula has up to %d inputs.", maxSlots).At("inputs")
	}
	named := false
	figure, err := Evaluate(Slot{}, formula, func(name string, back int) (*Figure, error) {
		operand, ok := d.Inputs[name]
		if !ok {
			return nil, fault.Invalid("invalid_formula", "%s is not among the inputs. %s",
				fault.Quote(name), fault.Suggest(name, slices.Sorted(maps.Keys(d.Inputs)))).At("formula")
		}
		figure, err := r.operand(ctx, operand, back)
		named = named || operand.FactID != ""
		if g, ok := errors.AsType[*Gap](err); ok {
			return nil, g.refusal("input_").At("inputs." + name)
		}
		return figure, err
	})
	// Whoever names facts has seen which filings they are from.
	if err != nil || named {
		return figure, err
	}
	err = r.checkBasis(ctx, figure)
	if g, ok := errors.AsType[*Gap](err); ok {
		return nil, g.refusal("input_").At("inputs")
	}
	return figure, err
}

func (r *Reasoner) operand(ctx context.Context, o Operand, back int) (*Figure, error) {
	if o.FactID == "" {
		within, slot, err := r.slot(o.Coordinate)
		if err == nil {
			slot.When, err = within.fix(ctx, slot)
		}
		if err != nil {
			return nil, err
		}
		slot.When = slot.When.Back(back)
		return within.Figure(ctx, slot)
	}
	if back > 0 {
		return nil, gap(undefined, "prior and average need a coordinate, not a fact_id.")
	}
	f, err := r.View.Fact(ctx, o.FactID)
	if err != nil {
		return nil, err
	}
	// Whoever names a fact has seen its value, and means that sign.
	f.Flipped = false
	m := Metric{Attribute: &vocabulary.Attribute{Name: f.Attribute}, Within: f.Qualifiers}
	return printedFigure(Slot{f.Entity, m, WhenOf(f.Period)}, library.Settle([]*library.Fact{f})), nil
}

// Proof returns the figure as steps that can be checked without the documents.
func (f *Figure) Proof() proof.Step {
	step := proof.Step{Value: exact.String(f.Value), Unit: f.Unit.String()}
	if f.Address != nil {
		step.FactID, step.Negated = f.Address.Best.ID(), f.Address.Best.Flipped
		return step
	}
	step.Formula, step.Inputs = f.Formula.Text, map[string]proof.Step{}
	for _, in := range f.Inputs {
		step.Inputs[proof.InputName(in.Name, in.Back)] = in.Proof()
	}
	return step
}

// describe writes a figure for a sentence.
func describe(q exact.Quantity) string {
	return strings.TrimSpace(fmt.Sprint(exact.Grouped(exact.String(q.Value)), " ", unitName(q.Unit)))
}
