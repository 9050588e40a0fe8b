package exact

import (
	"maps"
	"math/big"
	"slices"
	"strings"
)

// Pure is the unit of a ratio.
const Pure = "pure"

// Unit is a product of named units, such as USD over shares. The zero value is
// that of a bare number, which scales anything and is added to anything.
type Unit struct {
	powers map[string]int
}

// unstated stands for the unit of a figure whose document gives none. Two such figures are taken to share it.
const unstated = "?"

// UnitOf reads a fact's unit, such as USD/shares. An empty one is unstated.
func UnitOf(text string) Unit {
	u := Unit{powers: map[string]int{}}
	if text == "" {
		text = unstated
	}
	for i, part := range strings.Split(text, "/") {
		for name := range strings.SplitSeq(part, "*") {
			if name == Pure || name == "1" {
				continue
			}
			if u.powers[name]--; i == 0 {
				u.powers[name] += 2
			}
		}
	}
	return u
}

// String writes the unit as facts do. It is empty if any part is unstated.
func (u Unit) String() string {
	var above, below []string
	for _, name := range slices.Sorted(maps.Keys(u.powers)) {
		if name == unstated {
			return ""
		}
		power := u.powers[name]
		above = append(above, slices.Repeat([]string{name}, max(power, 0))...)
		below = append(below, slices.Repeat([]string{name}, max(-power, 0))...)
	}
	switch {
	case len(above)+len(below) == 0:
		return Pure
	case len(above) == 0:
		above = []string{"1"}
	}
	return strings.Join(append([]string{strings.Join(above, "*")}, below...), "/")
}

// Power returns the power to which the unit has a named one: -1 for the shares of USD/shares.
func (u Unit) Power(name string) int { return u.powers[name] }

func (u Unit) times(other Unit, power int) Unit {
	if u.powers == nil && other.powers == nil {
		return u
	}
	out := Unit{powers: map[string]int{}}
	maps.Copy(out.powers, u.powers)
	for name, n := range other.powers {
		if out.powers[name] += n * power; out.powers[name] == 0 {
			delete(out.powers, name)
		}
	}
	return out
}

// Join returns the unit of a sum or a comparison, and false if the two cannot be added.
func (u Unit) Join(other Unit) (Unit, bool) {
	switch {
	case u.powers == nil:
		return other, true
	case other.powers == nil, other.powers[unstated] != 0:
		return u, true
	case u.powers[unstated] != 0:
		return other, true
	}
	return u, maps.Equal(u.powers, other.powers)
}

// currencies counts the currencies in a unit. A rate of one in another is never what a formula over facts means.
func (u Unit) currencies() (n int) {
	for name := range u.powers {
		if IsCurrency(name) {
			n++
		}
	}
	return n
}

// IsCurrency reports whether a unit is a currency's code.
func IsCurrency(unit string) bool {
	return len(unit) == 3 && !strings.ContainsFunc(unit, func(r rune) bool { return r < 'A' || r > 'Z' })
}

// Quantity is a number with its unit. A comparison gives 1 or 0.
type Quantity struct {
	Value *big.Rat
	Unit  Unit
}
