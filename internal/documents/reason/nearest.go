package reason

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"assay/internal/documents/library"
	"assay/internal/documents/vocabulary"
)

const (
	maxNearest = 8
	// nearestDocuments bounds the documents, latest first, whose labels are searched for the nearest.
	nearestDocuments, nearestTerms = 8, 5000
)

// explainNone says why a binding has no facts, and lists the nearest addresses that have some.
func (r *Reasoner) explainNone(ctx context.Context, b binding, out *factsOutput) error {
	if len(r.View.Documents) == 0 {
		out.Message = r.noDocuments()
		out.Enumeration.Bound = out.Enumeration.Bound && b.metric.Attribute != nil && r.View.Vocabulary.Named(b.metric.Name) != nil
		return nil
	}
	wider := library.Query{Entities: b.query.Entities, Document: b.query.Document, Terms: b.query.Terms}
	var facts []*library.Fact
	var err error
	if wider.Terms != nil {
		if facts, err = r.View.Page(ctx, wider, 0, 20*maxNearest); err != nil {
			return err
		}
	}
	if b.metric.Within != nil || b.metric.Attribute != nil && facts == nil && r.View.Vocabulary.Named(b.metric.Name) == nil {
		out.Enumeration.Bound = false
	}
	if b.metric.Within != nil {
		out.Message = fmt.Sprintf("No fact is at this address. %q was read as a segment; if it is not one, ask without it.", strings.Join(b.metric.Within, " "))
	}
	if facts == nil {
		if facts, err = r.alike(ctx, wider, b.words); err != nil {
			return err
		}
	}
	for _, f := range facts {
		c := Coordinate{Entity: f.Entity.String(), Attribute: f.Attribute, Period: f.Period.String(), Qualifier: strings.Join(f.Qualifiers, ", ")}
		if len(out.Nearest) < maxNearest && !slices.Contains(out.Nearest, c) {
			r.call.Quote(f.Document.ID)
			out.Nearest = append(out.Nearest, c)
		}
	}
	out.Message = cmp.Or(out.Message, "No fact is at this address.")
	return nil
}

// alike returns one fact for each of the labels in scope that are most like some words.
func (r *Reasoner) alike(ctx context.Context, q library.Query, words string) (facts []*library.Fact, err error) {
	type candidate struct {
		query library.Query
		score int
	}
	asked := keep(strings.Fields(vocabulary.Key(words)), func(word string) bool { return !ordinary(word) })
	var candidates []candidate
	seen, documents := map[string]bool{}, r.View.DocumentsOf(q)
	for _, d := range slices.Backward(documents[max(0, len(documents)-nearestDocuments):]) {
		q.Document, q.Terms = d, nil
		terms, err := r.View.Terms(ctx, q, nearestTerms)
		if err != nil {
			return nil, err
		}
		for _, term := range terms {
			if !seen[term] {
				q.Terms, seen[term] = []string{term}, true
				candidates = append(candidates, candidate{q, likeness(asked, term)})
			}
		}
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int { return y.score - x.score })
	for _, c := range candidates[:min(len(candidates), maxNearest)] {
		first, err := r.View.Page(ctx, c.query, 0, 1)
		if err != nil {
			return nil, err
		}
		facts = append(facts, first...)
	}
	return facts, nil
}

// likeness counts the words that a term shares with a question, a slip of the pen allowed. A short term, and the vocabulary's own, wins a tie.
func likeness(asked []string, term string) int {
	words := strings.FieldsFunc(term, func(r rune) bool { return r == ' ' || r == '_' || r == '=' })
	score := -len(words)
	if vocabulary.IsNamed(term) {
		score += 5
	}
	for _, word := range asked {
		if slices.ContainsFunc(words, func(w string) bool {
			return w == word || len(w) > 4 && w[0] == word[0] && levenshtein.ComputeDistance(w, word) <= 2
		}) {
			score += 100
		}
	}
	return score
}
