package reason

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"assay/internal/documents/library"
	"assay/internal/documents/vocabulary"
	"assay/internal/extract/amount"
	"assay/internal/extract/period"
	"assay/internal/platform/lazy"
)

// role is what a word of a sentence has been found to be.
type role uint8

const (
	unknown role = iota
	// spent is a word that has been read, and adds nothing more.
	spent
	// The rest mark the first word of a phrase, whose others are spent.
	entityRole
	periodRole
	metricRole
	amountRole
)

type token struct {
	// word is in lower case and singular.
	word     string
	from, to int
	role     role
	// index is its phrase's place among the sentence's periods, metrics or amounts.
	index int
}

// sentence is a question or a claim. It is understood only if every word is accounted for.
type sentence struct {
	text     string
	tokens   []token
	entities []*library.Entity
	periods  []When
	metrics  []Metric
	amounts  []amount.Amount
	// years is the count in a phrase such as "3 year average", and yearly is true after "year over year".
	years  int
	yearly bool
	// broad is one of broadWords, and narrowedBy the words that were left over and taken for a segment.
	broad, narrowedBy string
	// doubt is the first reason why the sentence cannot be read for sure.
	doubt string
}

var tokenPattern = lazy.Regexp(`[\pL\pN]+(?:[&'’.][\pL\pN]+)*|[%+*/()\[\]×÷−<>≤≥≠]|\s-\s`)

func newSentence(text string) *sentence {
	text = norm.NFC.String(text)
	s := &sentence{text: text}
	for _, at := range tokenPattern().FindAllStringIndex(text, -1) {
		word := strings.ToLower(strings.TrimSpace(text[at[0]:at[1]]))
		if text[at[0]:at[1]] == "IT" {
			// In capitals it is a line of business.
			word = "i.t"
		}
		word = strings.TrimSuffix(strings.TrimSuffix(word, "'s"), "’s")
		s.tokens = append(s.tokens, token{word: vocabulary.Singular(word), from: at[0], to: at[1]})
	}
	s.spend(courtesies)
	return s
}

func (s *sentence) doubts(reason string) {
	if s.doubt == "" {
		s.doubt = reason
	}
}

// take gives a role to the unread words that overlap some bytes, and reports whether there were any.
func (s *sentence) take(from, to int, r role, index int) (found bool) {
	for i := range s.tokens {
		if t := &s.tokens[i]; t.from < to && t.to > from && t.role == unknown {
			t.role, t.index, r, found = r, index, spent, true
		}
	}
	return found
}

// unread returns the text with all that has been read blanked out, so that its offsets stay.
func (s *sentence) unread() string {
	text := []byte(s.text)
	for _, t := range s.tokens {
		if t.role != unknown {
			copy(text[t.from:t.to], strings.Repeat(" ", t.to-t.from))
		}
	}
	return string(text)
}

// spend marks the unread matches of a pattern as read, and returns the submatches of the last.
func (s *sentence) spend(pattern lazy.Pattern) (last []string) {
	text := s.unread()
	for _, at := range pattern().FindAllStringIndex(text, -1) {
		s.take(at[0], at[1], spent, 0)
		last = pattern().FindStringSubmatch(text[at[0]:at[1]])
	}
	return last
}

// phrase returns the text of the words from i up to j, if none has been read.
func (s *sentence) phrase(i, j int) (string, bool) {
	if j > len(s.tokens) || slices.ContainsFunc(s.tokens[i:j], func(t token) bool { return t.role != unknown }) {
		return "", false
	}
	return s.text[s.tokens[i].from:s.tokens[j-1].to], true
}

const maxNameWords = 7

var formerly = lazy.Regexp(`\p{Lu}\pL+(?:['’]s)? (\()formerly (?:known as )?([^)]+)\)`)

// findEntities reads the names and tickers of a view's entities.
func (s *sentence) findEntities(v *library.View) {
	// Of a name and a former one, the one that no document has is dropped.
	if at := formerly().FindStringSubmatchIndex(s.text); at != nil && v.Resolve(s.text[at[4]:at[5]]) != nil {
		s.take(at[0], at[4], spent, 0)
	} else if at != nil {
		s.take(at[2], at[1], spent, 0)
	}
	for i := range s.tokens {
		for j := min(i+maxNameWords, len(s.tokens)); j > i; j-- {
			text, free := s.phrase(i, j)
			if first, last := s.tokens[i].word, s.tokens[j-1].word; !free || isMark(first) || isMark(last) || last == "and" {
				continue
			}
			if v.Vocabulary.ByKey(vocabulary.Key(text), "") != nil {
				break
			}
			plain := !slices.ContainsFunc(s.tokens[i:j], func(t token) bool { return !ordinary(t.word) })
			found := v.ByName(text)
			if bare := strings.TrimSuffix(strings.TrimSuffix(text, "'s"), "’s"); found == nil && j == i+1 && bare == strings.ToUpper(bare) {
				found = v.ByTicker(bare)
			}
			if found == nil && text[0] < 'a' {
				found = v.ByStart(text)
			}
			if plain || found == nil {
				continue
			}
			if len(found) > 1 {
				s.doubts(strconv.Quote(text) + " can be more than one entity; give its full name or ticker.")
			}
			if s.take(s.tokens[i].from, s.tokens[j-1].to, entityRole, 0); !slices.Contains(s.entities, found[0]) {
				s.entities = append(s.entities, found[0])
			}
			break
		}
	}
}

var (
	spanOfYears = lazy.Regexp(`(?i)\b(?:(?:last|past) )?(\d|two|three|four|five)[- ]years?(?: period)?\b`)
	yearOnYear  = lazy.Regexp(`(?i)\byear[- ](?:over|on)[- ]year\b|\byoy\b|\b(?:from|versus|vs\.?|compared (?:to|with)|over) (?:the (?:prior|previous) year|last year|a year (?:ago|earlier))`)
	fromToday   = lazy.Regexp(`(?i)\b(?:last|this) (?:fiscal |financial )?(?:year|quarter)\b`)
	yearEnd     = lazy.Regexp(`(?i)\b(?:(?:fiscal|financial)[- ])?year[- ]end\b|\bfull[- ]year\b`)
	latest      = lazy.Regexp(`(?i)\b(?:latest|most recent)\b(?: reported)?(?: fiscal| financial)?(?: (year|annual|quarter))?(?:ly)?`)
	calendar    = lazy.Regexp(`(?i)\bcalendar(?: year)?\b`)
	withinMonth = lazy.Regexp(`(?i)\b(?:in|for|during) $`)
	yearRange   = lazy.Regexp(`(?i)\d\d\s*(?:-|–|to|through|until)\s*(?:fy|fiscal(?: year)?|q[1-4])?\s*\d\d`)
)

// findPeriods reads the periods.
func (s *sentence) findPeriods() {
	if m := s.spend(spanOfYears); m != nil {
		if s.years = slices.Index([]string{"", "", "two", "three", "four", "five"}, strings.ToLower(m[1])); s.years < 0 {
			s.years, _ = strconv.Atoi(m[1]) // It is a digit.
		}
	}
	s.yearly = s.spend(yearOnYear) != nil
	s.spend(yearEnd)
	if m := s.spend(fromToday); m != nil {
		s.doubts(strconv.Quote(m[0]) + ` depends on today's date; name the period, or say "latest year" or "latest quarter".`)
	}
	calendarYear := s.spend(calendar) != nil
	if m := s.spend(latest); m != nil {
		s.periods = append(s.periods, When{Latest: map[string]string{"": "any", "year": "year", "annual": "year", "quarter": "quarter"}[strings.ToLower(m[1])]})
	}
	text := s.unread()
	for _, r := range period.List(text, period.Scan(text)) {
		w, ok := whenOf(r)
		switch {
		case ok:
			w.Calendar = calendarYear && w.Part() == "FY"
			if calendarYear && !w.Calendar {
				s.doubts("Only a whole year can be given by the calendar.")
			}
			if w.Month != "" && w.Months == 0 && withinMonth().MatchString(text[:r.From]) {
				w.Months = 1
			}
			s.take(r.From, r.To, periodRole, len(s.periods))
			s.periods = append(s.periods, w)
		case r.HasYear():
			s.doubts(strconv.Quote(text[r.From:r.To]) + " can be read as more than one period; write it as FY2023, Q1 2024 or YYYY-MM-DD.")
		}
	}
}

// periodsAt returns the periods of a phrase, which may name several.
func (s *sentence) periodsAt(t token) []When {
	end := len(s.periods)
	for _, other := range s.tokens {
		if other.role == periodRole && other.index > t.index {
			end = min(end, other.index)
		}
	}
	return s.periods[t.index:end]
}

// opener returns the word before the first period, such as "from".
func (s *sentence) opener() string {
	if first := slices.IndexFunc(s.tokens, func(t token) bool { return t.role == periodRole }); first > 0 {
		return s.tokens[first-1].word
	}
	return ""
}

// checkYearly refuses a change that is said to be a year's, between periods that are not a year apart.
func (s *sentence) checkYearly(earlier, later When) error {
	if (s.yearly || s.says("annual") || s.says("annually")) && !later.yearAfter(earlier) {
		return gap(ambiguous, "%s and %s are not a year apart. Ask for the whole change, or for the CAGR.", earlier, later)
	}
	return nil
}

// ranged reports whether the sentence's two periods are the ends of a range.
func (s *sentence) ranged() bool {
	return len(s.periods) == 2 && (s.opener() == "between" || s.years > 2 || yearRange().MatchString(s.text))
}

// findAmounts reads the numbers that are left.
func (s *sentence) findAmounts() {
	text := s.unread()
	for from := 0; ; {
		a, ok := amount.Point.Next(text, from)
		if !ok {
			return
		}
		if from = a.To; !a.Dash && s.take(a.From, a.To, amountRole, len(s.amounts)) {
			s.amounts = append(s.amounts, a)
		}
	}
}

// findDifference reads "the gap between" as a difference. The word is no operator outright, since it is also a company's name.
func (s *sentence) findDifference() {
	for i := 1; i < len(s.tokens); i++ {
		if t, next := &s.tokens[i-1], s.tokens[i].word; t.role == unknown && (t.word == "gap" || t.word == "spread") && (next == "in" || next == "between") {
			t.word = "difference"
		}
	}
}

// says reports whether the sentence has a word that is no part of a phrase.
func (s *sentence) says(word string) bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return t.role == unknown && t.word == word })
}

// residue returns the places of the words that mean something and have not been understood.
func (s *sentence) residue() (places []int) {
	for i, t := range s.tokens {
		if t.role == unknown && !ordinary(t.word) {
			places = append(places, i)
		}
	}
	return places
}

func (s *sentence) words(places []int) (words []string) {
	for _, i := range places {
		words = append(words, s.text[s.tokens[i].from:s.tokens[i].to])
	}
	return words
}

// senses returns those of the sentence's operators.
func (s *sentence) senses() []string {
	return keep(strings.Fields(s.skeleton()), func(sense string) bool { return sense != "M" && sense != "N" })
}

// skeleton returns the sentence as its operators, with M for each metric and N for each amount.
func (s *sentence) skeleton() string {
	var parts []string
	for _, t := range s.tokens {
		switch {
		case t.role == metricRole:
			parts = append(parts, "M")
		case t.role == amountRole:
			parts = append(parts, "N")
		case t.role == unknown && operators[t.word] != "":
			parts = append(parts, operators[t.word])
		}
	}
	return strings.Join(parts, " ")
}
