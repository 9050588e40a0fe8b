package history

import (
	"context"
	"math"
	"math/big"
	"slices"

	"assay/internal/platform/verb"
)

// Split is a stock split that filings show: figures filed up to After were restated by Ratio in a filing of By.
type Split struct {
	After, By verb.Day
	Ratio     float64
}

// SplitGrowth is the change in the count of shares past which it is more likely a split between two filings than an issue.
const SplitGrowth = 1.45

// Splits returns the splits that restated earnings per share show, where net income itself stayed the same.
func (c *Company) Splits(ctx context.Context) (splits []Split, err error) {
	income, err := c.load(ctx, "net_income")
	if err != nil {
		return nil, err
	}
	var seen []Split
	for _, name := range []string{"eps_diluted", "eps_basic"} {
		l, err := c.load(ctx, name)
		if err != nil {
			return nil, err
		}
		for _, eps := range l.cells {
			for i, later := range eps.versions[1:] {
				earlier := eps.versions[i]
				profit := func(day verb.Day) string {
					_, f := income.find(day, func(c *cell) bool { return c.end == eps.end && c.months == eps.months })
					if f == nil {
						return ""
					}
					return f.Value.String()
				}
				if earlier.fact == nil || later.fact == nil || later.fact.Correction != nil || profit(earlier.day) != profit(later.day) {
					continue
				}
				if ratio := splitRatio(earlier.fact.Number(), later.fact.Number(), math.Pow10(max(earlier.fact.LastDigit(), later.fact.LastDigit()))); ratio != 0 {
					seen = append(seen, Split{earlier.day, later.day, ratio})
				}
			}
		}
	}
	// Each restated period bounds the day of its split. The narrowest come first, and a wider one that holds another adds only what it narrows.
	slices.SortStableFunc(seen, func(a, b Split) int {
		return int(a.By.Start().Sub(a.After.Start()).Hours() - b.By.Start().Sub(b.After.Start()).Hours())
	})
	for _, s := range seen {
		i := slices.IndexFunc(splits, func(known Split) bool { return s.After < known.By && known.After < s.By })
		if i < 0 {
			splits = append(splits, s)
		} else if splits[i].Ratio == s.Ratio {
			splits[i].After, splits[i].By = max(splits[i].After, s.After), min(splits[i].By, s.By)
		}
	}
	return splits, nil
}

// splitRatio returns the one ratio of a split that turns a figure into another, each rounded to a unit, or 0.
func splitRatio(before, after *big.Rat, unit float64) (found float64) {
	x, _ := before.Float64()
	y, _ := after.Float64()
	if x*y <= 0 {
		return 0
	}
	x, y = math.Abs(x), math.Abs(y)
	ratios := []float64{1, 1.5}
	for n := 2.0; n <= 100; n++ {
		ratios = append(ratios, n, 1/n)
	}
	for _, ratio := range ratios {
		if math.Abs(x/ratio-y) <= unit/2*(1+1/ratio) {
			if found != 0 || ratio == 1 {
				return 0
			}
			found = ratio
		}
	}
	return found
}
