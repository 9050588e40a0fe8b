package amount

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Dollar is the currency of a $ that names no country.
const Dollar = "$"

// signs are the ways of writing a currency, each before any shorter one that ends it.
var signs = []struct{ sign, code string }{
	{"U.S.$", "USD"}, {"US$", "USD"}, {"CA$", "CAD"}, {"Cdn$", "CAD"}, {"C$", "CAD"}, {"AU$", "AUD"}, {"A$", "AUD"},
	{"HK$", "HKD"}, {"NZ$", "NZD"}, {"NT$", "TWD"}, {"S$", "SGD"}, {"R$", "BRL"}, {"$", Dollar},
	{"€", "EUR"}, {"£", "GBP"}, {"¥", "JPY"}, {"₹", "INR"}, {"₩", "KRW"}, {"₪", "ILS"}, {"Rs.", "INR"}, {"RMB", "CNY"},
}

var codes = func() map[string]bool {
	set := map[string]bool{}
	for code := range strings.FieldsSeq("USD EUR GBP JPY CHF CAD AUD NZD CNY HKD SGD TWD KRW INR BRL MXN ZAR SEK NOK DKK PLN ILS RUB IDR MYR THB SAR AED") {
		set[code] = true
	}
	return set
}()

// HasDollarSign reports whether a currency is written with a bare $ at home.
func HasDollarSign(code string) bool {
	return slices.Contains([]string{"USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN", "CLP", "COP", "ARS"}, code)
}

// currencyBefore returns the currency that text ends in, and its length there.
func currencyBefore(text string) (code string, size int) {
	if n := len(text); n == 0 || (text[n-1] >= 'a' && text[n-1] <= 'z') || isDigit(text[n-1]) {
		return "", 0
	}
	for _, s := range signs {
		if strings.HasSuffix(text, s.sign) {
			return s.code, len(s.sign)
		}
	}
	if n := len(text); n >= 3 && codes[text[n-3:]] {
		return text[n-3:], 3
	}
	return "", 0
}

// currencyAfter returns the currency that text begins with. In prose a sign belongs to the next number.
func currencyAfter(text string, cell bool) (code string, size int) {
	if len(text) >= 3 && codes[text[:3]] && endsWord(text, 3) {
		return text[:3], 3
	}
	if code = Currency(text); cell && code != "" {
		return code, len(text)
	}
	return "", 0
}

// Currency returns the code of a text that is only a currency's sign or code.
func Currency(text string) string {
	if code, size := currencyBefore(text); size == len(text) {
		return code
	}
	return ""
}

// CurrencyIn returns the first currency whose sign or code is in a heading such as "US$ millions".
func CurrencyIn(text string) string {
	for end := 1; end <= len(text); end++ {
		// Every sign and code ends in one of these.
		if c := text[end-1]; c != '$' && c != '.' && c-'A' >= 26 && c < utf8.RuneSelf {
			continue
		}
		code, size := currencyBefore(text[:end])
		if size == 0 {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(text[:end-size])
		if !codes[text[end-size:end]] || (!isWord(before) && (end == len(text) || text[end] < 'A' || text[end] > 'Z')) {
			return code
		}
	}
	return ""
}

// scaleWords are the words that multiply a number, as powers of ten.
var scaleWords = map[string]int{
	"thousand": 3, "thousands": 3, "lakh": 5, "lakhs": 5, "million": 6, "millions": 6, "mn": 6, "mln": 6, "mio": 6, "mil": 6,
	"crore": 7, "crores": 7, "billion": 9, "billions": 9, "bn": 9, "bln": 9, "trillion": 12, "trillions": 12,
}

// scaleLetters multiply a number only beside a currency or in a cell, as "3M" is also a name.
var scaleLetters = map[string]int{"k": 3, "m": 6, "mm": 6, "b": 9}

// pureWords make a number a ratio, with their powers of ten.
var pureWords = []struct {
	word  string
	scale int
}{
	{"%", -2}, {"percentage points", -2}, {"percentage point", -2}, {"percent", -2}, {"per cent", -2}, {"pts", -2}, {"ppt", -2},
	{"basis points", -4}, {"basis point", -4}, {"bps", -4}, {"bp", -4}, {"x", 0},
}

// ScaleOf returns the power of ten that a word in lower case names. A letter counts only if short is true.
func ScaleOf(word string, short bool) (scale int, ok bool) {
	if scale, ok = scaleWords[word]; !ok && short {
		scale, ok = scaleLetters[word]
	}
	return scale, ok
}

// scaleAfter takes in the scale that text begins with, and returns its length.
func (a *Amount) scaleAfter(text string, cell bool) int {
	if a.Scaled || text == "" {
		return 0
	}
	for _, p := range pureWords {
		if strings.HasPrefix(text, p.word) && (p.word == "%" || endsWord(text, len(p.word))) {
			a.Scale, a.Scaled, a.Pure = p.scale, true, true
			return len(p.word)
		}
	}
	size := 0
	for size < len(text) && size < len("thousands") && (text[size]|0x20)-'a' < 26 {
		size++
	}
	if !endsWord(text, size) {
		return 0
	}
	word := strings.ToLower(text[:size])
	if word == "cents" || word == "cent" {
		a.Scale, a.Scaled = -2, true
	} else if text[:size] == "p" && cell && a.Currency == "" {
		a.Scale, a.Scaled, a.Currency = -2, true, "GBP"
	} else if a.Scale, a.Scaled = ScaleOf(word, cell || a.Currency != ""); !a.Scaled {
		return 0
	}
	return size
}

func endsWord(text string, i int) bool {
	r, _ := utf8.DecodeRuneInString(text[i:])
	return !isWord(r)
}
