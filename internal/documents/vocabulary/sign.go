package vocabulary

import (
	"cmp"
	"math/big"
	"strings"

	"assay/internal/documents/exact"
	"assay/internal/platform/lazy"
)

var (
	lossWords = lazy.Regexp(`(?i)\b(?:loss|deficit|used)`)
	gainWords = lazy.Regexp(`(?i)\b(?:income|earnings|profit|equity|provided|generated|from|eps)\b`)
	// bracketedGain matches a cost whose label says that a figure in brackets is a gain.
	bracketedGain = lazy.Regexp(`(?i)\((?:income|gain|benefit|credit|recover)`)
	// taxFlipped matches a tax line on which a charge is printed as a negative.
	taxFlipped = lazy.Regexp(`(?i)\((?:expense|provision|charge)|^(?:income )?tax(?:es)? (?:benefit|credit)$|^benefit from income taxes$`)
)

// orient finds the facts whose printed sign is not the one that arithmetic needs.
func (c *classifier) orient() {
	type column struct {
		table int
		name  string
		address
	}
	facts, inColumn := c.document.Facts, map[column]*big.Rat{}
	for _, i := range c.known {
		if name := c.classes[i].Name; name == "pretax_income" || name == "income_from_continuing_operations" || strings.HasPrefix(name, "net_income") {
			inColumn[column{facts[i].Table, name, addressOf(&facts[i])}], _ = exact.Parse(facts[i].Value)
		}
	}
	for _, i := range c.known {
		f, class := &facts[i], &c.classes[i]
		negative := strings.HasPrefix(f.Value, "-")
		switch {
		case class.Outflow:
			class.Flipped = negative && !bracketedGain().MatchString(f.Label)
		case f.Concept != "":
			class.Flipped = f.Negated
		case class.Name == "income_tax":
			beside := func(name string) *big.Rat { return inColumn[column{f.Table, name, addressOf(f)}] }
			before, after := beside("pretax_income"), cmp.Or(beside("income_from_continuing_operations"), beside("net_income_with_minority"), beside("net_income"))
			tax, ok := exact.Parse(f.Value)
			class.Flipped = taxFlipped().MatchString(f.Label)
			if ok && before != nil && after != nil {
				// The statement's own sum settles it, where little else lies between the two lines.
				gap := new(big.Rat).Sub(before, after)
				rest := new(big.Rat).Sub(new(big.Rat).Abs(gap), new(big.Rat).Abs(tax))
				if rest.Abs(rest).Mul(rest, big.NewRat(2, 1)).Cmp(new(big.Rat).Abs(tax)) < 0 {
					class.Flipped = gap.Sign() != tax.Sign()
				}
			}
		case class.Measure != Shares && (!class.Balance() || strings.Contains(strings.ToLower(f.Label), "deficit")):
			// A line called only a loss may print it without brackets. What it is net of does not name it.
			head, _, _ := strings.Cut(trailer().ReplaceAllString(strings.ToLower(f.Label), ""), " from ")
			head, _, _ = strings.Cut(head, " before ")
			class.Flipped = !negative && f.Value != "0" && lossWords().MatchString(head) && !gainWords().MatchString(head)
		}
	}
}

var (
	lossName = lazy.Regexp(`\b(?:loss|deficit|used|outflow|benefit)\b`)
	gainName = lazy.Regexp(`\b(?:income|earnings|profit|equity|provided|generated|expense|provision)\b[ /(]*(?:\(|loss|deficit|used|benefit)|\((?:loss|deficit|used|benefit)`)
)

// NegativeAs reports whether some words are the attribute's name when it is negative, as "net loss" is.
func (a *Attribute) NegativeAs(words string) bool {
	words = strings.ToLower(words)
	return lossName().MatchString(words) && !gainName().MatchString(words) && !a.Outflow
}
