package fetch

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"
)

// template is text with {{ jq }} in it. There is one more literal than there are holes.
type template struct {
	literals []string
	holes    []*expression
}

func compileTemplate(text string) (template, error) {
	var t template
	for {
		literal, rest, found := strings.Cut(text, "{{")
		if t.literals = append(t.literals, literal); !found {
			return t, nil
		}
		source, rest, closed := strings.Cut(rest, "}}")
		hole, err := compile(source)
		if !closed || err == nil && hole == nil {
			err = errors.New("a {{ is empty or has no }}")
		}
		if err != nil {
			return t, err
		}
		t.holes, text = append(t.holes, hole), rest
	}
}

// fill returns the text, with each value escaped. It reports false if a value is null.
func (t template) fill(ctx context.Context, s scope, escape func(string) string) (string, bool, error) {
	out := t.literals[0]
	for i, hole := range t.holes {
		value, err := hole.first(ctx, s.input, s)
		if err != nil || value == nil {
			return "", false, err
		}
		text, ok := asText(value)
		if !ok {
			return "", false, fmt.Errorf("%s cannot stand in {{ }}", gojq.Preview(value))
		}
		out += escape(text) + t.literals[i+1]
	}
	return out, true, nil
}

// asText writes a string, a number or a boolean.
func asText(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case bool:
		return strconv.FormatBool(value), true
	}
	n, ok := asFloat(value)
	return strconv.FormatFloat(n, 'f', -1, 64), ok
}
