package dataset

import (
	"regexp"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"assay/internal/platform/fault"
)

// truth is three-valued, as in SQL: a comparison with no value is unknown, and so is its negation.
type truth int8

const (
	no truth = iota - 1
	unknown
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

type condition func(row int) truth

type operand struct {
	kind  Type
	value func(row int) any
	// literal is the text of a string constant.
	literal *string
}

const whereHint = `Compare columns with values, such as: close > 100 and symbol == "AAPL"; text and dates go in quotes.`

var (
	// sqlHabits finds quoted text, which stays, and the SQL spellings that models write.
	sqlHabits = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'|[<>!=]=|<>|=|\b(?:AND|OR|NOT|IN|NULL|null)\b`)
	respelled = map[string]string{"=": "==", "<>": "!=", "AND": "and", "OR": "or", "NOT": "not", "IN": "in", "NULL": "nil", "null": "nil"}
	isoDate   = regexp.MustCompile(`^\d{4}(-\d\d(-\d\d(T[\d:Z+-]+)?)?)?$`)

	comparisons = map[string]func(order int) bool{
		"==": func(o int) bool { return o == 0 }, "!=": func(o int) bool { return o != 0 },
		"<": func(o int) bool { return o < 0 }, "<=": func(o int) bool { return o <= 0 },
		">": func(o int) bool { return o > 0 }, ">=": func(o int) bool { return o >= 0 },
	}
)

type whereParser struct {
	table  *Table
	faults *fault.List
}

// parseWhere compiles a filter. It returns nil for an empty one, and nothing usable if it adds faults.
func parseWhere(t *Table, text string, faults *fault.List) condition {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	tree, err := parser.Parse(sqlHabits.ReplaceAllStringFunc(text, func(word string) string {
		if other, ok := respelled[word]; ok {
			return other
		}
		return word
	}))
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		faults.Add("where", "This cannot be read: "+reason+".", whereHint)
		return nil
	}
	return whereParser{t, faults}.condition(tree.Node)
}

func (p whereParser) condition(node ast.Node) condition {
	if n, ok := node.(*ast.UnaryNode); ok && (n.Operator == "not" || n.Operator == "!") {
		inner := p.condition(n.Node)
		return func(row int) truth { return -inner(row) }
	}
	if n, ok := node.(*ast.BinaryNode); ok {
		list, isList := n.Right.(*ast.ArrayNode)
		switch {
		case n.Operator == "and", n.Operator == "&&":
			left, right := p.condition(n.Left), p.condition(n.Right)
			return func(row int) truth { return min(left(row), right(row)) }
		case n.Operator == "or", n.Operator == "||":
			left, right := p.condition(n.Left), p.condition(n.Right)
			return func(row int) truth { return max(left(row), right(row)) }
		case n.Operator == "in" && isList:
			return p.oneOf(p.operand(n.Left), list.Nodes)
		case comparisons[n.Operator] != nil:
			return p.comparison(n.Operator, p.operand(n.Left), p.operand(n.Right))
		}
	}
	p.faults.Add("where", fault.Quote(node.String())+" is not a comparison.", whereHint)
	return nil
}

func (p whereParser) oneOf(left operand, choices []ast.Node) condition {
	tests := make([]condition, len(choices))
	for i, choice := range choices {
		tests[i] = p.comparison("==", left, p.operand(choice))
	}
	return func(row int) truth {
		result := no
		for _, test := range tests {
			result = max(result, test(row))
		}
		return result
	}
}

func (p whereParser) comparison(operator string, left, right operand) condition {
	holds := comparisons[operator]
	if left.kind == "" || right.kind == "" {
		return func(row int) truth {
			if missing := left.value(row) == nil && right.value(row) == nil; operator == "==" || operator == "!=" {
				return truthOf(missing == (operator == "=="))
			}
			return unknown
		}
	}
	if (left.kind == Number) != (right.kind == Number) {
		p.faults.Add("where", "A number is compared with text or a date.", whereHint)
	}
	left, right = p.alignDate(left, right), p.alignDate(right, left)
	return func(row int) truth {
		if order, both := compare(left.value(row), right.value(row)); both {
			return truthOf(holds(order))
		}
		return unknown
	}
}

// alignDate compares a date column only as finely as the constant is written,
// so that date <= "2020-01-31" keeps that whole day's intraday rows.
func (p whereParser) alignDate(column, constant operand) operand {
	if column.kind != Date || constant.literal == nil {
		return column
	}
	if !isoDate.MatchString(*constant.literal) {
		p.faults.Add("where", fault.Quote(*constant.literal)+" is not a date.", `Write it as "2020-01-31" or "2020-01-31T09:30".`)
	}
	return operand{kind: Date, value: func(row int) any {
		if date, ok := column.value(row).(string); ok {
			return date[:min(len(date), len(*constant.literal))]
		}
		return nil
	}}
}

func constant(kind Type, value any) operand {
	return operand{kind: kind, value: func(int) any { return value }}
}

func (p whereParser) operand(node ast.Node) operand {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		if column := findColumn(p.table, n.Value, "where", p.faults); column >= 0 {
			return operand{kind: p.table.Columns[column].Type, value: func(row int) any { return p.table.value(row, column) }}
		}
		return constant("", nil)
	case *ast.NilNode:
		return constant("", nil)
	case *ast.StringNode:
		text := constant(Text, n.Value)
		text.literal = &n.Value
		return text
	}
	if number, ok := numberOf(node); ok {
		return constant(Number, number)
	}
	p.faults.Add("where", fault.Quote(node.String())+" is neither a column nor a value.", whereHint)
	return constant("", nil)
}

func numberOf(node ast.Node) (float64, bool) {
	switch n := node.(type) {
	case *ast.IntegerNode:
		return float64(n.Value), true
	case *ast.FloatNode:
		return n.Value, true
	case *ast.UnaryNode:
		number, ok := numberOf(n.Node)
		return -number, ok && n.Operator == "-"
	}
	return 0, false
}
