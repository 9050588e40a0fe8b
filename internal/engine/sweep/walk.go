package sweep

import (
	"context"
	"slices"

	"assay/internal/engine/metrics"
	"assay/internal/platform/fault"
)

// MaxFolds bounds the out-of-sample periods of a walk-forward test.
const MaxFolds = 50

// minPartReturns is the fewest returns in a period by which cells are compared.
const minPartReturns = 10

// WalkForward is what choosing the best cell so far, again and again, would have earned.
type WalkForward struct {
	Folds []Fold
	// OutOfSample measures the folds' test periods joined end to end, after the cost of each switch.
	OutOfSample metrics.Summary
}

// Fold is one choice of a cell, made on everything up to the close of From, and
// its result from there to the close of To.
type Fold struct {
	From, To string
	// Cell is -1 if none had a value of the objective; the period is then spent in cash.
	Cell                  int
	InSample, OutOfSample metrics.Summary
}

type walk struct {
	// cuts holds the closes at which the test periods begin, and then the last close.
	cuts []int
	// leaders holds each worker's best cell so far for each fold.
	leaders [][]scored
}

func newWalk(folds, closes, workers int) (*walk, error) {
	if most := min(MaxFolds, (closes-1)/minPartReturns-1); folds < 1 || folds > most {
		return nil, fault.Invalid("invalid_walk_forward",
			"%d folds do not fit %d bars; use from 1 to %d folds, with at least %d bars for each and for the first training period.",
			folds, closes, MaxFolds, minPartReturns).At("walk_forward")
	}
	w := &walk{cuts: cuts(closes, folds+1)[1:]}
	for range workers {
		w.leaders = append(w.leaders, slices.Repeat([]scored{nobody}, folds))
	}
	return w, nil
}

// cuts returns the closes that bound so many equal parts of a curve.
func cuts(closes, parts int) []int {
	all := make([]int, parts+1)
	for i := range all {
		all[i] = i * (closes - 1) / parts
	}
	return all
}

// train enters a cell in each fold's contest.
func (s *Sweep) train(w, cell int, equity []float64) {
	var tally metrics.Tally
	done := 0
	for fold, leader := range s.walk.leaders[w] {
		end := s.walk.cuts[fold] + 1
		tally.Add(equity[done:end])
		summary := tally.Summary(s.periodsPerYear)
		if c := (scored{cell, s.Objective.of(&summary)}); c.beats(leader) {
			s.walk.leaders[w][fold] = c
		}
		done = end
	}
}

// winner returns a fold's best cell so far.
func (w *walk) winner(fold int) scored {
	winner := nobody
	for _, leaders := range w.leaders {
		if leaders[fold].beats(winner) {
			winner = leaders[fold]
		}
	}
	return winner
}

// walkForward runs each fold's winner again and takes its test period.
func (s *Sweep) walkForward(ctx context.Context) (*WalkForward, error) {
	result, dates, joined := &WalkForward{}, s.plan.Curve().Dates, []float64{1}
	runner, cash := s.workers[0].runner, make([]float64, len(s.plan.Curve().Symbols))
	held := cash
	for fold := range s.Folds {
		winner, from, to := s.walk.winner(fold), s.walk.cuts[fold], s.walk.cuts[fold+1]
		equity, weights := slices.Repeat([]float64{1}, to+1), [][]float64{cash, cash}
		if winner.cell >= 0 {
			var err error
			if equity, weights, err = runner.RunHolding(ctx, s.params(0, winner.cell), winner.cell, from, to); err != nil {
				return nil, err
			}
		}
		scale := max(joined[len(joined)-1], 0) * (1 - runner.SwitchCost(held, weights[0])) / equity[from]
		held = weights[1]
		for _, value := range equity[from+1 : to+1] {
			joined = append(joined, value*scale)
		}
		result.Folds = append(result.Folds, Fold{
			From: dates.Date(from), To: dates.Date(to), Cell: winner.cell,
			InSample:    metrics.Summarize(equity[:from+1], s.periodsPerYear),
			OutOfSample: metrics.Summarize(equity[from:to+1], s.periodsPerYear),
		})
	}
	result.OutOfSample = metrics.Summarize(joined, s.periodsPerYear)
	return result, nil
}
