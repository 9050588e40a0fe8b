package extract

import (
	"strings"
	"sync"
	"unicode/utf8"

	"assay/internal/platform/lazy"
)

// traits are what the words of a label, a heading or a caption suggest.
type traits uint64

func (t traits) any(of traits) bool { return t&of != 0 }

// wordsOf returns a text's words in lower case, with a space before and after each.
// Per cent and currency signs count as words, and an apostrophe is dropped.
func wordsOf(text string) string {
	words := make([]byte, 1, len(text)+2)
	words[0] = ' '
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case (c|0x20)-'a' < 26:
			words = append(words, c|0x20)
		case c-'0' <= 9:
			words = append(words, c)
		case c == '\'':
		case strings.HasPrefix(text[i:], "’"):
			i += len("’") - 1
		case c >= 0xc3 && c != 0xe2:
			_, size := utf8.DecodeRuneInString(text[i:])
			words, i = append(words, text[i:i+size]...), i+size-1
		default:
			if words[len(words)-1] != ' ' {
				words = append(words, ' ')
			}
			if c == '%' || c == '$' {
				words = append(words, c, ' ')
			}
		}
	}
	if words[len(words)-1] != ' ' {
		words = append(words, ' ')
	}
	return string(words)
}

// term is words to look for, with the space after them unless they may run on.
type term struct {
	words       string
	first, last bool
	traits      traits
}

// lexicon returns terms by their first two bytes. Like a lazy.Set, it is built on first use.
type lexicon func() map[uint16][]term

// newLexicon reads lists of terms parted by commas. A term may end in * to match
// longer words, start with ^ to match only at the start, or end in ! to match only at the end.
func newLexicon(lists map[traits]string) lexicon {
	return sync.OnceValue(func() map[uint16][]term { return indexTerms(lists) })
}

func indexTerms(lists map[traits]string) map[uint16][]term {
	l := map[uint16][]term{}
	for t, list := range lists {
		for words := range strings.SplitSeq(list, ",") {
			entry := term{traits: t}
			words, entry.first = strings.CutPrefix(strings.TrimSpace(words), "^")
			words, entry.last = strings.CutSuffix(words, "!")
			entry.words = strings.TrimSuffix(words+" ", "* ")
			key := uint16(entry.words[0])<<8 | uint16(entry.words[1])
			l[key] = append(l[key], entry)
		}
	}
	return l
}

// of returns the traits of the terms in some words from wordsOf.
func (l lexicon) of(words string) (found traits) {
	terms := l()
	for at := 1; at+1 < len(words); at += strings.IndexByte(words[at:], ' ') + 1 {
		rest := words[at:]
		for _, t := range terms[uint16(rest[0])<<8|uint16(rest[1])] {
			if strings.HasPrefix(rest, t.words) && (!t.first || at == 1) && (!t.last || len(rest) == len(t.words)) {
				found |= t.traits
			}
		}
	}
	return found
}

// only reports whether each of some words is in a set.
func only(words string, set lazy.Set) bool {
	for word := range strings.FieldsSeq(words) {
		if !set.Has(word) {
			return false
		}
	}
	return true
}

// filler are the words that can stand around a period without adding to it.
var filler = lazy.Words(`for the of as at on in and to from ended ending end period periods fiscal financial calendar year years quarter quarters
	months month weeks date unaudited audited actual actuals continued full a during or $`)

// stubWords are the words that head a column of labels without saying anything of them.
var stubWords = lazy.Words("category description metric metrics item items line name account accounts measure particulars label note notes")

func onlyFiller(words string) bool { return only(words, filler) }
