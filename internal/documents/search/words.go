package search

import (
	"hash/fnv"
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/text/unicode/norm"

	"assay/internal/extract"
	"assay/internal/platform/lazy"
)

// The index holds one word for each stem on a page: a hash of the stem and the workspace, and a
// digit for how often the page has it. That is all that BM25 needs, so ranking is done here from
// the caller's own documents, and never by the database, whose statistics cover everyone's.

// frequencies holds the count that each digit stands for.
var frequencies = [...]float64{1, 2, 3.4, 6, 14}

func bucket(count int) int {
	switch {
	case count <= 2:
		return count - 1
	case count <= 4:
		return 2
	case count <= 8:
		return 3
	}
	return 4
}

func indexWord(workspace, stem string) string {
	hash := fnv.New64a()
	hash.Write([]byte(workspace + " " + stem))
	return "w" + strconv.FormatUint(hash.Sum64()>>13, 36)
}

// maxWordBytes bounds a word. Anything longer is not one that people search for.
const maxWordBytes = 40

// words yields a text's words with their offsets. Marks inside one are kept, as in AT&T, 10-K and 1,250.5.
func words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start, previous := -1, rune(0)
		for i, r := range text {
			inWord := isWordRune(r)
			if !inWord && start >= 0 {
				next, _ := utf8.DecodeRuneInString(text[i+utf8.RuneLen(r):])
				digits := unicode.IsDigit(previous)
				inWord = r == '&' && unicode.IsLetter(next) || (r == ',' || r == '.') && digits && unicode.IsDigit(next) ||
					r == '-' && digits && strings.ContainsRune("KQFkqf", next)
			}
			switch {
			case inWord && start < 0:
				start = i
			case !inWord && start >= 0:
				if !yield(start, text[start:i]) {
					return
				}
				start = -1
			}
			previous = r
		}
		if start >= 0 {
			yield(start, text[start:])
		}
	}
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return r != utf8.RuneError && unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

// stemmer remembers the stems of words.
type stemmer map[string]string

// knownStems spares the next document the stemming of the words that all have.
var knownStems, _ = lru.New[string, string](1 << 15) // It refuses only a size below 1.

// of returns a word's stem, or "" for a word that is not searched.
func (s stemmer) of(word string) string {
	stem, known := s[word]
	if known {
		return stem
	}
	if stem, known = knownStems.Get(word); known {
		s[word] = stem
		return stem
	}
	switch lower := strings.ToLower(norm.NFC.String(word)); {
	case stopWords.Has(lower) || len(word) > maxWordBytes:
	case word[0] <= '9':
		// Numbers of a digit or two are on every page.
		if stem = numberMarks.Replace(lower); len(stem) < 3 && stem[len(stem)-1] <= '9' {
			stem = ""
		}
	default:
		env := snowballstem.NewEnv(lower)
		english.Stem(env)
		stem = env.Current()
		knownStems.Add(strings.Clone(word), strings.Clone(stem))
	}
	s[word] = stem
	return stem
}

var numberMarks = strings.NewReplacer(",", "", "-", "")

var stopWords = lazy.Words(`a about an and any are as at be been by can could did do does for from had has have how i if in into is it its me my of on or
	our s such t than that the their them then there these they this those to was we were what when which who will with would you your`)

// headingWeight is how many times a word in a heading counts.
const headingWeight = 3

// maxRemembered bounds the words whose stems are kept from page to page. In a long table nearly every number is a new one.
const maxRemembered = 50_000

// Words returns each page's words for the index, and how many it has.
func Words(workspace string, pages []extract.Page) (indexed []string, lengths []int) {
	type term struct {
		word  string
		count int
	}
	stems, byWord, byStem := stemmer{}, map[string]*term{}, map[string]*term{}
	indexed, lengths = make([]string, len(pages)), make([]int, len(pages))
	var onPage []*term
	for i := range pages {
		if len(byWord) > maxRemembered {
			stems, byWord, byStem = stemmer{}, map[string]*term{}, map[string]*term{}
		}
		for j := range pages[i].Passages {
			passage := &pages[i].Passages[j]
			for _, word := range words(passage.Text) {
				t, known := byWord[word]
				if !known {
					if stem := stems.of(word); stem != "" {
						if byStem[stem] == nil {
							byStem[stem] = &term{word: indexWord(workspace, stem)}
						}
						t = byStem[stem]
					}
					byWord[word] = t
				}
				if t == nil {
					continue
				}
				if t.count == 0 {
					onPage = append(onPage, t)
				}
				if t.count, lengths[i] = t.count+1, lengths[i]+1; passage.Heading {
					t.count += headingWeight - 1
				}
			}
		}
		var text strings.Builder
		for _, t := range onPage {
			text.WriteString(t.word)
			text.WriteByte(byte('0' + bucket(t.count)))
			text.WriteByte(' ')
			t.count = 0
		}
		indexed[i], onPage = text.String(), onPage[:0]
	}
	return indexed, lengths
}
