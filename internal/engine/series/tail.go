package series

// Tail names the end of a series: every bar that starts at or after Since, a
// reading of its market's own clock, and as many as Before of those earlier.
type Tail struct {
	Since  int64
	Before int
}

// In reports whether the end of a series reaches back as far as the tail does.
func (t Tail) In(end *Series) bool { return end.Search(t.Since) >= max(t.Before, 1) }

// blocksBefore returns how many blocks of a stored column of n times the tail can do without.
func (t Tail) blocksBefore(times reader, n int, clock Clock) int {
	early := 0
	for block := range (n + blockLen - 1) / blockLen {
		// No market's clock is a day ahead of its times.
		if head := times; head.varint()*clock.unit()+DaySeconds >= t.Since || head.bad {
			break
		}
		early = block
		times.skip(1, false)
	}
	return max(0, early-(t.Before+blockLen-1)/blockLen)
}

// skip passes over some full blocks, of floats or of whole numbers.
func (r *reader) skip(blocks int, floats bool) {
	for range blocks {
		if floats {
			r.byte()
		}
		r.varint()
		r.varint()
		r.take(int(r.byte()) * (blockLen - 1))
	}
}
