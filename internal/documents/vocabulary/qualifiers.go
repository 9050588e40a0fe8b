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
	for _, i := range c.known {
		if c.classes[i].Standing == AtHome {
			key := figure{c.classes[i].Name, addressOf(&facts[i])}
			stated[key] = append(stated[key], i)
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
	for _, i := range c.known {
		if home := stated[figure{c.classes[i].Name, addressOf(&facts[i])}]; home != nil && c.classes[i].Standing < AtHome {
			agrees[i] = slices.ContainsFunc(home, func(j int) bool { return sameSize(&facts[i], &facts[j]) })
			differs[rowOf(i)] = differs[rowOf(i)] || !agrees[i]
		}
	}
	for _, i := range c.known {
		if f := &facts[i]; differs[rowOf(i)] && !agrees[i] && !Narrowed(f.Qualifiers) {
			where := "as described in the text"
			if f.Table > 0 {
				where = cmp.Or(f.Section, c.document.Tables[f.Table-1].Title, "as in another table")
			}
			f.Qualifiers = append(slices.Clip(f.Qualifiers), clipped(where))
		}
	}
}

const maxQualifierBytes = 120

func clipped(text string) string {
	if len(text) <= maxQualifierBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxQualifierBytes], "") + "…"
}
