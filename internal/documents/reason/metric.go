package reason

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"assay/internal/documents/library"
	"assay/internal/documents/vocabulary"
	"assay/internal/platform/lazy"
)

// Metric is what a phrase asks for, apart from whose and when.
type Metric struct {
	*vocabulary.Attribute
	// Printed is the line with exactly the phrase's words, where that is another line than the attribute:
	// "net sales" in a statement that goes on to total revenues.
	Printed *vocabulary.Attribute
	// Within holds the words that narrow it to a segment or a section.
	Within []string
	// Words are the phrase's, in lower case.
	Words string

	// implied are the words around it that suit only some figures.
	implied []string
}

const (
	maxMetricWords = 20
	// maxProbes bounds the look-ups of labels for one sentence.
	maxProbes = 100_000
)

// edges are the words with which no metric's name begins or ends.
var edges = lazy.Words(`a an the of in for at on is was were are did what how and to from between by as its ) ] - + *`)

// findMetrics reads the names of attributes, and the labels that the documents in scope print, longest first.
// The unit, if it is known, tells a gross margin in dollars from one in per cent.
func (r *Reasoner) findMetrics(ctx context.Context, s *sentence, unit string) error {
	type candidate struct {
		i, j int
		key  string
	}
	if s.spend(listedMargins) != nil {
		s.broad = "margin"
	}
	var candidates []candidate
	var keys []string
	for i := range s.tokens {
		for j := i + 1; j <= i+maxMetricWords && !edges.Has(s.tokens[i].word); j++ {
			text, free := s.phrase(i, j)
			if !free {
				break
			}
			last := s.tokens[j-1].word
			if edges.Has(last) && last != ")" || last == "(" || last == "/" || strings.Count(text, "(") != strings.Count(text, ")") {
				continue
			}
			key := vocabulary.Key(text)
			if rest, ok := strings.CutPrefix(key, "change in "); ok && r.View.Vocabulary.ByKey(rest, "") != nil {
				// That is the change in the balance. The cash flow statement's line of that name has the other sign.
				continue
			}
			if slices.ContainsFunc(s.tokens[i:j], func(t token) bool { return !ordinary(t.word) }) && !strings.Contains(text, " - ") && !strings.Contains(text, " / ") ||
				len(strings.Fields(key)) > 2 {
				candidates, keys = append(candidates, candidate{i, j, key}), append(keys, key)
			}
		}
	}
	printed, err := r.printed(ctx, s.entities, keys)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(r.View.DocumentsOf(r.query(s.entities...)), func(d *library.Document) bool { return d.Form != "" }) {
		// Some note of a whole filing has a row called just Debt, which is not what anyone means by the word.
		printed = slices.DeleteFunc(printed, func(key string) bool { return broadWords[key] != nil })
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return (b.j - b.i) - (a.j - a.i) })
	found := map[int]Metric{}
	for _, c := range candidates {
		text, free := s.phrase(c.i, c.j)
		m := Metric{Attribute: cmp.Or(r.named[c.key], r.View.Vocabulary.ByKey(c.key, unit)), Words: strings.ToLower(text)}
		if slices.Contains(printed, c.key) && r.View.Vocabulary.Renamed(c.key) == "" {
			if m.Printed = vocabulary.Line(text); m.Attribute == nil {
				m.Attribute, m.Printed = m.Printed, nil
			}
		}
		if free && m.Attribute != nil {
			s.take(s.tokens[c.i].from, s.tokens[c.j-1].to, metricRole, 0)
			found[c.i] = m
		}
	}
	for i := range s.tokens {
		if m, ok := found[i]; ok {
			s.tokens[i].index, s.metrics = len(s.metrics), append(s.metrics, m)
		}
	}
	s.dropRepeats()
	s.findDifference()
	s.findBroad()
	return nil
}

// dropRepeats reads "free cash flow (FCF)" as one metric.
func (s *sentence) dropRepeats() {
	var kept []Metric
	for i := range s.tokens {
		t := &s.tokens[i]
		if t.role != metricRole {
			continue
		}
		m := s.metrics[t.index]
		if n := len(kept); n > 0 && kept[n-1].Name == m.Name && (t.word == "(" || s.tokens[i-1].word == "(") {
			t.role = spent
			continue
		}
		t.index, kept = len(kept), append(kept, m)
	}
	s.metrics = kept
}

// printed returns those of some keys that are the labels of facts in scope.
func (r *Reasoner) printed(ctx context.Context, entities []*library.Entity, keys []string) ([]string, error) {
	q := r.query(entities...)
	q.Terms = slices.Compact(slices.Sorted(slices.Values(keys)))
	if len(keys) == 0 || r.onlyNamed || len(q.Terms)*len(r.View.DocumentsOf(q)) > maxProbes {
		return nil, nil
	}
	return r.View.Terms(ctx, q, len(keys))
}

// narrow takes the words that are left over as a segment or a section of the sentence's one metric.
// If no fact has them all, nothing is found, so no word is ever ignored.
func (s *sentence) narrow() {
	rest := s.residue()
	if len(s.metrics) != 1 || len(rest) == 0 {
		return
	}
	for _, i := range rest {
		s.tokens[i].role = spent
	}
	s.narrowedBy = strings.Join(s.words(rest), " ")
	s.metrics[0].Within = wordsOf(s.narrowedBy)
}

// checkNarrowing refuses the words that narrow took, if they narrow nothing that any of the sentence's entities has.
func (r *Reasoner) checkNarrowing(ctx context.Context, s *sentence) error {
	if s.metrics[0].Within == nil {
		return gap(notUnderstood, "%q is not understood, and names no one segment. doc_facts lists a figure with its segments.", s.narrowedBy)
	}
	for _, e := range s.entities {
		addresses, err := r.Addresses(ctx, Slot{Entity: e, Metric: s.metrics[0]})
		if err != nil || len(addresses) > 0 {
			return err
		}
		if periods, err := r.Periods(ctx, e, s.metrics[0]); err != nil || len(periods) > 0 {
			return err
		}
	}
	if s.broad != "" && !ordinary(s.broad) {
		return gap(ambiguous, "%s", broadAdvice(s.broad))
	}
	return gap(notUnderstood, "%q is not an entity, a word of arithmetic, or a segment that has %s. Ask without it, or name the company in full or by its ticker in capitals.",
		s.narrowedBy, s.metrics[0].Name)
}

// asSegment reads a label such as "gaming revenue" as a segment and a line of the vocabulary.
func (r *Reasoner) asSegment(m Metric) (Metric, bool) {
	words := strings.Fields(m.Words)
	for i := 1; i < len(words); i++ {
		if line, known := r.View.Vocabulary.Find(strings.Join(words[i:], " ")); known {
			within := wordsOf(strings.Join(words[:i], " "))
			return Metric{Attribute: line, Within: slices.Concat(within, m.Within), Words: m.Words}, within != nil
		}
	}
	return m, false
}

// joinMetrics reads two labels that only stand side by side, as in "net sales in Europe", as one line under a heading.
func (r *Reasoner) joinMetrics(ctx context.Context, s *sentence) error {
	if len(s.metrics) != 2 {
		return nil
	}
	first := slices.IndexFunc(s.tokens, func(t token) bool { return t.role == metricRole })
	second := first + 1 + slices.IndexFunc(s.tokens[first+1:], func(t token) bool { return t.role == metricRole })
	if slices.ContainsFunc(s.tokens[first+1:second], func(t token) bool { return t.role == unknown && !joiners.Has(t.word) }) {
		return nil
	}
	for i, m := range s.metrics {
		m.Within = wordsOf(s.metrics[1-i].Words)
		found, err := r.Addresses(ctx, Slot{Entity: s.entities[0], Metric: m})
		if err != nil {
			return err
		}
		if len(found) > 0 {
			s.metrics, s.tokens[second].role = []Metric{m}, spent
			return nil
		}
	}
	return nil
}

var joiners = lazy.Words(`in of from for the within under`)

// unsaid are the words of a qualifier that nobody needs to say.
var unsaid = lazy.Words(`segment member division business region category reportable operating total of in by net`)

// wordsOf returns the words of a qualifier, or nil for none.
func wordsOf(text string) (words []string) {
	for word := range strings.FieldsSeq(vocabulary.Key(text)) {
		if !unsaid.Has(word) || word == "operating" || word == "net" {
			words = append(words, word)
		}
	}
	return words
}

// admits reports whether a fact is the one that the metric's words ask for: it has
// them all, and nothing else narrows it. Loosely, other things may.
func (m Metric) admits(f *library.Fact, loosely bool) bool {
	if len(m.Within) == 0 && !f.Narrowed() {
		return true
	}
	section := f.Section
	if heading := section[strings.LastIndex(section, ">")+1:]; f.Term == "other" && len(wordsOf(heading)) > 2*len(m.Within)+1 {
		// "Other income" is not the row Other under a long heading that happens to speak of income.
		section = ""
	}
	around := wordsOf(section + " " + f.Label + " " + strings.Join(f.Qualifiers, " "))
	if slices.ContainsFunc(m.Within, func(word string) bool { return !slices.Contains(around, word) }) {
		return false
	}
	said := slices.Concat(m.Within, wordsOf(m.Words))
	return loosely || !slices.ContainsFunc(f.Qualifiers, func(q string) bool {
		return vocabulary.Narrowed([]string{q}) && slices.ContainsFunc(wordsOf(q), func(word string) bool { return !unsaid.Has(word) && !slices.Contains(said, word) })
	})
}

func (m Metric) namesNegative() bool { return m.NegativeAs(m.Words) }

func (m Metric) String() string {
	if len(m.Within) == 0 {
		return m.Name
	}
	return m.Name + " (" + strings.Join(m.Within, " ") + ")"
}

// metricOf returns the metric of an attribute's name or alias, narrowed by a qualifier.
func (r *Reasoner) metricOf(attribute, qualifier string) Metric {
	a, known := r.View.Vocabulary.Find(attribute)
	m := Metric{Attribute: a, Within: wordsOf(qualifier), Words: strings.ToLower(attribute)}
	if known && a.Name != attribute && r.View.Vocabulary.Renamed(vocabulary.Key(attribute)) == "" {
		m.Printed = vocabulary.Line(attribute)
	}
	return m
}
