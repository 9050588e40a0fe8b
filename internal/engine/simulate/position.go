package simulate

import "math"

// Intent is a decision about one symbol, to be carried out at its next open.
type Intent struct {
	// Weight is the target as a fraction of equity: negative for a short, 0 to close.
	Weight float64 `json:"weight"`
	// Reason is zero where there is no intent.
	Reason Reason `json:"reason"`
	Brackets
}

// Brackets are the stops and target of a position, as fractions; 0 is none.
type Brackets struct {
	StopLoss     float64 `json:"stop_loss,omitzero"`
	TakeProfit   float64 `json:"take_profit,omitzero"`
	TrailingStop float64 `json:"trailing_stop,omitzero"`
}

// Position is all that the engine remembers about one symbol between bars.
type Position struct {
	// Shares is negative for a short.
	Shares float64 `json:"shares"`
	// Entry is the mean price of the entry's fills, and Best the best of that and
	// the bars completed since. OpenedAt is the time of the first fill's bar.
	Entry    float64 `json:"entry,omitzero"`
	Best     float64 `json:"best,omitzero"`
	OpenedAt int64   `json:"opened_at,omitzero"`
	Brackets
	// Proceeds is the cash that the open trade has brought in, after costs.
	Proceeds float64 `json:"proceeds,omitzero"`

	// Pending waits for the next open.
	Pending Intent `json:"pending,omitzero"`
	// Working is the reason of an order that the volume cap left unfinished, and
	// Goal the shares at which it is done.
	Working Reason  `json:"working,omitzero"`
	Goal    float64 `json:"goal,omitzero"`

	// openedBar stands for OpenedAt during a run.
	openedBar int
}

// side is 1 or -1 for the side that the position will be on once its orders are
// done, or 0 for neither.
func (p *Position) side() int {
	target := p.Shares
	if p.Pending.Reason != 0 {
		target = p.Pending.Weight
	} else if p.Working != 0 {
		target = p.Goal
	}
	switch {
	case target > 0:
		return 1
	case target < 0:
		return -1
	}
	return 0
}

func (p *Position) hasOrder() bool { return p.Pending.Reason != 0 || p.Working != 0 }

func (p *Position) isClosing() bool { return p.Working != 0 && p.Goal == 0 }

func (p *Position) isGuarded() bool { return p.Shares != 0 && p.Brackets != Brackets{} }

// Levels returns the prices at which an open position is closed on the next bar,
// and whether it is the trailing stop that is the nearer. A level that is not set
// is infinitely far away.
func (p *Position) Levels() (stop, target float64, trailing bool) {
	sign := math.Copysign(1, p.Shares)
	stop, target = math.Inf(-int(sign)), math.Inf(int(sign))
	if p.StopLoss > 0 {
		stop = p.Entry * (1 - float64(sign*p.StopLoss))
	}
	if p.TakeProfit > 0 {
		target = p.Entry * (1 + float64(sign*p.TakeProfit))
	}
	if p.TrailingStop > 0 {
		if level := p.Best * (1 - float64(sign*p.TrailingStop)); sign*level > sign*stop {
			stop, trailing = level, true
		}
	}
	return stop, target, trailing
}

// trigger returns the quote and reason at which a bar closes a guarded position,
// or no reason. A bar that opens between the levels and touches both takes the stop.
func (p *Position) trigger(open, high, low float64) (quote float64, reason Reason) {
	stop, target, trailing := p.Levels()
	sign, worst, best := 1.0, low, high
	if p.Shares < 0 {
		sign, worst, best = -1, high, low
	}
	touch, gap := Stop, StopGap
	if trailing {
		touch, gap = TrailingStop, TrailingStopGap
	}
	switch {
	case sign*open <= sign*stop:
		return open, gap
	case sign*open >= sign*target:
		return open, TargetGap
	case sign*worst <= sign*stop:
		return stop, touch
	case sign*best >= sign*target:
		return target, Target
	}
	return 0, 0
}

// trail notes a completed bar, and reports whether that moved the trailing stop.
func (p *Position) trail(high, low float64) bool {
	switch {
	case p.TrailingStop == 0:
		return false
	case p.Shares > 0 && high > p.Best:
		p.Best = high
	case p.Shares < 0 && low < p.Best:
		p.Best = low
	default:
		return false
	}
	return true
}
