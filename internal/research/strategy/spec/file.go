package spec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"assay/internal/platform/fault"
)

// ReadFile returns the JSON that a JSON or YAML file spells, for Parse to check.
// A name that ends in .json must hold JSON.
func ReadFile(name string, file io.Reader) (json.RawMessage, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	refuse := func(format string, args ...any) error {
		return fault.Invalid("invalid_spec", "%s %s", name, fmt.Sprintf(format, args...))
	}
	switch {
	case err != nil:
		return nil, refuse("cannot be read: %v.", err)
	case len(text) > MaxBytes:
		return nil, errTooLarge
	case !utf8.Valid(text):
		return nil, refuse("is not UTF-8 text; save it as UTF-8.")
	case len(bytes.TrimSpace(text)) == 0:
		return nil, refuse("is empty.")
	}
	text = []byte(plainSpaces(string(text)))
	if _, err = decode(text); err == nil {
		return text, nil
	}
	if strings.EqualFold(filepath.Ext(name), ".json") {
		return nil, refuse("is not valid JSON: %v. JSON has no comments, single quotes or trailing commas; a .yaml file may.", err)
	}
	converted, err := fromYAML(text)
	if err != nil {
		return nil, refuse("is not valid YAML: %s. Indent with spaces, and quote a formula that has a colon, begins with a sign or stands between { }.",
			strings.TrimPrefix(err.Error(), "yaml: "))
	}
	return converted, nil
}

// fromYAML converts a file's one YAML document to JSON.
func fromYAML(text []byte) ([]byte, error) {
	c := converter{lines: strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && c.out == nil:
			return nil, errors.New("it holds no spec")
		case errors.Is(err, io.EOF):
			return c.out, nil
		case err != nil:
			return nil, err
		case document.Content[0].ShortTag() == "!!null":
			continue
		case c.out != nil:
			return nil, fmt.Errorf("line %d: a second document begins, and a file holds one spec", document.Line)
		}
		if err := c.convert(document.Content[0], 0); err != nil {
			return nil, err
		}
	}
}

// converter writes YAML nodes as JSON. A scalar that JSON would not read as it
// stands becomes a string, so the symbols ON and 0700 stay what was typed.
type converter struct {
	lines []string
	out   []byte
}

func (c *converter) convert(n *yaml.Node, depth int) error {
	if depth > maxDepth || len(c.out) > MaxBytes {
		return errTooComplex
	}
	switch n.Kind {
	case yaml.AliasNode:
		return c.convert(n.Alias, depth+1)
	case yaml.ScalarNode:
		return c.scalar(n)
	}
	mapping, brackets := n.Kind == yaml.MappingNode, "[]"
	if mapping {
		brackets = "{}"
	}
	c.out = append(c.out, brackets[0])
	for i, child := range n.Content {
		isValue := mapping && i%2 == 1
		if isValue && n.Style == yaml.FlowStyle && child.ShortTag() == "!!null" && child.Value == "" {
			return fmt.Errorf("line %d: %s has no value, since between { } any comma ends one, even in 0,05 or sma(close, 20)",
				n.Content[i-1].Line, fault.Quote(n.Content[i-1].Value))
		}
		if i > 0 && !isValue {
			c.out = append(c.out, ',')
		}
		if mapping && !isValue {
			c.out = append(append(c.out, compact(child.Value)...), ':')
		} else if err := c.convert(child, depth+1); err != nil {
			return err
		}
	}
	c.out = append(c.out, brackets[1])
	return nil
}

func (c *converter) scalar(n *yaml.Node) error {
	switch tag := n.ShortTag(); {
	case c.dropsNegation(n):
		return fmt.Errorf("line %d: YAML reads a leading ! as a tag and drops it; write not instead", n.Line)
	case tag == "!!null":
		c.out = append(c.out, "null"...)
	case tag != "!!str" && json.Valid([]byte(n.Value)):
		c.out = append(c.out, n.Value...)
	default:
		c.out = append(c.out, compact(n.Value)...)
	}
	return nil
}

// dropsNegation reports whether a scalar was typed with a leading "!". The
// parser keeps no trace of a lone one, so the source is consulted.
func (c *converter) dropsNegation(n *yaml.Node) bool {
	if n.Line < 1 || n.Line > len(c.lines) {
		return false
	}
	rest := c.lines[n.Line-1]
	if !strings.Contains(rest, "!") {
		return false
	}
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(rest)
		rest = rest[size:]
	}
	return strings.HasPrefix(rest, "!") && !strings.HasPrefix(rest, "!!")
}
