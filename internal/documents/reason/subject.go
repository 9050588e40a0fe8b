package reason

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"assay/internal/documents/library"
)

// complete checks that all of a sentence is understood, and settles whom it is about.
func (r *Reasoner) complete(ctx context.Context, s *sentence, entity string) error {
	if s.narrow(); s.doubt != "" {
		return gap(ambiguous, "%s", s.doubt)
	}
	if rest := s.residue(); len(rest) > 0 || len(s.metrics) == 0 {
		switch {
		case s.broad != "" && (len(s.metrics) == 0 || !ordinary(s.broad)):
			return gap(ambiguous, "%s", broadAdvice(s.broad))
		case rest == nil:
			return gap(notUnderstood, "No attribute is named.")
		}
		return gap(notUnderstood, "No entity, attribute or label matches %q.", strings.Join(s.words(rest), " "))
	}
	for _, e := range s.entities {
		r.called(e)
	}
	for i := range s.metrics {
		s.metrics[i].implied = s.implied()
	}
	if entity != "" || s.entities == nil {
		if err := r.assume(ctx, s, entity); err != nil {
			return err
		}
	}
	if s.narrowedBy != "" {
		return r.checkNarrowing(ctx, s)
	}
	return r.joinMetrics(ctx, s)
}

// assume gives a sentence the entity that the caller named apart from it, or else the only one that it can be about.
func (r *Reasoner) assume(ctx context.Context, s *sentence, entity string) error {
	e, err := r.Entity(entity)
	if g := AsGap(err); g != nil && g.Kind == ambiguous && entity == "" && r.View.Vocabulary.Named(s.metrics[0].Name) == nil {
		e, err = r.onlyOwner(ctx, s.metrics[0], err)
	}
	if g := AsGap(err); g != nil && g.Kind == ambiguous && entity == "" && s.narrowedBy != "" {
		g.Message = fmt.Sprintf("No document is about %q. %s", s.narrowedBy, g.Message)
	}
	if err != nil {
		return err
	}
	if s.entities != nil && !slices.Equal(s.entities, []*library.Entity{e}) {
		return gap(ambiguous, "The words name %s, and the entity given is %s.", r.called(s.entities[0]), r.called(e))
	}
	s.entities = []*library.Entity{e}
	return nil
}

// onlyOwner returns the entity of a line that just one has, and otherwise unsure.
func (r *Reasoner) onlyOwner(ctx context.Context, m Metric, unsure error) (*library.Entity, error) {
	q := r.query()
	q.Terms = m.Terms()
	const enough = 200
	facts, err := r.View.Page(ctx, q, 0, enough)
	if err != nil {
		return nil, err
	}
	if len(facts) == 0 || len(facts) == enough || slices.ContainsFunc(facts, func(f *library.Fact) bool { return f.Entity != facts[0].Entity }) {
		return nil, unsure
	}
	return facts[0].Entity, nil
}
