package vocabulary

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"assay/internal/documents/exact"
	"assay/internal/extract"
	"assay/internal/platform/lazy"
)

// Standing says how far a figure speaks for the whole entity. Where figures at one address differ, the highest holds.
type Standing int

// The standings.
const (
	InSentence Standing = iota
	InTable
	// InStatement is a primary statement other than the line's own.
	InStatement
	// AtHome is the line's own statement, a tagged figure or a connected one.
	AtHome
)

// Class is what the vocabulary makes of a fact.
type Class struct {
	Attribute string
	// Term is what the fact is found under.
	Term     string
	Standing Standing
	// Flipped is true where arithmetic needs the other sign than the printed one.
	Flipped bool

	meaning
}

// Classify names each fact of a document. A line of the notes that has a statement
// line's label and another value is about something narrower, and gains a qualifier that says where it stands.
func Classify(document *extract.Document) []Class {
	c := classifier{Vocabulary: Builtin(), document: document, classes: make([]Class, len(document.Facts)), spellings: map[string]spelling{}}
	type line struct {
		label, section, concept, unit string
		statement                     extract.Statement
		balance, member, beyond       bool
	}
	seen := map[line]Class{}
	for i := range document.Facts {
		f := &document.Facts[i]
		statement := c.statement(f)
		if statement == extract.Income && strings.Contains(c.spell(f.Label).key, "comprehensive") {
			c.comprehensive = f.Table
		}
		l := line{f.Label, f.Section, f.Concept, f.Unit, statement, f.Start == "" && f.End != "", slices.Contains(f.Qualifiers, f.Label), f.Table == c.comprehensive}
		class, ok := seen[l]
		if !ok {
			class = c.name(f, l.statement, l.balance)
			seen[l] = class
		}
		c.classes[i] = class
		if class.meaning.Attribute != nil {
			c.known = append(c.known, i)
		}
	}
	c.dropLaterNamesakes()
	c.keepBestLines()
	for i := range document.Facts {
		c.classes[i].Standing = c.standing(i)
	}
	c.orient()
	c.qualifyNamesakes()
	return c.classes
}

type classifier struct {
	*Vocabulary
	document *extract.Document
	classes  []Class
	// known lists the facts that the vocabulary names.
	known []int
	// spellings holds those of the labels and sections met so far, since a document repeats them.
	spellings map[string]spelling
	// comprehensive is the income statement, if any, that has gone on from profit to comprehensive income.
	comprehensive int
}

// spelling is a label's Name and Key.
type spelling struct{ name, key string }

func (c *classifier) spell(label string) spelling {
	s, met := c.spellings[label]
	if !met {
		all := words(label)
		s.name = nameOf(all)
		s.key = keyOf(all)
		c.spellings[label] = s
	}
	return s
}

func (c *classifier) statement(f *extract.Fact) extract.Statement {
	if f.Table == 0 {
		return ""
	}
	return c.document.Tables[f.Table-1].Statement
}

func classOf(m meaning) Class { return Class{Attribute: m.Name, Term: termOf(m.Name), meaning: m} }

// component is the suffix of a line that a better one in its table has displaced.
const component = "component"

// unnamed returns the class of a line that is not the vocabulary's. The suffix tells it from an attribute of the same name.
func (c *classifier) unnamed(label, suffix string) Class {
	s := c.spell(label)
	if c.byName[s.name] != nil || c.byName[strings.ReplaceAll(s.key, " ", "_")] != nil || suffix != component && c.ByKey(s.key, "") != nil {
		s = c.spell(label + " " + suffix)
	}
	return Class{Attribute: s.name, Term: s.key}
}

func (c *classifier) name(f *extract.Fact, statement extract.Statement, balance bool) Class {
	label := f.Label
	if a := c.byName[label]; a != nil && a.Measure.Fits(f.Unit) {
		return classOf(meaning{Attribute: a})
	}
	meanings := c.meanings(f, statement)
	if statement == extract.CashFlow && !balance && len(meanings) > 0 && meanings[0].Balance() {
		if meanings[0].Name == "cash" {
			return c.unnamed(label, "line")
		}
		return c.unnamed("change in "+label, "line")
	}
	if f.Concept != "" {
		meanings = c.byConcept[element(f.Concept)]
	}
	for _, m := range meanings {
		if m.Measure.Fits(f.Unit) {
			return classOf(m)
		}
	}
	if f.Unit == exact.Pure {
		return c.unnamed(label, "percent")
	}
	return c.unnamed(label, "line")
}

var (
	attributable = lazy.Regexp(`^(?:net (?:income|earning|profit|loss)|profit|loss)(?: for (?:year|period))? attributable to (.+)$`)
	ownEquity    = lazy.Regexp(`^total (.+) shareholder (?:equity|deficit)$`)
	beforeTax    = lazy.Regexp(`^(?:income|earning|profit|loss)(?: from continuing operation)? before (?:provision for )?income tax (?:after tax|equity|non|minority)`)
	// sharedOut matches the heading under which a profit is parted between owners, and owners the row of the company's own.
	sharedOut = lazy.Regexp(`(?:^|\b(?:profit|loss|net income|net earning)(?: for (?:year|period))?(?: is)? )attributable to$`)
	owners    = lazy.Regexp(`^(?:owner|(?:equity |ordinary )?shareholder|equity holder) of `)
	borrowed  = lazy.Regexp(`^(?:(?:interest bearing |bank )?(?:loan )?borrowing|financial debt)$`)
	// rolledEquity matches the rows that open and close a statement of equity.
	rolledEquity = lazy.Regexp(`^(?:(?:beginning |ending |opening |closing )?balance\b|total (?:shareholder )?equity (?:beginning|ending) balance)`)
	others       = lazy.Regexp(`\b(?:noncontrolling|minority|preferred|participating|redeemable|per|liability|discontinued|class)\b`)
	// notTotal marks a per-share line that is only a part of earnings, or is not from the statements.
	notTotal = lazy.Regexp(`\b(?:continuing|discontinued|adjusted (?:diluted|basic|earning|net|eps)|nongaap|pro forma|dividend|effect|impact|excluded|antidilutive|anti dilutive|core|underlying|option|award|unit|price)\b`)
)

// meanings returns the attributes that a line may be.
func (c *classifier) meanings(f *extract.Fact, statement extract.Statement) []meaning {
	key, section := c.spell(f.Label).key, c.spell(f.Section).key
	first := func(name string) []meaning { return []meaning{{Attribute: c.byName[name]}} }
	if name := perShareLine(key, section, f.Unit); name != "" {
		return first(name)
	}
	// A statement lists some lines twice, once as current and once not.
	switch later := strings.Contains(section, "noncurrent") || strings.Contains(section, "long term"); {
	case statement != extract.Balance:
	case later && (key == "term debt" || borrowed().MatchString(key)):
		return first("long_term_debt_noncurrent")
	case key == "term debt" && strings.Contains(section, "current"):
		return first("long_term_debt_current")
	case borrowed().MatchString(key) && strings.Contains(section, "current"):
		return first("short_term_borrowings")
	case later:
		return slices.DeleteFunc(slices.Clone(c.byKey[key]), func(m meaning) bool { return slices.Contains(currentLines, m.Name) })
	}
	if meanings := c.byKey[key]; meanings != nil {
		return meanings
	}
	if m := attributable().FindStringSubmatch(key); m != nil && !others().MatchString(m[1]) {
		if strings.Contains(m[1], "common") {
			// What is left for common shares is the net income only where no other line is.
			return []meaning{{Attribute: c.byName["net_income"], rank: lastRank}}
		}
		return first("net_income")
	}
	if statement == extract.Income && owners().MatchString(key) && sharedOut().MatchString(section) && (section != "attributable to" || f.Table != c.comprehensive) {
		return first("net_income")
	}
	if m := ownEquity().FindStringSubmatch(key); m != nil && !others().MatchString(m[1]) && !strings.Contains(m[1], "deficit") {
		return first("equity")
	}
	if statement == extract.Equity && rolledEquity().MatchString(key) {
		return []meaning{{Attribute: c.byName["equity"], rank: rolledRank}}
	}
	if beforeTax().MatchString(key) {
		return first("pretax_income")
	}
	if slices.Contains(f.Qualifiers, f.Label) {
		// The row names a segment, and the heading above it says what is measured.
		heading := f.Section[strings.LastIndex(f.Section, ">")+1:]
		heading, _, _ = strings.Cut(heading, " by ")
		return slices.DeleteFunc(slices.Clone(c.byKey[Key(heading)]), func(m meaning) bool { return m.Name != "revenue" && m.Name != "operating_income" })
	}
	return nil
}

// MeasureOf returns the kind of a fact's unit, or where it has none, the kind that its label suggests.
func MeasureOf(f *extract.Fact) Measure {
	label := f.Label
	key := Key(label)
	a, known := Builtin().Find(cmp.Or(perShareLine(key, Key(f.Section), f.Unit), label))
	switch {
	case f.Unit == exact.Pure:
		return Ratio
	case f.Unit == "shares":
		return Shares
	case strings.HasSuffix(f.Unit, "/shares"), strings.Contains(key, "per share"), strings.Contains(key, "price"):
		return PerShare
	case known:
		return a.Measure
	case rateWords().MatchString(key):
		return Ratio
	}
	return Money
}

var rateWords = lazy.Regexp(`\b(?:percent|ratio|rate|margin|yield|number|count|employee|headcount)\b`)

// The ranks of a statement of equity's balances, and of what is left for common shares.
const rolledRank, lastRank = 99, 100

var currentLines = []string{"cash", "short_term_investments", "receivables", "inventory", "payables"}

// perShareLine names earnings per share and share counts, whose labels are often just Basic and Diluted under a heading.
func perShareLine(label, section, unit string) string {
	text := section + " " + label
	kind := label
	if !strings.Contains(label, "basic") && !strings.Contains(label, "dilut") {
		kind = section
	}
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	suffix := "basic"
	switch {
	case strings.Contains(kind, "dilut"):
		suffix = "diluted"
	case !strings.Contains(kind, "basic"):
		return ""
	}
	counts := unit == "shares" || unit == "" && has("weighted", "share used", "share outstanding")
	switch {
	case notTotal().MatchString(text), unit == exact.Pure:
		return ""
	case counts && (kind == label || has("weighted")) && (has("share", "stock") || label == suffix) && !has("dilutive security", "potential", "incremental"):
		return "shares_" + suffix
	case !counts && (strings.HasSuffix(unit, "/shares") || unit == "" || label == suffix) && has("per ", "eps") && has("earning", "income", "loss", "profit", "eps"):
		return "eps_" + suffix
	}
	return ""
}

// address is where a fact stands, less its attribute.
type address struct{ entity, qualifiers, period, start, end string }

func addressOf(f *extract.Fact) address {
	a := address{f.Entity, strings.Join(f.Qualifiers, "\x00"), f.Period, f.Start, f.End}
	if a.end != "" {
		a.period = ""
	}
	return a
}

// place is an attribute at one address in one table.
type place struct {
	table int
	name  string
	address
}

// dropLaterNamesakes unnames a current asset that a balance sheet lists again below the total of those, since that one is not current.
func (c *classifier) dropLaterNamesakes() {
	above, totalled := map[place]bool{}, 0
	c.known = slices.DeleteFunc(c.known, func(i int) bool {
		f, name := &c.document.Facts[i], c.classes[i].Name
		switch at := (place{f.Table, name, addressOf(f)}); {
		case f.Concept != "" || c.statement(f) != extract.Balance:
		case name == "current_assets":
			totalled = f.Table
		case f.Table != totalled:
			above[at] = slices.Contains(currentLines, name)
		case above[at]:
			c.classes[i] = c.unnamed(f.Label, "noncurrent")
			return true
		}
		return false
	})
}

// keepBestLines leaves an attribute, in each table, to the lines with its most telling label:
// "Total revenues" and not "Net sales" above it. A figure that loses there loses wherever it is repeated.
func (c *classifier) keepBestLines() {
	type figure struct {
		name, value string
		address
	}
	best, facts := map[place]int{}, c.document.Facts
	placeOf := func(i int) place {
		if facts[i].Concept != "" {
			return place{-1, c.classes[i].Name, addressOf(&facts[i])}
		}
		return place{facts[i].Table, c.classes[i].Name, addressOf(&facts[i])}
	}
	for _, i := range c.known {
		if held, ok := best[placeOf(i)]; !ok || c.classes[i].rank < c.classes[held].rank {
			best[placeOf(i)] = i
		}
	}
	lost := map[figure]bool{}
	for _, i := range c.known {
		winner := best[placeOf(i)]
		if placeOf(i).table != 0 && c.classes[i].rank > c.classes[winner].rank && facts[i].Value != facts[winner].Value {
			lost[figure{c.classes[i].Name, facts[i].Value, addressOf(&facts[i])}] = true
		}
	}
	// Where there are minority interests, the total of a statement of equity has them in every year.
	minority := slices.ContainsFunc(c.known, func(i int) bool { return c.classes[i].Name == "equity_with_minority" }) ||
		slices.ContainsFunc(slices.Collect(maps.Keys(lost)), func(f figure) bool { return f.name == "equity" })
	c.known = slices.DeleteFunc(c.known, func(i int) bool {
		class := &c.classes[i]
		switch {
		case !lost[figure{class.Name, facts[i].Value, addressOf(&facts[i])}] && (class.rank != rolledRank || !minority):
		case class.Otherwise != "" && class.rank != lastRank:
			*class = classOf(meaning{Attribute: c.byName[class.Otherwise]})
		default:
			*class = c.unnamed(facts[i].Label, component)
			return true
		}
		return false
	})
}

func (c *classifier) standing(i int) Standing {
	f, a := &c.document.Facts[i], c.classes[i].meaning.Attribute
	switch statement := c.statement(f); {
	case a != nil && f.Concept != "", statement != "" && (a == nil || a.Statement == statement):
		return AtHome
	case statement != "":
		return InStatement
	case f.Table > 0:
		return InTable
	}
	return InSentence
}

// sameSize reports whether two facts have one magnitude, as far as the coarser was printed.
func sameSize(a, b *extract.Fact) bool {
	x, okX := exact.Parse(strings.TrimPrefix(a.Value, "-"))
	y, okY := exact.Parse(strings.TrimPrefix(b.Value, "-"))
	return okX && okY && exact.Within(x, y, max(LastDigit(a.Value, a.Token, a.Scale), LastDigit(b.Value, b.Token, b.Scale)))
}

// LastDigit returns the power of ten that a printed figure's last digit is worth. It
// counts digits, since the token's decimal mark may be a point or a comma.
func LastDigit(value, token string, scale int) int {
	digits := func(text string) string {
		return strings.TrimLeft(strings.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return -1
			}
			return r
		}, text), "0")
	}
	_, decimals, _ := strings.Cut(value, ".")
	printed, all := digits(token), digits(value)
	if printed == "" || strings.TrimRight(printed, "0") != strings.TrimRight(all, "0") {
		return min(scale, -len(decimals))
	}
	return len(all) - len(decimals) - len(printed)
}
