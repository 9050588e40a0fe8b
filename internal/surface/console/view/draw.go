package view

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"assay/internal/platform/verb"
	"assay/internal/research/backtest/figure"
)

// The most that is drawn of one value. The rest is counted, and is in the raw JSON.
const (
	maxRows, maxColumns, maxDepth = 50, 24, 6
	maxNodes                      = 2000
	maxText                       = 4000
)

// Node is a JSON value laid out for reading. One of Text, Fields, Items and Table is set.
type Node struct {
	Text string
	// Link is the page of the thing that Text names.
	Link string
	// Class is "number", "code", "none", "prose" or empty.
	Class  string
	Fields []Field
	Items  []Node
	Table  *Table
	// More counts the fields or items that are left out.
	More int
}

// Field is a member of an object.
type Field struct {
	Name string
	Node
}

// Table is rows under headings.
type Table struct {
	Columns []Column
	Rows    [][]Node
	// MoreRows and MoreColumns count what is left out.
	MoreRows, MoreColumns int
}

// Column is a table's heading.
type Column struct {
	Name, Unit string
	Numeric    bool
}

// Drawing is a reply, with the parts that have a form of their own taken out of the Rest.
type Drawing struct {
	Refusal, Backtest, Rows Record
	Facts                   []Record
	Chart                   string
	Rest                    *Node
}

// plumbing is what every reply has, and the page already says.
var plumbing = []string{"workspace_id", "session_id", verb.PageMember}

// Arguments lays a call's arguments out plainly. They are the caller's own words,
// so they are never drawn as a result, whatever they look like.
func Arguments(body json.RawMessage) *Node {
	if len(body) == 0 || string(body) == "{}" {
		return nil
	}
	return new((&drawer{}).node("", body, 0))
}

// Draw lays a reply out as what it is. It returns nil for nothing.
func Draw(body json.RawMessage) *Drawing {
	if len(body) == 0 || string(body) == "null" {
		return nil
	}
	d, whole, all := &Drawing{}, Read(body), members(body)
	if result := Member(body, "result"); whole["run_id"] != nil && Object(whole["result"]) != nil {
		// A run is drawn as its result.
		all = slices.Concat(slices.DeleteFunc(all, func(m member) bool { return m.name == "result" }), members(result))
		maps.Copy(whole, Object(whole["result"]))
	}
	taken := slices.Clone(plumbing)
	switch {
	case whole == nil:
		d.Rest = new((&drawer{}).node("", body, 0))
		return d
	case whole["detail"] != nil && len(whole) == 1:
		if d.Refusal = Object(whole["detail"]); d.Refusal == nil {
			d.Refusal = Record{"message": whole["detail"]}
		}
		return d
	case Object(whole["metrics"])["benchmark"] != nil && Object(whole["attestation"]) != nil:
		d.Backtest, d.Chart = whole, CurveChart(whole["equity_curve"], whole["currency"])
		taken = append(taken, "metrics", "attestation", "equity_curve", "datasets")
	case len(Records(whole["bars"])) > 1:
		d.Chart = DatasetChart(Record{"rows": whole["bars"]})
	case len(Records(whole["columns"])) > 0 && whole["rows"] != nil:
		d.Rows, d.Chart, taken = whole, DatasetChart(whole), append(taken, "columns", "rows")
	case len(Records(whole["facts"])) > 0 && len(Records(whole["facts"])) <= maxRows:
		d.Facts, taken = Records(whole["facts"]), append(taken, "facts")
	}
	if all = slices.DeleteFunc(all, func(m member) bool { return slices.Contains(taken, m.name) || string(m.value) == "null" }); len(all) > 0 {
		d.Rest = new((&drawer{}).object(all, 0))
	}
	return d
}

// drawer counts what it has drawn, so that no reply makes a huge page.
type drawer struct{ nodes int }

func (d *drawer) node(name string, value json.RawMessage, depth int) Node {
	d.nodes++
	nested := value[0] == '{' || value[0] == '['
	switch {
	case string(value) == "{}" || string(value) == "[]":
		return Node{Text: "none", Class: "none"}
	case nested && (depth >= maxDepth || d.nodes > maxNodes):
		return Node{Text: clip(string(value), 200), Class: "code"}
	case value[0] == '{':
		return d.object(members(value), depth)
	case value[0] == '[':
		var items []json.RawMessage
		_ = json.Unmarshal(value, &items) // It is part of a body that has been read.
		return d.list(name, items, depth)
	case value[0] == '-' || value[0] >= '0' && value[0] <= '9':
		return Node{Text: minus(string(value)), Class: "number"} // A lone number keeps every digit.
	}
	var plain any
	_ = json.Unmarshal(value, &plain) // As above.
	return leaf(name, plain)
}

func leaf(name string, value any) Node {
	text := Text(value)
	switch {
	case value == nil:
		return Node{Text: None, Class: "none"}
	case len(text) > 80 || strings.Contains(text, "\n"):
		return Node{Text: clip(text, maxText), Class: "prose"}
	case !strings.HasSuffix(name, "_id") && !strings.HasSuffix(name, "hash") && name != "sha256":
		return Node{Text: text}
	}
	n := Node{Text: text, Class: "code"}
	for _, subject := range verb.Subjects {
		if subject.Member == name && text != "" {
			n.Link = subject.Pages + "/" + segment(text)
		}
	}
	return n
}

func (d *drawer) object(all []member, depth int) Node {
	n := Node{More: max(0, len(all)-2*maxRows)}
	for _, m := range all[:len(all)-n.More] {
		n.Fields = append(n.Fields, Field{m.name, d.node(m.name, m.value, depth+1)})
	}
	return n
}

func (d *drawer) list(name string, items []json.RawMessage, depth int) Node {
	more := max(0, len(items)-maxRows)
	items = items[:len(items)-more]
	if table := d.table(items); table != nil {
		table.MoreRows = more
		return Node{Table: table}
	}
	n := Node{More: more}
	for _, item := range items {
		n.Items = append(n.Items, d.node(name, item, depth+1))
	}
	return n
}

// table lays out two or more objects as rows, or returns nil for any other list.
func (d *drawer) table(items []json.RawMessage) *Table {
	var columns []Column
	var rows []Record
	for _, item := range items {
		if rows = append(rows, Read(item)); rows[len(rows)-1] == nil || len(items) < 2 {
			return nil
		}
		for _, m := range members(item) {
			if len(columns) < 10*maxColumns && !slices.ContainsFunc(columns, func(c Column) bool { return c.Name == m.name }) {
				columns = append(columns, Column{Name: m.name})
			}
		}
	}
	t := newTable(columns, rows)
	d.nodes += len(t.Rows) * len(t.Columns)
	return t
}

// DatasetTable lays out a page of a dataset, with its columns' units.
func DatasetTable(page any) *Table {
	var columns []Column
	for _, c := range Records(Object(page)["columns"]) {
		columns = append(columns, Column{Name: Text(c["name"]), Unit: Text(c["unit"])})
	}
	rows := Records(Object(page)["rows"])
	t := newTable(columns, rows[:min(len(rows), maxRows)])
	t.MoreRows = len(rows) - len(t.Rows)
	return t
}

func newTable(columns []Column, rows []Record) *Table {
	t := &Table{Columns: columns[:min(len(columns), maxColumns)], MoreColumns: max(0, len(columns)-maxColumns), Rows: make([][]Node, len(rows))}
	for c, column := range t.Columns {
		decimals := 0
		for _, row := range rows {
			if n, ok := row[column.Name].(float64); ok {
				t.Columns[c].Numeric, decimals = true, max(decimals, decimalsOf(n))
			}
		}
		for r, row := range rows {
			t.Rows[r] = append(t.Rows[r], cell(column.Name, row[column.Name], decimals))
		}
	}
	return t
}

// decimalsOf returns the decimals that show a number in full, or else to six digits and at least two decimals.
func decimalsOf(n float64) int {
	_, fraction, _ := strings.Cut(strconv.FormatFloat(n, 'f', -1, 64), ".")
	if fraction == "" {
		return 0
	}
	return min(len(fraction), max(2, min(5-int(math.Floor(math.Log10(math.Abs(n)))), 10)))
}

// cell writes a column's numbers with the same decimals, so that their points line up.
func cell(name string, value any, decimals int) Node {
	switch value := value.(type) {
	case float64:
		if strings.Contains(name, "year") && decimals == 0 || name == "cik" {
			return Node{Text: Text(value), Class: "number"}
		}
		return Node{Text: minus(figure.Fixed(value, decimals)), Class: "number"}
	case Record, []any:
		encoded, _ := verb.Marshal(value) // It was JSON.
		return Node{Text: clip(Preview(string(encoded)), 160)}
	}
	n := leaf(name, value)
	n.Text = clip(n.Text, 400)
	return n
}

// Preview sums up the start of some JSON in a line, giving each plain value under its nearest name.
func Preview(start any) string {
	text := Text(start)
	decoder := jsontext.NewDecoder(strings.NewReader(text), lenient)
	var parts []string
	for name := ""; len(parts) < maxColumns; {
		token, err := decoder.ReadToken()
		if err != nil || decoder.InputOffset() == int64(len(text)) {
			break // A number at the very end may have lost digits.
		}
		inside, read := decoder.StackIndex(decoder.StackDepth())
		switch kind := token.Kind(); {
		case strings.ContainsRune("{}[]n", rune(kind)):
		case inside == '{' && read%2 == 1:
			name = token.String()
		case inside == '[' && read > 1:
			parts = append(parts, clip(token.String(), 60))
		case !slices.Contains(plumbing, name):
			parts = append(parts, strings.TrimPrefix(name+": ", ": ")+clip(token.String(), 60))
		}
	}
	return strings.Join(parts, ", ")
}

// Property is a member of a JSON Schema's object.
type Property struct {
	Name     string
	Schema   Record
	Required bool
}

// Properties lists a schema's members in their order.
func Properties(schema json.RawMessage) (found []Property) {
	required, _ := Read(schema)["required"].([]any)
	for _, m := range members(Member(schema, "properties")) {
		found = append(found, Property{m.name, Read(m.value), slices.Contains(required, any(m.name))})
	}
	return found
}
