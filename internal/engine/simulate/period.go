package simulate

// Rebalances reports whether the strategy rebalances at the close of a bar, given when the next one starts.
// Both are readings of the market's own clock.
func (s *Strategy) Rebalances(bar, next int64) bool {
	_, period := s.rebalance()
	return s.Signals == nil && next >= period.Next(bar)
}
