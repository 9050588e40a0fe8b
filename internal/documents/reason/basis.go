package reason

import (
	"context"
	"slices"

	"assay/internal/documents/exact"
	"assay/internal/documents/history"
	"assay/internal/documents/library"
	"assay/internal/platform/verb"
)

// A filing restates only the periods that it shows. After a split, an older period's figures
// for each share are therefore still in the old shares, and mean nothing beside the new ones.

// checkBasis refuses a figure that is worked out from shares on both sides of a split.
func (r *Reasoner) checkBasis(ctx context.Context, f *Figure) error {
	inShares := keep(f.Addresses(), func(a *library.Address) bool { return exact.UnitOf(a.Best.Unit).Power("shares") != 0 })
	for _, earlier := range inShares {
		for _, later := range inShares {
			if earlier.Best.Entity != later.Best.Entity || lastFiled(earlier) >= lastFiled(later) || filedWith(later, lastFiled(earlier)) {
				continue
			}
			split, err := r.splitBetween(ctx, earlier, later)
			if err != nil {
				return err
			}
			if split {
				return gap(ambiguous, "%s for %s was last filed on %s, and the filings point to a stock split before that for %s. To adjust for it, give doc_derive their fact_ids and its ratio.",
					earlier.Best.Attribute, earlier.Best.Period, lastFiled(earlier), later.Best.Period).cite(earlier.Best, later.Best)
			}
		}
	}
	return nil
}

// lastFiled returns the day of the latest filing that gives an address's figure.
func lastFiled(a *library.Address) (day verb.Day) {
	for _, f := range keep(a.Facts, a.Best.Agrees) {
		day = max(day, f.AvailableOn)
	}
	return day
}

// filedWith reports whether a filing of some day gives an address's figure as it still stands.
func filedWith(a *library.Address, day verb.Day) bool {
	return slices.ContainsFunc(a.Facts, func(f *library.Fact) bool { return f.AvailableOn == day && f.Agrees(a.Best) })
}

// splitBetween reports whether a split may lie between the filings of two figures. Restated earnings per share show one.
// Where the filings have no period in common, only a leap in the count of shares does.
func (r *Reasoner) splitBetween(ctx context.Context, earlier, later *library.Address) (bool, error) {
	e, from, to := earlier.Best.Entity, lastFiled(earlier), lastFiled(later)
	splits, err := history.Of(r.View, e).Splits(ctx)
	if err != nil || slices.ContainsFunc(splits, func(s history.Split) bool { return from < s.By && to > s.After }) {
		return true, err
	}
	for _, name := range []string{"shares_diluted", "shares_basic"} {
		counts, err := r.Addresses(ctx, Slot{Entity: e, Metric: r.metricOf(name, "")})
		if err != nil || slices.ContainsFunc(counts, func(a *library.Address) bool { return filedWith(a, from) && filedWith(a, to) }) {
			return false, err
		}
		countIn := func(of *library.Address) (count float64) {
			if i := slices.IndexFunc(counts, func(a *library.Address) bool {
				return a.Best.Period.End == of.Best.Period.End && a.Best.Period.Label == of.Best.Period.Label
			}); i >= 0 {
				count, _ = counts[i].Best.Number().Float64()
			}
			return count
		}
		if before, after := countIn(earlier), countIn(later); before > 0 && after > 0 {
			return max(before/after, after/before) > history.SplitGrowth, nil
		}
	}
	return false, nil
}
