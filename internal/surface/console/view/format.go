package view

import (
	"cmp"
	"encoding/json"
	"html/template"
	"math"
	"math/big"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"assay/internal/research/backtest/figure"
)

// None stands where there is no value.
const None = "–"

// Functions are those that templates may call. Each takes a reply's values as they are, missing ones too.
var Functions = template.FuncMap{
	"text": Text, "number": Number, "words": words, "label": Label, "clip": clip, "join": join, "segment": segment,
	"list": func(items ...any) []any { return items }, "pairs": pairs, "reverse": reverse,
	"fixed":   func(x any, decimals int) string { return minus(figure.Fixed(Number(x), decimals)) },
	"percent": func(x any) string { return minus(figure.Percent(Number(x))) },
	"count":   func(n any, noun string) string { return figure.Count(int(Number(cmp.Or(n, any(0)))), noun) },
	"decimal": Decimal, "money": Money, "cents": cents, "price": price, "reading": reading,
	"sign": sign, "bytes": size, "duration": duration, "tone": tone,
	"when": func(t any) string { return stamp(t, "2 Jan 2006, 15:04") }, "clock": func(t any) string { return stamp(t, time.TimeOnly) },
	"instant": func(t any) string { return stamp(t, "2 Jan 2006, 15:04:05") }, "past": past,
	"day":    func(t any) string { return stamp(t, time.DateOnly) },
	"caller": caller, "preview": Preview, "raw": raw, "source": Source, "frame": frame, "problem": problem,
	"add":  func(n any, step float64) string { return Text(Number(n) + step) },
	"draw": Draw, "arguments": Arguments, "table": DatasetTable, "metrics": metricGroups, "metric": metric, "concerns": concerns, "heat": Heat,
	"equityChart": EquityChart, "drawdownChart": DrawdownChart, "tradesChart": TradesChart, "candleChart": CandleChart,
	"compareChart": CompareChart, "datasetChart": DatasetChart, "curveChart": CurveChart,
}

// minus writes a negative number with a true minus sign, which is as wide as a digit.
func minus(text string) string {
	if text == figure.Undefined {
		return None
	}
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		return "−" + rest
	}
	return text
}

var plainDecimal = regexp.MustCompile(`^(-?)(\d+)(?:\.(\d+))?$`)

// Decimal groups the thousands of an exact decimal, and changes none of its digits.
func Decimal(value any) string { return grouped(Text(value), 0) }

// Money is Decimal with at least two decimals.
func Money(value any) string { return grouped(Text(value), 2) }

// cents rounds an amount to two decimals, for a column of them. The JSON has every digit.
func cents(value any) string { return rounded(value, 2) }

// price rounds a price to cents, or a small one to six digits.
func price(value any) string {
	if n := Number(value); math.Abs(n) < 10 {
		return rounded(value, max(2, decimalsOf(n)))
	}
	return cents(value)
}

// rounded rounds in exact arithmetic, halves away from zero.
func rounded(value any, decimals int) string {
	exact, ok := new(big.Rat).SetString(Text(value))
	if !ok {
		return cmp.Or(Text(value), None)
	}
	text := exact.FloatString(decimals)
	if !strings.ContainsAny(text, "123456789") {
		text = strings.TrimPrefix(text, "-")
	}
	return Money(text)
}

// reading writes the value of a formula, which is a number, true or false, or undefined.
func reading(value any) string {
	if n, ok := value.(float64); ok {
		return minus(figure.Fixed(n, decimalsOf(n)))
	}
	return cmp.Or(Text(value), "undefined")
}

func grouped(text string, decimals int) string {
	parts := plainDecimal.FindStringSubmatch(text)
	if parts == nil {
		return cmp.Or(text, None)
	}
	whole, fraction := parts[2], strings.TrimRight(parts[3], "0")
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	if fraction += strings.Repeat("0", max(0, decimals-len(fraction))); fraction != "" {
		whole += "." + fraction
	}
	return minus(parts[1] + whole)
}

// sign returns the class that colours a gain or a loss.
func sign(value any) string {
	switch n := Number(value); {
	case n > 0:
		return "gain"
	case n < 0:
		return "loss"
	}
	return ""
}

func size(value any) string {
	n, units := Number(value), []string{"kB", "MB", "GB", "TB"}
	if n < 1000 {
		return figure.Whole(n) + " B"
	}
	power := min(int(math.Log10(n)/3), len(units))
	return figure.Fixed(n/math.Pow(1000, float64(power)), 1) + " " + units[max(power, 1)-1]
}

func duration(milliseconds any) string {
	switch n := Number(milliseconds); {
	case n < 10:
		return figure.Fixed(n, 1) + " ms"
	case n < 1000:
		return figure.Whole(n) + " ms"
	default:
		return figure.Fixed(n/1000, 1) + " s"
	}
}

// stamp writes a time in UTC, as every time in the console is.
func stamp(value any, layout string) string {
	t, err := time.Parse(time.RFC3339Nano, Text(value))
	if err != nil {
		return cmp.Or(Text(value), None)
	}
	return t.UTC().Format(layout)
}

func past(value any, now time.Time) bool {
	t, err := time.Parse(time.RFC3339Nano, Text(value))
	return err == nil && !t.After(now)
}

var tones = map[string][]string{
	"good": {"pass", "succeeded", "approved", "active", "filled", "ready"},
	"warn": {"warn", "pending", "reduce_only", "paused", "held", "timeout", "unknown", "partially_filled", "invited", "replaced", "restated", "corrected"},
	"bad":  {"fail", "failed", "denied", "halted", "rejected", "revoked", "refused", "conflicting"},
	"busy": {"running", "queued", "new", "pending_new", "open", "working"},
}

// tone returns the class that colours a state.
func tone(state any) string {
	for name, states := range tones {
		if slices.Contains(states, strings.ToLower(Text(state))) {
			return name
		}
	}
	return "plain"
}

func words(name any) string { return strings.ReplaceAll(Text(name), "_", " ") }

// Label turns a member's name into a heading.
func Label(name any) string {
	text := words(name)
	if text == "" || text[0] < 'a' || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func clip(value any, characters int) string {
	text := Text(value)
	for i := range text {
		if characters--; characters < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

func join(value any) string {
	items, _ := value.([]any)
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = Text(item)
	}
	return strings.Join(texts, ", ")
}

// segment keeps an id within one step of a path.
func segment(id any) string { return url.PathEscape(Text(id)) }

// pairs makes the one value that a template takes from names and values.
func pairs(items ...any) Record {
	r := Record{}
	for i := 0; i+1 < len(items); i += 2 {
		r[Text(items[i])] = items[i+1]
	}
	return r
}

func reverse(value any) []Record {
	records := slices.Clone(Records(value))
	slices.Reverse(records)
	return records
}

// caller returns the name of a credential, or its id where none is known, with any principals.
func caller(names, owner any) string {
	id, principals, _ := strings.Cut(Text(owner), " ")
	return strings.TrimSpace(cmp.Or(Text(Object(names)[id]), id, None) + " " + principals)
}

// problem returns the message of a refusal's detail, which is an object or bare text.
func problem(detail any) string {
	if message := Object(detail)["message"]; message != nil {
		return Text(message)
	}
	return Text(detail)
}

// rawBytes is how much JSON a page holds. Its own JSON link has the rest.
const rawBytes = 60_000

func raw(body json.RawMessage) string {
	if len(body) > rawBytes {
		return strings.ToValidUTF8(string(body[:rawBytes]), "") + "…"
	}
	return Indent(body)
}
