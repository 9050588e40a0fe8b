package formula

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"assay/internal/platform/fault"
)

// overrides makes the parser treat its own built-in names, such as sum and max,
// like any other function's.
var overrides = func() conf.FunctionsTable {
	table := conf.FunctionsTable{}
	for _, name := range builtin.Names {
		table[name] = nil
	}
	return table
}()

func parse(text string) (ast.Node, error) {
	tree, err := parser.ParseWithConfig(text, &conf.Config{Functions: overrides, DisableIfOperator: true})
	if err != nil {
		return nil, err
	}
	return tree.Node, nil
}

// tokens matches quoted text, words and the runs of signs that respellings lists.
var tokens = regexp.MustCompile(`"[^"]*"|'[^']*'|[\pL_][\pL\d_]*|&&|\|\||//|/\*|[<>=!]+|[&|~%×≥≤−]`)

// respellings gives, for what other languages write, what to write here.
var respellings = map[string]string{
	"=": "==", "===": "==", "<>": "!=", "!==": "!=", "=>": ">=", "=<": "<=", "≥": ">=", "≤": "<=",
	"&": "and", "|": "or", "~": "not", "AND": "and", "OR": "or", "NOT": "not", "And": "and", "Or": "or", "Not": "not",
	"×": "*", "−": "-", "//": "/", "/*": "*", "%": "",
}

// read parses a formula. It reports each foreign operator and parses the text as
// if it were mended, so that one reply also has the faults behind it.
func (c *compiler) read(text string) ast.Node {
	if length := utf8.RuneCountInString(text); length > MaxLength {
		c.fail(MaxLength+1, fmt.Sprintf("The formula has %d characters; the limit is %d.", length, MaxLength), "Shorten it.")
		return nil
	}
	if strings.TrimSpace(text) == "" {
		c.fail(1, "The formula is empty.", "Write one, such as "+c.example()+".")
		return nil
	}
	var mended strings.Builder
	c.columns = c.columns[:0]
	done, column := 0, 1
	keep := func(end int) {
		for _, r := range text[done:end] {
			mended.WriteRune(r)
			c.columns = append(c.columns, column)
			column++
		}
	}
	for _, span := range tokens.FindAllStringIndex(text, -1) {
		token := text[span[0]:span[1]]
		instead, foreign := respellings[token]
		if !foreign {
			continue
		}
		keep(span[0])
		c.fail(column, fault.Quote(token)+" is not an operator here.", operatorAdvice(token, instead))
		for _, r := range " " + instead + " " {
			mended.WriteRune(r)
			c.columns = append(c.columns, column)
		}
		done, column = span[1], column+utf8.RuneCountInString(token)
	}
	keep(len(text))
	c.columns = append(c.columns, column)
	tree, err := parse(mended.String())
	if err != nil {
		c.syntaxFault(text, err)
	}
	return tree
}

func operatorAdvice(token, instead string) string {
	switch token {
	case "%":
		return "Write a percentage as a fraction: 0.05 for 5%."
	case "//":
		return "Write floor(a / b) to divide and round down. Formulas have no comments."
	}
	return fmt.Sprintf("Write %q.", instead)
}

func (c *compiler) syntaxFault(text string, err error) {
	at, message := 0, err.Error()
	if e, ok := errors.AsType[*file.Error](err); ok {
		at, message = e.From, e.Message
	}
	if kind, token, ok := strings.Cut(message, "("); ok && strings.HasPrefix(kind, "unexpected token") {
		message = "unexpected " + strings.TrimSuffix(token, ")")
	}
	advice := "Join values with + - * /, comparisons, and, or, not, or condition ? a : b, as in " + c.example() + "."
	switch open := strings.Count(text, "(") - strings.Count(text, ")"); {
	case open > 0:
		advice = fmt.Sprintf("Close every bracket: %d more ) needed.", open)
	case open < 0:
		advice = "Remove the ) that has no ( before it."
	case strings.Contains(message, "cross"):
		advice = "Write cross_above(a, b) or cross_below(a, b)."
	}
	message = strings.Replace(message, "unexpected token EOF", "it ends too soon", 1)
	c.fail(c.columnAt(at), "The formula cannot be read: "+message+".", advice)
}

// columnAt returns the column in the caller's text of a place in the parsed one.
func (c *compiler) columnAt(offset int) int {
	return c.columns[max(0, min(offset, len(c.columns)-1))]
}

// start returns the column at which an expression begins.
func (c *compiler) start(n ast.Node) int {
	switch n := n.(type) {
	case *ast.BinaryNode:
		return c.start(n.Left)
	case *ast.ConditionalNode:
		return c.start(n.Cond)
	case *ast.MemberNode:
		return c.start(n.Node)
	case *ast.CallNode:
		return c.start(n.Callee)
	}
	return c.columnAt(n.Location().From)
}

// excerpt returns an expression for use in a suggestion, or a stand-in if it is long.
func excerpt(n ast.Node) string {
	if isShallow(n, 4) {
		if text := n.String(); len(text) <= 60 {
			return text
		}
	}
	return "x"
}

// isShallow reports whether an expression is of plain parts and at most so deep.
// Printing a deep one could take for ever, as each a < b < c prints b twice.
func isShallow(n ast.Node, depth int) bool {
	var parts []ast.Node
	switch n := n.(type) {
	case *ast.IdentifierNode, *ast.IntegerNode, *ast.FloatNode, *ast.StringNode:
		return true
	case *ast.UnaryNode:
		parts = []ast.Node{n.Node}
	case *ast.BinaryNode:
		parts = []ast.Node{n.Left, n.Right}
	case *ast.CallNode:
		parts = append([]ast.Node{n.Callee}, n.Arguments...)
	default:
		return false
	}
	return depth > 0 && !slices.ContainsFunc(parts, func(part ast.Node) bool { return !isShallow(part, depth-1) })
}
