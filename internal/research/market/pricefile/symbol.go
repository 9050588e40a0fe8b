package pricefile

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/currency"
	"golang.org/x/text/unicode/norm"

	"assay/internal/platform/fault"
)

// MaxSymbolBytes bounds a symbol.
const MaxSymbolBytes = 64

// symbolMarks are the characters of a symbol besides letters and digits, as in BRK.B, ^GSPC, EURUSD=X and M&M.
const symbolMarks = ".-_^=/:&!+@$#"

func inSymbol(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || strings.ContainsRune(symbolMarks, r)
}

// ParseSymbol checks a symbol that a caller chose, and returns it in capitals.
func ParseSymbol(text string) (string, error) {
	symbol := strings.ToUpper(strings.TrimSpace(text))
	if len(symbol) > MaxSymbolBytes || strings.ContainsFunc(symbol, func(r rune) bool { return !inSymbol(r) && r != ' ' }) {
		return "", fault.Invalid("invalid_symbol", "%s is not a symbol; use up to %d letters, digits, spaces and %s.",
			fault.Quote(text), MaxSymbolBytes, symbolMarks).At("symbol")
	}
	return symbol, nil
}

// symbolFrom makes a symbol of a cell or of a file's name, with _ for what a symbol cannot hold.
func symbolFrom(text string) string {
	words := strings.FieldsFunc(strings.ToUpper(norm.NFKC.String(text)), func(r rune) bool { return !inSymbol(r) })
	symbol := strings.Join(words, "_")
	return strings.ToValidUTF8(symbol[:min(len(symbol), MaxSymbolBytes)], "")
}

// Currency is what prices are quoted in. The zero value is unknown.
type Currency struct {
	// Code is that of the main unit, such as GBP.
	Code string
	// Hundredths is true for quotes in pence, cents or agorot.
	Hundredths bool
}

// minorUnits maps the codes of hundredths to those of their currencies. Case tells GBp from GBP.
var minorUnits = map[string]string{
	"GBp": "GBP", "GBX": "GBP", "PENCE": "GBP", "P": "GBP", "ZAC": "ZAR", "ZAX": "ZAR", "ILA": "ILS", "USX": "USD",
}

// ParseCurrency reads a code such as USD, USDT or GBX. Empty text is the unknown currency.
func ParseCurrency(text string) (Currency, error) {
	text = strings.TrimSpace(text)
	code := strings.ToUpper(text)
	for _, spelling := range []string{text, code} {
		if main, ok := minorUnits[spelling]; ok {
			return Currency{Code: main, Hundredths: true}, nil
		}
	}
	if code != "" && (len(code) < 3 || len(code) > 5 || strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "") {
		return Currency{}, fault.Invalid("invalid_currency",
			"%s is not a currency; use a code such as USD, or GBX for pence.", fault.Quote(text)).At("currency")
	}
	return Currency{Code: code}, nil
}

// currencyIn returns the currency in the brackets of a heading such as "Close (USD)".
func currencyIn(heading string) Currency {
	_, inside, _ := strings.Cut(heading, "(")
	c, _ := ParseCurrency(strings.TrimSuffix(inside, ")")) // Other text in brackets is no currency.
	if _, err := currency.ParseISO(c.Code); err != nil {
		return Currency{}
	}
	return c
}

// and returns what two statements of a currency say together.
func (c Currency) and(other Currency) (Currency, error) {
	if c.Code == "" {
		return other, nil
	}
	if other.Code != "" && other.Code != c.Code {
		return c, fault.Invalid("currency_mismatch", "The prices are given as both %s and %s.", c.Code, other.Code).At("currency")
	}
	c.Hundredths = c.Hundredths || other.Hundredths
	return c, nil
}

func hundredth(value float64) float64 { return shifted(value, -2) }

// shifted moves the decimal point, which unlike arithmetic gives the float that the number written in the other unit would.
func shifted(value float64, places int) float64 {
	var buffer [40]byte
	text := strconv.AppendInt(append(strconv.AppendFloat(buffer[:0], value, 'f', -1, 64), 'e'), int64(places), 10)
	moved, _ := strconv.ParseFloat(string(text), 64) // The text is a finite float's.
	return min(moved, math.MaxFloat64)
}

// OftenInHundredths reports whether exchanges quote a currency's shares in hundredths of it.
func OftenInHundredths(code string) bool { return code == "GBP" || code == "ZAR" || code == "ILS" }
