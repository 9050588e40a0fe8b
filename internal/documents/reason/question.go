package reason

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"assay/internal/documents/exact"
	"assay/internal/documents/vocabulary"
	"assay/internal/extract/amount"
)

// style is how an answer is to be written.
type style struct {
	// money is true if an amount is asked for, in a currency or a scale.
	money    bool
	currency string
	// scale is the power of ten asked for, and places the decimals, or -1.
	scale, places int
	percent       bool
	// points is set where a change in a ratio is asked for, or is to be written, as basisPoints or percentagePoints.
	points string
}

const basisPoints, percentagePoints = "basis points", "percentage points"

var currencies = map[string]string{"us dollars": "USD", "dollars": "", "$": "", "euros": "EUR"}

// read takes the requests for a unit or a rounding out of a sentence.
func (st *style) read(s *sentence) {
	if m := s.spend(rounding); m != nil {
		if st.places = slices.Index([]string{"", "one", "two", "three", "four"}, strings.ToLower(m[1])); st.places < 0 {
			st.places, _ = strconv.Atoi(m[1]) // It is a digit.
		}
	}
	if m := s.spend(presentation); m != nil {
		code, named := currencies[strings.ToLower(m[1])]
		if st.currency = code; !named {
			st.currency = strings.ToUpper(m[1])
		}
		st.scale, _ = amount.ScaleOf(strings.ToLower(m[2]+m[3]), false)
		st.percent, st.money = m[4]+m[5] != "", m[4]+m[5] == ""
	}
	if m := s.spend(inPoints); m != nil {
		if st.points = basisPoints; strings.EqualFold(m[1], "percentage") {
			st.points = percentagePoints
		}
	}
	s.spend(sourceNote)
	s.spend(statements)
	s.spend(eitherWay)
}

// parse reads a sentence's entities, periods and metrics.
func (r *Reasoner) parse(ctx context.Context, text string, st *style) (*sentence, error) {
	s := newSentence(text)
	st.read(s)
	s.findEntities(r.View)
	s.findPeriods()
	if st.money {
		return s, r.findMetrics(ctx, s, "USD")
	}
	return s, r.findMetrics(ctx, s, "")
}

// maxDefinitions bounds the definitions of one question, which may build on one another.
const maxDefinitions = 6

// question reads a question. It may come with definitions, and with sentences on the manner of the answer.
func (r *Reasoner) question(ctx context.Context, text string) (main *sentence, st style, err error) {
	st.places = -1
	parts := split(strings.TrimSpace(text))
	at := max(0, slices.IndexFunc(parts, func(part string) bool { return strings.HasSuffix(strings.TrimSpace(part), "?") }))
	asked, others := parts[at], slices.Delete(slices.Clone(parts), at, at+1)
	// "Going by the balance sheet, what was…" has its instruction in front.
	if where := asks().FindAllStringIndex(asked, -1); where != nil {
		last := where[len(where)-1][0]
		if lead := strings.TrimSpace(asked[:last]); strings.HasSuffix(lead, ":") || strings.HasSuffix(lead, ",") && statements().MatchString(lead) {
			asked, others = asked[last:], append(others, "Use: "+lead)
		}
	}
	if note := using().FindString(asked); note != "" {
		asked, others = strings.Replace(asked, note, "", 1), append(others, note)
	}
	if yesOrNo().MatchString(asked) {
		return nil, st, gap(notUnderstood, "This asks for a yes or a no. Ask for the figures, or check a claim with doc_verify.")
	}
	var declared []*vocabulary.Attribute
	var bodies []string
	others = slices.DeleteFunc(others, func(part string) bool {
		m := definition().FindStringSubmatch(part)
		if m != nil {
			declared, bodies = append(declared, r.declare(m[1]+m[2])), append(bodies, m[3])
		}
		return m != nil
	})
	if len(declared) > maxDefinitions {
		return nil, st, gap(notUnderstood, "A question has up to %d definitions.", maxDefinitions)
	}
	if main, err = r.parse(ctx, asked, &st); err != nil {
		return nil, st, err
	}
	for i, a := range declared {
		if err := r.define(ctx, a, bodies[i], main); err != nil {
			return nil, st, err
		}
	}
	for _, part := range others {
		if err := r.checkAside(ctx, part, main, &st); err != nil {
			return nil, st, err
		}
	}
	return main, st, nil
}

// checkAside refuses a further sentence unless it is only about the manner of the answer.
func (r *Reasoner) checkAside(ctx context.Context, text string, main *sentence, st *style) error {
	s := newSentence(text)
	st.read(s)
	s.findEntities(r.View)
	s.findPeriods()
	// Such a sentence is everyday English, in which any word may happen to be some table's label.
	known := New(r.call, r.View, r.Document)
	known.onlyNamed = true
	if err := known.findMetrics(ctx, s, ""); err != nil {
		return err
	}
	harmless := instruction().MatchString(strings.TrimSpace(text)) && !caution().MatchString(s.unread()) && !strings.Contains(text, "?")
	for _, m := range s.metrics {
		harmless = harmless && (persona().MatchString(text) || slices.ContainsFunc(main.metrics, func(asked Metric) bool { return r.uses(asked.Attribute, m.Name) }))
	}
	for _, e := range s.entities {
		harmless = harmless && slices.Contains(main.entities, e)
	}
	for _, w := range s.periods {
		harmless = harmless && slices.Contains(main.periods, w)
	}
	if !harmless && strings.TrimSpace(text) != "" {
		return gap(notUnderstood, "%q may change what is asked. Ask one question, and give any formula as \"X is defined as …\".", strings.TrimSpace(text))
	}
	return nil
}

// formulas returns an attribute's definitions: the question's own, or else the vocabulary's.
func (r *Reasoner) formulas(a *vocabulary.Attribute) []*exact.Formula {
	if own := r.defined[a.Name]; own != nil {
		return []*exact.Formula{own}
	}
	return a.Definitions()
}

// uses reports whether an attribute is another, or is worked out from it.
func (r *Reasoner) uses(a *vocabulary.Attribute, name string) bool {
	return a.Name == name || slices.ContainsFunc(r.formulas(a), func(formula *exact.Formula) bool {
		return slices.ContainsFunc(formula.Names(), func(input string) bool {
			found, _ := r.View.Vocabulary.Find(input)
			return r.uses(found, name)
		})
	})
}

// declare returns the attribute that a question is about to define, which may be new.
func (r *Reasoner) declare(name string) *vocabulary.Attribute {
	name, _, _ = strings.Cut(name, "(")
	a, known := r.View.Vocabulary.Find(name)
	if !known {
		r.named[vocabulary.Key(name)] = a
	}
	return a
}

var symbols = map[string]string{"over": "/", "minus": "-", "plus": "+"}

// define reads a definition such as "revenue / (average PP&E between FY2018 and FY2019)" into a formula.
func (r *Reasoner) define(ctx context.Context, a *vocabulary.Attribute, body string, main *sentence) error {
	s := newSentence(body)
	s.spend(sourceNote)
	s.spend(statements)
	s.findPeriods()
	s.entities = main.entities
	if err := r.findMetrics(ctx, s, ""); err != nil {
		return err
	}
	refusal := gap(notUnderstood, "The definition of %s cannot be read; give it to doc_derive as a formula.", a.Name)
	var year When
	if len(main.periods) > 0 {
		year = slices.MaxFunc(main.periods, func(x, y When) int { return strings.Compare(x.order(), y.order()) })
	}
	// Each operand is the words between two operators: a number, or a metric with its periods.
	var formula, wrap, name string
	var periods []When
	flush := func() bool {
		both := len(periods) == 2 && slices.Contains(periods, year) && slices.Contains(periods, year.Back(1))
		switch {
		case name == "":
			return wrap == "" && periods == nil
		case wrap == "average" && (both || periods == nil):
			name = "average(" + name + ")"
		case wrap == "change" && (both || periods == nil):
			name = "(" + name + " - prior(" + name + "))"
		case wrap == "" && len(periods) == 1 && periods[0] == year.Back(1):
			name = "prior(" + name + ")"
		case wrap != "" || periods != nil && !slices.Equal(periods, []When{year}):
			return false
		}
		formula, wrap, name, periods = formula+name+" ", "", "", nil
		return true
	}
	for _, t := range s.tokens {
		_, isNumber := exact.Parse(t.word)
		symbol := map[string]string{"(": "(", ")": ")", "[": "(", "]": ")", "*": "*", "×": "*", "time": "*", "multiplied": "*"}[t.word] + symbols[operators[t.word]]
		switch {
		case t.role == metricRole && name == "" && !r.uses(s.metrics[t.index].Attribute, a.Name):
			name = s.metrics[t.index].Name
		case t.role == periodRole:
			periods = append(periods, s.periodsAt(t)...)
		case t.role == spent, t.role == unknown && fillers.Has(t.word):
		case t.role != unknown:
			return refusal
		case isNumber && name == "":
			name = t.word
		case symbol != "" && flush():
			formula += symbol + " "
		case wrap == "" && (operators[t.word] == "average" || operators[t.word] == "change"):
			wrap = operators[t.word]
		default:
			return refusal
		}
	}
	whole := flush()
	compiled, err := exact.Compile(strings.NewReplacer("( ", "(", " )", ")").Replace(strings.TrimSpace(formula)))
	if !whole || err != nil || s.doubt != "" {
		return refusal
	}
	r.defined[a.Name] = compiled
	return nil
}
