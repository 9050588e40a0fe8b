package reason

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"assay/internal/documents/exact"
	"assay/internal/documents/library"
	"assay/internal/documents/vocabulary"
	"assay/internal/platform/lazy"
)

// Plan is the addresses and the arithmetic that answer a question.
type Plan struct {
	// Operation is lookup, change, growth, cagr, average, sum, difference, highest or lowest.
	Operation string
	// Formula is over the names of the Slots, which are a, b, c and so on.
	Formula *exact.Formula
	Slots   []Slot
	Notes   []string

	// options holds the measure for each period or entity, as a formula, and choices what each is called.
	options, choices []string
	// acrossEntities is true where the options are entities.
	acrossEntities bool
	// falls is true where the question takes a fall for granted.
	falls bool
	// bySize is true where a loss is said to rise or be large, so that the arithmetic is on its size.
	bySize bool
	style  style
}

// maxSlots bounds the figures of one question.
const maxSlots = 26

// chooses reports whether the answer is one of the options, and not a number.
func (p *Plan) chooses() bool { return p.Operation == "highest" || p.Operation == "lowest" }

func slotName(i int) string { return string(rune('a' + i)) }

// measures turn the middle of a question's skeleton into a formula over its metrics, x and y.
var measures = []struct {
	shape   lazy.Pattern
	formula string
	percent bool
}{
	{lazy.Regexp(`^M(?: ratio)?$`), "x", false},
	{lazy.Regexp(`^M (?:percent )?margin$`), "x / revenue", true},
	{lazy.Regexp(`^M minus M$`), "x - y", false},
	{lazy.Regexp(`^(?:M plus M|sum M M|M M sum)$`), "x + y", false},
	{lazy.Regexp(`^(?:M percent M|percent M over M)$`), "x / y", true},
	{lazy.Regexp(`^(?:ratio M over M|M ratio M|M over M(?: ratio)?|ratio M to M|M to M ratio)$`), "x / y", false},
}

// outer matches what a question does with its measure over periods or entities.
var outer = lazy.Regexp(`^((?:(?:which|rank|percent|change|rise|fall|growth|cagr|average|sum|difference|compare|most|least) )*?)` +
	`((?:ratio |percent |sum )?M.*?)((?: (?:percent|change|rise|fall|growth|cagr|average|sum|difference|compare|most|least|or|over))*)$`)

// Plan reads a question. An entity, if one is given, is the one that it is about.
func (r *Reasoner) Plan(ctx context.Context, question, entity string) (*Plan, error) {
	s, st, err := r.question(ctx, question)
	if err != nil {
		return nil, err
	}
	if err := r.complete(ctx, s, entity); err != nil {
		return nil, err
	}
	p := &Plan{style: st, acrossEntities: len(s.entities) > 1}
	measure, senses, ok := p.readMeasure(s)
	if !ok {
		return nil, gap(notUnderstood, "The arithmetic of this question is not clear. Ask for a figure, change, growth, margin, ratio, sum, average or comparison, or use doc_derive. doc_facts lists a figure's periods.")
	}
	if m := s.metrics[0]; m.Statement != "" && m.namesNegative() && (measure == "x" || strings.HasPrefix(measure, "x /")) {
		if p.bySize = hasAny(senses, "rise", "fall", "growth", "cagr", "percent", "most", "least", "rank"); p.bySize {
			measure = "-" + measure
			p.Notes = append(p.Notes, fmt.Sprintf("The answer is about the size of the %s, whose facts are negative.", m.Words))
		} else if len(senses) > 0 {
			p.Notes = append(p.Notes, fmt.Sprintf("The %s is a negative figure, so the higher of two is the smaller in size.", m.Words))
		}
	}
	periods, err := r.periodsFor(ctx, p, s, senses)
	if err != nil {
		return nil, err
	}
	if len(s.entities) > 1 && len(periods) > 1 {
		return nil, gap(notUnderstood, "Compare entities in one period, or periods of one entity.")
	}
	for _, e := range s.entities {
		for _, w := range periods {
			w = w.alignedFor(s.entities)
			p.addOption(r, measure, s.metrics, e, w)
			if p.choices = append(p.choices, w.String()); len(s.entities) > 1 {
				p.choices[len(p.choices)-1] = r.called(e)
			}
		}
	}
	if len(s.metrics) == 2 && s.metrics[0].Name == s.metrics[1].Name {
		return nil, gap(ambiguous, "The question sets %s against itself; use doc_derive with a coordinate for each.", s.metrics[0].Name)
	}
	if len(p.Slots) > maxSlots {
		return nil, gap(notUnderstood, "A question may need up to %d figures.", maxSlots)
	}
	return p, p.combine(s, senses, periods)
}

// readMeasure returns the formula of what is measured, and the senses of the words around it.
func (p *Plan) readMeasure(s *sentence) (formula string, senses []string, ok bool) {
	skeleton := s.skeleton()
	if len(s.metrics) == 2 {
		var gap []string
		first := slices.IndexFunc(s.tokens, func(t token) bool { return t.role == metricRole })
		for _, t := range s.tokens[first+1:] {
			if t.role == metricRole {
				break
			} else if t.role == unknown {
				gap = append(gap, t.word)
			}
		}
		switch {
		case slices.Contains(gap, "to"):
			skeleton = strings.Replace(skeleton, "M M", "M to M", 1)
		case skeleton == "difference M M" && slices.Contains(gap, "and") && len(s.periods) < 2:
			return "x - y", nil, true
		case (skeleton == "percent M M" || skeleton == "ratio M M") && slices.ContainsFunc(gap, func(w string) bool { return w == "is" || w == "was" || w == "were" }):
			p.style.percent = true
			return "y / x", nil, true
		}
		skeleton = strings.Replace(skeleton, "percent M to M", "percent M over M", 1)
	}
	for i, t := range s.tokens[:len(s.tokens)-1] {
		// "The per cent of sales" is a share of something that has not been named.
		if len(s.metrics) == 1 && t.role == unknown && operators[t.word] == "percent" && s.tokens[i+1].word == "of" && !strings.Contains(skeleton, "percent change") {
			return "", nil, false
		}
	}
	m := outer().FindStringSubmatch(skeleton)
	if m == nil {
		return "", nil, false
	}
	senses = strings.Fields(m[1] + m[3])
	_, afterFirst, _ := strings.Cut(m[2], "M")
	for _, core := range []string{m[2], "M" + afterFirst} {
		for _, measure := range measures {
			if measure.shape().MatchString(core) && (core != "M ratio" || s.metrics[0].Computed()) {
				if core != m[2] {
					senses = append(senses, strings.Fields(m[2])[0])
				}
				p.style.percent = p.style.percent || measure.percent
				return measure.formula, slices.DeleteFunc(senses, func(sense string) bool { return sense == "or" || sense == "over" }), true
			}
		}
	}
	return "", nil, false
}

func hasAny(senses []string, wanted ...string) bool {
	return slices.ContainsFunc(senses, func(sense string) bool { return slices.Contains(wanted, sense) })
}

// periodsFor returns the periods that a question spans, oldest first.
func (r *Reasoner) periodsFor(ctx context.Context, p *Plan, s *sentence, senses []string) ([]When, error) {
	periods := slices.Compact(slices.SortedFunc(slices.Values(s.periods), func(a, b When) int { return strings.Compare(a.order(), b.order()) }))
	before, ranged := s.opener(), s.ranged() && len(periods) == 2
	changes := hasAny(senses, "change", "rise", "fall", "growth", "cagr")
	switch {
	case len(periods) == 0 && hasAny(senses, "which") && len(s.entities) == 1:
		all, err := r.Periods(ctx, s.entities[0], s.metrics[0])
		for _, known := range slices.Backward(all) {
			year := WhenOf(known)
			if known.Label == "" && known.End != "" && (known.Balance() || known.Months() == 12) {
				year = When{Period: library.Period{Label: "FY" + known.End[:len("2006")]}}
			}
			if year.Part() == "FY" && !slices.Contains(periods, year) {
				periods = append(periods, year)
			}
		}
		if err != nil || len(periods) > 1 {
			return periods, err
		}
		return nil, gap(missing, "There are not two years of %s to compare.", s.metrics[0])
	case len(periods) == 0 && !changes:
		return []When{{}}, nil
	case len(periods) == 0:
		return nil, gap(ambiguous, "Name the periods to compare.")
	case len(periods) == 1 && changes:
		last, err := r.fix(ctx, Slot{s.entities[0], s.metrics[0], periods[0]})
		if before == "from" || before == "since" || before == "to" {
			return nil, gap(ambiguous, "Name the period to compare %s with.", last)
		}
		p.Notes = append(p.Notes, fmt.Sprintf("%s is compared with %s.", last, last.Back(max(1, s.years))))
		return []When{last.Back(max(1, s.years)), last}, err
	case len(periods) == 1 && s.years > 1 && hasAny(senses, "average", "sum"):
		periods, ranged = []When{periods[0].Back(s.years - 1), periods[0]}, true
	case len(periods) == 2 && changes && before == "from" && s.periods[0] != periods[0]:
		return nil, gap(ambiguous, "The question runs from a later period to an earlier one.")
	}
	first, last := periods[0], periods[len(periods)-1]
	if ranged && !changes && !hasAny(senses, "difference", "compare") && first.Label != "" && first.Part() == last.Part() {
		if periods = nil; first.Part() != "FY" {
			return nil, gap(ambiguous, "Name each of the periods.")
		}
		for back := min(last.Year()-first.Year(), maxSlots); back >= 0; back-- {
			periods = append(periods, last.Back(back))
		}
	}
	if span := last.Year() - first.Year(); s.years > 0 && s.years != len(periods) && (!changes || s.years != span) {
		return nil, gap(ambiguous, "The question says %d years, and names other periods.", s.years)
	}
	return periods, nil
}

var operand = lazy.Regexp(`\b(?:x|y|revenue)\b`)

// addOption adds the measure for one entity and period.
func (p *Plan) addOption(r *Reasoner, measure string, metrics []Metric, e *library.Entity, w When) {
	p.options = append(p.options, operand().ReplaceAllStringFunc(measure, func(name string) string {
		m := metrics[0]
		switch name {
		case "y":
			m = metrics[1]
		case "revenue":
			m = Metric{Attribute: r.View.Vocabulary.Named("revenue"), Within: m.Within}
		}
		p.Slots = append(p.Slots, Slot{e, m, w})
		return slotName(min(len(p.Slots), maxSlots) - 1)
	}))
}

// combine chooses the operation over the options, and writes the formula.
func (p *Plan) combine(s *sentence, senses []string, periods []When) error {
	terms := slices.Clone(p.options)
	for i, option := range terms {
		if len(option) > 1 {
			terms[i] = "(" + option + ")"
		}
	}
	n, first, last := len(terms), terms[0], terms[len(terms)-1]
	only := func(allowed ...string) bool {
		return !slices.ContainsFunc(senses, func(sense string) bool { return !slices.Contains(allowed, sense) })
	}
	// The change in a ratio is in points. A request for per cent then only says how to write it.
	m := s.metrics[0]
	ratio := len(p.options[0]) > 1 && strings.Contains(first, "/") || m.Measure == vocabulary.Percent
	relative := hasAny(senses, "growth", "percent") || p.style.percent && !ratio
	twoPeriods := n == 2 && len(periods) == 2 && (periods[0].Part() == periods[1].Part() && periods[0].Months == periods[1].Months || m.Balance() ||
		strings.HasPrefix(periods[0].Label, "Q") && strings.HasPrefix(periods[1].Label, "Q"))
	summed, byHowMuch := s.says("total"), s.says("much") || s.says("many")
	ranked := p.acrossEntities && only("rank", "compare") && (hasAny(senses, "rank") || n > 2 && hasAny(senses, "compare"))
	var formula string
	switch {
	case n == 1 && (only() || only("percent") && m.Measure == vocabulary.Percent) && !s.yearly && s.years == 0:
		p.Operation, formula = "lookup", p.options[0]
	case twoPeriods && hasAny(senses, "cagr") && only("cagr", "growth", "percent") && periods[0].Part() == "FY":
		p.Operation, formula, p.style.percent = "cagr", fmt.Sprintf("root(%s / %s, %d) - 1", last, first, periods[1].Year()-periods[0].Year()), true
	case twoPeriods && hasAny(senses, "change", "rise", "fall", "growth", "difference", "compare") && only("change", "rise", "fall", "growth", "difference", "compare", "percent"):
		if p.Operation, formula = "change", last+" - "+first; relative {
			p.Operation, formula, p.style.percent = "growth", "("+formula+") / "+first, true
		}
		if relative && ratio {
			return gap(ambiguous, "A percentage change in a ratio can be in points or relative; ask for its change, or use doc_derive.")
		}
		if err := s.checkYearly(periods[0], periods[1]); err != nil {
			return err
		}
		p.falls = hasAny(senses, "fall") && !hasAny(senses, "rise", "change", "growth")
	case n > 1 && hasAny(senses, "average") && only("average"):
		p.Operation, formula = "average", "mean("+strings.Join(p.options, ", ")+")"
	case n > 1 && (hasAny(senses, "sum") || summed) && only("sum") && !ratio && (len(periods) == 1 || !m.Balance()):
		p.Operation, formula = "sum", strings.Join(terms, " + ")
	case (n == 2 && p.acrossEntities || twoPeriods && s.says("than")) && byHowMuch && hasAny(senses, "most", "least") && (only("most", "compare") || only("least", "compare")):
		// Periods are in the order of time, and the subtraction is in that of the question.
		if p.Operation, formula = "difference", first+" - "+last; hasAny(senses, "least") != (twoPeriods && s.periods[0] != periods[0]) {
			formula = last + " - " + first
		}
	case ranked, n > 1 && hasAny(senses, "most") && only("which", "most", "compare"):
		p.Operation, formula = "highest", "max("+strings.Join(p.options, ", ")+")"
	case n > 1 && hasAny(senses, "least") && only("which", "least", "compare"):
		p.Operation, formula = "lowest", "min("+strings.Join(p.options, ", ")+")"
	case n == 2 && len(periods) == 1 && hasAny(senses, "difference", "compare") && only("difference", "compare"):
		p.Operation, formula = "difference", first+" - "+last
	case n > 1 && only():
		return gap(ambiguous, "This asks for several figures. doc_facts lists them; or ask for their sum, average, change or comparison.")
	default:
		return gap(notUnderstood, "The question's arithmetic does not fit the periods that it names.")
	}
	if p.chooses() && !hasAny(senses, "which") && !ranked {
		return gap(ambiguous, "Ask which is the highest or the lowest, or for the difference.")
	}
	p.style.percent = p.style.percent || m.Measure == vocabulary.Percent && len(p.options[0]) == 1
	switch subtracts := p.Operation == "change" || p.Operation == "difference"; {
	case p.style.points != "" && (!subtracts || !ratio):
		return gap(undefined, "Only the change or the difference in a percentage is in %s.", p.style.points)
	case subtracts && ratio && p.style.percent:
		p.style.points = cmp.Or(p.style.points, percentagePoints)
	}
	var err error
	p.Formula, err = exact.Compile(formula)
	return err
}
