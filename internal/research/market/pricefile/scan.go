package pricefile

import (
	"cmp"
	"context"
	"slices"

	"assay/internal/engine/series"
	"assay/internal/extract/sheet"
	"assay/internal/platform/fault"
	"assay/internal/research/internal/parallel"
)

// partBytes is the share of a large file that one core reads at a time.
const partBytes = 2 << 20

// listing is what a row says of whose bar it is.
type listing struct{ symbol, series, currency string }

// scanned is what the rows of a table, or of a part of it, hold.
type scanned struct {
	records
	listings []listing
	// skipped has the rows left out of each listing, and unowned those of none.
	skipped [][]Skip
	unowned []Skip
	// strays are rows that are not bars, which may stand only above or below all that are.
	strays []stray
	loose  []looseAction
}

type stray struct {
	line int
	text string
}

// scan reads every row, in parts side by side, each into its own stretch of shared columns.
func (t *table) scan() (*scanned, error) {
	parts := t.body.Split(partBytes)
	room := 0
	for _, part := range parts {
		room += part.Most * len(t.groups)
	}
	if room > series.MaxBars {
		return nil, fault.TooLarge("too_many_rows", "The file has more than the limit of %d rows; split it into smaller files.", series.MaxBars)
	}
	all := &scanned{records: t.newRecords(room)}
	readers := make([]*reader, len(parts))
	at := 0
	for i, part := range parts {
		end := at + part.Most*len(t.groups)
		readers[i] = t.newReader(part.Rows, all.window(at, end))
		at = end
	}
	if err := parallel.Each(context.Background(), len(readers), func(i int) error { return readers[i].run() }); err != nil {
		return nil, err
	}
	return all, all.join(readers)
}

func (t *table) newRecords(n int) records {
	r := records{stamps: make([]sheet.Stamp, n), lines: make([]int32, n)}
	if !t.oneListing() {
		r.owners = make([]int32, n)
	}
	for kept := range valueRoles {
		if slices.ContainsFunc(t.groups, func(g group) bool { return g.columns[kept] != absent }) {
			r.values[kept] = make([]float64, n)
		}
	}
	return r
}

func (t *table) oneListing() bool {
	return len(t.groups) == 1 && t.symbol == absent && t.currency == absent
}

// join closes the gaps between the readers' stretches, and gives their listings one numbering.
func (all *scanned) join(readers []*reader) error {
	n, known := 0, map[listing]int32{}
	for _, r := range readers {
		renumbered := make([]int32, len(r.listings))
		for i, l := range r.listings {
			owner, ok := known[l]
			if !ok {
				owner, known[l] = int32(len(known)), int32(len(known))
				all.listings, all.skipped = append(all.listings, l), append(all.skipped, nil)
			}
			renumbered[i], all.skipped[owner] = owner, AddSkips(all.skipped[owner], r.skipped[i]...)
		}
		part := r.window(0, r.n)
		for i, owner := range part.owners {
			part.owners[i] = renumbered[owner]
		}
		for _, a := range r.loose {
			a.owner = renumbered[a.owner]
			all.loose = append(all.loose, a)
		}
		all.put(n, part)
		all.unowned, all.strays, n = AddSkips(all.unowned, r.unowned...), append(all.strays, r.strays...), n+r.n
	}
	if len(known) > MaxSymbols {
		return tooManySymbols()
	}
	if all.records = all.window(0, n); n == 0 {
		return cmp.Or(checkPartial(slices.Concat(all.skipped...), 0), error(fault.Invalid("no_bars", "The file has no row with a date and prices.")))
	}
	for _, s := range all.strays {
		if s.line > int(all.lines[0]) && s.line < int(all.lines[n-1]) {
			return badLine(s.line, "%s stands between bars but is not one. Correct or remove it.", fault.Quote(s.text))
		}
	}
	return nil
}

func tooManySymbols() error {
	return fault.TooLarge("too_many_symbols", "The file has more than the limit of %d symbols; split it into smaller files.", MaxSymbols)
}
