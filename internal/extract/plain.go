package extract

import (
	"strings"
	"unicode/utf8"

	"assay/internal/extract/amount"
	"assay/internal/extract/html"
	"assay/internal/extract/layout"
	"assay/internal/extract/markdown"
)

// Plain returns the readable text of any run of a document's Source, even one
// that begins or ends inside markup. Of a fact's Span it returns the Token.
func Plain(format Format, source []byte) string {
	// A character cut at either end is dropped, where it would otherwise be taken for Windows-1252.
	for start := range min(len(source), utf8.UTFMax) {
		for end := len(source); end > max(start, len(source)-utf8.UTFMax); end-- {
			if len(source) > 4*utf8.UTFMax && utf8.Valid(source[start:end]) {
				return plain(format, source[start:end])
			}
		}
	}
	return plain(format, source)
}

func plain(format Format, source []byte) string {
	switch format {
	case HTML:
		return html.Plain(source)
	case Markdown:
		return markdown.Plain(source)
	}
	var text strings.Builder
	for len(source) > 0 {
		r, size := layout.DecodeRune(source)
		if source = source[size:]; r != 0 && r != '\ufeff' {
			text.WriteRune(r)
		}
	}
	return text.String()
}

// Amount is a number as a person writes it.
type Amount struct {
	// Value is an exact decimal, scaled, and Token the number alone.
	Value, Token string
	// Unit is a currency's code, pure for a percentage, or empty.
	Unit string
	// Scale is the power of ten from Token to Value, and Places counts the digits after Token's point.
	Scale, Places int
}

// ParseAmount reads a text that is one amount, such as "$1.25 billion", "(54)", "5%" or "1e9".
func ParseAmount(text string) (Amount, bool) {
	var builder layout.Builder
	text = builder.Of([]byte(text), 0, len(text)).S
	a, ok := amount.Point.Parse(text)
	if !ok {
		return Amount{}, false
	}
	unit := strings.Replace(a.Currency, amount.Dollar, "USD", 1)
	if a.Pure {
		unit = unitPure
	}
	return Amount{Value: a.Value(a.Scale), Token: text[a.At:a.End], Unit: unit, Scale: a.Scale, Places: a.Places()}, true
}
