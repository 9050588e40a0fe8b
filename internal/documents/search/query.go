package search

import (
	"cmp"
	"slices"
	"strings"

	"assay/internal/documents/library"
	"assay/internal/documents/vocabulary"
	"assay/internal/extract"
	"assay/internal/platform/lazy"
)

// maxTerms bounds the stems of a query that are looked up, weightiest first.
const maxTerms = 24

// query is what a search looks for.
type query struct {
	terms []term
	// pairs are stems that stand next to each other in the query.
	pairs map[[2]string]bool
	// statements holds how strongly the query points at each primary statement.
	statements map[extract.Statement]float64
	// overview is true for a query about what the company is, which a report says at its start.
	overview bool
	// entities are those that it names.
	entities []*library.Entity
	stems    stemmer
}

type term struct {
	stem   string
	weight float64
	// typed is true for a word of the query itself, and required for one in quotation marks.
	typed, required bool
}

// What a stem weighs, beside a word that the query is about.
const (
	faintWeight   = 0.15
	relatedWeight = 0.45
)

var (
	// aside matches the sentences and clauses with which people say how they want an answer, and not what about.
	aside = lazy.Regexp(`(?i)(?:^|[.?]\s+)(?:if\b|answer in|round\b|give a response|respond\b|assume\b|assuming\b|please\b|provide a response|we (?:want|need) to)[^.?]*`)
	// faint are the words of a question that say little of where its answer is.
	faint = lazy.Words(`amount answer according available based between calculate change compare compared company companies conclusion data define defined describe
		detail details directly drawing during end explain figure fiscal following fy give here information like list main major many mention mentioned much name
		need one only outlined primarily primary provided question report reported show shown state stated tell through total usd million millions billion billions
		use using value year years yes important key`)
	yearLike = lazy.Regexp(`^(?:fy|cy)?((?:19|20)\d\d)(?:q\d)?$`)
	quoted   = lazy.Regexp(`"([^"]+)"`)
	overview = lazy.Regexp(`(?i)\boperates? in\b|\bindustry\b|line of business|business model|products? (?:and|or) services|what does \w+ (?:do|sell|make)\b|(?:primary|main|major) customers`)
	// narrative matches a question whose answer is in management's words, and not in a statement's figures.
	narrative = lazy.Regexp(`(?i)\b(?:why|drove|driv\w+|reasons?|caus\w+|factors?|forecast\w*|expect\w*|guidance|outlook|polic(?:y|ies)|risks?|segments?|categor(?:y|ies)|regions?|recogni\w+)\b`)
)

var statementNames = map[extract.Statement]lazy.Pattern{
	extract.Income:        lazy.Regexp(`(?i)\bincome statements?|statements? of (?:income|operations|earnings)|\bp&l|profit and loss`),
	extract.Balance:       lazy.Regexp(`(?i)\bbalance sheets?|statements? of financial (?:position|condition)`),
	extract.CashFlow:      lazy.Regexp(`(?i)\bcash ?flows? statements?|statements? of cash ?flows?`),
	extract.Equity:        lazy.Regexp(`(?i)\bstatements? of (?:changes in )?(?:\w+holders.? )?equity`),
	extract.Comprehensive: lazy.Regexp(`(?i)\bstatements? of comprehensive`),
}

// maxPhraseWords bounds the name of an attribute or an entity in a query.
const maxPhraseWords = 6

// parseQuery reads a query. It adds the words in which filings say what people ask, and the statements that hold the lines that it names.
func parseQuery(view *library.View, text string) *query {
	q := &query{pairs: map[[2]string]bool{}, statements: map[extract.Statement]float64{}, stems: stemmer{}}
	for statement, name := range statementNames {
		if name().MatchString(text) {
			q.statements[statement] = 1
		}
	}
	if core := aside().ReplaceAllString(text, ". "); strings.ContainsFunc(core, isWordRune) {
		text = core
	}
	var typed []string
	for _, word := range words(text) {
		typed = append(typed, word)
	}
	q.overview = overview().MatchString(text)
	pull, named := 1.0, len(q.statements) > 0
	if narrative().MatchString(text) {
		pull = 0.25
	}
	lesser := make([]bool, len(typed))
	for i := 0; i < len(typed); i++ {
		for j := min(i+maxPhraseWords, len(typed)); j > i; j-- {
			phrase := strings.Join(typed[i:j], " ")
			if a := view.Vocabulary.ByKey(vocabulary.Key(phrase), ""); a != nil && !stopWords.Has(strings.ToLower(typed[j-1])) {
				related, statements := view.Vocabulary.Related(a)
				for _, statement := range statements {
					if !named {
						q.statements[statement] = pull
					}
				}
				q.addAll(strings.Join(related, " "), relatedWeight/2)
				i = j - 1
				break
			}
			if found := entityNamed(view, phrase); found != nil && !stopWords.Has(strings.ToLower(typed[i])) {
				// A company's name is on every page of its filings.
				q.entities = append(q.entities, found...)
				copy(lesser[i:j], slices.Repeat([]bool{true}, j-i))
				i = j - 1
				break
			}
		}
	}
	previous := ""
	for i, word := range typed {
		weight, lower := 1.0, strings.ToLower(word)
		if m := yearLike().FindStringSubmatch(lower); m != nil {
			word, weight = m[1], 2*faintWeight
		} else if faint.Has(lower) || lesser[i] {
			weight = faintWeight
		}
		if stem := q.stems.of(word); stem != "" {
			q.add(term{stem: stem, weight: weight, typed: true})
			q.pairs[[2]string{previous, stem}], previous = !lesser[i], stem
		}
	}
	for _, sense := range thesaurus {
		if sense.asked().MatchString(text) {
			q.addAll(sense.written, relatedWeight)
			for _, statement := range sense.statements {
				q.statements[statement] = max(q.statements[statement], pull)
			}
		}
	}
	for _, m := range quoted().FindAllStringSubmatch(text, -1) {
		for _, word := range words(m[1]) {
			if stem := q.stems.of(word); stem != "" {
				q.add(term{stem: stem, weight: 1, typed: true, required: true})
			}
		}
	}
	slices.SortStableFunc(q.terms, func(a, b term) int { return cmp.Compare(b.weight, a.weight) })
	q.terms = q.terms[:min(len(q.terms), maxTerms)]
	return q
}

func entityNamed(view *library.View, phrase string) []*library.Entity {
	found := view.ByName(phrase)
	if found == nil && phrase == strings.ToUpper(phrase) {
		found = view.ByTicker(phrase)
	}
	if found == nil && phrase[0] < 'a' {
		found = view.ByStart(phrase)
	}
	return found
}

func (q *query) addAll(text string, weight float64) {
	for _, word := range words(text) {
		if stem := q.stems.of(word); stem != "" && !faint.Has(word) && word != "net" {
			q.add(term{stem: stem, weight: weight})
		}
	}
}

func (q *query) add(t term) {
	i := slices.IndexFunc(q.terms, func(other term) bool { return other.stem == t.stem })
	if i < 0 {
		q.terms = append(q.terms, t)
		return
	}
	held := &q.terms[i]
	held.weight, held.typed, held.required = max(held.weight, t.weight), held.typed || t.typed, held.required || t.required
}
