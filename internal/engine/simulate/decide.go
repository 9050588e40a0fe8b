package simulate

import (
	"cmp"
	"math"
	"slices"
)

// candidate is a symbol with a value to be ordered by.
type candidate struct {
	symbol int
	value  float64
}

// ascending orders candidates by value, then alphabetically.
func ascending(a, b candidate) int {
	switch {
	case a.value < b.value:
		return -1
	case a.value > b.value:
		return 1
	}
	return cmp.Compare(a.symbol, b.symbol)
}

// decide is the decision step. At a date's close it turns the formulas' values
// and the positions into each position's Pending intent. It looks at the symbols
// in r.due, and adds to them any other that it gives an intent.
func (r *Runner) decide(date int) {
	if r.strategy.Signals != nil {
		r.decideSignals(date)
	} else if r.row < len(r.data.Rows) && int(r.data.Rows[r.row]) == date {
		r.decideWeights(date)
		r.row++
	}
}

func (r *Runner) decideSignals(date int) {
	r.candidates = r.candidates[:0]
	for _, symbol := range r.due {
		bar := r.Members[symbol].At(date)
		if bar < 0 {
			continue
		}
		p, signals := &r.positions[symbol], &r.signals[symbol].bits
		if p.isGuarded() {
			p.trail(r.bars[symbol].High[bar], r.bars[symbol].Low[bar])
		}
		switch side, wanted := p.side(), r.wanted(symbol, bar); {
		case side == 0:
			if wanted != 0 {
				r.candidates = append(r.candidates, candidate{symbol, r.urgency(symbol, bar)})
			}
		case wanted == -side:
			r.enter(p, wanted)
		case side > 0 && signals[slotExitLong].Has(bar), side < 0 && signals[slotExitShort].Has(bar):
			p.Pending = Intent{Reason: Exit}
		case p.Shares*float64(side) > 0 && bar >= r.lastBarHeld(p):
			p.Pending = Intent{Reason: TimeStop}
		}
	}
	entering := r.candidates
	if len(entering) > 0 && r.places < len(r.symbols) {
		free := r.places
		for i := range r.positions {
			if r.positions[i].side() != 0 {
				free--
			}
		}
		if free < len(entering) {
			slices.SortFunc(entering, ascending)
			entering = entering[:max(free, 0)]
		}
	}
	for _, c := range entering {
		r.enter(&r.positions[c.symbol], r.wanted(c.symbol, r.Members[c.symbol].At(date)))
	}
}

// wanted returns the side that a bar's entry signals ask for. Both at once cancel out.
func (r *Runner) wanted(symbol, bar int) (side int) {
	signals := &r.signals[symbol].bits
	if signals[slotEnterLong].Has(bar) {
		side++
	}
	if signals[slotEnterShort].Has(bar) {
		side--
	}
	return side
}

// urgency is least for the highest priority, and greatest for an undefined one.
func (r *Runner) urgency(symbol, bar int) float64 {
	if priority := r.values.Numbers(symbol, slotPriority); priority != nil && !math.IsNaN(priority[bar]) {
		return -priority[bar]
	}
	return math.Inf(1)
}

// lastBarHeld returns the bar at whose close max_bars runs out.
func (r *Runner) lastBarHeld(p *Position) int {
	if r.settings[maxBars] == 0 {
		return never
	}
	return p.openedBar + int(r.settings[maxBars]) - 1
}

// enter asks for one equal part of equity. The parts are sized so that the risk
// limits hold even with every place taken on one side.
func (r *Runner) enter(p *Position, side int) {
	risk := &r.strategy.Risk
	part := min(min(1, risk.MaxGross, risk.MaxNet)/float64(r.places), risk.MaxNameWeight)
	p.Pending = Intent{
		Weight: float64(side) * part, Reason: Entry,
		Brackets: Brackets{r.settings[stopLoss], r.settings[takeProfit], r.settings[trailingStop]},
	}
}
