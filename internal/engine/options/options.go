// Package options values European options by the Black-Scholes-Merton model.
package options

import (
	"math"

	"assay/internal/engine/internal/work"
	"assay/internal/engine/portable"
)

// The range in which an implied volatility is sought.
const (
	MinVolatility = 0.0001
	MaxVolatility = 20
)

// Option is a contract and its market. Spot, Strike and Years are above zero,
// and Rate and Yield are compounded continuously.
type Option struct {
	Put                              bool
	Spot, Strike, Years, Rate, Yield float64
}

// Greeks are a price and its derivatives, each for a change of one: a year, or a hundred points.
type Greeks struct{ Price, Delta, Gamma, Vega, Theta, Rho, InTheMoney float64 }

// Value returns the price and the greeks at a volatility above zero.
func (o Option) Value(volatility float64) Greeks {
	side := 1.0
	if o.Put {
		side = -1
	}
	spread, carry := volatility*math.Sqrt(o.Years), math.Exp(-o.Yield*o.Years)
	asset, cash := o.Spot*carry, o.Strike*math.Exp(-o.Rate*o.Years)
	d1 := math.Log(asset/cash)/spread + spread/2
	n1, n2 := portable.NormalCDF(side*d1), portable.NormalCDF(side*(d1-spread))
	density := math.Exp(-d1*d1/2) / math.Sqrt(2*math.Pi)
	return Greeks{
		Price: side * (asset*n1 - cash*n2), Delta: side * carry * n1, Gamma: carry * density / (o.Spot * spread),
		Vega: asset * density * math.Sqrt(o.Years), Rho: side * cash * o.Years * n2, InTheMoney: n2,
		Theta: side*(o.Yield*asset*n1-o.Rate*cash*n2) - asset*density*spread/(2*o.Years),
	}
}

// Implied returns the volatility at which the option is worth a price, and false if there is none.
func (o Option) Implied(price float64) (float64, bool) {
	return work.Bisect(func(volatility float64) float64 { return o.Value(volatility).Price }, price, MinVolatility, MaxVolatility)
}
