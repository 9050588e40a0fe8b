package fetch

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"net/mail"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/itchyny/gojq"
	"golang.org/x/net/html"

	"assay/internal/extract/sheet"
	"assay/internal/platform/fault"
)

// functions are those that the prelude builds on, and the ones that jq alone cannot do.
func functions() []gojq.CompilerOption {
	onText := func(name string, f func(string) (any, error)) gojq.CompilerOption {
		return gojq.WithFunction(name, 0, 0, func(value any, _ []any) any {
			text, ok := value.(string)
			if !ok {
				return nil
			}
			return orError(f(text))
		})
	}
	return []gojq.CompilerOption{
		gojq.WithFunction("_num", 0, 0, func(value any, _ []any) any { return orError(readNumber(value)) }),
		gojq.WithFunction("_shift", 1, 1, func(value any, args []any) any { return shift(value, args[0]) }),
		gojq.WithFunction("_time", 1, 1, func(value any, args []any) any { return orError(readTime(value, args[0] == true)) }),
		gojq.WithFunction("local", 1, 1, func(value any, args []any) any { return orError(inZone(value, args[0])) }),
		onText("fromxml", func(text string) (any, error) { return decodeXML([]byte(text)) }),
		onText("plain", func(text string) (any, error) { return withoutTags(text), nil }),
	}
}

func orError(value any, err error) any {
	if err != nil {
		return err
	}
	return value
}

// asFloat converts any of jq's numbers.
func asFloat(value any) (float64, bool) {
	switch n := value.(type) {
	case float64:
		return n, true
	case int:
		return float64(n), true
	case json.Number:
		f, err := n.Float64()
		return f, err == nil
	case *big.Int:
		f, _ := n.Float64()
		return f, true
	}
	return 0, false
}

func missing(text string) bool { return text == "." || sheet.Missing([]byte(text)) }

// readNumber reads a number as providers write it. Text that is neither a number nor a mark of no value is an error.
func readNumber(value any) (any, error) {
	if _, isNumber := asFloat(value); isNumber || value == nil {
		return value, nil
	}
	text, isText := value.(string)
	if text = strings.TrimSpace(text); isText && missing(text) {
		return nil, nil
	}
	if n, ok := sheet.Point.Number([]byte(strings.TrimSpace(strings.TrimSuffix(text, "%")))); ok {
		return n, nil
	}
	return nil, fmt.Errorf("%s is not a number", gojq.Preview(value))
}

// shift moves the decimal point, so that 4.33 percent is 0.0433 and not 0.043300000000000005.
func shift(value, by any) any {
	n, ok := asFloat(value)
	power, _ := asFloat(by)
	if !ok {
		return nil
	}
	shifted, err := strconv.ParseFloat(strconv.FormatFloat(n, 'f', -1, 64)+"e"+strconv.Itoa(int(power)), 64)
	return orError(shifted, err)
}

// readTime reads seconds since 1970, a date whose order cannot be mistaken, or a feed's date.
// A day is the one written, whatever the zone. An instant without a zone is taken as UTC.
func readTime(value any, instant bool) (any, error) {
	var t time.Time
	seconds, isNumber := asFloat(value)
	text, isText := value.(string)
	text = strings.TrimSpace(text)
	switch {
	case value == nil, isText && missing(text):
		return nil, nil
	case isNumber && math.Abs(seconds) < 1e11:
		t = time.Unix(int64(seconds), 0).UTC()
	default:
		var err error
		if stamp, ok := new(sheet.DateFormat{Order: sheet.YearFirst}).Stamp([]byte(text)); ok && !strings.Contains(text[:min(len(text), 3)], "/") {
			t = time.Unix(stamp.Local-int64(stamp.Offset), 0).In(time.FixedZone("", int(stamp.Offset)))
		} else if t, err = mail.ParseDate(text); err != nil {
			return nil, fmt.Errorf("%s is not a date", gojq.Preview(value))
		}
	}
	if instant {
		return t.UTC().Format(time.RFC3339), nil
	}
	return t.Format(time.DateOnly), nil
}

// inZone writes seconds since 1970 as a time on a named zone's clock.
func inZone(value, zone any) (any, error) {
	seconds, ok := asFloat(value)
	name, _ := zone.(string)
	location, err := zones.get(name)
	if !ok || err != nil || name == "" || name == "Local" {
		return nil, fmt.Errorf("%s is not a time in the zone %s", gojq.Preview(value), fault.Quote(name))
	}
	return time.Unix(int64(seconds), 0).In(location).Format(time.RFC3339), nil
}

// zoneCache keeps time zones, which are read anew on each load.
type zoneCache struct{ sync.Map }

var zones zoneCache

func (z *zoneCache) get(name string) (*time.Location, error) {
	if known, ok := z.Load(name); ok {
		return known.(*time.Location), nil
	}
	location, err := time.LoadLocation(name)
	if err == nil {
		z.Store(name, location)
	}
	return location, err
}

// withoutTags returns the words of some HTML.
func withoutTags(text string) string {
	var words []string
	hidden := false
	for tokens := html.NewTokenizer(strings.NewReader(text)); ; {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			return strings.Join(words, " ")
		case html.TextToken:
			if !hidden {
				words = append(words, strings.Fields(string(tokens.Text()))...)
			}
		default:
			name, _ := tokens.TagName()
			hidden = kind == html.StartTagToken && (string(name) == "script" || string(name) == "style")
		}
	}
}
