package search

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"assay/internal/documents/exact"
	"assay/internal/documents/library"
	"assay/internal/documents/reason"
	"assay/internal/documents/vocabulary"
	"assay/internal/extract"
	"assay/internal/platform/fault"
	"assay/internal/platform/lazy"
	"assay/internal/platform/verb"
)

// criteria is a condition, or a list of conditions that must all hold.
type criteria string

// JSONType names the type in schemas.
func (criteria) JSONType() string { return "string" }

// UnmarshalJSON implements json.Unmarshaler.
func (c *criteria) UnmarshalJSON(data []byte) error {
	var list []string
	if json.Unmarshal(data, &list) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	if *c = criteria(strings.Join(list, " and ")); len(list) > 1 && comparison().MatchString(string(*c)) {
		*c = criteria("(" + strings.Join(list, ") and (") + ")")
	}
	return nil
}

var (
	comparison = lazy.Regexp(`[<>=≥≤]`)
	// joints are what stands between the operands of a condition.
	joints = lazy.Regexp(`(?i)[<>!=]=|[<>=≥≤+*/()]|\s-\s|&&|\|\||\b(?:and|or|not)\b`)
	signs  = strings.NewReplacer("≥", ">=", "≤", "<=")
)

// condition reads structured criteria, whose names and amounts may be written as people do: net income > $1.5 billion.
func condition(v *vocabulary.Vocabulary, text string) (*exact.Formula, error) {
	var formula strings.Builder
	from, cuts := 0, append(joints().FindAllStringIndex(text, -1), []int{len(text), len(text)})
	compared := false
	for _, cut := range cuts {
		operand, joint := strings.TrimSpace(text[from:cut[0]]), strings.ToLower(text[cut[0]:cut[1]])
		if joint == "and" && operand != "" && !compared {
			// Before a comparison it is part of a name, as in research and development.
			continue
		}
		compared = comparison().MatchString(joint) || compared && !slices.Contains([]string{"and", "or", "&&", "||"}, joint)
		switch n, isAmount := extract.ParseAmount(operand); {
		case operand == "":
		case isAmount:
			operand = n.Value
		case joint == "(":
			// It is a function's name.
		default:
			a, known := v.Find(operand)
			if known && a.NegativeAs(operand) && operand != a.Name {
				return nil, fault.Invalid("invalid_formula", "%s can be compared by its size or by its sign. Use %s, which is then negative, as in %[2]s < 0.", fault.Quote(operand), a.Name).At("criteria")
			}
			operand = a.Name
		}
		if joint == "=" {
			joint = "=="
		}
		if formula.WriteString(operand); joint == "(" && operand != "" {
			formula.WriteString(joint)
		} else {
			formula.WriteString(" " + signs.Replace(joint) + " ")
		}
		from = cut[1]
	}
	compiled, err := exact.Compile(strings.Join(strings.Fields(formula.String()), " "))
	if err == nil && (!compiled.Condition() || len(compiled.Names()) == 0) {
		err = fault.Invalid("invalid_formula", "Criteria compare attributes, as in revenue > 1e9.")
	}
	if err != nil {
		return nil, fault.From(err).At("criteria")
	}
	return compiled, nil
}

// finding is a document that meets criteria, by its figures or by a passage that a model quoted.
type finding struct {
	view     *library.View
	document *library.Document
	figure   *reason.Figure
	page     int
	passage  library.Passage
}

// meeting returns what meets criteria among some documents, and counts those where that cannot be told.
func (s *Service) meeting(ctx context.Context, call *verb.Call, view *library.View, reader *library.Reader,
	documents []*library.Document, entities []*library.Entity, when reason.When, text string,
) (met []finding, undecided int, err error) {
	if !comparison().MatchString(text) {
		return s.Judge.meeting(ctx, call, view, reader, documents, text)
	}
	formula, err := condition(view.Vocabulary, text)
	if err != nil {
		return nil, 0, err
	}
	for _, d := range slices.Backward(documents) {
		r := reason.New(call, view, d)
		decided := false
		for _, e := range r.Entities() {
			if entities != nil && !slices.Contains(entities, e) {
				continue
			}
			figure, known, err := holds(ctx, r, e, when, formula)
			if err != nil {
				return nil, 0, err
			}
			if decided = decided || known; figure != nil {
				met = append(met, finding{view: view, document: d, figure: figure})
			}
		}
		if !decided {
			undecided++
		}
	}
	return met, undecided, nil
}

// holds returns the figure that meets a condition in the period given, or else in the latest period in which any does.
func holds(ctx context.Context, r *reason.Reasoner, e *library.Entity, when reason.When, formula *exact.Formula) (figure *reason.Figure, known bool, err error) {
	candidates := []reason.When{when}
	if !when.Given() {
		first, _ := r.View.Vocabulary.Find(formula.Names()[0])
		periods, err := r.Periods(ctx, e, reason.Metric{Attribute: first})
		if err != nil {
			return nil, false, err
		}
		for i, p := range periods {
			candidates = append(candidates[:i], reason.WhenOf(p))
		}
	}
	for _, w := range candidates {
		figure, err := r.Derive(ctx, e, w, formula)
		switch {
		case err != nil && reason.AsGap(err) == nil:
			return nil, false, err
		case err != nil:
		case figure.Value.Sign() != 0:
			return figure, true, nil
		default:
			known = true
		}
	}
	return nil, known, nil
}

func (f finding) match(ctx context.Context, reader *library.Reader) (Match, error) {
	if reader.Quote(f.document); f.figure == nil {
		return newMatch(f.view, f.document, f.page, f.passage, f.passage.Text), nil
	}
	addresses, steps := f.figure.Addresses(), f.figure.Working()
	first := addresses[0].Best
	m := Match{
		DocumentID: f.document.ID, Name: f.document.Name, Entity: first.Entity.String(), Page: first.Page, Receipt: first.Receipt(),
		Period: f.figure.Period().String(), Working: strings.Replace(steps[len(steps)-1], " = 1, where", ", where", 1),
	}
	for _, a := range addresses {
		m.FactIDs = append(m.FactIDs, a.Best.ID())
	}
	passages, err := reader.Passages(ctx, f.document, first.Page)
	if i := library.PassageAt(passages, first.Offset); i >= 0 {
		m.Snippet = excerpt(passages[i].Text, strings.Index(passages[i].Text, first.Token))
	}
	return m, err
}
