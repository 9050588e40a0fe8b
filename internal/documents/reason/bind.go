package reason

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"assay/internal/documents/library"
	"assay/internal/documents/vocabulary"
)

// binding is the address that a question and a coordinate come to.
type binding struct {
	query library.Query
	// metrics are those asked for, and metric the one that the query selects.
	metrics []Metric
	metric  Metric
	// periods are those asked for. The query has the one that it can select by itself.
	periods []When
	echo    Coordinate
	// words are those that were not understood.
	words string
	// broad is the word that stood for the metrics, if one did.
	broad string
}

func (r *Reasoner) bind(ctx context.Context, question string, c Coordinate) (b binding, err error) {
	b = binding{query: r.query(), echo: c, words: cmp.Or(c.Attribute, question)}
	when, err := ParseWhen(c.Period)
	if err != nil {
		return b, err
	}
	if c.Entity != "" {
		e, err := r.Entity(c.Entity)
		if err != nil {
			return b, err
		}
		b.query.Entities = []*library.Entity{e}
	}
	s := newSentence(question)
	new(style).read(s)
	s.findEntities(r.View)
	if s.findPeriods(); c.Entity == "" && s.entities != nil {
		b.query.Entities = s.entities
		for _, e := range s.entities {
			b.echo.Entity = strings.TrimPrefix(b.echo.Entity+", "+r.called(e), ", ")
		}
	}
	if b.periods = s.periods; when.Given() {
		b.periods = []When{when}
	} else if s.ranged() && s.periods[0].Part() == "FY" {
		for year := s.periods[0].Year() + 1; year < s.periods[1].Year(); year++ {
			b.periods = append(b.periods, s.periods[1].Back(s.periods[1].Year()-year))
		}
	}
	for i, w := range b.periods {
		w = w.alignedFor(b.query.Entities)
		b.periods[i] = w
		b.echo.Period = cmp.Or(c.Period, strings.TrimPrefix(b.echo.Period+", "+w.String(), ", "))
	}
	if b.query.Whole = c.Qualifier == wholeOnly; !b.query.Whole {
		b.query.Qualifier = c.Qualifier
	}
	if c.Attribute != "" {
		b.metrics = []Metric{r.metricOf(c.Attribute, "")}
	} else if err := r.bindMetrics(ctx, s, c, &b); err != nil {
		return b, err
	}
	if b.metrics != nil {
		b = b.of(b.metrics[0])
	}
	return b, nil
}

// of returns the binding of one of the metrics.
func (b binding) of(m Metric) binding {
	b.metric, b.query.Terms = m, append([]string{}, m.Terms()...)
	if m.Printed != nil && len(m.Within) == 0 {
		b.query.Terms = append(b.query.Terms, m.Printed.Terms()...)
	}
	return b
}

// bindMetrics takes the attributes from the question. Beside a coordinate, a question need not name one.
func (r *Reasoner) bindMetrics(ctx context.Context, s *sentence, c Coordinate, b *binding) error {
	s.entities = b.query.Entities
	if err := r.findMetrics(ctx, s, ""); err != nil {
		return err
	}
	s.narrow()
	switch rest := s.residue(); {
	case s.doubt != "":
		return gap(ambiguous, "%s", s.doubt)
	case s.onlyBroad():
		b.broad = s.broad
		for _, name := range broadWords[s.broad] {
			s.metrics = append(s.metrics, r.metricOf(name, ""))
		}
	case len(rest) > 0 && (len(s.metrics) > 1 || c == Coordinate{}):
		return gap(notUnderstood, "No entity, attribute or label matches %q.", strings.Join(s.words(rest), " "))
	case len(s.metrics) > maxSlots:
		return gap(notUnderstood, "A question may name up to %d attributes.", maxSlots)
	case len(s.entities) == 1:
		if err := r.findSegment(ctx, s); err != nil {
			return err
		}
	}
	var names []string
	for _, m := range s.metrics {
		if !slices.Contains(names, m.Name) {
			b.metrics, names = append(b.metrics, m), append(names, m.Name)
		}
	}
	if b.echo.Attribute = strings.Join(names, ", "); names != nil {
		b.echo.Qualifier = cmp.Or(c.Qualifier, strings.Join(b.metrics[0].Within, " "))
	}
	return nil
}

// findSegment reads "gaming revenue" as doc_ask does: as a segment's line, before any sentences with just that label.
func (r *Reasoner) findSegment(ctx context.Context, s *sentence) error {
	if len(s.metrics) != 1 || r.View.Vocabulary.Named(s.metrics[0].Name) != nil {
		return r.joinMetrics(ctx, s)
	}
	m := s.metrics[0]
	segment, ok := r.asSegment(m)
	if !ok {
		return nil
	}
	mentions, err := r.lookUp(ctx, s.entities[0], m, m.Attribute)
	if topStanding(mentions) == vocabulary.InSentence {
		s.metrics = []Metric{segment, m}
	}
	return err
}
