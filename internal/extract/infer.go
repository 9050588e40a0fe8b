package extract

import (
	"slices"
	"sort"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/cells"
	"assay/internal/extract/layout"
	"assay/internal/extract/period"
)

// inference works out what the numbers of one laid-out document mean.
type inference struct {
	doc  *Document
	laid *layout.Document
	mark amount.Mark
	// currency is the document's usual one, and dollar the code of its $.
	currency, dollar string

	calendar period.Calendar
	// periodEnd ends the period reported on, and annual or interim is true if the form says that it is a year or less.
	periodEnd       period.Day
	annual, interim bool
	// datesBalances is true if the balance sheet is headed by dates, and the income statement by years alone.
	datesBalances bool
	// stated holds, by their digits, the figures of the tables that state their scale, and first those of the statements.
	stated map[string]*table

	tables []*table
	// records are the tables of records, and streamed the rows of one that was not laid out.
	records  []*records
	streamed []Passage
	// mapping is what the caller says of their columns, and used what was made of the first.
	mapping, used Mapping
	// widest is the fullest row that could be their headings, and separator the byte between a CSV file's cells.
	widest    []layout.Cell
	separator byte
	// unshaped are the rows of the grids without figures.
	unshaped []layout.Row
	// standing is the note of scale that holds at each block, and lasting the last that spoke for the whole document.
	standing []scaleNote
	lasting  scaleNote
	// shareScale is that of the shares in the income statement, once that is read.
	shareScale power
	// shareDigits is how many digits that count of shares has.
	shareDigits int
	// headings are the blocks that head a part of the document.
	headings []int
	// segments are the words of the names that tables have broken an amount down by.
	segments map[string]bool

	phrases map[string]*phrase
	days    map[period.Day]string
}

func newInference(doc *Document, laid *layout.Document, mapping Mapping) *inference {
	return &inference{
		doc: doc, laid: laid, mark: amount.Point, mapping: mapping, used: Mapping{Layout: ByPeriod},
		phrases: map[string]*phrase{}, days: map[period.Day]string{}, segments: map[string]bool{},
	}
}

// readDelimited lays out a CSV file. One of records is instead read a row at a time, so that its cells are never all held.
func (in *inference) readDelimited() error {
	file := cells.OpenDelimited(in.laid.Source)
	in.separator = file.Separator()
	var first []layout.Row
	for r := range file.Rows {
		if first = append(first, r); len(first) > MaxTitleRows {
			break
		}
	}
	rec := in.recordsIn(first, true)
	if rec == nil {
		return file.AddTo(in.laid)
	}
	for r := range file.Rows {
		if in.laid.Count(1); in.err() != nil {
			return in.err()
		}
		in.streamed = append(in.streamed, rowPassage(r))
	}
	rec.rows, in.records = file.Rows, []*records{rec}
	return file.Err()
}

// infer fills in the document from its layout and its pages.
func (in *inference) infer() error {
	doc := in.doc
	in.findTables()
	if len(in.records) == 0 && len(in.mapping.headings()) > 0 {
		return in.unmapped()
	}
	settleStatements(in.tables)
	in.findCurrency()
	in.matchScales()
	in.readCover()
	in.readBlocks()
	if err := in.err(); err != nil {
		return err
	}
	in.applyTags()
	in.qualifyParts()
	for _, rec := range in.records {
		if err := in.readRecords(rec); err != nil {
			return err
		}
	}
	sortFacts(doc.Facts)
	for i, f := range doc.Facts {
		if (f.Period != "" || f.End != "") && (i == 0 || doc.Facts[i-1].Span != f.Span) {
			doc.Completeness.Addressed++
		}
	}
	doc.Completeness.Numbers = max(doc.Completeness.Numbers, doc.Completeness.Addressed)
	return nil
}

// sortFacts puts facts in the order in which they are printed. Facts are large, so each is moved only once.
func sortFacts(facts []Fact) {
	order := make([]int, len(facts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return facts[a].Offset - facts[b].Offset })
	for start := range order {
		if order[start] == start {
			continue
		}
		held, at := facts[start], start
		for ; order[at] != start; at, order[at] = order[at], at {
			facts[at] = facts[order[at]]
		}
		facts[at], order[at] = held, at
	}
}

// err returns why the work must stop, if it must.
func (in *inference) err() error {
	if len(in.doc.Facts) > in.laid.Limit {
		return in.laid.TooMany("numbers")
	}
	return in.laid.Err()
}

// readBlocks adds the facts of every table and paragraph.
func (in *inference) readBlocks() {
	headed := func(s Statement, dated bool) bool {
		return slices.ContainsFunc(in.tables, func(t *table) bool { return t.statement == s && t.columns[0].when.HasDate() == dated })
	}
	room := len(in.laid.Blocks)
	for _, t := range in.tables {
		for i := range t.rows {
			room += len(t.rows[i].figures)
		}
	}
	in.doc.Facts = make([]Fact, 0, min(room, in.laid.Limit+1))
	in.datesBalances = headed(Balance, true) && headed(Income, false)
	for _, t := range in.tables {
		facts, numbers := len(in.doc.Facts), in.doc.Completeness.Numbers
		in.readTable(t)
		// A list of exhibits or a cover has numbers but no figures, so nothing is lost with it.
		unread := len(in.doc.Facts) == facts && in.doc.Completeness.Numbers > numbers && !in.onCover(t.page)
		in.list(Table{Page: t.page, Title: t.title, Statement: t.statement, Unread: unread}, t.rows[0].source.From, t.rows[len(t.rows)-1].source.From)
	}
	bare := in.pagesOfBareAmounts()
	for text := range in.prose {
		offset, _ := text.Source(0, 1)
		var note scaleNote
		if blocks := in.laid.Blocks; bare[in.pageAt(offset)-1] {
			note = in.standing[max(0, sort.Search(len(in.standing), func(i int) bool { return blocks[i].From > offset })-1)]
		}
		in.readProse(text, note)
	}
}

// prose yields the paragraphs, and the cells of the grids that only lay text out.
func (in *inference) prose(yield func(layout.Text) bool) {
	for _, b := range in.laid.Blocks {
		if b.Grid == nil && (in.err() != nil || !yield(b.Text)) {
			return
		}
	}
	for _, r := range in.unshaped {
		for _, cell := range r.Cells {
			if in.err() != nil || !yield(cell.Text) {
				return
			}
		}
	}
}

// pagesOfBareAmounts reports, by page, whether the sentences there and nearby leave their scale to a standing note.
func (in *inference) pagesOfBareAmounts() []bool {
	const reach = 2
	leans := make([]int, len(in.doc.Pages))
	for i, page := range in.doc.Pages {
		for _, p := range page.Passages {
			if p.Table == 0 {
				leans[i] += strings.Count(p.Text, "$") - 3*(strings.Count(p.Text, "illion")-strings.Count(p.Text, "illions"))
			}
		}
	}
	bare := make([]bool, len(leans))
	for i := range leans {
		sum := 0
		for _, lean := range leans[max(0, i-reach):min(len(leans), i+reach+1)] {
			sum += lean
		}
		bare[i] = sum > 0
	}
	return bare
}

const maxQuarterDays = 92

// add completes a fact with its amount, which is in text, and its period. One without a label,
// or whose bytes would not read back as its token, is dropped.
func (in *inference) add(fact Fact, text layout.Text, a amount.Amount, p period.Period) {
	from, to := text.Source(a.At, a.End)
	fact.Token, fact.Span = text.S[a.At:a.End], Span{from, to - from}
	if source := in.laid.Source[from:to]; string(source) != fact.Token {
		var read layout.Builder
		if fact.Token = Plain(in.doc.Format, source); read.Of([]byte(fact.Token), 0, len(fact.Token)).S != text.S[a.At:a.End] {
			return
		}
	}
	if fact.Label == "" || len(in.doc.Facts) > in.laid.Limit {
		return
	}
	fact.Value, fact.Page, fact.Box = a.Value(fact.Scale), in.pageAt(from), in.boxOf(fact.Span)
	if fact.Table > 0 && p == (period.Period{}) && in.onCover(fact.Page) {
		// The tables of a form's cover hold addresses and the names of securities.
		return
	}
	if p.Start != 0 && p.Start <= in.periodEnd && p.End > in.periodEnd+maxQuarterDays/2 && strings.HasPrefix(p.Label, "FY") && !slices.Contains(fact.Qualifiers, forecast) {
		fact.Qualifiers = append(slices.Clip(fact.Qualifiers), "Year in progress")
	}
	fact.Period, fact.Start, fact.End = p.Label, in.iso(p.Start), in.iso(p.End)
	in.doc.Facts = append(in.doc.Facts, fact)
}

// coverOfPages is the most pages of a form whose first may be more than a cover.
const coverOfPages = 5

func (in *inference) onCover(page int) bool {
	return page == 1 && in.doc.Cover.Form != "" && len(in.laid.Pages) > coverOfPages
}

// iso returns a day in ISO 8601. Facts share the few that a document has.
func (in *inference) iso(day period.Day) string {
	if _, known := in.days[day]; !known {
		in.days[day] = day.String()
	}
	return in.days[day]
}
