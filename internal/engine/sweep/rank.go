package sweep

import (
	"math"
	"slices"

	"assay/internal/engine/metrics"
)

// Objective is the figure by which cells are ranked. Higher is better for each,
// since a drawdown is negative.
type Objective string

// The objectives, named as the metrics are.
const (
	Sharpe       Objective = "sharpe"
	Sortino      Objective = "sortino"
	Calmar       Objective = "calmar"
	TotalReturn  Objective = "total_return"
	AnnualReturn Objective = "annual_return"
	FinalEquity  Objective = "final_equity"
	MaxDrawdown  Objective = "max_drawdown"
)

// Objectives lists the objectives.
func Objectives() []Objective {
	return []Objective{Sharpe, Sortino, Calmar, TotalReturn, AnnualReturn, FinalEquity, MaxDrawdown}
}

// of returns the objective's value, or NaN for a curve that was ruined or never
// moved: doing nothing has no drawdown, and is no answer.
func (o Objective) of(s *metrics.Summary) float64 {
	if s.Ruined || s.TotalReturn == 0 && s.MaxDrawdown == 0 {
		return math.NaN()
	}
	switch o {
	case Sortino:
		return s.Sortino
	case Calmar:
		return s.Calmar
	case AnnualReturn:
		return s.AnnualReturn
	case TotalReturn, FinalEquity:
		return s.TotalReturn
	case MaxDrawdown:
		return s.MaxDrawdown
	}
	return s.Sharpe
}

// scored is a cell with its objective. One whose score is NaN is no cell at all.
type scored struct {
	cell  int
	score float64
}

var nobody = scored{-1, math.NaN()}

// beats orders cells by score and then by number, so that the best does not
// depend on the order in which they were run.
func (a scored) beats(b scored) bool {
	return !math.IsNaN(a.score) && (math.IsNaN(b.score) || a.score > b.score || a.score == b.score && a.cell < b.cell)
}

// TopCount is the length of Result.Best.
const TopCount = 10

func best(cells []Cell, objective Objective) []int {
	top := make([]scored, 0, TopCount+1)
	for i := range cells {
		c := scored{i, objective.of(&cells[i].Summary)}
		at := len(top)
		for at > 0 && c.beats(top[at-1]) {
			at--
		}
		if at < TopCount && !math.IsNaN(c.score) {
			top = slices.Insert(top, at, c)
			top = top[:min(len(top), TopCount)]
		}
	}
	numbers := make([]int, len(top))
	for i, c := range top {
		numbers[i] = c.cell
	}
	return numbers
}
