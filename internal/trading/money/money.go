// Package money is exact decimal arithmetic for cash, prices and quantities.
//
// Sums and products are never rounded. The library reports only exponents out
// of range, which the bounds on what is parsed rule out, and division by zero,
// which is a bug.
package money

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// Bounds on a number that is read.
const (
	maxWholeDigits = 18
	maxPlaces      = 40
	maxTextBytes   = 64
)

// The places to which computed amounts are rounded.
const (
	CashPlaces     = 8
	QuantityPlaces = 9
	// PricePlaces is far finer than any tick, and keeps a computed price from growing without end.
	PricePlaces = 14
	// MeanPlaces shows the mean price of the cheapest coin, and hides the rounding of cash.
	MeanPlaces = 10
)

// priceDigits is how many digits of a float are taken for meant. The rest is rounding error.
const priceDigits = 12

var (
	exact   = &apd.BaseContext
	rounded = &apd.Context{Precision: 80, MaxExponent: apd.MaxExponent, MinExponent: apd.MinExponent, Traps: apd.DefaultTraps, Rounding: apd.RoundHalfEven}
	// wide has room for every digit of a product of floats.
	wide = rounded.WithPrecision(2000)
)

// Decimal is an immutable number. The zero value is 0. In JSON and SQL it is text.
type Decimal struct{ d apd.Decimal }

// One is 1.
var One = Int(1)

// Int converts a whole number.
func Int(n int64) Decimal { return New(n, 0) }

// New returns n times ten to the power of exponent.
func New(n int64, exponent int32) (out Decimal) {
	out.d.SetFinite(n, exponent)
	return out
}

// Float converts a price or a size from research. What is not finite becomes 0.
func Float(f float64) (out Decimal) {
	if !math.IsNaN(f) && !math.IsInf(f, 0) {
		_, _, err := out.d.SetString(strconv.FormatFloat(f, 'g', priceDigits, 64))
		must(0, err)
	}
	return out
}

// Ratio converts a split's new shares for each old one. It finds the fraction that the float
// stands for, since a third at a price's digits would not turn 30,000 shares into 10,000.
func Ratio(f float64) Decimal {
	const mostOldShares, tolerance, places = 10_000, 1e-11, 30
	for old := 1.0; old <= mostOldShares; old++ {
		if fresh := math.Round(f * old); math.Abs(f*old-fresh) < tolerance*fresh {
			return Float(fresh).Div(Float(old), places)
		}
	}
	return Float(f)
}

// Shares converts a count of shares from research, keeping every place that an order may have.
func Shares(f float64) (out Decimal) {
	_, err := out.d.SetFloat64(f)
	must(0, err)
	return out.Round(QuantityPlaces)
}

var errNumber = errors.New("a number such as 10 or 187.25, with at most 18 digits before the point")

// Parse reads a number, with or without an exponent.
func Parse(text string) (out Decimal, err error) {
	if text = strings.TrimSpace(text); len(text) > maxTextBytes {
		return Decimal{}, errNumber
	}
	_, _, err = out.d.SetString(text)
	if err != nil || out.d.Form != apd.Finite || out.TooLong() {
		return Decimal{}, errNumber
	}
	return out, nil
}

// TooLong reports whether a number has more digits than Parse takes, before the point or after it.
func (a Decimal) TooLong() bool {
	return a.d.NumDigits()+int64(a.d.Exponent) > maxWholeDigits || a.d.Exponent < -maxPlaces
}

func must(_ apd.Condition, err error) {
	if err != nil {
		panic(fmt.Sprintf("decimal arithmetic: %v", err))
	}
}

// Add returns a+b.
func (a Decimal) Add(b Decimal) (out Decimal) {
	must(exact.Add(&out.d, &a.d, &b.d))
	return out
}

// Sub returns a-b.
func (a Decimal) Sub(b Decimal) (out Decimal) {
	if b.IsZero() {
		return a
	}
	must(exact.Sub(&out.d, &a.d, &b.d))
	return out
}

// Mul returns a×b.
func (a Decimal) Mul(b Decimal) (out Decimal) {
	must(exact.Mul(&out.d, &a.d, &b.d))
	return out
}

// Div returns a/b to a number of places. B is not zero.
func (a Decimal) Div(b Decimal, places int32) (out Decimal) {
	if b.Equal(One) {
		return a.Round(places)
	}
	if must(rounded.Quo(&out.d, &a.d, &b.d)); out.IsZero() {
		return Decimal{} // Its exponent would grow by the divisor's places each time, until it passed for too long.
	}
	return out.Round(places)
}

// Round rounds to a number of places, a half to the even digit.
func (a Decimal) Round(places int32) (out Decimal) {
	if a.d.Exponent >= -places {
		return a
	}
	must(wide.Quantize(&out.d, &a.d, -places))
	return out
}

// Cut returns the multiple of step that is nearest to a on the side of zero. A step of 0 cuts nothing.
func (a Decimal) Cut(step Decimal) Decimal {
	if step.IsZero() {
		return a
	}
	var rest Decimal
	must(wide.Rem(&rest.d, &a.d, &step.d))
	return a.Sub(rest)
}

// Nearest returns the multiple of step that is nearest to a. A step of 0 changes nothing.
func (a Decimal) Nearest(step Decimal) Decimal {
	if step.IsZero() {
		return a
	}
	return a.Div(step, 0).Mul(step)
}

// Neg returns -a.
func (a Decimal) Neg() (out Decimal) {
	out.d.Neg(&a.d)
	return out
}

// Abs returns a without its sign.
func (a Decimal) Abs() (out Decimal) {
	out.d.Abs(&a.d)
	return out
}

// Signed returns a, negated if sign is below zero.
func (a Decimal) Signed(sign int) Decimal {
	if sign < 0 {
		return a.Neg()
	}
	return a
}

// Sign returns -1, 0 or 1.
func (a Decimal) Sign() int { return a.d.Sign() }

// IsZero reports whether a is 0.
func (a Decimal) IsZero() bool { return a.Sign() == 0 }

// Cmp returns -1, 0 or 1 as a is below, at or above b.
func (a Decimal) Cmp(b Decimal) int { return a.d.Cmp(&b.d) }

// Equal reports whether two numbers are the same, however they were written.
func (a Decimal) Equal(b Decimal) bool { return a.Cmp(b) == 0 }

// Above reports whether a > b.
func (a Decimal) Above(b Decimal) bool { return a.Cmp(b) > 0 }

// Max returns the greater of a and b.
func (a Decimal) Max(b Decimal) Decimal {
	if b.Above(a) {
		return b
	}
	return a
}

// Min returns the lesser of a and b.
func (a Decimal) Min(b Decimal) Decimal {
	if a.Above(b) {
		return b
	}
	return a
}

// Positive returns a, or 0 if it is below that.
func (a Decimal) Positive() Decimal {
	if a.Sign() < 0 {
		return Decimal{}
	}
	return a
}

// Or returns a, or b if a is 0.
func (a Decimal) Or(b Decimal) Decimal {
	if a.IsZero() {
		return b
	}
	return a
}

// Float returns the nearest float.
func (a Decimal) Float() float64 {
	f, _ := a.d.Float64() // No amount is out of a float's range.
	return f
}

// String writes the number in full, without an exponent or zeros at the end.
func (a Decimal) String() string {
	if a.IsZero() {
		return "0"
	}
	text := a.d.Text('f')
	if a.d.Exponent < 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// MarshalText implements encoding.TextMarshaler.
func (a Decimal) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Decimal) UnmarshalText(text []byte) (err error) {
	*a, err = Parse(string(text))
	return err
}

// Value implements driver.Valuer.
func (a Decimal) Value() (driver.Value, error) { return a.String(), nil }

// Scan implements sql.Scanner.
func (a *Decimal) Scan(value any) error { return a.d.Scan(value) }

// Number is a Decimal that is written as a JSON number, and read from a number
// or a string: an order's argument, or a figure in a broker's reply.
type Number struct{ Decimal }

// JSONType names the type in schemas.
func (Number) JSONType() string { return "number" }

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) { return n.MarshalText() }

// UnmarshalJSON implements json.Unmarshaler. Null and "" are 0.
func (n *Number) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"`)
	if text == "" || text == "null" {
		*n = Number{}
		return nil
	}
	if err := n.UnmarshalText([]byte(text)); err != nil {
		return fmt.Errorf("it is not %w", err)
	}
	return nil
}
