// Package analytics holds the catalogue's computed skills. They read stored bars
// and datasets by name, so no data passes through a model. docs/analytics.md states each method.
package analytics

import (
	"fmt"

	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/research/fundamental"
	"assay/internal/research/market"
	"assay/internal/research/skill"
)

// Limits on a skill's work.
const (
	// maxSeries bounds the series that are measured one by one, and maxCompared those held against each other.
	maxSeries, maxCompared = 5000, 300
	// maxBars bounds the bars of all series together, and maxRows the rows of a dataset that is read.
	maxBars, maxRows = 50_000_000, 5_000_000
	// maxCells bounds a result's rows times its columns.
	maxCells = 2_000_000
	// minReturns is the fewest returns from which a statistic is given.
	minReturns = 12
)

type service struct {
	prices   *market.Service
	datasets *dataset.Service
	facts    *fundamental.Service
}

// Skills returns every computed skill, for skill.Service.Add.
func Skills(prices *market.Service, datasets *dataset.Service, facts *fundamental.Service) []func() *skill.Skill {
	s := &service{prices, datasets, facts}
	return []func() *skill.Skill{
		skill.Computed(indicatorsManifest, s.indicators),
		skill.Computed(screenManifest, s.screen),
		skill.Computed(performanceManifest, s.performance),
		skill.Computed(drawdownsManifest, s.drawdowns),
		skill.Computed(volatilityManifest, s.volatility),
		skill.Computed(correlationManifest, s.correlation),
		skill.Computed(regressionManifest, s.regression),
		skill.Computed(seasonalityManifest, s.seasonality),
		skill.Computed(eventsManifest, s.eventStudy),
		skill.Computed(pairsManifest, s.pairs),
		skill.Computed(valueAtRiskManifest, s.valueAtRisk),
		skill.Computed(stressManifest, s.stress),
		skill.Computed(optimizeManifest, s.optimize),
		skill.Computed(greeksManifest, s.greeks),
		skill.Computed(surfaceManifest, s.surface),
		skill.Computed(holdingsManifest, s.holdingsChanges),
		skill.Computed(bondManifest, bondMath),
		skill.WithReference(skill.Computed(specManifest, specFunctions), specReference),
	}
}

// row returns cells as an Output holds them. An empty text and a nil figure are no value.
func row(cells ...any) []any {
	for i, cell := range cells {
		switch value := cell.(type) {
		case int:
			cells[i] = float64(value)
		case string:
			if value == "" {
				cells[i] = nil
			}
		case *float64:
			if cells[i] = nil; value != nil {
				cells[i] = *value
			}
		}
	}
	return cells
}

func invalid(field, format string, args ...any) error {
	return fault.Invalid("invalid_input", format, args...).At("input." + field)
}

func tooLittle(format string, args ...any) error {
	return fault.Invalid("history_too_short", format, args...)
}

// checkSize refuses a result before it is made.
func checkSize(rows, columns int) error {
	if rows*columns > maxCells {
		return fault.TooLarge("run_too_large", "The result would have over %d values; use fewer symbols or a shorter period.", maxCells)
	}
	return nil
}

func note(out *skill.Output, format string, args ...any) {
	out.Notes = append(out.Notes, fmt.Sprintf(format, args...))
}
