package search

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"assay/internal/documents/library"
)

const (
	// saturation and lengthEffect are BM25's k1 and b.
	saturation, lengthEffect = 1.4, 0.6
	// statementPull is what a statement's page gains, as a share of the best score, from a query that points straight at it.
	statementPull = 0.9
	// overviewPull is that share for a page in the first overviewPart of its document.
	overviewPull, overviewPart = 0.35, 14
	// otherEntity scales the pages of companies other than those that the query names.
	otherEntity = 0.3
	// reread is how many of the best pages are opened and ranked again by their passages.
	reread = 24
	// manyPages is more than a few filings have, and maxLookUps bounds the connections that one search takes.
	manyPages, maxLookUps = 5000, 4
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
	// rarity holds each stem's weight in these documents.
	rarity map[string]float64
	// hits are the best of the total pages that match.
	hits  []hit
	total int
}

// shelf numbers the pages of some documents through.
type shelf struct {
	documents []*library.Document
	// starts holds the number of each document's first page, by its Seq.
	starts map[int64]int
	// norms holds BM25's allowance for each page's length.
	norms []float64
}

func newShelf(documents []*library.Document) *shelf {
	s, words := &shelf{documents: documents, starts: make(map[int64]int, len(documents))}, 0
	for _, d := range documents {
		s.starts[d.Seq] = len(s.norms)
		for i := range d.Pages {
			s.norms, words = append(s.norms, float64(d.Pages[i].Words)), words+d.Pages[i].Words
		}
	}
	mean := float64(max(words, 1)) / float64(len(s.norms))
	for i, length := range s.norms {
		s.norms[i] = saturation * (1 - lengthEffect + lengthEffect*length/mean)
	}
	return s
}

// postings holds the pages that have a stem, by how often.
type postings [len(frequencies)][]int

// lookUp returns the postings of each term on the shelf.
func (s *shelf) lookUp(ctx context.Context, view *library.View, terms []term) ([]postings, error) {
	found := make([]postings, len(terms))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxLookUps))
	for i, t := range terms {
		group.Go(func() error {
			words := make([]string, len(frequencies))
			for digit := range words {
				words[digit] = indexWord(view.Workspace, t.stem) + strconv.Itoa(digit)
			}
			keys, err := view.PagesWith(ctx, words, s.documents[0], s.documents[len(s.documents)-1])
			for digit := range keys {
				found[i][digit] = s.numbers(keys[digit])
			}
			return err
		})
	}
	return found, group.Wait()
}

// numbers returns the numbers on the shelf of those pages that are on it.
func (s *shelf) numbers(keys []int64) []int {
	pages, last, start, ours := make([]int, 0, len(keys)), int64(0), 0, false
	for _, key := range keys {
		seq, page := library.SplitKey(key)
		if seq != last {
			last = seq
			start, ours = s.starts[seq]
		}
		if ours {
			pages = append(pages, start+page-1)
		}
	}
	return pages
}

// rank scores every page of some documents that has a word of the query, and keeps at least the best so many.
// All its statistics are of those documents.
func rank(ctx context.Context, view *library.View, reader *library.Reader, documents []*library.Document, q *query, wanted int) (*ranking, error) {
	r, s := &ranking{query: q, rarity: map[string]float64{}}, newShelf(documents)
	pages := len(s.norms)
	if pages == 0 {
		return r, nil
	}
	// A faint word ranks pages, but makes none a match unless the query has no other. Among many pages it is not even looked up.
	strong := slices.ContainsFunc(q.terms, func(t term) bool { return t.typed && t.weight == 1 })
	faintOnly := func(t term) bool { return strong && t.typed && t.weight <= 2*faintWeight }
	terms := slices.DeleteFunc(slices.Clone(q.terms), func(t term) bool { return pages > manyPages && faintOnly(t) && t.weight <= faintWeight })
	found, err := s.lookUp(ctx, view, terms)
	if err != nil {
		return nil, err
	}
	scores, matched, has, needs := make([]float64, pages), make([]bool, pages), make([]uint8, pages), uint8(0)
	for n, t := range terms {
		count, matches, required := 0, !faintOnly(t), uint8(0)
		for _, list := range found[n] {
			count += len(list)
		}
		rarity := t.weight * math.Log(1+(float64(pages-count)+0.5)/(float64(count)+0.5))
		if r.rarity[t.stem] = rarity; t.required {
			required, needs = 1, needs+1
		}
		for digit, frequency := range frequencies {
			for _, i := range found[n][digit] {
				scores[i] += rarity * frequency / (frequency + s.norms[i])
				matched[i], has[i] = matched[i] || matches, has[i]+required
			}
		}
	}
	top, wanted := slices.Max(scores), max(wanted, reread)
	for _, d := range documents {
		factor, start := 1.0, s.starts[d.Seq]
		if q.entities != nil && !slices.ContainsFunc(q.entities, func(e *library.Entity) bool { return slices.Contains(e.Documents, d) }) {
			factor = otherEntity
		}
		for page := range d.Pages {
			if i := start + page; matched[i] && has[i] == needs {
				pull := 0.0
				if q.overview && page*overviewPart < len(d.Pages) {
					pull = overviewPull
				}
				for _, statement := range d.Pages[page].Statements {
					pull = max(pull, q.statements[statement])
				}
				r.add(hit{d, page + 1, factor * (scores[i] + statementPull*pull*top)}, wanted)
			}
		}
	}
	slices.SortFunc(r.hits, bestFirst)
	return r, r.rerank(ctx, reader)
}

// add counts a hit, and keeps it unless so many better ones are known.
func (r *ranking) add(h hit, wanted int) {
	if r.total++; r.total > 2*wanted && h.score < r.hits[wanted-1].score {
		return
	}
	if r.hits = append(r.hits, h); len(r.hits) == 2*wanted {
		slices.SortFunc(r.hits, bestFirst)
		r.hits = r.hits[:wanted]
	}
}

// rerank opens the best pages, since words that stand together say more than words scattered over
// a page. The gain is never negative, so these stay ahead of the rest.
func (r *ranking) rerank(ctx context.Context, reader *library.Reader) error {
	best := r.hits[:min(len(r.hits), reread)]
	for i := range best {
		passages, err := reader.Passages(ctx, best[i].document, best[i].page)
		if err != nil {
			return err
		}
		_, closeness := r.bestPassage(passages)
		best[i].score += closeness * passageWeight
	}
	slices.SortFunc(best, bestFirst)
	return nil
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
