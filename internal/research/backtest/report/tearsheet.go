package report

// Periods is the report's tables of a curve over time, for a page that shows them in its own frame.
type Periods struct {
	// Years holds the latest calendar years, after EarlierYears that are left out.
	Years        []year `json:"years"`
	EarlierYears int    `json:"earlier_years"`
	Falls        []fall `json:"falls"`
}

// Periods returns the monthly returns and the deepest falls, as the report shows them.
func (c Curve) Periods() Periods {
	years := c.years()
	earlier := max(0, len(years)-maxYears)
	return Periods{Years: years[earlier:], EarlierYears: earlier, Falls: c.falls()}
}
