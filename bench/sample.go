package main

import "slices"

// median returns the middle of some values, of which there must be at least one.
func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// trial takes one measurement. Round 0 warms up, and its figure is dropped.
type trial func(round int) (float64, error)

// sample returns the median of a trial over some rounds.
func sample(rounds int, t trial) (float64, error) {
	medians, err := sampleInTurn(rounds, t)
	if err != nil {
		return 0, err
	}
	return medians[0], nil
}

// sampleInTurn returns the median of each trial. They take turns within a
// round, so that a change in the machine's load falls on all alike.
func sampleInTurn(rounds int, trials ...trial) ([]float64, error) {
	figures := make([][]float64, len(trials))
	for round := range rounds + 1 {
		for i, t := range trials {
			figure, err := t(round)
			if err != nil {
				return nil, err
			}
			figures[i] = append(figures[i], figure)
		}
	}
	medians := make([]float64, len(trials))
	for i := range medians {
		medians[i] = median(figures[i][1:])
	}
	return medians, nil
}

// nudge returns 0, 1, -1, 2, -2 and so on for successive rounds. Added to a
// parameter, it gives each round a new value and keeps the work centred on the peer's.
func nudge(round int) int {
	if round%2 == 0 {
		return -round / 2
	}
	return (round + 1) / 2
}
