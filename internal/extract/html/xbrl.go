package html

import (
	"bytes"
	"strconv"
	"strings"

	"assay/internal/extract/layout"
)

const (
	// maxScale bounds the power of ten that a tag can apply.
	maxScale = 30
	// maxDetailBytes bounds the tagged text that is kept.
	maxDetailBytes = 400
)

// xbrl gathers Inline XBRL. Its elements are matched by local name, as filers choose their own prefixes.
type xbrl struct {
	// inHeader is true within the part that declares contexts and units, which is never shown.
	inHeader bool
	contexts map[string]*context
	units    map[string]*unit
	context  *context
	unit     *unit
	dividing bool
	// field is the text of the innermost element.
	field []byte

	numbers []number
	// openNumbers are places in numbers, or -1 for one that is not shown. A number with two meanings has a tag within a tag.
	openNumbers []int
	openTexts   []detail
	details     map[string]string
}

type context struct {
	start, end string
	members    []string
}

type unit struct{ numerator, denominator string }

type number struct {
	layout.Tag
	context string
}

type detail struct {
	name string
	text []byte
}

func localName(name string) string { return name[strings.IndexByte(name, ':')+1:] }

// number reads the attributes of an element of XBRL.
func (l *lexer) number(more bool) (id string, n *number) {
	for n = new(number); more; {
		var key, value []byte
		switch key, value, more = l.TagAttr(); string(key) {
		case "id":
			id = string(value)
		case "name":
			n.Concept = string(value)
		case "contextref":
			n.context = string(value)
		case "unitref":
			n.Unit = string(value)
		case "format":
			n.Format = localName(string(value))
		case "sign":
			n.Negative = string(value) == "-"
		case "scale":
			n.Scale, _ = strconv.Atoi(string(value)) // A tag without a usable scale has none.
		}
	}
	return id, n
}

func (r *reader) startXBRL(t *tag, empty bool) {
	x, name, id, n := &r.xbrl, localName(t.prefixed), t.id, *t.number
	if x.field = x.field[:0]; empty {
		return
	}
	if x.contexts == nil {
		x.contexts, x.units, x.details = map[string]*context{}, map[string]*unit{}, map[string]string{}
		x.context, x.unit = &context{}, &unit{}
	}
	r.doc.Count(1)
	switch name {
	case "header":
		x.inHeader = true
	case "context":
		x.context = &context{}
		x.contexts[id] = x.context
	case "unit":
		x.unit, x.dividing = &unit{}, false
		x.units[id] = x.unit
	case "unitdenominator":
		x.dividing = true
	case "nonnumeric":
		if !strings.HasPrefix(n.Concept, "dei:") {
			n.Concept = ""
		}
		x.openTexts = append(x.openTexts, detail{name: localName(n.Concept)})
	case "nonfraction":
		place := -1
		if !x.inHeader && !r.top().hidden && n.Scale >= -maxScale && n.Scale <= maxScale && len(x.openNumbers) < maxDepth {
			place, x.numbers = len(x.numbers), append(x.numbers, n)
		}
		x.openNumbers = append(x.openNumbers, place)
	}
}

// write takes in the text at offset.
func (x *xbrl) write(source []byte, offset int) {
	if x.inHeader && len(x.field) < maxDetailBytes {
		x.field = append(x.field, source...)
	}
	for i := max(len(x.openTexts)-2, 0); i < len(x.openTexts); i++ {
		if open := &x.openTexts[i]; open.name != "" && len(open.text) < maxDetailBytes {
			open.text = append(open.text, source...)
		}
	}
	if len(x.openNumbers) == 0 {
		return
	}
	var text layout.Builder
	if WriteText(&text, source, offset); text.Len() == 0 {
		return
	}
	printed := text.Take()
	from, to := printed.Source(0, len(printed.S))
	for _, place := range x.openNumbers[:min(len(x.openNumbers), maxDepth)] {
		if place < 0 {
			continue
		}
		n := &x.numbers[place]
		if n.To == 0 {
			n.From = from
		}
		n.To = to
	}
}

func (r *reader) endXBRL(name string) {
	x := &r.xbrl
	if x.contexts == nil {
		return
	}
	field := string(bytes.TrimSpace(x.field))
	switch x.field = x.field[:0]; localName(name) {
	case "header":
		x.inHeader = false
	case "startdate":
		x.context.start, _, _ = strings.Cut(field, "T")
	case "enddate", "instant":
		x.context.end, _, _ = strings.Cut(field, "T")
	case "explicitmember":
		x.context.members = append(x.context.members, field)
	case "measure":
		if x.dividing {
			x.unit.denominator = localName(field)
		} else {
			x.unit.numerator = localName(field)
		}
	case "nonfraction":
		x.openNumbers = x.openNumbers[:max(len(x.openNumbers)-1, 0)]
	case "nonnumeric":
		if n := len(x.openTexts); n > 0 {
			if open := x.openTexts[n-1]; open.name != "" && x.details[open.name] == "" {
				x.details[open.name] = Plain(open.text)
			}
			x.openTexts = x.openTexts[:n-1]
		}
	default:
		// Only the value of a typed dimension has a prefix of the filer's own.
		if x.inHeader && field != "" && x.context.end == "" && !strings.HasSuffix(name, ":identifier") && len(x.contexts) > 0 {
			x.context.members = append(x.context.members, field)
		}
	}
}

// finish gives the document the numbers that are printed and whose context is declared.
func (x *xbrl) finish(doc *layout.Document) {
	for _, n := range x.numbers {
		c := x.contexts[n.context]
		if c == nil || n.To == 0 {
			continue
		}
		n.Start, n.End, n.Members = c.start, c.end, c.members
		if u := x.units[n.Unit]; u != nil {
			n.Unit = strings.TrimSuffix(u.numerator+"/"+u.denominator, "/")
		}
		doc.Tags = append(doc.Tags, n.Tag)
	}
	if len(x.details) > 0 {
		doc.Details = x.details
	}
}
