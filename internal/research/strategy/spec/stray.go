package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"assay/internal/platform/fault"
)

// stray is a member that is no field of the object at path.
type stray struct {
	node
	path   string
	fields []field
}

// adopt refuses each stray, and then reads it as the field that was meant, so
// that its own faults come in the same reply and its absence is not one more.
func (p *parser) adopt(s *Spec) {
	// Reading a misnamed section can turn up further strays.
	for i := 0; i < len(p.strays); i++ {
		lost := p.strays[i]
		meant, suggestion := p.guess(lost, s.kinds())
		p.faults.Add(join(lost.path, lost.name), fmt.Sprintf("%s is not a field here.", fault.Quote(lost.name)), suggestion)
		if meant == "" || slices.Contains(p.written, join(root, meant)) {
			continue
		}
		member := lost.node
		outer, inner, nested := strings.Cut(meant, ".")
		if member.name = inner; nested {
			member = node{kind: jsontext.KindBeginObject, children: []node{member}}
		}
		member.name = outer
		p.object(node{children: []node{member}}, root, p.all)
	}
}

// places maps the folded name of every field to its path from the top. Of two
// fields with one name, it takes the one in the kind of rules that the spec has.
func (p *parser) places(given []string) map[string]string {
	places := map[string]string{}
	for _, top := range p.all {
		places[fold(top.name)] = top.name
		for _, inner := range top.members {
			if key := fold(inner.name); places[key] == "" || slices.Contains(given, top.name) {
				places[key] = top.name + "." + inner.name
			}
		}
	}
	return places
}

// guess returns the path from the top of the field that a stray most likely
// means, if there is one that fits the kinds of rules given, and what to do.
func (p *parser) guess(lost stray, given []string) (meant, suggestion string) {
	folded := fold(lost.name)
	if advice, ok := elsewhere[folded]; ok {
		return "", advice
	}
	within := strings.TrimPrefix(lost.path+".", root+".")
	var here []string
	places := p.places(given)
	for _, f := range lost.fields {
		here, places[fold(f.name)] = append(here, f.name), within+f.name
	}
	switch near := fault.Nearest(lost.name, here); {
	case places[folded] != "":
		meant = places[folded]
	case synonyms[folded] != "":
		meant = synonyms[folded]
	case near != "":
		meant = within + near
	default:
		meant = places[fault.Nearest(folded, slices.Sorted(maps.Keys(places)))]
	}

	outer, name, nested := strings.Cut(meant, ".")
	switch {
	case meant == "" || meant+"." == within:
		return "", "Remove it, or use one of: " + strings.Join(here, ", ") + ". Numbers of your own belong in params."
	case nested && len(given) > 0 && slices.Contains(kindNames, outer) && !slices.Contains(given, outer):
		return "", fmt.Sprintf("Remove it: only %s has %s, and this spec uses %s.", outer, name, given[0])
	case !nested && within == "":
		suggestion = fmt.Sprintf("Did you mean %q?", meant)
	case !nested:
		suggestion = fmt.Sprintf("Move it to the top level of the spec, as %q.", meant)
	case outer+"." == within:
		suggestion = fmt.Sprintf("Did you mean %q?", name)
	default:
		suggestion = fmt.Sprintf("Move it into %s, as %q.", outer, name)
	}
	if strings.HasSuffix(name, "_bps") && !strings.HasSuffix(folded, "bps") {
		return "", suggestion + " It is in basis points: 5 is 0.05%."
	}
	return meant, suggestion
}

// synonyms maps what other backtesters call a setting to its place in a spec.
// Keys are folded: lower case, without separators.
var synonyms = map[string]string{
	"version": "spec_version", "title": "name", "strategyname": "name", "notes": "description", "comment": "description",
	"symbol": "universe", "symbols": "universe", "ticker": "universe", "tickers": "universe", "assets": "universe",
	"timeframe": "interval", "resolution": "interval", "parameters": "params", "rules": "signals",
	"ranking": "rank", "rotation": "rank", "allocation": "allocate", "costs": "execution", "limits": "risk",

	"entry": "signals.enter_long", "entries": "signals.enter_long", "enter": "signals.enter_long", "buy": "signals.enter_long",
	"long": "signals.enter_long", "longentry": "signals.enter_long", "entrylong": "signals.enter_long",
	"exit": "signals.exit_long", "exits": "signals.exit_long", "sell": "signals.exit_long", "longexit": "signals.exit_long",
	"short": "signals.enter_short", "shortentry": "signals.enter_short", "entryshort": "signals.enter_short",
	"cover": "signals.exit_short", "shortexit": "signals.exit_short",
	"stop": "signals.stop_loss", "sl": "signals.stop_loss", "slstop": "signals.stop_loss",
	"target": "signals.take_profit", "profittarget": "signals.take_profit", "tp": "signals.take_profit", "tpstop": "signals.take_profit",
	"timestop": "signals.max_bars", "holdingperiod": "signals.max_bars", "holdbars": "signals.max_bars",

	"by": "rank.score", "factor": "rank.score", "filter": "rank.where", "n": "rank.top", "topn": "rank.top", "weighting": "rank.weights",

	"leverage": "risk.max_gross", "maxleverage": "risk.max_gross", "maxweight": "risk.max_name_weight",
	"maxposition": "risk.max_name_weight", "positionsize": "risk.max_name_weight", "maxpositionsize": "risk.max_name_weight",

	"capital": "execution.cash", "initialcapital": "execution.cash", "initialcash": "execution.cash", "initcash": "execution.cash",
	"commission": "execution.cost_bps", "commissionbps": "execution.cost_bps",
	"fee": "execution.cost_bps", "fees": "execution.cost_bps", "feebps": "execution.cost_bps",
}

// elsewhere explains the names that have no counterpart among the fields, by their folded form.
var elsewhere = map[string]string{
	"start": periodAdvice, "end": periodAdvice, "startdate": periodAdvice, "enddate": periodAdvice,
	"spec": wrapperAdvice, "strategy": wrapperAdvice,
	"datasetid":  `Write "universe": {"dataset_id": "…"}.`,
	"lookback":   `Put it in params and use it in a formula, such as "close / lag(close, lookback) - 1".`,
	"indicators": `Call indicators inside the formulas, such as "close > sma(close, 200)".`,
}

const (
	periodAdvice  = "Remove it: dates belong to a run, as start and end of backtest_run or --start and --end of assay backtest."
	wrapperAdvice = "Remove it: a spec has no wrapper and no named types, and its fields stand at the top, as in " + example + "."
)
