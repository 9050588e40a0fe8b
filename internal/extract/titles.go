package extract

import "strings"

// The traits of the lines around tables.
const (
	points traits = 1 << iota
	running
	opensPart
	opensNotes
	stands
	ofIncome
	ofComprehensive
	ofBalance
	ofCashFlow
	ofEquity
	ofGroup
	notPrimary
)

var captionTerms = newLexicon(map[traits]string{
	points: `the following, following table*, as follows, below, table, tables, consist*, comprise*, summary, summarize*, components`,
	running: `^table of contents, ^index to financial statements!, ^see accompanying, ^the accompanying notes, ^see notes to, ^see the accompanying, form 10 k, form 10 q,
		annual report, ^refer to the notes, ^refer to accompanying`,
	opensPart:  `^item, ^part i*, ^signatures!`,
	opensNotes: `^notes to`,
	stands:     `unless otherwise, unless noted, unless indicated, tabular, in tables, all amounts, all dollar, all figures, are presented in, are stated in, are expressed in, amounts are in, are reported in`,
	ofIncome: `statement of operations, statements of operations, statement of income, statements of income, statement of earnings, statements of earnings, income statement!,
		income statements!, income statement and, statement of profit, statements of profit, profit and loss account, statement of loss, statements of loss, statements of net,
		statement of consolidated income, statements of consolidated income, statements of consolidated earnings, statements of consolidated operations,
		statement of consolidated operations, ^consolidated results of operations!, ^profit and loss!, ^consolidated income statement*`,
	ofComprehensive: `statement of comprehensive, statements of comprehensive, comprehensive income statement*, of other comprehensive, of consolidated comprehensive`,
	ofBalance:       `balance sheet, balance sheets, of financial position, of financial condition, statements of condition, statement of condition, of consolidated financial position`,
	ofCashFlow:      `statement of cash flow*, statements of cash flow*, cash flow statement*, cash flows statement*, of consolidated cash flow*`,
	ofEquity: `of equity, changes in equity, stockholders equity, shareholders equity, shareowners equity, stockholders deficit, shareholders deficit, of changes in, total equity,
		partners capital, members equity, of convertible preferred, of redeemable`,
	ofGroup: `consolidated, combined, group`,
	notPrimary: `note, notes, see, data, information, selected, summary, summarized, impact, effect*, location, details, detail, components, classification, line, item, items, parent,
		guarantor*, consolidating, supplemental, parenthetical, off balance, analysis, review, highlights, reconciliation*, pro forma, recognized, reclassifi*, schedule, in the,
		on the, to the, from, related, table, tables, average, policies, index, segment, adjust*, restatement, caption*, presentation, company only, amounts, activity, management`,
})

var titleAsides = strings.NewReplacer(" unaudited", "", " continued", "", " usd", "", " $", "")

// statementTitled returns the statement that a line is the title of, if any, and whether it calls it consolidated.
func statementTitled(p *phrase) (s Statement, grouped bool) {
	words := titleAsides.Replace(p.words)
	// A PDF can part a title's last letters from their word.
	if at := strings.LastIndexByte(words[:len(words)-1], ' '); at > 0 && len(words)-at <= len(" ts ") {
		words = words[:at] + words[at+1:]
	}
	t := captionTerms.of(words)
	switch {
	case t.any(notPrimary) || len(p.text) > 2*maxTitleBytes:
	case t.any(ofComprehensive) && !strings.Contains(words, " and "):
		s = Comprehensive
	case t.any(ofIncome):
		s = Income
	case t.any(ofCashFlow):
		s = CashFlow
	case t.any(ofBalance):
		s = Balance
	case t.any(ofEquity) && strings.Contains(words, " statement"):
		s = Equity
	case t.any(ofComprehensive):
		s = Comprehensive
	}
	return s, t.any(ofGroup)
}

// maxStandingBytes bounds a sentence that gives the scale of a whole part of the document.
const maxStandingBytes = 400

// standingNote returns the note of scale that holds after a block, given the one that held before.
func (in *inference) standingNote(block int, before scaleNote) scaleNote {
	b := &in.laid.Blocks[block]
	text := b.Text.S
	if text == "" {
		return before
	}
	if len(text) < maxTitleBytes && (strings.HasPrefix(text, "Item") || strings.HasPrefix(text, "ITEM")) {
		return in.lasting
	}
	if !strings.Contains(text, "illions") && !strings.Contains(text, "housands") && !strings.Contains(text, "ILLIONS") && !strings.Contains(text, "HOUSANDS") {
		return before
	}
	for _, s := range sentences(text) {
		if s[1]-s[0] > maxStandingBytes {
			continue
		}
		p := in.phrase(text[s[0]:s[1]])
		t := captionTerms.of(wordsOf(text[s[0]:s[1]]))
		if !p.note.said() {
			continue
		}
		if t.any(stands) && !t.any(points) && !strings.Contains(text[s[0]:s[1]], "(in ") || strings.Contains(text[s[0]:s[1]], "abular") || strings.Contains(text[s[0]:s[1]], "in tables") {
			in.lasting = p.note
			return p.note
		}
		for i := block; i >= max(block-3, 0); i-- {
			if line := in.laid.Blocks[i].Text.S; len(line) < 2*maxTitleBytes && captionTerms.of(wordsOf(line)).any(opensNotes|opensPart) && (i == block || p.bare()) {
				return p.note
			}
		}
	}
	return before
}
