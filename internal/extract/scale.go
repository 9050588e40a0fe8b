package extract

import (
	"slices"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/platform/lazy"
)

// power is a power of ten that may be unsaid.
type power struct {
	of   int
	said bool
}

func (p power) or(other power) power {
	if p.said {
		return p
	}
	return other
}

// scaleNote is what words such as "in millions, except shares in thousands" say.
type scaleNote struct {
	money, shares power
	// general is true if the scale of money is not said to be of money alone.
	general bool
	// ofDollars is true if it names money and not shares, which may then be in it or not.
	ofDollars bool
	currency  string
}

func (n scaleNote) said() bool { return n.money.said || n.shares.said }

// or fills in what n leaves unsaid from a wider note.
func (n scaleNote) or(wider scaleNote) scaleNote {
	if !n.money.said {
		n.money, n.general, n.ofDollars = wider.money, wider.general, wider.ofDollars
	}
	if n.shares = n.shares.or(wider.shares); n.currency == "" {
		n.currency = wider.currency
	}
	return n
}

// ofShares returns the scale of a count of shares.
func (n scaleNote) ofShares() power {
	if n.general {
		return n.shares.or(n.money)
	}
	return n.shares
}

// noteWords are the words that a note of scale is made of.
var noteWords = lazy.Words(`in of and except excepting for per share shares data amount amounts dollars dollar us u s $ usd eur euro euros gbp pounds sterling
	all figures expressed stated unaudited par value values number numbers which are reflected otherwise noted indicated unless where as percentages percent
	information m mm k b bn mn 1 000 000s thousand thousands million millions billion billions crore crores lakh lakhs rmb yen chf cad aud inr rs jpy ratios or options units`)

// counts are the words that give a note's scale to shares.
var counts = lazy.Words("share shares options unit units rsus awards")

// Reports from Europe write millions as MEUR, and thousands as kEUR or TEUR.
var (
	prefixedCodes = []string{"EUR", "USD", "GBP", "CHF", "SEK", "NOK", "DKK", "PLN"}
	prefixed      = lazy.Regexp(`\b[MmKkT](?:` + strings.Join(prefixedCodes, "|") + `)\b`)
)

// cutScaleNote returns the note of scale in a text, and the text without it.
func cutScaleNote(text string) (note scaleNote, rest string) {
	if len(text) < maxTitleBytes && slices.ContainsFunc(prefixedCodes, func(code string) bool { return strings.Contains(text, code) }) {
		text = prefixed().ReplaceAllStringFunc(text, func(word string) string {
			if word[0]|0x20 == 'm' {
				return word[1:] + " million"
			}
			return word[1:] + " thousand"
		})
	}
	if code := amount.Currency(strings.Trim(text, "() ")); code != "" {
		return scaleNote{currency: code}, ""
	}
	if !mayHoldScale(text) {
		return note, text
	}
	rest = text
	for from := 0; from < len(rest); {
		open := strings.IndexByte(rest[from:], '(')
		if open < 0 {
			break
		}
		open += from
		end := len(rest)
		if n := strings.IndexByte(rest[open:], ')'); n >= 0 {
			end = open + n + 1
		}
		if found := readScaleNote(rest[open:end], true); found.said() {
			note, rest, end = note.or(found), rest[:open]+rest[end:], open
		}
		from = end
	}
	whole := only(wordsOf(rest), noteWords)
	if found := readScaleNote(rest, whole); found.said() {
		if note = note.or(found); whole {
			rest = ""
		} else if at := strings.LastIndex(strings.ToLower(rest), "in "); at >= 0 && at < len(rest) && only(wordsOf(rest[at:]), noteWords) {
			rest = strings.TrimRight(rest[:at], "$ ")
		} else if at := strings.LastIndexByte(rest, ' '); at > 0 && readScaleNote(rest[at:], true).said() {
			rest = rest[:at]
		}
	}
	return note, strings.TrimSpace(rest)
}

// mayHoldScale is a quick test that most texts fail.
func mayHoldScale(text string) bool {
	for _, sign := range [...]string{"illion", "ILLION", "housand", "HOUSAND", "000", "rore", "akh"} {
		if strings.Contains(text, sign) {
			return true
		}
	}
	return strings.ContainsAny(text, "$€£¥₹") || (len(text) < 80 && amount.CurrencyIn(text) != "")
}

var anySign = strings.NewReplacer("€", "$", "£", "$", "¥", "$", "₹", "$")

// readScaleNote reads a note. Unless the text is set apart as one, a scale needs "in" or a currency before it.
func readScaleNote(text string, apart bool) (note scaleNote) {
	currency := amount.CurrencyIn(text)
	words := strings.Fields(wordsOf(anySign.Replace(text)))
	// These are about the clause since the last scale.
	var ofShares, ofMoney, excepted bool
	for i, word := range words {
		before := ""
		if i > 0 {
			before = words[i-1]
		}
		isCurrency := before == "$" || (before != "" && amount.Currency(strings.ToUpper(before)) != "")
		scale, isScale := amount.ScaleOf(word, isCurrency)
		if len(word) > 3 && !isScale && amount.Currency(strings.ToUpper(word[:3])) != "" {
			scale, isScale = amount.ScaleOf(word[3:], true)
			word, isCurrency = word[3:], true
		}
		if word == "000" || word == "000s" {
			scale, isScale = 3, true
		}
		if code := currencyNamed(before, word); code != "" && (currency == "" || currency == amount.Dollar) {
			currency = code
		}
		if isScale {
			var times int
			times, before = multipleOf(words[:i], currency)
			scale += times
		}
		counted := before != "" && before[0]-'0' <= 9 && (len(before) != 4 || !apart)
		switch {
		case isScale && !counted && (apart || before == "in" || isCurrency):
			after := strings.Join(words[i+1:min(i+3, len(words))], " ")
			if ofShares = ofShares || after == "of shares" || strings.HasPrefix(after, "shares") && !apart; ofShares {
				note.shares = power{scale, true}
			}
			if (!ofShares || ofMoney) && !note.money.said && !excepted {
				note.money, note.general = power{scale, true}, true
				note.ofDollars = !ofShares && (isCurrency || slices.Contains(words[:i], "dollars") || slices.Contains(words[:i], "$"))
			}
			ofShares, ofMoney = false, false
		case word == "except" || word == "excluding":
			if excepted = true; ofShares && note.money.said {
				// As in "millions of dollars and shares, except per share".
				note.shares, ofShares = note.shares.or(note.money), false
			}
		case counts.Has(word) && before != "per" && (i < 2 || words[i-2] != "per" || before == "and") && (before != "of" || i > 1 && strings.HasPrefix(words[i-2], "number")):
			ofShares, ofMoney = true, ofMoney && before == "and"
		case word == "dollars" || word == "$" || (word == "amounts" && !ofShares && !excepted):
			ofMoney = true
		}
	}
	if excepted && ofShares && note.money.said {
		note.shares = note.shares.or(power{0, true})
	}
	if note.said() {
		note.currency = currency
	}
	return note
}

// multiples are the words that multiply a scale, as in "in hundreds of millions", as powers of ten.
var multiples = map[string]int{"ten": 1, "tens": 1, "10": 1, "hundred": 2, "hundreds": 2, "100": 2}

// multipleOf returns the power of ten that the words before a scale add to it, and the word before those.
func multipleOf(words []string, currency string) (times int, before string) {
	n := len(words)
	if n > 2 && words[n-1] == "of" && multiples[words[n-2]] > 0 {
		n--
	}
	switch {
	case n > 1 && multiples[words[n-1]] > 0 && words[n-2] == "in":
		return multiples[words[n-1]], "in"
	case n > 1 && words[n-1] == "1" && (n == 2 || words[n-3] == "in") && currency != "" && currency != amount.Dollar:
		// It is as in "(CHF 1,000)".
		return 0, words[n-2]
	case n > 0:
		return 0, words[len(words)-1]
	}
	return 0, ""
}

// minMatchDigits is how many digits a figure needs for its return in another table to be more than chance.
const minMatchDigits = 3

// matchScales finds the scale of each table that states none. It is that of the tables whose figures it repeats,
// or else of a standing note, or else of the statements that it is a note to.
func (in *inference) matchScales() {
	tables, known := in.tables, map[string]*table{}
	in.stated = known
	var largest *table
	for _, t := range tables {
		if !t.note.money.said {
			continue
		}
		for digits := range t.telling {
			if known[digits] == nil || t.statement != "" {
				known[digits] = t
			}
		}
		if t.statement != "" && (largest == nil || t.digits > largest.digits) {
			largest = t
		}
	}
	if len(tables) == 1 && !tables[0].note.said() && !tables[0].standing.said() {
		tables[0].standing = in.soleNote()
	}
	for _, t := range tables {
		if t.note.money.said || len(known) == 0 {
			continue
		}
		votes, most := map[int]int{}, minMatchDigits-1
		if t.standing.money.said {
			most = 2 * minMatchDigits
		}
		for digits := range t.telling {
			if other := known[digits]; other != nil {
				scale := other.note.money.of
				if votes[scale] += len(digits) - 2; votes[scale] > most && (!t.standing.money.said || scale != t.standing.money.of) {
					t.standing = scaleNote{money: other.note.money, general: true, currency: other.note.currency}
				}
				most = max(most, votes[scale])
			}
		}
		if largest == nil {
			continue
		}
		if !t.standing.money.said && t.block > largest.block && t.currency != "" && t.digits <= largest.digits {
			t.standing = largest.note
		}
		t.places = min(t.places, largest.places)
	}
}

// maxBrackets bounds the brackets of a document short enough for any note in it to be about its one table.
const maxBrackets = 200

// soleNote returns the note of scale in brackets that a document's paragraphs give, if they agree on one.
func (in *inference) soleNote() (sole scaleNote) {
	brackets := 0
	for _, b := range in.laid.Blocks {
		for rest := b.Text.S; strings.Contains(rest, "("); {
			if brackets++; brackets > maxBrackets {
				return scaleNote{}
			}
			_, rest, _ = strings.Cut(rest, "(")
			inner, _, _ := strings.Cut(rest[:min(len(rest), maxTitleBytes)], ")")
			if note, left := cutScaleNote(inner); note.said() && left == "" {
				if sole.said() && sole.money != note.money {
					return scaleNote{}
				}
				sole = note
			}
		}
	}
	return sole
}

// telling yields the digits of the figures that are long enough to be recognised elsewhere.
func (t *table) telling(yield func(string) bool) {
	for i := range t.rows {
		for _, f := range t.rows[i].figures {
			if len(strings.TrimRight(f.Digits, "0")) >= minMatchDigits && f.Places() < 2 && !f.Pure && !yield(f.Digits) {
				return
			}
		}
	}
}
