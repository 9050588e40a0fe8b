package simulate

// Side is the direction of an order.
type Side uint8

// The sides. Stored orders hold these numbers, so they never change.
const (
	Buy Side = iota + 1
	Sell
)

// String returns "buy" or "sell".
func (s Side) String() string {
	if s == Buy {
		return "buy"
	}
	return "sell"
}

// Reason is why an order was made.
type Reason uint8

// The reasons. Stored orders hold these numbers, so they never change. A gap is
// an open already past the level.
const (
	Entry Reason = iota + 1
	Exit
	Rebalance
	Delisted
	Stop
	StopGap
	Target
	TargetGap
	TrailingStop
	TrailingStopGap
	TimeStop
)

var reasonNames = [...]string{
	Entry: "entry", Exit: "exit", Rebalance: "rebalance", Delisted: "delisted",
	Stop: "stop", StopGap: "stop_gap", Target: "target", TargetGap: "target_gap",
	TrailingStop: "trailing_stop", TrailingStopGap: "trailing_stop_gap", TimeStop: "max_bars",
}

// String returns the reason as orders.csv spells it.
func (r Reason) String() string {
	if int(r) >= len(reasonNames) {
		return ""
	}
	return reasonNames[r]
}

// Order is one fill.
type Order struct {
	// Bar indexes Curve.Dates, and Symbol indexes Curve.Symbols.
	Bar, Symbol int32
	Side        Side
	Reason      Reason
	// Shares is above zero. Price includes slippage and not the fee.
	Shares, Price, Fee float64
}
