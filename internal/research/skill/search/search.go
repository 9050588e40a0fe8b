// Package search ranks short documents for a question, by BM25 over weighted fields.
package search

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// Field is some of a document's text. A word in it counts Weight times.
type Field struct {
	Texts  []string
	Weight float64
}

// Hit is a document, by its place among those indexed, and how well it matches.
type Hit struct {
	Document int
	Score    float64
}

// Index is an immutable index.
type Index struct {
	size int
	// postings holds, for each term, its score in every document that has it.
	postings map[string][]Hit
}

const (
	// saturation and lengthEffect are BM25's k1 and b. Length counts for little, so that a rich manifest is not punished.
	saturation, lengthEffect = 2.0, 0.4
	// pairWeight is what two words in a row count for, beside each alone.
	pairWeight = 0.45
)

// New indexes documents.
func New(documents [][]Field) *Index {
	index := &Index{size: len(documents), postings: map[string][]Hit{}}
	lengths, mean := make([]float64, len(documents)), 0.0
	stems := map[string]string{}
	for i, fields := range documents {
		counts := map[string]float64{}
		for _, field := range fields {
			for _, text := range field.Texts {
				for _, term := range terms(text, stems) {
					counts[term] += field.Weight
					lengths[i] += field.Weight
				}
			}
		}
		mean += lengths[i] / float64(len(documents))
		for term, count := range counts {
			index.postings[term] = append(index.postings[term], Hit{i, count})
		}
	}
	for term, hits := range index.postings {
		rarity := math.Log(1 + (float64(len(documents)-len(hits))+0.5)/(float64(len(hits))+0.5))
		if strings.Contains(term, " ") {
			rarity *= pairWeight
		}
		for i, hit := range hits {
			hits[i].Score = rarity * hit.Score / (hit.Score + saturation*(1-lengthEffect+lengthEffect*lengths[hit.Document]/mean))
		}
	}
	return index
}

// Search returns the documents that share a word with the query, best first.
func (x *Index) Search(query string) []Hit {
	scores := make([]float64, x.size)
	for _, term := range slices.Compact(slices.Sorted(slices.Values(terms(query, map[string]string{})))) {
		for _, hit := range x.postings[term] {
			scores[hit.Document] += hit.Score
		}
	}
	var hits []Hit
	for i, score := range scores {
		if score > 0 {
			hits = append(hits, Hit{i, score})
		}
	}
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Document-b.Document) })
	return hits
}

// joiners are dropped from inside words, so that 10-K, S&P and P/E stay whole.
var joiners = strings.NewReplacer("'s ", " ", "’s ", " ", "'", "", "’", "", "&", "", "p/e", "pe", "10-", "10", "8-k", "8k", "13-", "13", "n-port", "nport")

// terms returns the stems of a text's words, and each pair of neighbours.
func terms(text string, stems map[string]string) []string {
	var out []string
	previous := ""
	for word := range strings.FieldsFuncSeq(joiners.Replace(strings.ToLower(text)+" "), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if stopWords[word] {
			continue
		}
		stem, known := stems[word]
		if !known {
			env := snowballstem.NewEnv(word)
			english.Stem(env)
			stem = env.Current()
			stems[word] = stem
		}
		if out = append(out, stem); previous != "" {
			out = append(out, previous+" "+stem)
		}
		previous = stem
	}
	return out
}

var stopWords = func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`a about am an and any are as at be been being by can could did do does for from get give had has have
		he her his i if im in into is it its just let like me my need of on or our please pull s she should show so some tell than that the their
		them there these they this those to was we were what whats which will with would you your want find see look`) {
		words[word] = true
	}
	return words
}()
