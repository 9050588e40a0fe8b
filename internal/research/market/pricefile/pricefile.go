// Package pricefile reads price bars and corporate actions from files as
// vendors, spreadsheets and people write them.
//
// No rule here names a vendor. Columns are found by their names or, failing
// that, their content; how numbers and dates are written is settled by the whole
// column; and what cannot be settled is refused with its line.
package pricefile

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"assay/internal/engine/series"
	"assay/internal/extract/sheet"
	"assay/internal/platform/fault"
)

// MaxSymbols bounds the symbols of one file.
const MaxSymbols = 50_000

// Keep says which of two rows that disagree about one time is used.
type Keep string

// The choices. With neither, such a file is refused.
const (
	KeepFirst Keep = "first"
	KeepLast  Keep = "last"
)

// Options settle what a file leaves open. Only ThisYear is required.
type Options struct {
	// Name is the file's name, which gives the symbol if nothing else does.
	Name string
	// Symbol names a file's one series, or picks one of several.
	Symbol   string
	Currency Currency
	// Zone is the market's time zone.
	Zone        *time.Location
	DateOrder   sheet.Order
	DecimalMark sheet.Mark
	Interval    series.Interval
	Duplicates  Keep
	// ThisYear places two-digit years.
	ThisYear int
}

// Bars is one symbol's part of a file.
type Bars struct {
	Symbol string
	// Series is ready to be stored. Prices quoted in pence are in pounds.
	Series   *series.Series
	Currency Currency
	// First and Last are the earliest and latest bar as the file has them.
	First, Last Bar
	// Skipped are the rows left out. Those of no symbol are listed with the file's first.
	Skipped []Skip
	// Notes tell of choices that the file forced, and of doubtful bars that were kept.
	Notes []string
}

// Bar is one bar, as replies show it.
type Bar struct {
	Date  string  `json:"date"`
	Open  float64 `json:"open"`
	High  float64 `json:"high"`
	Low   float64 `json:"low"`
	Close float64 `json:"close"`
	// Volume is nil where it is unknown.
	Volume *float64 `json:"volume"`
}

// BarAt returns bar i of a series that has every column.
func BarAt(s *series.Series, i int) Bar {
	bar := Bar{Date: s.Date(i), Open: s.Open[i], High: s.High[i], Low: s.Low[i], Close: s.Close[i]}
	if !math.IsNaN(s.Volume[i]) {
		bar.Volume = new(s.Volume[i])
	}
	return bar
}

// Read returns the series in a file, in the order that it first names them.
// The result keeps no reference to data.
func Read(data []byte, options Options) ([]Bars, error) {
	sheets, err := sheet.Open(data, sheet.Options{})
	if err != nil {
		return nil, err
	}
	var tables []*table
	var firstRefusal error
	for _, s := range slices.DeleteFunc(sheets, func(s *sheet.Sheet) bool { return s.Hidden }) {
		t, err := findTable(s, options)
		switch {
		case err == nil:
			tables = append(tables, t)
		case fault.Code(err) != noPrices:
			return nil, inSheet(s, err)
		case firstRefusal == nil:
			firstRefusal = inSheet(s, err)
		}
	}
	if len(tables) == 0 {
		return nil, cmp.Or(firstRefusal, empty())
	}
	var all []Bars
	for _, t := range tables {
		found, err := t.read()
		if err != nil {
			return nil, inSheet(t.sheet, err)
		}
		if len(tables) > 1 && found[0].Symbol == "" {
			found[0].Symbol = symbolFrom(t.sheet.Name)
		}
		all = append(all, found...)
	}
	return named(all, options)
}

// named applies the symbol option, and falls back on the file's name.
func named(all []Bars, options Options) ([]Bars, error) {
	if len(all) == 1 {
		if all[0].Symbol = cmp.Or(options.Symbol, all[0].Symbol, symbolFrom(Stem(options.Name))); all[0].Symbol == "" {
			return nil, fault.Invalid("symbol_required", "The prices do not say whose they are; set symbol (--symbol).").At("symbol")
		}
	}
	if options.Symbol == "" {
		return all, nil
	}
	symbols := make([]string, len(all))
	for i := range all {
		symbols[i] = all[i].Symbol
	}
	if all = slices.DeleteFunc(all, func(b Bars) bool { return b.Symbol != options.Symbol }); len(all) == 0 {
		return nil, fault.Invalid("symbol_not_in_file",
			"The file holds several symbols, and %s is not one of them: %s. Leave symbol out to import them all.",
			options.Symbol, fault.Some(symbols, 20)).At("symbol")
	}
	return all, nil
}

// Stem returns a file's name without its extension, or without both of a gzipped file's.
func Stem(name string) string {
	if strings.EqualFold(path.Ext(name), ".gz") {
		name = name[:len(name)-len(".gz")]
	}
	return strings.TrimSuffix(name, path.Ext(name))
}

func (t *table) read() ([]Bars, error) {
	if err := t.settle(); err != nil {
		return nil, err
	}
	found, err := t.scan()
	if err != nil {
		return nil, err
	}
	return t.build(found)
}

// noPrices is the type of the refusal of a sheet that holds no table of prices.
const noPrices = "no_prices"

func empty() error { return fault.Invalid(noPrices, "The file is empty.") }

// badLine refuses a file for what is on one line.
func badLine(line int, format string, args ...any) *fault.Error {
	return fault.Invalid("invalid_row", "Line %d: %s", line, fmt.Sprintf(format, args...)).With("line", line)
}

func inSheet(s *sheet.Sheet, err error) error {
	if s.Name == "" {
		return err
	}
	return Within("Sheet "+fault.Quote(s.Name), err)
}

// Within returns a refusal whose message first says where the fault lies.
func Within(place string, err error) error {
	refusal := *fault.From(err)
	refusal.Message = place + ": " + refusal.Message
	return &refusal
}
