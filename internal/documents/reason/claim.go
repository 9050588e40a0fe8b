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
	"assay/internal/documents/vocabulary"
	"assay/internal/extract/amount"
	"assay/internal/platform/lazy"
)

// Claim is a statement of a figure, as a sentence or as an address and a value.
type Claim struct {
	Text       string      `json:"text,omitempty" max:"2000" doc:"Such as: Acme's revenue was $1.25 billion in FY2023."`
	Coordinate *Coordinate `json:"coordinate,omitempty"`
	Value      string      `json:"value,omitempty" max:"100" doc:"With a coordinate: in whole units and with the printed sign, or as 1.25 billion or 5%."`
	Unit       string      `json:"unit,omitempty" max:"40"`
}

// The verdicts.
const (
	supported    = "supported"
	contradicted = "contradicted"
	unverifiable = "unverifiable"
)

// ruling is what the facts say of a claim.
type ruling struct {
	verdict, reason string
	// figures are those that it was held against.
	figures []*Figure
	// rivals are the facts that disagree with one another, where that is the reason.
	rivals []*library.Fact
}

// assertion is one number of a claim.
type assertion struct {
	slot Slot
	// change is "", "amount" or "rate", against the period before.
	change string
	before When
	value  *big.Rat
	// lastDigit is the power of ten of the claim's own rounding.
	lastDigit int
	// unit is a currency, "$" for any dollar, pure, shares, or empty.
	unit string
	// printed says that the sign is the printed one, and not that of arithmetic.
	printed bool
}

func (a *assertion) take(n amount.Amount) {
	a.value, _ = exact.Parse(n.Value(n.Scale)) // It is a plain decimal.
	if a.lastDigit, a.unit = n.Scale-n.Places(), n.Currency; n.Pure {
		a.unit = exact.Pure
	}
}

// judge holds a claim against the facts. Whatever keeps it from that makes it unverifiable.
func (r *Reasoner) judge(ctx context.Context, c Claim, entity string) (out ruling, err error) {
	var assertions []assertion
	within := r
	if c.Coordinate != nil {
		within, assertions, err = r.coordinateClaim(c, entity)
	} else {
		assertions, err = r.textClaim(ctx, c.Text, entity)
	}
	out.verdict = supported
	for _, a := range assertions {
		if err != nil || out.verdict == contradicted {
			break
		}
		err = within.test(ctx, a, &out)
	}
	if g := AsGap(err); g != nil {
		out, err = ruling{verdict: unverifiable, reason: g.Message, rivals: g.facts}, nil
	}
	return out, err
}

func (r *Reasoner) coordinateClaim(c Claim, entity string) (*Reasoner, []assertion, error) {
	coordinate := *c.Coordinate
	coordinate.Entity = cmp.Or(coordinate.Entity, entity)
	within, slot, err := r.slot(coordinate)
	if err != nil {
		return nil, nil, err
	}
	a := assertion{slot: slot, printed: true}
	if n, ok := amount.Point.Parse(strings.TrimSpace(c.Value)); ok {
		a.take(n)
	} else if a.value, ok = exact.Parse(c.Value); ok {
		digits, _, _ := strings.Cut(strings.ToLower(c.Value), "e")
		a.lastDigit = vocabulary.LastDigit(exact.String(a.value), digits, 0)
	} else {
		return nil, nil, gap(notUnderstood, "The claim's value is not a number.")
	}
	a.unit = cmp.Or(c.Unit, a.unit)
	return within, []assertion{a}, nil
}

var (
	// bound matches the fillers that make an amount a limit.
	bound    = lazy.Regexp(`(?i)\b(?:under|within|(?:was|were|is|are) up to)\b`)
	negative = lazy.Regexp(`(?i)\b(?:an? )?(?:(?:net )?(?:loss|deficit|outflow) of|negative|minus)\b`)
	perShare = lazy.Regexp(`(?i)\b(?:per|a) (?:diluted )?share\b|\bshares\b`)
)

// textClaim reads a sentence such as "Revenue rose 14% to $1.25 billion in FY2023, from $1.1 billion".
func (r *Reasoner) textClaim(ctx context.Context, text, entity string) ([]assertion, error) {
	s := newSentence(text)
	s.spend(statements)
	s.findEntities(r.View)
	s.findPeriods()
	if s.findAmounts(); len(s.amounts) == 0 {
		return nil, gap(notUnderstood, "The claim states no figure.")
	}
	unit := ""
	if n := s.amounts[len(s.amounts)-1]; n.Currency != "" {
		unit = "USD"
	}
	if err := r.findMetrics(ctx, s, unit); err != nil {
		return nil, err
	}
	below := s.spend(negative) != nil
	if len(s.metrics) == 1 && (s.metrics[0].Measure == vocabulary.PerShare || s.metrics[0].Measure == vocabulary.Shares) {
		s.spend(perShare)
	}
	if err := r.complete(ctx, s, entity); err != nil {
		return nil, err
	}
	if bound().MatchString(s.unread()) || s.years > 0 {
		return nil, gap(notUnderstood, "A claim is checked if it gives a figure itself, and not a bound or a span of years.")
	}
	senses := s.senses()
	rose, fell := hasAny(senses, "rise", "growth"), hasAny(senses, "fall")
	moved := rose || fell
	periods := slices.SortedFunc(slices.Values(s.periods), func(a, b When) int { return strings.Compare(b.order(), a.order()) })
	if len(s.metrics) != 1 || len(s.entities) != 1 || rose && fell || below && len(s.amounts) > 1 || len(periods) > 2 ||
		!moved && (len(s.amounts) > 1 || len(periods) > 1) ||
		slices.ContainsFunc(senses, func(sense string) bool { return !slices.Contains([]string{"rise", "growth", "fall"}, sense) }) {
		return nil, gap(notUnderstood, "A claim is checked if it is about one attribute of one entity: its value, or its change.")
	}
	m := s.metrics[0]
	base := assertion{slot: Slot{Entity: s.entities[0], Metric: m}}
	var err error
	if len(periods) > 0 {
		base.slot.When = periods[0]
	}
	if base.slot.When, err = r.fix(ctx, base.slot); err != nil {
		return nil, err
	}
	if base.before = base.slot.When.Back(1); len(periods) == 2 {
		base.before = periods[1]
	}
	var all []assertion
	if moved {
		if err := s.checkYearly(base.before, base.slot.When); err != nil {
			return nil, err
		}
		if len(periods) == 1 && s.opener() == "from" {
			return nil, errWhichEnd
		}
		// The direction is a claim of its own.
		all = []assertion{{slot: base.slot, before: base.before, change: "direction", value: big.NewRat(1, 1)}}
		if fell {
			all[0].value.SetInt64(-1)
		}
	}
	for i, t := range s.tokens {
		if t.role != amountRole {
			continue
		}
		a := base
		a.take(s.amounts[t.index])
		own, dated := s.periodAfter(i)
		switch role := s.roleOf(i); {
		case moved && role == "from" && dated && len(periods) == 1:
			return nil, errWhichEnd
		case moved && role == "from":
			a.slot.When = a.before
			fallthrough
		case !moved || role == "level":
			if dated && len(periods) == 2 {
				a.slot.When = own
			}
			if a.printed = a.value.Sign() < 0 && m.Outflow; below || m.namesNegative() {
				a.value.Abs(a.value).Neg(a.value)
			}
		default:
			if a.change = "amount"; a.unit == exact.Pure {
				a.change = "rate"
			}
			if fell {
				a.value.Neg(a.value)
			}
		}
		all = append(all, a)
	}
	return all, nil
}

var errWhichEnd = gap(ambiguous, "The one period named can be the start of the change or its end; name both.")

// periodAfter returns the period in which the amount at a token is said to be, as in "$5 million in 2023".
func (s *sentence) periodAfter(i int) (When, bool) {
	for _, t := range s.tokens[i+1:] {
		switch {
		case t.role == periodRole && len(s.periodsAt(t)) == 1:
			return s.periods[t.index], true
		case t.role != spent && (t.role != unknown || !dating.Has(t.word)):
			return When{}, false
		}
	}
	return When{}, false
}

var dating = lazy.Words(`in for at as of on during the end`)

// roleOf says what the amount at a token is in a sentence about a change: a level, the level it came from, or the change.
func (s *sentence) roleOf(i int) string {
	for _, t := range slices.Backward(s.tokens[:i]) {
		switch sense := operators[t.word]; {
		case t.role == amountRole:
			return "change"
		case t.role != unknown:
		case t.word == "from":
			return "from"
		case t.word == "to":
			return "level"
		case t.word == "by", sense == "rise", sense == "fall", sense == "growth":
			return "change"
		}
	}
	return "level"
}

var (
	changeOf = mustCompile("now - before")
	growthOf = mustCompile("(now - before) / before")
)

// test holds one assertion against the facts, and adds the outcome to a ruling.
func (r *Reasoner) test(ctx context.Context, a assertion, out *ruling) error {
	figure, err := r.measure(ctx, a)
	if err != nil {
		return err
	}
	out.figures = append(out.figures, figure)
	found := fmt.Sprintf("%s is %s.", a.slot, describe(figure.Quantity))
	if a.change != "" {
		found = fmt.Sprintf("The change in %s from %s is %s.", a.slot, a.before, describe(figure.Quantity))
	}
	values := []*big.Rat{figure.Value}
	if figure.Address != nil {
		values = nil
		for _, f := range append([]*library.Fact{figure.Address.Best}, figure.Address.Earlier...) {
			if value := f.Number(); !vocabulary.Superseded(f.Qualifiers) || f == figure.Address.Best {
				if a.printed {
					value, _ = exact.Parse(f.Value)
				}
				values = append(values, value)
			}
		}
	}
	matched := slices.IndexFunc(values, func(value *big.Rat) bool { return exact.Within(value, a.value, a.lastDigit) })
	switch unit := figure.Unit.String(); {
	case a.change == "direction" && figure.Value.Sign() == a.value.Sign():
		return nil
	case a.change == "direction", !fits(a.unit, unit):
		out.verdict = contradicted
	case matched > 0:
		found = fmt.Sprintf("That is the figure as first filed. It has been restated: %s", found)
	case matched == 0:
	case a.printed && figure.Address != nil && figure.Address.Best.Flipped && exact.Within(figure.Value, a.value, a.lastDigit):
		return gap(ambiguous, "The size is right, but the document prints it as %s.", figure.Address.Best.Value).cite(figure.Address.Best)
	case figure.Address != nil && figure.Address.Best.LastDigit() > a.lastDigit &&
		(exact.Within(a.value, values[0], figure.Address.Best.LastDigit()) || exact.Within(a.value, figure.Value, figure.Address.Best.LastDigit())):
		return gap(ambiguous, "The claim has more digits than the document prints: %s", found).cite(figure.Address.Best)
	default:
		if wider := r.withMinority(ctx, a); wider != nil {
			return gap(ambiguous, "That is the figure with minority interests. Without them, %s", found).cite(wider)
		}
		out.verdict = contradicted
	}
	if out.verdict == contradicted {
		out.reason = ""
	}
	out.reason = strings.TrimSpace(out.reason + " " + found)
	return nil
}

// withMinority returns the fact that a claim would match if it counts minority interests, as a statement's own line of that name may.
func (r *Reasoner) withMinority(ctx context.Context, a assertion) *library.Fact {
	if a.change != "" || a.slot.Metric.Otherwise == "" {
		return nil
	}
	a.slot.Metric = Metric{Attribute: r.View.Vocabulary.Named(a.slot.Metric.Otherwise), Within: a.slot.Metric.Within}
	if wider, err := r.Figure(ctx, a.slot); err == nil && wider.Address != nil && exact.Within(wider.Value, a.value, a.lastDigit) {
		return wider.Address.Best
	}
	return nil
}

// measure returns the figure that an assertion is about.
func (r *Reasoner) measure(ctx context.Context, a assertion) (*Figure, error) {
	if a.change == "" {
		return r.Figure(ctx, a.slot)
	}
	formula := changeOf
	if a.change == "rate" {
		formula = growthOf
	}
	figure, err := Evaluate(Slot{}, formula, func(name string, _ int) (*Figure, error) {
		slot := a.slot
		if name == "before" {
			slot.When = a.before
		}
		return r.Figure(ctx, slot)
	})
	if err != nil {
		return nil, err
	}
	// A loss that "rose" has fallen, and a margin that "rose 2%" may mean points.
	if slices.ContainsFunc(figure.Inputs, func(in Input) bool {
		return in.Value.Sign() < 0 || a.change == "rate" && in.Unit.String() == exact.Pure
	}) {
		return nil, gap(ambiguous, "A change in a negative figure or a ratio can be read in two ways; claim the figures themselves.")
	}
	return figure, r.checkBasis(ctx, figure)
}

// fits reports whether a claim's unit can be a fact's.
func fits(claimed, unit string) bool {
	currency, _, _ := strings.Cut(unit, "/")
	switch {
	case claimed == "" || unit == "":
		return true
	case claimed == "$":
		return amount.HasDollarSign(currency)
	}
	return strings.EqualFold(claimed, unit) || strings.EqualFold(claimed, currency)
}
