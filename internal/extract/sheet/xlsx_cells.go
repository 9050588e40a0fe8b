package sheet

import (
	"bytes"
	"errors"
	"html"
	"io"
	"strconv"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"
	"github.com/xuri/excelize/v2"

	"assay/internal/platform/lazy"
)

var errCell = errors.New("a cell is out of place or names no string")

// markup steps through the elements of a workbook's part.
type markup struct {
	lexer *xml.Lexer
	// name is the current element's, without its prefix. An empty element both opens and closes.
	name          []byte
	opens, closes bool
	// place and kind are its attributes r or ref, and t.
	place, kind []byte
	// text gathers what is in the elements v and t, apart from readings of Japanese, until the caller clears it.
	text               []byte
	inValue, inReading bool
}

func newMarkup(part []byte) *markup { return &markup{lexer: xml.NewLexer(parse.NewInputBytes(part))} }

// next moves to the next tag, and reports whether there is one.
func (m *markup) next() bool {
	for {
		switch token, data := m.lexer.Next(); token {
		case xml.ErrorToken:
			return false
		case xml.StartTagToken:
			m.name, m.place, m.kind = m.lexer.Text(), nil, nil
		case xml.AttributeToken:
			switch value := m.lexer.AttrVal(); string(m.lexer.Text()) {
			case "r", "ref":
				m.place = value[1 : len(value)-1]
			case "t":
				m.kind = value[1 : len(value)-1]
			}
		case xml.TextToken:
			if m.inValue {
				m.text = append(m.text, unescape(data)...)
			}
		case xml.CDATAToken:
			if m.inValue {
				m.text = append(m.text, m.lexer.Text()...)
			}
		case xml.EndTagToken:
			m.name = m.lexer.Text()
			return m.tag(false, true)
		case xml.StartTagCloseToken, xml.StartTagCloseVoidToken:
			return m.tag(true, token == xml.StartTagCloseVoidToken)
		}
	}
}

func (m *markup) tag(opens, closes bool) bool {
	if m.opens, m.closes = opens, closes; len(m.name) > 1 {
		m.name = m.name[bytes.IndexByte(m.name, ':')+1:]
	}
	switch string(m.name) {
	case "v", "t":
		m.inValue = !closes && !m.inReading
	case "rPh":
		m.inReading = !closes
	}
	return true
}

// finish refuses a part that is malformed, or that ends before its root element does.
func (m *markup) finish() error {
	if err := m.lexer.Err(); !errors.Is(err, io.EOF) {
		return err
	}
	if name := string(m.name); !m.closes || (name != "sst" && !bytes.HasSuffix(m.name, []byte("sheet"))) {
		return io.ErrUnexpectedEOF
	}
	return nil
}

// codePoint is how a workbook writes a character that XML cannot hold.
var codePoint = lazy.Regexp(`_x[0-9A-Fa-f]{4}_`)

func unescape(text []byte) []byte {
	if bytes.IndexByte(text, '&') >= 0 {
		text = []byte(html.UnescapeString(string(text)))
	}
	if bytes.IndexByte(text, '_') < 0 {
		return text
	}
	return codePoint().ReplaceAllFunc(text, func(code []byte) []byte {
		r, _ := strconv.ParseUint(string(code[2:6]), 16, 16) // The pattern has matched four digits.
		return []byte(string(rune(r)))
	})
}

// readShared reads the strings that cells refer to by number.
func (b *workbook) readShared(name string) error {
	part, err := b.read(name, MaxWorkbookBytes)
	if err != nil {
		return err
	}
	m := newMarkup(part)
	for m.next() {
		if m.closes && string(m.name) == "si" {
			start := len(b.shared.text)
			if b.shared.text, m.text = appendCell(b.shared.text, m.text), m.text[:0]; b.quotesText {
				b.shared.text = quote(b.shared.text, start)
			}
			b.shared.end()
		}
	}
	return m.finish()
}

// position is a cell's column and row, counted from 1.
type position struct{ column, row int }

// positionOf reads a name such as C7, or a row's number alone. It gives zero for any part that is absent.
func positionOf(name []byte) (p position) {
	s := scanner{name}
	for ; len(s.rest) > 0 && isLetter(s.rest[0]) && p.column <= excelize.MaxColumns; s.rest = s.rest[1:] {
		p.column = p.column*26 + int(s.rest[0]|0x20-'a') + 1
	}
	p.row, _ = s.number(9)
	return p
}

// mergedDown returns the last row of each merged range that is one column wide, by its first cell.
func mergedDown(part []byte) map[position]int {
	// The ranges are listed after the cells, which need not be read twice to find them.
	at := bytes.Index(part, []byte("mergeCells"))
	if at < 0 {
		return nil
	}
	merged := map[position]int{}
	for m := newMarkup(part[max(bytes.LastIndexByte(part[:at], '<'), 0):]); m.next(); {
		from, to, _ := bytes.Cut(m.place, []byte(":"))
		if first, last := positionOf(from), positionOf(to); string(m.name) == "mergeCell" && first.column == last.column {
			merged[first] = last.row
		}
	}
	return merged
}

// grid writes cells, given in order, as a line for each row.
type grid struct {
	text []byte
	// at is the last cell written. Its column is 0 at the start of a row.
	at     position
	merged map[position]int
	// carried holds, by column, the cell that a merge repeats down to its last row.
	carried map[int]carry
	room    *budget
	spent   int
}

type carry struct {
	cell    []byte
	lastRow int
}

// startRow moves to a row, or to the next if its number is 0.
func (g *grid) startRow(row int) error {
	if row == 0 {
		row = g.at.row + 1
	}
	if row <= g.at.row || row > excelize.TotalRows {
		return errCell
	}
	for g.at.row++; g.at.row < row; g.at.row++ {
		g.text = append(g.text, '\n')
	}
	g.at.column = 0
	return nil
}

// put writes a cell, as appendCell does, in a column or in the next if that is 0.
func (g *grid) put(column int, cell []byte) error {
	if column == 0 {
		column = g.at.column + 1
	}
	if column <= g.at.column || column > excelize.MaxColumns {
		return errCell
	}
	for g.at.column < column {
		g.at.column++
		switch above := g.carried[g.at.column]; {
		case g.at.row <= above.lastRow:
			g.text = append(g.text, above.cell...)
		case g.at.column < column:
			g.text = append(g.text, ',')
		default:
			g.text = append(g.text, cell...)
			if last := g.merged[g.at]; last > 0 {
				g.carried[column] = carry{bytes.Clone(cell), last}
			}
		}
		// One long shared string can fill any number of cells.
		if len(g.text) > g.room.limit {
			return tooLarge(g.room.limit)
		}
	}
	return nil
}

// endRow drops the empty cells that a row ends in, which are there only for their style.
func (g *grid) endRow() error {
	size := len(g.text) + 1 - g.spent
	g.text = append(bytes.TrimRight(g.text, ","), '\n')
	g.spent = len(g.text)
	return g.room.spend(size)
}

// worksheet returns a worksheet's stored values.
func (b *workbook) worksheet(name string) ([]byte, error) {
	part, err := b.read(name, MaxWorkbookBytes)
	if err != nil {
		return nil, err
	}
	g := grid{text: make([]byte, 0, len(part)/4), merged: mergedDown(part), carried: map[int]carry{}, room: b.text}
	var cell, kind []byte
	column, inRow, m := 0, false, newMarkup(part)
	for err == nil && m.next() {
		switch string(m.name) {
		case "c":
			if m.opens {
				column, kind, m.text = positionOf(m.place).column, m.kind, m.text[:0]
			}
			switch {
			case !m.closes || !inRow:
			case string(kind) == "s" && len(m.text) > 0:
				index, invalid := strconv.Atoi(string(bytes.TrimSpace(m.text)))
				if invalid != nil || index < 0 || index >= len(b.shared.ends) {
					return nil, errCell
				}
				err = g.put(column, b.shared.at(index))
			default:
				if cell = appendCell(cell[:0], m.text); b.quotesText && (string(kind) == "str" || string(kind) == "inlineStr") {
					cell = quote(cell, 0)
				}
				err = g.put(column, cell)
			}
		case "row":
			if inRow = !m.closes; m.opens {
				err = g.startRow(positionOf(m.place).row)
			}
			if m.closes && err == nil {
				err = g.endRow()
			}
		case "sheetData":
			// What follows the cells has elements named row too, which anchor controls.
			if m.closes {
				return g.text, nil
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return g.text, m.finish()
}
