package analytics

import (
	"context"
	"encoding/json"

	"assay/examples"
	"assay/internal/engine/formula"
	"assay/internal/platform/run"
	"assay/internal/research/skill"
	"assay/internal/research/strategy/spec"
)

const specManifest = `
id: strategy.spec
summary: How to write a strategy for a backtest, with its JSON Schema, the formula functions and examples.
description: >-
  describe_skill's reference has it all; a run lists the functions. Formulas have + - * /, comparisons, and, or, not,
  a ? b : c, the series and the spec's params by name. None can read a later bar.
asset_classes: [equity, fund, index, crypto, fx]
intents: [strategy, reference]
keywords: [strategy, spec, StrategySpec, schema, syntax, language, DSL, grammar, formula, functions, rules, template, example, backtest, entry, exit,
  stop loss, signals, rotation, trading system, documentation]
questions:
  - How do I write a trading strategy?
  - What functions can I use in a rule?
  - Show me an example I can backtest.
  - How do I add a stop loss to my rules?
  - What fields does a spec take?
  - How do I express buying the top ten every month?
latency: milliseconds
columns:
  - {name: name}
  - {name: signature}
  - {name: description}
`

func specFunctions(context.Context, *run.Job, struct{}) (*skill.Output, error) {
	out := new(skill.Output)
	for _, f := range formula.Functions() {
		out.Rows = append(out.Rows, row(f.Name, f.Signature, f.Description))
	}
	return out, nil
}

func specReference() map[string]any {
	var functions []string
	for _, f := range formula.Functions() {
		functions = append(functions, f.Signature+": "+f.Description)
	}
	var specs []json.RawMessage
	for _, name := range []string{examples.MovingAverageCross, examples.MeanReversion, examples.Momentum, examples.Rotation} {
		example, err := examples.Spec(name)
		if err != nil {
			panic(err) // The examples are built in, and tested.
		}
		specs = append(specs, example)
	}
	return map[string]any{"schema": spec.Schema(), "series": formula.SeriesNames(), "functions": functions, "examples": specs}
}
