package ingest

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"assay/internal/documents/exact"
	"assay/internal/documents/library"
	"assay/internal/documents/vocabulary"
	"assay/internal/extract"
	"assay/internal/platform/blob"
	"assay/internal/platform/verb"
)

// Bounds on what a document's own row holds.
const maxPeriods, maxUnreadPages = 400, 20

// usualDigits is a length up to which every decimal is valid.
const usualDigits = 40

// describe names a read document's facts, and fills in the rest of its draft.
func describe(call *verb.Call, j *job, draft *library.Draft) {
	d, read := draft.Document, draft.Read
	if d.SHA256 = d.Sent; int64(len(read.Original)) != sizeOf(j, d.ID) {
		d.SHA256 = blob.Hash(read.Original)
	}
	cover := read.Cover
	d.Format, d.Extractor, d.Form, d.Period, d.PeriodEnd = read.Format, extract.Version, cover.Form, cover.Period, cover.PeriodEnd
	public := publicOn(verb.Day(cover.FiledOn), verb.Day(j.AvailableAt))
	d.Dated = public != "" || len(read.Facts) > 0 && !slices.ContainsFunc(read.Facts, func(f extract.Fact) bool { return f.FiledOn == "" })
	public = cmp.Or(public, verb.DayOf(call.Now.UTC()))
	own := library.Subject{Name: cover.Entity, Ticker: cover.Ticker, CIK: cover.CIK}.Overridden(j.Entity)

	// A value of more digits than any amount has is an identifier.
	read.Facts = slices.DeleteFunc(read.Facts, func(f extract.Fact) bool { return len(f.Value) > usualDigits && !exact.Valid(f.Value) })
	subjects, periods := map[library.Subject]int32{}, map[string]bool{}
	classes, subjectOf := sync.OnceValue(func() []vocabulary.Class { return vocabulary.Classify(read) }), make([]int32, len(read.Facts))
	var last *extract.Fact
	for i := range read.Facts {
		f := &read.Facts[i]
		if last != nil && f.Entity == last.Entity && f.Ticker == last.Ticker && f.CIK == last.CIK {
			subjectOf[i] = subjectOf[i-1]
		} else {
			subject := subjectNamed(f, own)
			if _, seen := subjects[subject]; !seen {
				subjects[subject], d.Subjects = int32(len(d.Subjects)), append(d.Subjects, subject)
			}
			subjectOf[i] = subjects[subject]
		}
		day := cmp.Or(verb.Day(f.FiledOn), public)
		d.AvailableOn, d.CompleteOn = d.AvailableOn.Earlier(day), max(d.CompleteOn, day)
		periods[f.Period], periods[f.End], last = true, true, f
	}
	draft.Fact = func(i int) library.Fact {
		class, f := classes()[i], &read.Facts[i]
		return library.Fact{
			Printed: printed(read, f, class, j.Connect != nil), Term: class.Term, Subject: int(subjectOf[i]),
			Period: library.Period{Label: f.Period, Start: f.Start, End: f.End}, AvailableOn: cmp.Or(verb.Day(f.FiledOn), public),
		}
	}
	if len(read.Facts) == 0 {
		d.Subjects, d.AvailableOn, d.CompleteOn = []library.Subject{own}, public, public
	}
	delete(periods, "")
	d.Periods = slices.Sorted(maps.Keys(periods))
	d.Periods = d.Periods[max(0, len(d.Periods)-maxPeriods):]

	for i, page := range read.Pages {
		d.Pages = append(d.Pages, library.Page{
			Words: draft.WordCounts[i], Offset: page.Offset, Unread: page.Unread, Statements: page.Statements, Sheet: page.Sheet, Width: page.Width, Height: page.Height,
		})
	}
	d.Completeness = completeness(read)
}

// maxFilingDelay is how many days after it is signed a document may still be filed.
const maxFilingDelay = 14

// publicOn returns the day on which a document became public, if its own or the caller's says. A signature
// can be some days early, which would let a backtest see ahead, so a day given soon after it is the filing's.
func publicOn(signed, given verb.Day) verb.Day {
	if signed == "" || given > signed && given <= signed.Add(maxFilingDelay) {
		return given
	}
	return signed
}

// subjectNamed returns the subject that a fact's own row names, or else the document's.
func subjectNamed(f *extract.Fact, own library.Subject) library.Subject {
	if f.Entity == "" && f.Ticker == "" && f.CIK == "" {
		return own
	}
	subject := library.SubjectOf(f.Entity)
	subject.Ticker, subject.CIK = cmp.Or(f.Ticker, subject.Ticker), cmp.Or(f.CIK, subject.CIK)
	return subject
}

func sizeOf(j *job, documentID string) int64 {
	return j.Files[slices.IndexFunc(j.Files, func(f file) bool { return f.DocumentID == documentID })].Size
}

func printed(read *extract.Document, f *extract.Fact, class vocabulary.Class, connected bool) library.Printed {
	p := library.Printed{
		Attribute: class.Attribute, Label: f.Label, Section: f.Section, Qualifiers: f.Qualifiers, Concept: f.Concept,
		Basis: library.Inferred, Standing: class.Standing,
		Value: f.Value, Token: f.Token, Unit: f.Unit, Scale: f.Scale, Flipped: class.Flipped,
		Offset: f.Offset, Length: f.Length, Page: f.Page, Box: f.Box, Cell: f.Cell, Table: f.Table,
	}
	if f.Table > 0 {
		p.Statement = read.Tables[f.Table-1].Statement
	}
	if f.Tagged {
		p.Basis = library.Tagged
	} else if connected {
		p.Basis, p.Standing = library.Connected, vocabulary.AtHome
	}
	return p
}

func completeness(read *extract.Document) library.Completeness {
	c := library.Completeness{
		Facts: len(read.Facts), Pages: len(read.Pages), Tables: len(read.Tables),
		Addressed: read.Completeness.Addressed, Unaddressed: read.Completeness.Numbers - read.Completeness.Addressed,
	}
	for _, page := range read.Pages {
		if page.Unread {
			c.PagesUnread, c.Unread = c.PagesUnread+1, append(c.Unread, page.Number)
		}
	}
	for _, table := range read.Tables {
		if table.Unread {
			c.TablesUnread, c.Unread = c.TablesUnread+1, append(c.Unread, table.Page)
		}
	}
	slices.Sort(c.Unread)
	c.Unread = slices.Compact(c.Unread)
	c.Unread = c.Unread[:min(len(c.Unread), maxUnreadPages)]
	return c
}
