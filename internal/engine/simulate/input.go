package simulate

import (
	"time"

	"assay/internal/engine/series"
)

// Limits on one run.
const (
	// MaxSymbolBars bounds the symbols times the dates of their joint calendar.
	MaxSymbolBars = 100_000_000
	// MaxOrders bounds the orders.
	MaxOrders = 2_000_000
	// maxEquity is where a run is refused before its numbers stop being finite.
	maxEquity = 1e300
)

// Instrument is one symbol of the universe.
type Instrument struct {
	Symbol string
	// Bars are prepared for the engine, with at least the columns that
	// Strategy.Check names. Pass the whole history and bound it with Start and End.
	Bars *series.Series
	// Ended says that no bar will ever follow the last of Bars, so a holding is
	// sold on the next date of the calendar. Otherwise it is kept at its last close.
	Ended bool
}

// Input is everything that a run depends on. All its series share one interval
// and clock.
type Input struct {
	Strategy Strategy
	// Universe may be in any order.
	Universe []Instrument
	// Of holds the bars of each symbol named in of(), under the name as written.
	// A symbol of the universe need not be repeated, if it has the columns needed.
	Of map[string]*series.Series
	// Benchmark needs only closes. If nil, it is the universe held in equal parts.
	Benchmark *series.Series
	// Start and End bound the bars traded, both included; the zero time is no
	// bound. They are readings of the market's own clock (Series.Local) given as
	// UTC, so the End of a whole day of intraday bars is its 23:59:59. Earlier bars
	// only warm the indicators up.
	Start, End time.Time
}
