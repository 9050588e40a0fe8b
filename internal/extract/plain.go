package extract

import (
	"strings"
	"unicode/utf8"

	"assay/internal/extract/amount"
	"assay/internal/extract/html"
	"assay/internal/extract/layout"
	"assay/internal/extract/markdown"
	"assay/internal/extract/period"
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

// Period is a period as a person names it. A fiscal year or quarter has a Label and no
// dates, as those depend on the filer. A single day has only an End.
type Period struct{ Label, Start, End string }

// Mention is a period that a text names, and where.
type Mention struct {
	Period
	Span
}

// FindPeriods returns the periods that a text names, in order.
func FindPeriods(text string) []Mention {
	var calendar period.Calendar
	var found []Mention
	for _, ref := range period.List(text, period.Scan(text)) {
		calendar.Observe(ref)
		if p := calendar.Flow(ref); p != (period.Period{}) {
			found = append(found, Mention{Period{p.Label, p.Start.String(), p.End.String()}, Span{ref.From, ref.To - ref.From}})
		}
	}
	return found
}

// ParsePeriod reads a text that is one period, such as FY2023, "first quarter of fiscal 2024",
// "three months ended March 31, 2024", 2024-03-31 or 2024-01-01/2024-03-31.
func ParsePeriod(text string) (Period, bool) {
	found := FindPeriods(text)
	if len(found) != 1 {
		return Period{}, false
	}
	rest := text[:found[0].Offset] + " " + text[found[0].Offset+found[0].Length:]
	if !onlyFiller(wordsOf(rest)) {
		return Period{}, false
	}
	return found[0].Period, true
}
