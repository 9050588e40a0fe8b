package extract

import "slices"

// The traits of the lines that each statement has.
const (
	lineRevenue traits = 1 << iota
	lineProfit
	lineTax
	lineAssets
	lineClaims
	lineOperating
	lineInvesting
	lineFinancing
	lineBalance
)

var lineTerms = newLexicon(map[traits]string{
	lineRevenue:   `revenue*, sales, turnover, interest income, operating expenses`,
	lineProfit:    `^net income, ^net loss, ^net earnings, ^net profit, profit for the, loss for the, consolidated net`,
	lineTax:       `income tax*, taxation, ^tax expense, taxes on`,
	lineAssets:    `^total assets, ^total current assets, ^net assets`,
	lineClaims:    `^total liabilities, ^total equity, ^total stockholders, ^total shareholders`,
	lineOperating: `operating activities, cash from operations`,
	lineInvesting: `investing`,
	lineFinancing: `financing`,
	lineBalance:   `balance*, equity, comprehensive`,
})

// linesOf holds the lines of which a statement has at least one.
var linesOf = map[Statement]traits{
	Income: lineRevenue | lineProfit | lineTax, Comprehensive: lineProfit | lineBalance, Balance: lineAssets | lineClaims,
	CashFlow: lineOperating | lineInvesting | lineFinancing, Equity: lineBalance | lineProfit,
}

const (
	// maxStatementGap is how many pages can part two of a set of statements.
	maxStatementGap = 2
	// minUntitledRows is how many lines a table needs to be taken for a statement without a title.
	minUntitledRows = 8
)

// settleStatements keeps the title of statement only for the entity's own set. Discussion,
// restatements and a parent's accounts reuse the titles, in smaller or later sets.
func settleStatements(tables []*table) {
	var sets [][]*table
	for _, t := range tables {
		if t.statement == "" && t.follows != nil && t.follows.statement != "" && t.continues(t.follows) {
			t.statement, t.grouped = t.follows.statement, t.follows.grouped
		}
		if t.titled && t.lines()&linesOf[t.statement] == 0 && (t.follows == nil || t.follows.statement != t.statement) {
			t.statement = ""
		}
		if t.statement == "" {
			continue
		}
		if n := len(sets); n == 0 || t.page-sets[n-1][len(sets[n-1])-1].page > maxStatementGap || repeats(sets[n-1], t) {
			sets = append(sets, nil)
		}
		sets[len(sets)-1] = append(sets[len(sets)-1], t)
	}
	slices.SortStableFunc(sets, func(a, b []*table) int { return weigh(b) - weigh(a) })
	owner := map[Statement]int{}
	for i, set := range sets {
		for _, t := range set {
			if owner[t.statement] == 0 && (i == 0 || t.grouped || !sets[0][0].grouped) {
				owner[t.statement] = i + 1
			}
			if owner[t.statement] != i+1 {
				t.statement = ""
			}
		}
	}
	if len(sets) == 0 {
		recognise(tables)
	}
	// A single statement of comprehensive income that starts from revenue is the income statement.
	for _, t := range tables {
		if t.statement == Comprehensive && owner[Income] == 0 && t.lines().any(lineRevenue) {
			t.statement = Income
		}
	}
}

// repeats reports whether a table opens a statement that a set has already finished.
func repeats(set []*table, t *table) bool {
	last := set[len(set)-1]
	return (last.statement != t.statement || (last.grouped && !t.grouped)) && slices.ContainsFunc(set, func(other *table) bool { return other.statement == t.statement })
}

// continues reports whether an untitled table carries on a statement.
func (t *table) continues(before *table) bool {
	switch {
	case t.title != before.title && before.statement != Equity && before.statement != Balance && before.statement != CashFlow:
		return false
	case t.lead&^before.lead&(breakdown|apart|scenario) != 0:
		return false
	case t.title == before.title:
		return len(t.columns) == len(before.columns) || before.statement == Equity
	}
	return before.statement == Balance && !before.lines().any(lineClaims) && t.lines().any(lineClaims) ||
		before.statement == CashFlow && !before.lines().any(lineFinancing) && t.lines().any(lineFinancing)
}

// weigh ranks a set by how many kinds of statement it has, and then by its size.
func weigh(set []*table) int {
	rows := map[Statement]int{}
	for _, t := range set {
		rows[t.statement] += len(t.rows)
	}
	weight := 0
	for _, n := range rows {
		weight += min(n, 20)
	}
	if set[0].grouped {
		weight += weight / 2
	}
	return weight
}

func (t *table) lines() (found traits) {
	for i := range t.rows {
		found |= lineTerms.of(t.rows[i].label.words)
	}
	return found
}

// recognise tells the statements by their lines, in a document that gives them no titles.
func recognise(tables []*table) {
	found := map[Statement]bool{}
	for _, t := range tables {
		if len(t.rows) < minUntitledRows || t.lead.any(breakdown|apart) {
			continue
		}
		lines, s := t.lines(), Statement("")
		all := func(of traits) bool { return lines&of == of }
		switch {
		case all(lineOperating | lineInvesting | lineFinancing):
			s = CashFlow
		case all(lineAssets|lineClaims) && !lines.any(lineProfit):
			s = Balance
		case all(lineRevenue|lineProfit|lineTax) && !lines.any(lineAssets):
			s = Income
		}
		if !found[s] {
			t.statement, found[s] = s, true
		}
	}
}
