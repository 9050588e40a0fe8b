package library

import (
	"context"
	"database/sql"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"assay/internal/documents/vocabulary"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// Query selects facts. Each part that is set narrows it.
type Query struct {
	Entities []*Entity
	Document *Document
	Terms    []string
	Period   Period
	// Ends asks for the periods that end on some days. An empty one stands for those without dates.
	Ends []string
	// Qualifier asks for the facts that have it, and Whole for those about the whole entity.
	Qualifier string
	Whole     bool
}

// DocumentsOf returns the documents in which a query looks.
func (v *View) DocumentsOf(q Query) []*Document {
	switch {
	case q.Document != nil:
		return []*Document{q.Document}
	case q.Entities == nil:
		return v.Documents
	}
	var documents []*Document
	for _, e := range q.Entities {
		documents = append(documents, e.Documents...)
	}
	slices.SortFunc(documents, func(a, b *Document) int { return int(a.Seq - b.Seq) })
	return slices.Compact(documents)
}

func (v *View) subjectsOf(q Query) (subjects []int64) {
	switch {
	case q.Document != nil:
		for i := range q.Document.Subjects {
			if q.Entities == nil || slices.Contains(q.Entities, v.EntityOf(q.Document, i)) {
				subjects = append(subjects, q.Document.Key(i))
			}
		}
	case q.Entities == nil:
		return v.subjects
	default:
		for _, e := range q.Entities {
			subjects = append(subjects, e.subjects...)
		}
		slices.Sort(subjects)
		subjects = slices.Compact(subjects)
	}
	return subjects
}

// where returns a query's condition. The subjects in it are what confines the caller.
func (v *View) where(q Query, args *store.Args) string {
	parts := []string{store.Among(v.library.db, args, "subject", v.subjectsOf(q))}
	if q.Terms != nil {
		parts = append(parts, store.Among(v.library.db, args, "term", q.Terms))
	}
	if q.Ends != nil {
		parts = append(parts, store.Among(v.library.db, args, "period_end", q.Ends))
	}
	if q.Whole && len(q.Ends) > 0 {
		// The index has the place and not the end, so this spares it the rows of other periods.
		parts = append(parts, "place BETWEEN "+args.Add(placeOf(slices.Max(q.Ends), vocabulary.AtHome))+" AND "+args.Add(placeOf(slices.Min(q.Ends), vocabulary.InSentence)))
	} else if q.Whole {
		parts = append(parts, "place < "+strconv.Itoa(partPlace))
	}
	if q.Qualifier != "" {
		// The text holds only letters, digits, spaces and bars, none of which LIKE reads.
		parts = append(parts, "qualifiers LIKE "+args.Add("%"+qualifierText(q.Qualifier)+"%"))
	}
	switch p := q.Period; {
	case p.End != "" && p.Start != "":
		start := verb.Day(p.Start)
		parts = append(parts, "period_end = "+args.Add(p.End), "period_start BETWEEN "+args.Add(start.Add(-startSlack))+" AND "+args.Add(start.Add(startSlack)))
	case p.End != "":
		parts = append(parts, "period_end = "+args.Add(p.End))
	case p.ClosingLabel() != p.Label:
		parts = append(parts, "(period = "+args.Add(p.Label)+" OR period = "+args.Add(p.ClosingLabel())+" AND period_start = '' AND period_end <> '')")
	case p.Label != "":
		parts = append(parts, "period = "+args.Add(p.Label))
	}
	if v.AsOf != "" {
		parts = append(parts, "available_on <= "+args.Add(v.AsOf))
	}
	return strings.Join(parts, " AND ")
}

// Count returns how many facts a query selects.
func (v *View) Count(ctx context.Context, q Query) (int, error) {
	count := func() (n int, err error) {
		var args store.Args
		if err = v.library.db.QueryRow(ctx, `SELECT COUNT(*) FROM facts WHERE `+v.where(q, &args), args...).Scan(&n); err != nil {
			return 0, fmt.Errorf("count facts: %w", err)
		}
		return n, nil
	}
	if n, known := v.countWhole(q); known {
		return n, nil
	}
	if q.Entities != nil || q.Document != nil {
		return count()
	}
	// Every page of a long enumeration asks again.
	return Remember(v, fmt.Sprintf("count %#v", q), count)
}

// countWhole counts a query that selects whole documents, each of which knows how many facts it has.
func (v *View) countWhole(q Query) (n int, known bool) {
	if !reflect.DeepEqual(q, Query{Document: q.Document}) {
		return 0, false
	}
	for _, d := range v.DocumentsOf(q) {
		if n += d.Completeness.Facts; v.AsOf.Hides(d.CompleteOn) {
			return 0, false
		}
	}
	return n, true
}

// rememberedPage bounds a page whose ids a view remembers.
const rememberedPage = 200

// Page returns some of a query's facts. Those of an attribute come whole entity first and
// latest period first, and any others in the order of their documents.
func (v *View) Page(ctx context.Context, q Query, offset, limit int) ([]*Fact, error) {
	if q.Terms != nil && q.Entities == nil && q.Document == nil && !q.Whole && q.Qualifier == "" && limit <= MaxRead {
		// Most facts are of segments, and need not be sorted while those of whole entities fill the page.
		whole := q
		whole.Whole = true
		if facts, err := v.Page(ctx, whole, offset, limit); err != nil || len(facts) == limit {
			return facts, err
		}
	}
	// The sum keeps SQLite from walking every workspace's facts in order of id.
	order := ` ORDER BY id + 0`
	if q.Terms != nil {
		order = ` ORDER BY place, id`
	}
	var args store.Args
	// The ids are sorted in the index, and only the page's rows are read.
	ids := `SELECT id FROM facts WHERE ` + v.where(q, &args) + order + ` LIMIT ` + args.Add(limit) + ` OFFSET ` + args.Add(offset)
	if q.Entities != nil || q.Document != nil || limit > rememberedPage {
		return v.read(ctx, v.library.db, `id IN (`+ids+`)`+order, args...)
	}
	// Sorting every entity's facts is most of the work, and its result holds for as long as the view does.
	keys, err := Remember(v, fmt.Sprintf("page %#v %d %d", q, offset, limit), func() ([]int64, error) {
		return store.Select[int64](ctx, v.library.db, ids, args...)
	})
	if err != nil {
		return nil, err
	}
	var among store.Args
	return v.read(ctx, v.library.db, store.Among(v.library.db, &among, "id", keys)+order, among...)
}

// MaxRead bounds the facts that one call reads to work something out.
const MaxRead = 500_000

// ErrTooMany refuses a call past MaxRead.
var ErrTooMany = fault.TooLarge("too_many_facts", "This needs more than %d facts at once; name an entity or a document.", MaxRead)

// All returns a query's facts in no order.
func (v *View) All(ctx context.Context, q Query) ([]*Fact, error) {
	var args store.Args
	facts, err := v.read(ctx, v.library.db, v.where(q, &args)+` LIMIT `+strconv.Itoa(MaxRead+1), args...)
	if len(facts) > MaxRead {
		return nil, ErrTooMany
	}
	return facts, err
}

// Terms returns the distinct terms of a query's facts.
func (v *View) Terms(ctx context.Context, q Query, limit int) ([]string, error) {
	var args store.Args
	return store.Select[string](ctx, v.library.db, `SELECT DISTINCT term FROM facts WHERE `+v.where(q, &args)+` ORDER BY term LIMIT `+args.Add(limit), args...)
}

// Fact returns a fact by its id.
func (v *View) Fact(ctx context.Context, id string) (*Fact, error) {
	missing := fault.NotFound("There is no fact %s; doc_facts gives the ids.", fault.Quote(id)).At("fact_id")
	parts := strings.Split(id, "_")
	if len(parts) != 3 || parts[0] != "fact" {
		return nil, missing
	}
	d, err := v.Document("doc_" + parts[1])
	ordinal, notNumber := strconv.ParseUint(parts[2], 10, ordinalBits)
	if err != nil || notNumber != nil {
		return nil, missing
	}
	facts, err := v.ByKeys(ctx, []int64{d.Key(int(ordinal))})
	if err == nil && len(facts) == 0 {
		return nil, missing
	} else if err != nil {
		return nil, err
	}
	return facts[0], nil
}

// ByKeys returns the facts with some keys that the caller may see, in order of key.
func (v *View) ByKeys(ctx context.Context, keys []int64) ([]*Fact, error) {
	var args store.Args
	facts, err := v.read(ctx, v.library.db, store.Among(v.library.db, &args, "id", keys)+` ORDER BY id`, args...)
	return slices.DeleteFunc(facts, func(f *Fact) bool { return v.AsOf.Hides(f.AvailableOn) }), err
}

func (v *View) read(ctx context.Context, r store.Reader, condition string, args ...any) ([]*Fact, error) {
	facts, err := readFacts(ctx, r, condition, args...)
	return slices.DeleteFunc(facts, func(f *Fact) bool {
		seq, _ := SplitKey(f.Key)
		if f.Document = v.known[seq]; f.Document == nil || f.Document.Erased != 0 {
			return true
		}
		f.Entity, f.Overruled = v.EntityOf(f.Document, f.Subject), v.overruled[f.Key]
		if name := v.Vocabulary.Renamed(f.Term); name != "" {
			f.Attribute = name
		}
		if g := v.corrections[f.Key]; g != nil {
			v.Correct(f, g)
		}
		return false
	}), err
}

// Correct gives a fact the value of a correction. One to the printed value withdraws the one before.
func (v *View) Correct(f *Fact, g *Generation) {
	printed := f.Value
	if f.Correction != nil {
		printed = f.Original
	}
	if f.Correction, f.Original, f.Value = g, printed, g.Value; g.Value == printed {
		f.Correction = nil
	}
	if a := v.Vocabulary.Named(f.Attribute); a != nil && a.Outflow {
		f.Flipped = strings.HasPrefix(f.Value, "-")
	}
}

func readFacts(ctx context.Context, r store.Reader, condition string, args ...any) ([]*Fact, error) {
	rows, err := r.Query(ctx, `SELECT id, subject, term, period, period_start, period_end, available_on, detail FROM facts WHERE `+condition, args...)
	if err != nil {
		return nil, fmt.Errorf("read facts: %w", err)
	}
	defer rows.Close()
	var facts []*Fact
	for rows.Next() {
		f := new(Fact)
		var subject int64
		var detail sql.RawBytes
		if err = rows.Scan(&f.Key, &subject, &f.Term, &f.Period.Label, &f.Period.Start, &f.Period.End, (*string)(&f.AvailableOn), &detail); err == nil {
			err = json.Unmarshal(detail, &f.Printed)
		}
		if err != nil {
			return nil, fmt.Errorf("read a fact: %w", err)
		}
		_, f.Subject = SplitKey(subject)
		facts = append(facts, f)
	}
	return facts, rows.Err()
}

// pageWords is the index of the words on each page.
const pageWords store.WordIndex = "page_words"

// PagesWith returns, for each of some words, the keys of the pages that have it, from one document to another.
// It is for the caller to keep only those of the documents that it searches.
func (v *View) PagesWith(ctx context.Context, words []string, first, last *Document) ([][]int64, error) {
	return pageWords.Find(ctx, v.library.db, words, first.Key(0), last.LastKey())
}
