package reason

import (
	"context"
	"strconv"
	"strings"

	"assay/internal/documents/exact"
	"assay/internal/documents/library"
	"assay/internal/platform/access"
	"assay/internal/platform/verb"
)

type questionInput struct {
	Question   string `json:"question" required:"true" max:"2000"`
	Entity     string `json:"entity" max:"300" doc:"Whom it is about, if it does not say."`
	DocumentID string `json:"document_id" max:"300" doc:"Read only this document."`
	library.Moment
}

// plan returns the plan for a question, or else the gap that leaves it without one.
func (s *Service) plan(ctx context.Context, call *verb.Call, in questionInput) (*Reasoner, *Plan, *Gap, error) {
	r, err := Open(ctx, s.Library, call, in.Moment, in.DocumentID)
	if err != nil {
		return nil, nil, nil, err
	}
	p, err := r.Plan(ctx, in.Question, in.Entity)
	if g := AsGap(err); g != nil {
		return r, nil, g, nil
	}
	return r, p, nil, err
}

type askOutput struct {
	Status string `json:"status" enum:"answered,abstained"`
	// Value is an exact decimal in Unit, a percentage as a fraction. To a question that asks which, it is the year or the name.
	Value   *string         `json:"value" doc:"In whole units, and a percentage as a fraction. To a question that asks which, the year or the name."`
	Unit    *string         `json:"unit"`
	Answer  string          `json:"answer,omitempty" doc:"The value in the unit and rounding asked for."`
	Working []string        `json:"working,omitempty"`
	Facts   []library.Shown `json:"facts"`
	// FactsTotal is set where not all fit in the reply. The working has the id of each.
	FactsTotal int      `json:"facts_total,omitempty"`
	Notes      []string `json:"notes,omitempty"`
	Reason     string   `json:"reason,omitempty"`
	Cause      string   `json:"cause,omitempty" enum:"not_understood,missing,conflict,ambiguous,undefined"`
	Passages   any      `json:"passages,omitempty"`
	Generation string   `json:"generation,omitempty"`
	Notice     string   `json:"notice"`
}

func (s *Service) askVerb() verb.Verb {
	return verb.New(advanced("ask", "Ask for a figure", access.Read,
		"Answer a numeric question from the documents' facts: a look-up, change, growth, margin, ratio, sum, average or comparison. "+
			"Returns the value with its facts and working, or abstains with the reason and the best passages."), s.ask)
}

func (s *Service) ask(ctx context.Context, call *verb.Call, in questionInput) (out askOutput, err error) {
	r, p, g, err := s.plan(ctx, call, in)
	if err != nil {
		return out, err
	}
	var answer *Answer
	if g == nil {
		if answer, err = r.Run(ctx, p); err != nil {
			if g = AsGap(err); g == nil {
				return out, err
			}
		}
	}
	reader := r.View.Reader(call)
	defer reader.Close()
	out = askOutput{Facts: []library.Shown{}, Generation: r.View.Generation, Notice: library.Notice}
	if g != nil {
		out.Status, out.Reason, out.Cause = "abstained", g.Message, g.Kind
		for _, f := range g.facts {
			out.Facts = append(out.Facts, reader.Show(ctx, f, "", true))
		}
		out.Passages, err = s.Passages(ctx, call, r, in.Question)
		return out, err
	}
	out.Status, out.Answer, out.Working, out.Notes = "answered", answer.Text, answer.Working(), answer.Notes
	out.Value, out.Unit = new(exact.String(answer.Value)), library.Nullable(answer.Unit.String())
	if answer.Choice != "" {
		out.Value, out.Unit = &answer.Choice, nil
		if year, err := strconv.Atoi(strings.TrimPrefix(answer.Choice, "FY")); err == nil {
			out.Value, out.Unit = new(strconv.Itoa(year)), new("fiscal_year")
		}
	}
	all := cited(ctx, reader, answer.Addresses())
	if out.Facts = verb.Fit(all, verb.PageBytes-len(strings.Join(append(out.Working, out.Notes...), ""))); len(out.Facts) < len(all) {
		out.FactsTotal = len(all)
	}
	return out, nil
}

type plannedInput struct {
	Name       string     `json:"name"`
	Coordinate Coordinate `json:"coordinate"`
}

type planOutput struct {
	Status    string         `json:"status" enum:"planned,abstained"`
	Operation string         `json:"operation,omitempty"`
	Formula   string         `json:"formula,omitempty"`
	Addresses []plannedInput `json:"addresses"`
	// Definitions holds the formula of each attribute that may have to be worked out.
	Definitions map[string]string `json:"definitions,omitempty"`
	Notes       []string          `json:"notes,omitempty"`
	Reason      string            `json:"reason,omitempty"`
}

func (s *Service) planVerb() verb.Verb {
	return verb.New(advanced("plan", "Plan an answer", access.Read,
		"Show the addresses and the arithmetic that doc_ask would use for a question, without working it out."),
		func(ctx context.Context, call *verb.Call, in questionInput) (planOutput, error) {
			r, p, g, err := s.plan(ctx, call, in)
			if p == nil {
				return planOutput{Status: "abstained", Addresses: []plannedInput{}, Reason: g.reason()}, err
			}
			out := planOutput{Status: "planned", Operation: p.Operation, Formula: p.Formula.Text, Notes: p.Notes, Definitions: map[string]string{}}
			for i, slot := range p.Slots {
				out.Addresses = append(out.Addresses, plannedInput{slotName(i), coordinateOf(slot)})
				r.definitions(slot.Metric.Name, out.Definitions)
			}
			return out, nil
		})
}

func (r *Reasoner) definitions(name string, into map[string]string) {
	a, _ := r.View.Vocabulary.Find(name)
	if formulas := r.formulas(a); len(formulas) > 0 && into[name] == "" {
		into[name] = formulas[0].Text
		for _, input := range formulas[0].Names() {
			r.definitions(input, into)
		}
	}
}

// lack is an address that keeps a question from being answered.
type lack struct {
	Coordinate Coordinate `json:"coordinate"`
	*Gap
}

type precheckOutput struct {
	Answerable bool             `json:"answerable"`
	Reason     string           `json:"reason,omitempty"`
	Found      []Coordinate     `json:"found"`
	Missing    []lack           `json:"missing"`
	Conflicts  []lack           `json:"conflicts"`
	Unread     []library.Unread `json:"unread,omitempty"`
	Generation string           `json:"generation,omitempty"`
}

func (s *Service) precheckVerb() verb.Verb {
	return verb.New(advanced("precheck", "Check a question can be answered", access.Read,
		"Say whether the documents can answer a question, and which addresses are missing or in conflict."), s.precheck)
}

func (s *Service) precheck(ctx context.Context, call *verb.Call, in questionInput) (out precheckOutput, err error) {
	r, p, g, err := s.plan(ctx, call, in)
	if err != nil {
		return out, err
	}
	out = precheckOutput{Found: []Coordinate{}, Missing: []lack{}, Conflicts: []lack{}, Generation: r.View.Generation}
	if g != nil {
		if out.Reason = g.Message; g.Kind != ambiguous {
			out.Missing = append(out.Missing, lack{Gap: g})
		}
		return out, nil
	}
	var entities []*library.Entity
	for _, slot := range p.Slots {
		entities = append(entities, slot.Entity)
		_, err := r.Figure(ctx, slot)
		switch g := AsGap(err); {
		case err == nil:
			out.Found = append(out.Found, coordinateOf(slot))
		case g == nil:
			return out, err
		case g.Kind == conflict:
			out.Conflicts = append(out.Conflicts, lack{coordinateOf(slot), g})
		default:
			out.Missing = append(out.Missing, lack{coordinateOf(slot), g})
		}
	}
	out.Unread, _ = library.UnreadIn(r.View.DocumentsOf(r.query(entities...)))
	_, err = r.Run(ctx, p)
	if g := AsGap(err); g != nil {
		out.Reason, err = g.Message, nil
	}
	out.Answerable = err == nil && out.Reason == ""
	return out, err
}
