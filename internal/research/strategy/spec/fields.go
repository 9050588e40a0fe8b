package spec

import (
	"assay/internal/engine/calendar"
	"assay/internal/engine/simulate"
)

// field is one member of an object in a spec. The tables in this file drive
// parsing, the suggestions for unknown names and the published schema alike.
type field struct {
	name, doc string
	value
}

// value is one kind of content.
type value struct {
	// schema builds the content's JSON Schema.
	schema func() object
	// read stores a node's content, or records why it cannot.
	read func(p *parser, n node, path string)
	// members lists the fields of content that is an object.
	members []field
}

func (s *Spec) fields() []field {
	return []field{
		{"$schema", "Points an editor at this schema. It is not stored.", scalar(typed("string"), `"strategy.schema.json"`, func(*parser, node, string) {})},
		{"spec_version", "The version of this format.", version()},
		{"name", "Names the strategy. New content under the same name becomes its next version.", prose(&s.Name, maxNameLength, false)},
		{"description", "The idea, for the people who read the report.", prose(&s.Description, maxDescriptionLength, true)},
		{"universe", "The symbols traded, or a dataset whose symbol column is frozen into the spec. With allocate, it defaults to the symbols weighted.", universe(&s.Universe)},
		{"interval", "The length of a bar, such as 1m, 4h, 1d, 1w or 1mo. By default the one stored, or 1d if several are.", interval(&s.Interval)},
		{"benchmark", "The symbol to compare with. By default the universe, held in equal parts.", symbol(&s.Benchmark)},
		{"on_missing", "Whether a symbol without data fails the run or is dropped from it.", choice(&s.OnMissing, FailOnMissing, DropOnMissing)},
		{"params", "Named numbers, usable in any formula and in place of any number in signals, rank and allocate.", params(&s.Params)},
		{"signals", "Enters and exits each symbol on conditions.", rules(&s.Signals, &Signals{}, (*Signals).fields)},
		{"rank", "Holds the symbols with the highest scores, and shorts those with the lowest.", rules(&s.Rank, defaultRank(), (*Rank).fields)},
		{"allocate", "Holds each symbol at a weight of its own.", rules(&s.Allocate, &Allocate{Rebalance: string(calendar.Monthly)}, (*Allocate).fields)},
		{"risk", "Limits, as fractions of equity.", section(s.Risk.fields())},
		{"execution", "The account and its costs.", section(s.Execution.fields())},
	}
}

func (s *Signals) fields() []field {
	return []field{
		{"enter_long", "A condition that opens a long position, or reverses a short one.", formulaText(&s.EnterLong)},
		{"exit_long", "A condition that closes a long position.", formulaText(&s.ExitLong)},
		{"enter_short", "A condition that opens a short position, or reverses a long one.", formulaText(&s.EnterShort)},
		{"exit_short", "A condition that closes a short position.", formulaText(&s.ExitShort)},
		{"stop_loss", "The loss from the entry price that closes a position: 0.05 is 5%.", numberOrParam(&s.StopLoss, fraction)},
		{"take_profit", `The gain from the entry price that closes a position: 0.15 is 15%. Write one above 100% as a percentage, such as "150%".`, numberOrParam(&s.TakeProfit.Number, gain)},
		{"trailing_stop", "The loss from the best price since entry that closes a position: 0.1 is 10%.", numberOrParam(&s.TrailingStop, fraction)},
		{"max_bars", "The number of closes after which a position is closed.", numberOrParam(&s.MaxBars, plain)},
		{"max_positions", "The most positions held at once, each with an equal part of equity. By default, one for every symbol.", numberOrParam(&s.MaxPositions, plain)},
		{"priority", "A formula. Its highest values enter first when places are short.", formulaText(&s.Priority)},
	}
}

func (r *Rank) fields() []field {
	return []field{
		{"score", "The formula by which symbols are ranked.", formulaText(&r.Score)},
		{"where", "A condition that a symbol must meet to be ranked.", formulaText(&r.Where)},
		{"top", "How many of the highest scores to hold long.", numberOrParam(&r.Top, plain)},
		{"bottom", "How many of the lowest scores to hold short.", numberOrParam(&r.Bottom, plain)},
		{"weights", "How each side shares its money.", choice(&r.Weights, simulate.Equal, simulate.ByRank, simulate.InverseVolatility)},
		rebalance(&r.Rebalance),
	}
}

func (a *Allocate) fields() []field {
	return []field{
		{"weights", "Each symbol's fraction of equity, as a number or a formula. A negative one is short.", weights(&a.Weights)},
		rebalance(&a.Rebalance),
	}
}

func rebalance(into *string) field {
	return field{"rebalance", "How often holdings are brought to their targets.", choice(into, calendar.Periods()...)}
}

func (r *Risk) fields() []field {
	return []field{
		{"max_gross", "The most that long and short target weights may add up to.", number(&r.MaxGross, fraction)},
		{"max_net", "The most by which long and short target weights may differ.", number(&r.MaxNet, fraction)},
		{"max_name_weight", "The largest target weight of one symbol.", number(&r.MaxNameWeight, fraction)},
		{"max_drawdown", "The fall from a peak past which the attestation fails: 0.2 is 20%.", number(&r.MaxDrawdown, fraction)},
	}
}

func (e *Execution) fields() []field {
	return []field{
		{"cash", "The starting cash.", number(&e.Cash, plain)},
		{"cost_bps", "The fee on each order, in basis points of its value: 5 is 0.05%.", number(&e.CostBps, basisPoints)},
		{"slippage_bps", "How far each fill lies against the order, in basis points.", number(&e.SlippageBps, basisPoints)},
		{"fractional", "Whether parts of a share may be traded.", boolean(&e.Fractional)},
		{"borrow_bps", "The yearly charge on short positions, in basis points.", number(&e.BorrowBps, basisPoints)},
		{"max_volume_share", "The largest fraction of a bar's volume that an order may take.", number(&e.MaxVolumeShare, fraction)},
	}
}

// defaults returns a spec that holds only what need not be written.
func defaults() *Spec {
	risk, execution := simulate.DefaultRisk(), simulate.DefaultExecution()
	return &Spec{
		SpecVersion: Version,
		OnMissing:   FailOnMissing,
		Risk:        Risk{MaxGross: risk.MaxGross, MaxNet: risk.MaxNet, MaxNameWeight: risk.MaxNameWeight},
		Execution: Execution{
			Cash: execution.Cash, CostBps: execution.CostBps, SlippageBps: execution.SlippageBps, Fractional: execution.Fractional,
		},
	}
}

func defaultRank() *Rank {
	return &Rank{Weights: string(simulate.Equal), Rebalance: string(calendar.Monthly)}
}
