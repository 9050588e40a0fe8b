package formula

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"assay/internal/platform/fault"
	"assay/internal/platform/lazy"
)

// synonyms gives Assay's name for what other tools call a function.
var synonyms = map[string]string{
	"crossover": "cross_above", "crosses_above": "cross_above", "cross_up": "cross_above", "cross": "cross_above",
	"crossunder": "cross_below", "crosses_below": "cross_below", "cross_down": "cross_below", "cross_under": "cross_below",
	"ma": "sma", "mean": "sma", "avg": "sma", "average": "sma", "rolling_mean": "sma", "ts_mean": "sma", "smma": "rma",
	"shift": "lag", "ref": "lag", "delay": "lag", "prev": "lag", "previous": "lag",
	"std": "stddev", "stdev": "stddev", "rolling_std": "stddev", "ts_std": "stddev", "volatility": "stddev",
	"pct_change": "roc", "returns": "roc", "return": "roc", "ret": "roc",
	"momentum": "mom", "change": "mom", "diff": "mom", "delta": "mom",
	"max_high": "highest", "hhv": "highest", "rolling_max": "highest", "ts_max": "highest", "donchian_upper": "highest",
	"min_low": "lowest", "llv": "lowest", "rolling_min": "lowest", "ts_min": "lowest", "donchian_lower": "lowest",
	"bbands": "bb_upper", "bollinger": "bb_upper", "bollinger_upper": "bb_upper", "bollinger_lower": "bb_lower",
	"stoch": "stoch_k", "stochastic": "stoch_k", "williams_r": "willr", "psar": "sar", "tr": "trange", "true_range": "trange",
	"rank": "cs_rank", "corr": "correl", "correlation": "correl", "slope": "linearreg_slope", "ln": "log",
	"security": "of", "round": "floor", "int": "floor",
}

// idioms gives what to write for a name that has no function or column of its own.
var idioms = map[string]string{
	"if": "condition ? a : b", "iff": "condition ? a : b", "iif": "condition ? a : b", "where": "condition ? a : b",
	"pow": "a ^ b", "price": "close", "adj_close": "close, which is already adjusted", "vol": "volume",
	"hl2": "(high + low) / 2", "hlc3": "(high + low + close) / 3", "true": "true", "false": "false",
	"vwap": "sum(close * volume, 20) / sum(volume, 20)",
}

// examples holds a usual value for each name in a signature.
var examples = map[string]string{
	"x": "close", "y": "volume", "a": "close", "b": "open", "n": "20", "length": "20", "bars": "1", "k": "2", "symbol": `"SPY"`,
	"fast": "12", "slow": "26", "signal": "9", "k_bars": "3", "d_bars": "3", "step": "0.02", "limit": "0.2",
}

// usage shows how to call a function.
func (d *definition) usage() string { return d.usageWith(nil) }

// usageWith is usage with the caller's own text for some arguments.
func (d *definition) usageWith(given map[string]string) string {
	if len(d.arguments) == 0 {
		return "Write " + d.signature + "."
	}
	values := make([]string, len(d.arguments))
	for i, name := range d.arguments {
		values[i] = cmp.Or(given[name], examples[name])
	}
	advice := fmt.Sprintf("Write %s, as in %s(%s).", d.signature, d.name, strings.Join(values, ", "))
	if d.name == "roc" {
		advice += " It is in percent."
	}
	return advice
}

// argumentAdvice rebuilds a call that has the wrong number of arguments, keeping
// the numbers and columns that were given.
func argumentAdvice(d *definition, n *ast.CallNode) string {
	given := map[string]string{}
	for _, argument := range n.Arguments {
		_, whole := argument.(*ast.IntegerNode)
		_, fraction := argument.(*ast.FloatNode)
		_, named := argument.(*ast.IdentifierNode)
		text := excerpt(argument)
		fixed := whole || fraction || named && !slices.Contains(seriesNames, text)
		for _, name := range d.arguments {
			if _, wantsFixed := roles[name]; given[name] == "" && wantsFixed == fixed && name != "symbol" {
				given[name] = text
				break
			}
		}
	}
	return d.usageWith(given)
}

// windowSuffix matches the end of a name such as sma_20 or rsi14.
var windowSuffix = regexp.MustCompile(`_?(\d+)[_\d]*$`)

// knownAdvice returns what to write for a name that is a function or an idiom by
// another spelling, or "".
func knownAdvice(name string) string {
	name = strings.ToLower(name)
	if idiom := idioms[name]; idiom != "" {
		return "Write " + idiom + "."
	}
	given := map[string]string{}
	if suffix := windowSuffix.FindStringSubmatch(name); suffix != nil {
		name, given["n"] = strings.TrimSuffix(name, suffix[0]), suffix[1]
	}
	if name = cmp.Or(synonyms[name], name); slices.Contains(publicNames, name) {
		return library[name].usageWith(given)
	}
	return ""
}

func functionAdvice(name string) string {
	if lower := strings.ToLower(name); slices.Contains(seriesNames, lower) {
		return fmt.Sprintf("Write %s for this bar, or lag(%[1]s, 1) for the one before.", lower)
	}
	if advice := cmp.Or(knownAdvice(name), knownAdvice(fault.Nearest(name, publicNames))); advice != "" {
		return advice
	}
	return "Use one of: " + strings.Join(publicNames, ", ") + "."
}

func nameAdvice(name string, params []string) string {
	known := slices.Concat(seriesNames, params)
	advice := knownAdvice(name)
	if near := fault.Nearest(name, known); near != "" && (advice == "" || strings.EqualFold(near, name)) {
		return fmt.Sprintf("Did you mean %q?", near)
	}
	if advice == "" && looksLikeSymbol(name) {
		return fmt.Sprintf("For another symbol's close, write of(%q, close).", name)
	}
	return cmp.Or(advice, "Add it to params, or use one of: "+fault.Some(known, 40)+".")
}

func looksLikeSymbol(name string) bool { return len(name) > 1 && name == strings.ToUpper(name) }

var (
	paramName = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`)
	keywords  = strings.Fields("and or not in true false nil let if else matches contains startsWith endsWith")
)

// CheckParam returns the fault of a name that cannot be a parameter's, if it has one.
func CheckParam(field, name string) fault.List {
	var faults fault.List
	_, operator := respellings[name]
	switch {
	case !paramName().MatchString(name):
		faults.Add(field, fault.Quote(name)+" cannot be written in a formula.",
			"Use up to 64 letters, digits and underscores, and start with a letter.")
	case operator || slices.Contains(keywords, name) || slices.Contains(seriesNames, name):
		faults.Add(field, fault.Quote(name)+" already means something in a formula.", fmt.Sprintf("Rename it, such as to %s_level.", name))
	}
	return faults
}
