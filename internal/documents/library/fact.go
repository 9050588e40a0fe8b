package library

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"

	"assay/internal/documents/exact"
	"assay/internal/documents/vocabulary"
	"assay/internal/extract"
	"assay/internal/platform/verb"
)

// Basis says how a fact was come by.
type Basis string

// The bases. Derived is that of a figure worked out from facts, which is not stored.
const (
	Tagged      Basis = "tagged"
	Inferred    Basis = "inferred"
	Connected   Basis = "connected"
	ByCorrector Basis = "corrected"
	Derived     Basis = "derived"
)

// Printed is what a document says of a number. Its JSON is how it is stored, and the names are short because there are millions.
type Printed struct {
	Attribute  string              `json:"a"`
	Label      string              `json:"l,omitzero"`
	Section    string              `json:"h,omitzero"`
	Qualifiers []string            `json:"q,omitempty"`
	Concept    string              `json:"c,omitzero"`
	Statement  extract.Statement   `json:"f,omitzero"`
	Basis      Basis               `json:"b"`
	Standing   vocabulary.Standing `json:"r,omitzero"`

	Value string `json:"v"`
	Token string `json:"t"`
	Unit  string `json:"u,omitzero"`
	Scale int    `json:"s,omitzero"`
	// Flipped is true where arithmetic needs the other sign than the printed one.
	Flipped bool `json:"n,omitzero"`

	Offset int        `json:"o"`
	Length int        `json:"z"`
	Page   int        `json:"p,omitzero"`
	Box    [4]float32 `json:"x,omitzero"`
	Cell   string     `json:"e,omitzero"`
	Table  int        `json:"g,omitzero"`
}

// Fact is a stored number.
type Fact struct {
	Printed
	Term        string
	Period      Period
	AvailableOn verb.Day
	// Subject is its place among the document's.
	Subject int

	// The rest is set by a View.
	Key      int64
	Document *Document
	Entity   *Entity
	// Correction, if set, has given it its Value in place of Original.
	Correction *Generation
	Original   string
	// Overruled, if set, has set it aside in favour of another fact.
	Overruled *Generation
}

// ID returns the fact's id.
func (f *Fact) ID() string { return FactID(f.Document, f.Key) }

// FactID returns the id of a document's fact: the document's own, and the fact's number in it.
func FactID(d *Document, key int64) string {
	_, ordinal := SplitKey(key)
	return "fact" + strings.TrimPrefix(d.ID, "doc") + "_" + strconv.Itoa(ordinal)
}

// Narrowed reports whether the fact is about a part of its entity.
func (f *Fact) Narrowed() bool { return vocabulary.Narrowed(f.Qualifiers) }

// Number returns the value as arithmetic needs it: costs and payments positive, losses negative.
func (f *Fact) Number() *big.Rat {
	n, _ := exact.Parse(f.Value) // It was checked before it was stored.
	if f.Flipped {
		n.Neg(n)
	}
	return n
}

// LastDigit returns the power of ten that the fact's last printed digit is worth.
func (f *Fact) LastDigit() int {
	if f.Correction != nil {
		return vocabulary.LastDigit(f.Value, "", 0)
	}
	return vocabulary.LastDigit(f.Value, f.Token, f.Scale)
}

// Agrees reports whether two facts give one figure, as far as the coarser was printed.
func (f *Fact) Agrees(other *Fact) bool {
	if _, ok := exact.UnitOf(f.Unit).Join(exact.UnitOf(other.Unit)); !ok {
		return false
	}
	if f.Value == other.Value && f.Flipped == other.Flipped {
		return true
	}
	return exact.Within(f.Number(), other.Number(), max(f.LastDigit(), other.LastDigit()))
}

// partPlace is the least place of a fact about a part of its entity.
const partPlace = 1 << 32

// placeOf returns the place of a whole entity's fact whose period ends on a day.
func placeOf(end string, standing vocabulary.Standing) int64 {
	// A day such as 20231231 sorts as its text does.
	day, _ := strconv.ParseInt(cmp.Or(strings.ReplaceAll(end, "-", ""), "0"), 10, 64)
	return (99999999-day)<<2 | int64(vocabulary.AtHome-standing)
}

func (f *Fact) place() int64 {
	place := placeOf(f.Period.End, f.Standing)
	if f.Narrowed() {
		place += partPlace
	}
	return place
}

func qualifierText(qualifiers ...string) string {
	if len(qualifiers) == 0 {
		return ""
	}
	text := "|"
	for _, q := range qualifiers {
		text += strings.TrimSuffix(strings.TrimSuffix(vocabulary.Key(q), " member"), " segment") + "|"
	}
	return text
}

// QualifiedBy reports whether one of the fact's qualifiers is a text, however it is spelt.
func (f *Fact) QualifiedBy(text string) bool {
	return strings.Contains(qualifierText(f.Qualifiers...), qualifierText(text))
}
