package vocabulary

import (
	"cmp"
	"slices"
	"strings"

	"assay/internal/platform/lazy"
)

var versionWords = lazy.Regexp(`(?i)^\(?(?:as )?(?:(previously|originally) (?:reported|stated|filed)|(reported)|restated|revised|recast|corrected|as adjusted|adjusted|predecessor)(?: member)?\)?$`)

// versionOf returns the submatches of versionWords, which most qualifiers are quickly seen not to be.
func versionOf(qualifier string) []string {
	if lower := strings.ToLower(qualifier); !strings.Contains(lower, "ed") && !strings.Contains(lower, "recast") {
		return nil
	}
	return versionWords().FindStringSubmatch(qualifier)
}

// Narrowed reports whether qualifiers make a fact a part of the entity, and not just one version of its figure.
func Narrowed(qualifiers []string) bool {
	return slices.ContainsFunc(qualifiers, func(q string) bool { return versionOf(q) == nil || strings.EqualFold(q, "adjusted") })
}

// Superseded reports whether qualifiers say that a figure is as it stood before a restatement.
func Superseded(qualifiers []string) bool {
	return slices.ContainsFunc(qualifiers, func(q string) bool {
		m := versionOf(q)
		return m != nil && m[1]+m[2] != ""
	})
}

// qualifyNamesakes marks the lines outside the statements that have a statement line's name and not its value.
func (c *classifier) qualifyNamesakes() {
	type figure struct {
		name string
		address
	}
	type row struct {
		table          int
		label, section string
	}
	facts, stated := c.document.Facts, map[figure][]int{}
	figureOf := func(i int) figure {
		a := addressOf(&facts[i])
		if c.classes[i].Balance() {
			// A table of years prints a balance, or its change, under the whole year.
			a.start = ""
		}
		return figure{c.classes[i].Name, a}
	}
	for _, i := range c.known {
		if c.classes[i].Standing == AtHome {
			stated[figureOf(i)] = append(stated[figureOf(i)], i)
		}
	}
	rowOf := func(i int) row {
		if facts[i].Table == 0 {
			return row{table: -1 - i}
		}
		return row{facts[i].Table, facts[i].Label, facts[i].Section}
	}
	// A row stays whole where one of its columns agrees: the others are then odd columns of the true line.
	differs, agrees := map[row]bool{}, map[int]bool{}
	// apart marks a table in which no balance that the statements also have is theirs. Its other balances are not the entity's either.
	apart := map[int]bool{}
	for _, i := range c.known {
		if home := stated[figureOf(i)]; home != nil && c.classes[i].Standing < AtHome {
			agrees[i] = slices.ContainsFunc(home, func(j int) bool { return sameSize(&facts[i], &facts[j]) })
			differs[rowOf(i)] = differs[rowOf(i)] || !agrees[i]
			if was, met := apart[facts[i].Table]; c.classes[i].Balance() {
				apart[facts[i].Table] = (was || !met) && !agrees[i]
			}
		}
	}
	for _, i := range c.known {
		f := &facts[i]
		partial := c.classes[i].Standing == InTable && c.classes[i].Balance() && (apart[f.Table] || c.headedAsAPart(i))
		if (differs[rowOf(i)] || partial) && !agrees[i] && !Narrowed(f.Qualifiers) {
			where := "as described in the text"
			if f.Table > 0 {
				where = cmp.Or(f.Section, c.document.Tables[f.Table-1].Title, "as in another table")
			}
			f.Qualifiers = append(slices.Clip(f.Qualifiers), clipped(where))
		}
	}
}

var (
	aboutAPart = lazy.Regexp(`(?i)\bdeferred (?:income )?tax|held[- ]for[- ]sale|\b(?:acquired|assumed|discontinued)\b`)
	aboutDebt  = lazy.Regexp(`(?i)debt\b|borrowing|liabilities`)
	aboutHeld  = lazy.Regexp(`(?i)securities|investments|equivalents`)
)

// headedAsAPart reports whether a note's headings show that it lists something else by a name of the balance sheet.
func (c *classifier) headedAsAPart(i int) bool {
	f := &c.document.Facts[i]
	if headings := c.document.Tables[f.Table-1].Title + " " + f.Section; c.classes[i].Name == "commercial_paper" {
		// More companies hold it than owe it.
		return aboutHeld().MatchString(headings) || !aboutDebt().MatchString(headings)
	}
	return aboutAPart().MatchString(f.Section)
}

const maxQualifierBytes = 120

func clipped(text string) string {
	if len(text) <= maxQualifierBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxQualifierBytes], "") + "…"
}
