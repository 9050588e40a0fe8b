package view

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"assay/internal/platform/fault"
)

// YAML writes JSON as YAML that reads back the same, leaving out members of some names.
func YAML(body json.RawMessage, without ...string) string {
	if len(body) == 0 {
		return ""
	}
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if encoder.Encode(yamlNode(body, without)) != nil {
		return Indent(body)
	}
	return out.String()
}

// shortList is the most items of a list that are written on one line.
const shortList = 12

func yamlNode(value json.RawMessage, without []string) *yaml.Node {
	text := func(s string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s} }
	switch value[0] {
	case '{':
		n := &yaml.Node{Kind: yaml.MappingNode}
		for _, m := range members(value) {
			if !slices.Contains(without, m.name) {
				n.Content = append(n.Content, text(m.name), yamlNode(m.value, without))
			}
		}
		return n
	case '[':
		var items []json.RawMessage
		_ = json.Unmarshal(value, &items) // It is part of a reply.
		n := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range items {
			n.Content = append(n.Content, yamlNode(item, without))
		}
		if len(items) <= shortList && !slices.ContainsFunc(n.Content, func(item *yaml.Node) bool { return item.Kind != yaml.ScalarNode }) {
			n.Style = yaml.FlowStyle
		}
		return n
	case '"':
		unquoted, _ := jsontext.AppendUnquote(nil, value) // Its one error is for bad UTF-8, which it replaces.
		return text(string(unquoted))
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: string(value)}
}

// Mark is a fault at its place in a spec's text. Line counts from 1, and is 0 where the field is not in the text.
type Mark struct {
	fault.Item
	Line int
	// Before, At and After are the line, split around what is at fault.
	Before, At, After string
}

var (
	pathStep = regexp.MustCompile(`^(?:\[(\d+)\]|\.)`)
	wordAt   = regexp.MustCompile(`^(?:[\pL\pN_.]+|.?)`)
)

// Locate finds each fault's line in a spec written as YAML or JSON.
func Locate(text string, faults fault.List) (marks []Mark) {
	var document yaml.Node
	_ = yaml.Unmarshal([]byte(text), &document) // Without it the faults are listed with no line.
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for _, item := range faults[:min(len(faults), 2*maxRows)] {
		mark := Mark{Item: item}
		if key, value := descend(&document, item.Field); key != nil && key.Line <= len(lines) {
			at, column := key, key.Column-1
			if item.Column > 0 && value.Line <= len(lines) && value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 {
				if at, column = value, value.Column+item.Column-2; value.Style != 0 {
					column++ // The formula begins after its quote.
				}
			}
			line := []rune(lines[at.Line-1])
			column = min(column, len(line))
			mark.Line, mark.Before, mark.At = at.Line, string(line[max(0, column-120):column]), wordAt.FindString(string(line[column:]))
			mark.After = clip(strings.TrimPrefix(string(line[column:]), mark.At), 120)
		}
		marks = append(marks, mark)
	}
	slices.SortStableFunc(marks, func(a, b Mark) int { return a.Line - b.Line })
	return marks
}

// descend follows a dotted path as far as the text has it, and returns the last name and value reached.
func descend(document *yaml.Node, field string) (key, value *yaml.Node) {
	if len(document.Content) == 0 {
		return nil, nil
	}
	path := "." + strings.TrimPrefix(field, "spec.")
	for value = document.Content[0]; pathStep.MatchString(path); {
		step := pathStep.FindStringSubmatch(path)
		path = path[len(step[0]):]
		if index, err := strconv.Atoi(step[1]); err == nil && value.Kind == yaml.SequenceNode && index < len(value.Content) {
			key, value = value.Content[index], value.Content[index]
			continue
		}
		// A name may itself have a dot, as BRK.B has, so the longest that fits is taken.
		found := -1
		for i := 0; value.Kind == yaml.MappingNode && i < len(value.Content); i += 2 {
			rest, ok := strings.CutPrefix(path, value.Content[i].Value)
			if ok && (rest == "" || pathStep.MatchString(rest)) && (found < 0 || len(value.Content[i].Value) > len(value.Content[found].Value)) {
				found = i
			}
		}
		if found < 0 {
			break
		}
		key, value = value.Content[found], value.Content[found+1]
		path = path[len(key.Value):]
	}
	return key, value
}
