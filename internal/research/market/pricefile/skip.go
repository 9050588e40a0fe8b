package pricefile

import "slices"

// listedLines is how many lines a Skip names.
const listedLines = 5

// Skip counts the rows that were left out for one reason.
type Skip struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
	// Lines are the first few of them.
	Lines []int `json:"lines"`
}

// The reasons to leave a row out.
const (
	skipNoPrices  = "no prices"
	skipPartial   = "a price is missing"
	skipNoTrades  = "prices of zero, as on a day without trades"
	skipAction    = "a note of a dividend or split, not a bar"
	skipNotABar   = "a heading, remark or total, not a bar"
	skipRepeat    = "an exact repeat of another row"
	skipOverruled = "another row for the same time was kept"
)

// AddSkips returns a list with more skipped rows counted in.
func AddSkips(list []Skip, more ...Skip) []Skip {
	for _, skip := range more {
		i := slices.IndexFunc(list, func(s Skip) bool { return s.Reason == skip.Reason })
		if i < 0 {
			i, list = len(list), append(list, Skip{Reason: skip.Reason})
		}
		list[i].Count += skip.Count
		list[i].Lines = append(list[i].Lines, skip.Lines[:min(len(skip.Lines), listedLines-len(list[i].Lines))]...)
	}
	return list
}

func addSkip(list []Skip, reason string, line int) []Skip {
	return AddSkips(list, Skip{Reason: reason, Count: 1, Lines: []int{line}})
}
