package main

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// tolerance is the largest relative difference between two results that agree.
const tolerance = 1e-9

// results are the values that a workload computed, under the peers' names.
type results map[string]float64

// agree returns an error that names each of our results which the peer lacks or computed otherwise.
func agree(ours, theirs results) (err error) {
	if len(ours) == 0 {
		return errors.New("there are no results to compare")
	}
	for _, name := range slices.Sorted(maps.Keys(ours)) {
		got := ours[name]
		// The comparison is written so that NaN and infinity fail it.
		if want, ok := theirs[name]; !ok {
			err = errors.Join(err, fmt.Errorf("the peer has no %s", name))
		} else if !(math.Abs(got-want) <= tolerance*min(math.Abs(got), math.Abs(want))) || math.IsInf(got, 0) {
			err = errors.Join(err, fmt.Errorf("%s is %v, but the peer has %v", name, got, want))
		}
	}
	return err
}

// peerPeriods is the number of bars in the peers' year, whatever the bars.
const peerPeriods = 252

// metrics are the figures of a backtest that the peers compute too.
type metrics struct {
	FinalEquity float64 `json:"final_equity"`
	TotalReturn float64 `json:"total_return"`
	MaxDrawdown float64 `json:"max_drawdown"`
	Sharpe      float64 `json:"sharpe"`
	Orders      float64 `json:"orders"`
}

// results restates the figures as the peers would, given the bars in our year.
func (m metrics) results(periodsPerYear float64) results {
	return results{
		"final_equity": m.FinalEquity, "total_return": m.TotalReturn, "max_drawdown": m.MaxDrawdown, "orders": m.Orders,
		"sharpe": m.Sharpe * math.Sqrt(peerPeriods/periodsPerYear),
	}
}
