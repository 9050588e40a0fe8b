package search

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"assay/internal/documents/library"
)

const (
	// saturation and lengthEffect are BM25's k1 and b.
	saturation, lengthEffect = 1.4, 0.6
	// statementPull is what a statement's page gains, as a share of the best score, from a query that points straight at it.
	statementPull = 0.9
	// otherEntity scales the pages of companies other than those that the query names.
	otherEntity = 0.3
	// reread is how many of the best pages are opened and ranked again by their passages.
	reread = 24
)

// hit is a page that matches.
type hit struct {
	document *library.Document
	page     int
	score    float64
}

func bestFirst(a, b hit) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.document.Seq, a.document.Seq), a.page-b.page)
}

// ranking is a search of some documents.
type ranking struct {
	*query
	reader *library.Reader
	// rarity holds each stem's weight in these documents.
	rarity map[string]float64
	hits   []hit
}

// rank scores every page of some documents that has a word of the query. All its statistics are of those documents.
func rank(ctx context.Context, view *library.View, reader *library.Reader, documents []*library.Document, q *query) (*ranking, error) {
	r := &ranking{query: q, reader: reader, rarity: map[string]float64{}}
	// The pages are numbered through the documents, and starts holds where each document begins.
	starts, pages, length := map[int64]int{}, 0, 0
	var lengths []int
	for _, d := range documents {
		starts[d.Seq], pages = pages, pages+len(d.Pages)
		for _, page := range d.Pages {
			lengths, length = append(lengths, page.Words), length+page.Words
		}
	}
	if length == 0 {
		return r, nil
	}
	mean, scores, needs, has := float64(length)/float64(pages), make([]float64, pages), 0, make([]int, pages)
	// A faint word ranks pages, but makes none a match unless the query has no other.
	matched := make([]bool, pages)
	strong := slices.ContainsFunc(q.terms, func(t term) bool { return t.typed && t.weight == 1 })
	for _, t := range q.terms {
		var found [len(frequencies)][]int
		count := 0
		for digit := range frequencies {
			keys, err := view.PagesWith(ctx, indexWord(view.Workspace, t.stem)+strconv.Itoa(digit), documents[0], documents[len(documents)-1])
			if err != nil {
				return nil, err
			}
			for _, key := range keys {
				seq, page := library.SplitKey(key)
				if start, ours := starts[seq]; ours {
					found[digit] = append(found[digit], start+page-1)
				}
			}
			count += len(found[digit])
		}
		r.rarity[t.stem] = t.weight * math.Log(1+(float64(pages-count)+0.5)/(float64(count)+0.5))
		if t.required {
			needs++
		}
		for digit, frequency := range frequencies {
			for _, i := range found[digit] {
				scores[i] += r.rarity[t.stem] * frequency / (frequency + saturation*(1-lengthEffect+lengthEffect*float64(lengths[i])/mean))
				if matched[i] = matched[i] || !strong || t.weight > 2*faintWeight || !t.typed; t.required {
					has[i]++
				}
			}
		}
	}
	top := slices.Max(scores)
	for _, d := range documents {
		factor := 1.0
		if q.entities != nil && !slices.ContainsFunc(q.entities, func(e *library.Entity) bool { return slices.Contains(e.Documents, d) }) {
			factor = otherEntity
		}
		for page, about := range d.Pages {
			if i := starts[d.Seq] + page; matched[i] && has[i] == needs {
				pull := 0.0
				for _, statement := range about.Statements {
					pull = max(pull, q.statements[statement])
				}
				r.hits = append(r.hits, hit{d, page + 1, factor * (scores[i] + statementPull*pull*top)})
			}
		}
	}
	slices.SortFunc(r.hits, bestFirst)
	// Words that stand together say more than words scattered over a page. The gain is never negative, so these stay ahead of the rest.
	best := r.hits[:min(len(r.hits), reread)]
	for i := range best {
		passages, err := reader.Passages(ctx, best[i].document, best[i].page)
		if err != nil {
			return nil, err
		}
		_, closeness := r.bestPassage(passages)
		best[i].score += closeness * passageWeight
	}
	slices.SortFunc(best, bestFirst)
	return r, nil
}

// What a page gains from its best passage, and a passage from two words in the query's order.
const passageWeight, pairWeight = 0.3, 0.5

// bestPassage returns the place of the passage that has most of the query, and how much.
func (r *ranking) bestPassage(passages []library.Passage) (best int, most float64) {
	var seen []string
	var paired [][2]string
	for i, passage := range passages {
		score, previous := 0.0, ""
		seen, paired = seen[:0], paired[:0]
		for _, word := range words(passage.Text) {
			stem := r.stems.of(word)
			if stem == "" {
				continue
			}
			if rarity := r.rarity[stem]; rarity > 0 {
				if !slices.Contains(seen, stem) {
					seen, score = append(seen, stem), score+rarity
				}
				if pair := [2]string{previous, stem}; r.pairs[pair] && previous != "" && !slices.Contains(paired, pair) {
					paired, score = append(paired, pair), score+pairWeight*(rarity+r.rarity[previous])
				}
			}
			previous = stem
		}
		if score > most {
			best, most = i, score
		}
	}
	return best, most
}

// snippetBytes bounds a snippet.
const snippetBytes = 420

// snippet returns the part of a passage around its rarest word of the query.
func (r *ranking) snippet(text string) string {
	at, rarest := 0, 0.0
	for offset, word := range words(text) {
		if rarity := r.rarity[r.stems.of(word)]; rarity > rarest {
			at, rarest = offset, rarity
		}
	}
	return excerpt(text, at)
}

// excerpt returns up to snippetBytes of a text around an offset, cut at spaces.
func excerpt(text string, at int) string {
	if len(text) <= snippetBytes {
		return text
	}
	from := max(0, min(at-snippetBytes/3, len(text)-snippetBytes))
	part, before, after := text[from:from+snippetBytes], "", ""
	if from > 0 {
		part, before = part[strings.IndexByte(part[:snippetBytes/4], ' ')+1:], "…"
	}
	if from+snippetBytes < len(text) {
		part, after = part[:max(strings.LastIndexByte(part, ' '), len(part)-maxWordBytes)], "…"
	}
	return before + strings.ToValidUTF8(part, "") + after
}
