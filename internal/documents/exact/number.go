// Package exact does arithmetic on facts: rational numbers with units, and formulas over them.
// Nothing is rounded until a result is written out.
package exact

import (
	"math/big"
	"strconv"
	"strings"

	"assay/internal/platform/lazy"
)

// Places is how many decimal places are written of a result that does not end, such as a third.
const Places = 12

// decimal keeps big.Rat from fractions, other bases and exponents that would take long to expand.
var decimal = lazy.Regexp(`^[-+]?(\d{1,60}\.?\d{0,60}|\.\d{1,60})([eE][-+]?\d{1,2})?$`)

// Valid reports whether Parse takes a text.
func Valid(text string) bool { return decimal().MatchString(text) }

// Parse reads a plain decimal such as -1250.5 or 1e9.
func Parse(text string) (*big.Rat, bool) {
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return new(big.Rat).SetInt64(whole), true
	}
	if !Valid(text) {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

// String writes a number in full if its decimals end, and otherwise to Places.
func String(n *big.Rat) string {
	places, ends := n.FloatPrec()
	if !ends {
		return Round(n, Places)
	}
	return n.FloatString(places)
}

// Round writes a number to at most some decimal places, halves away from zero.
func Round(n *big.Rat, places int) string {
	text := n.FloatString(places)
	if places > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	if text == "-0" {
		return "0"
	}
	return text
}

// Grouped puts commas between the thousands of a decimal.
func Grouped(text string) string {
	end := len(text)
	if point := strings.IndexByte(text, '.'); point >= 0 {
		end = point
	}
	for i := end - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Power returns ten to a power.
func Power(exponent int) *big.Rat {
	n := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(exponent, -exponent))), nil))
	if exponent < 0 {
		n.Inv(n)
	}
	return n
}

// Shift returns a number times ten to a power.
func Shift(n *big.Rat, exponent int) *big.Rat { return new(big.Rat).Mul(n, Power(exponent)) }

// Within reports whether a number rounds to another whose last digit is worth ten to a power.
func Within(n, rounded *big.Rat, lastDigit int) bool {
	gap := new(big.Rat).Sub(n, rounded)
	return gap.Abs(gap).Mul(gap, big.NewRat(2, 1)).Cmp(Power(lastDigit)) <= 0
}
