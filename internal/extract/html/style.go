package html

import (
	"strconv"
	"strings"
)

// style is what an element's own attributes say.
type style struct {
	hidden, raised            bool
	breaksBefore, breaksAfter bool
	// weight is above 0 for bold, and below for normal.
	weight        int
	indent        float32
	columns, rows int
}

func (l *lexer) style(more bool) (s style) {
	columns, rows, hidden := 1, 1, false
	for more {
		var key, value []byte
		switch key, value, more = l.TagAttr(); string(key) {
		case "style":
			s = parseStyle(string(value))
		case "colspan":
			columns, _ = strconv.Atoi(string(value)) // What is no number counts as 1, as in a browser.
		case "rowspan":
			rows, _ = strconv.Atoi(string(value))
		case "hidden":
			hidden = true
		}
	}
	s.columns, s.rows, s.hidden = min(max(columns, 1), maxColumnSpan), min(max(rows, 1), maxRowSpan), s.hidden || hidden
	return s
}

func parseStyle(text string) (s style) {
	relative, lifted := false, false
	for declaration := range strings.SplitSeq(strings.ToLower(text), ";") {
		name, value, _ := strings.Cut(declaration, ":")
		value = strings.TrimSpace(strings.TrimSuffix(value, "!important"))
		switch strings.TrimSpace(name) {
		case "display", "visibility":
			s.hidden = s.hidden || value == "none" || value == "hidden" || value == "collapse"
		case "text-decoration", "text-decoration-line":
			s.hidden = s.hidden || strings.Contains(value, "line-through")
		case "font-weight", "font":
			first, _, _ := strings.Cut(value, " ")
			if weight, _ := strconv.Atoi(first); weight >= 600 || strings.Contains(value, "bold") {
				s.weight = 1
			} else {
				s.weight = -1
			}
		case "vertical-align":
			s.raised = value == "super"
		case "position":
			relative = value == "relative"
		case "top":
			lifted = points(value) < 0
		case "page-break-before", "break-before":
			s.breaksBefore = value == "always" || value == "page"
		case "page-break-after", "break-after":
			s.breaksAfter = value == "always" || value == "page"
		case "padding-left", "margin-left", "text-indent":
			s.indent += points(value)
		case "padding", "margin":
			if sides := strings.Fields(value); len(sides) > 0 {
				s.indent += points(sides[[...]int{0, 1, 1, 3}[min(len(sides), 4)-1]])
			}
		}
	}
	s.raised = s.raised || (relative && lifted)
	return s
}

var pointsPer = map[string]float32{"pt": 1, "px": 0.75, "in": 72, "em": 10, "rem": 10, "cm": 28.35, "mm": 2.835, "%": 5}

// points returns a CSS length, or 0 for anything else.
func points(length string) float32 {
	number := strings.TrimRight(length, "abcdefghijklmnopqrstuvwxyz%")
	n, _ := strconv.ParseFloat(number, 32)
	return float32(n) * pointsPer[length[len(number):]]
}
