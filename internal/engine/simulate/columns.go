package simulate

func fill(values []float64, with float64) {
	for ; len(values) >= 4; values = values[4:] {
		values[0], values[1], values[2], values[3] = with, with, with, with
	}
	for i := range values {
		values[i] = with
	}
}

// setHolding and addHolding take four closes a turn, as the loop would otherwise cost more than its sums.
func setHolding(values []float64, cash, shares float64, closes []float64) {
	for ; len(values) >= 4 && len(closes) >= 4; values, closes = values[4:], closes[4:] {
		values[0] = cash + float64(shares*closes[0])
		values[1] = cash + float64(shares*closes[1])
		values[2] = cash + float64(shares*closes[2])
		values[3] = cash + float64(shares*closes[3])
	}
	for i, price := range closes[:len(values)] {
		values[i] = cash + float64(shares*price)
	}
}

func addHolding(values []float64, shares float64, closes []float64) {
	for ; len(values) >= 4 && len(closes) >= 4; values, closes = values[4:], closes[4:] {
		values[0] += float64(shares * closes[0])
		values[1] += float64(shares * closes[1])
		values[2] += float64(shares * closes[2])
		values[3] += float64(shares * closes[3])
	}
	for i, price := range closes[:len(values)] {
		values[i] += float64(shares * price)
	}
}

// adder adds holdings to a stretch of values four at a time, so that four columns are on their way from
// memory at once. Each value gets them in the order given, and so has the bits that addHolding would give it.
type adder struct {
	waiting int
	shares  [4]float64
	closes  [4][]float64
	spares  [4][stretch]float64
}

// spare returns room for the closes of the next holding.
func (a *adder) spare(count int) []float64 { return a.spares[a.waiting][:count] }

// add takes a holding, which is in the values by the next flush.
func (a *adder) add(values []float64, shares float64, closes []float64) {
	a.shares[a.waiting], a.closes[a.waiting] = shares, closes
	if a.waiting++; a.waiting < len(a.shares) {
		return
	}
	n, s := len(values), a.shares
	c0, c1, c2, c3 := a.closes[0][:n], a.closes[1][:n], a.closes[2][:n], a.closes[3][:n]
	for i, value := range values {
		values[i] = value + float64(s[0]*c0[i]) + float64(s[1]*c1[i]) + float64(s[2]*c2[i]) + float64(s[3]*c3[i])
	}
	a.waiting = 0
}

func (a *adder) flush(values []float64) {
	for i := range a.waiting {
		addHolding(values, a.shares[i], a.closes[i])
	}
	a.waiting = 0
}
