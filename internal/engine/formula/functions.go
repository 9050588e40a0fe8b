package formula

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"assay/internal/engine/series"
)

// definition is one function of the language. Most are written in the language
// itself, so that they share columns with each other and with the formula that
// calls them: both Bollinger bands use one mean and one deviation.
type definition struct {
	// signature names the arguments, and each name says what it accepts: see roles.
	signature string
	// description is empty for a function that only other definitions may call.
	description string

	// A definition is a body, an operation or a kernel.
	body   string
	op     op
	kernel *kernel

	name      string
	arguments []string
	tree      ast.Node
}

var definitions = []*definition{
	{signature: "lag(x, bars)", op: opLag, description: "The number or condition x as it was so many bars ago."},
	{signature: "highest(x, n)", kernel: &highest, description: "The greatest x of the last n bars, this one included."},
	{signature: "lowest(x, n)", kernel: &lowest, description: "The least x of the last n bars, this one included."},
	{signature: "sum(x, n)", kernel: &sum, description: "The sum of x over the last n bars."},
	{signature: "cross_above(a, b)", body: "a > b and lag(a <= b, 1)", description: "True when a is above b and was not on the bar before."},
	{signature: "cross_below(a, b)", body: "a < b and lag(a >= b, 1)", description: "True when a is below b and was not on the bar before."},
	{signature: "zscore(x, n)", body: "(x - sma(x, n)) / stddev(x, n)", description: "How many standard deviations x is from its n-bar mean."},

	{signature: "abs(a)", op: opAbs, description: "The size of a, without its sign."},
	{signature: "min(a, b)", op: opMin, description: "The least of two or more numbers on this bar."},
	{signature: "max(a, b)", op: opMax, description: "The greatest of two or more numbers on this bar."},
	{signature: "log(a)", op: opLog, description: "The natural logarithm of a."},
	{signature: "exp(a)", op: opExp, description: "The number e to the power of a."},
	{signature: "sqrt(a)", op: opSqrt, description: "The square root of a."},
	{signature: "floor(a)", op: opFloor, description: "The greatest whole number that is not above a."},
	{signature: "sign(a)", body: "a > 0 ? 1 : a < 0 ? -1 : 0", description: "1 if a is above zero, -1 if below, else 0."},

	{signature: "of(symbol, x)", op: opOf, description: `The number or condition x computed on another symbol's bars, as in of("SPY", close).`},
	{
		signature: "fact(attribute, frequency, back)", op: opFact,
		description: `The latest figure filed before this bar's day, as in fact("revenue"). The frequency may be "annual", "quarter" or "ttm", and back steps back so many periods.`,
	},
	{signature: "cs_rank(x)", op: opRank, description: "The rank of x across the universe on this date, divided by the count: the highest is 1."},
	{signature: "cs_zscore(x)", op: opZScore, description: "How many standard deviations x is from its mean across the universe on this date."},

	{signature: "sma(x, n)", kernel: &mean, description: "Simple moving average."},
	{signature: "ema(x, n)", body: "smooth(x, n, 0, 2 / (n + 1))", description: "Exponential moving average, started from the mean of the first n values."},
	{signature: "rma(x, n)", body: "smooth(x, n, 0, 1 / n)", description: "Wilder's moving average, as used by rsi and atr."},
	{signature: "wma(x, n)", kernel: &weightedMean, description: "Moving average that weighs the oldest bar 1 and the newest n."},
	{signature: "dema(x, n)", body: "2 * ema(x, n) - ema(ema(x, n), n)", description: "Double exponential moving average."},
	{
		signature: "tema(x, n)", description: "Triple exponential moving average.",
		body: "let once = ema(x, n); let twice = ema(once, n); 3 * (once - twice) + ema(twice, n)",
	},
	{
		signature: "kama(x, n)", description: "Kaufman's adaptive moving average.",
		body: "let path = sum(abs(mom(x, 1)), n); adaptive(x, path > 0 ? abs(mom(x, n)) / path : 1)",
	},
	{
		signature: "rsi(x, n)", description: "Relative strength index, from 0 to 100.",
		body: "100 * rma(max(mom(x, 1), 0), n) / rma(abs(mom(x, 1)), n)",
	},
	{
		signature: "macd(x, fast, slow, signal)", description: "The fast EMA less the slow one, as in macd(close, 12, 26, 9).",
		body: "once_defined(ema_gap(x, fast, slow), macd_signal(x, fast, slow, signal))",
	},
	{signature: "macd_signal(x, fast, slow, signal)", body: "ema(ema_gap(x, fast, slow), signal)", description: "The EMA of macd over signal bars."},
	{
		signature: "macd_hist(x, fast, slow, signal)", description: "The value of macd less macd_signal.",
		body: "ema_gap(x, fast, slow) - macd_signal(x, fast, slow, signal)",
	},
	{signature: "bb_upper(x, n, k)", body: "sma(x, n) + k * stddev(x, n)", description: "Upper Bollinger band: the n-bar mean plus k standard deviations."},
	{signature: "bb_middle(x, n)", body: "sma(x, n)", description: "Middle Bollinger band: the n-bar mean. A third argument is allowed, as for the other bands."},
	{signature: "bb_lower(x, n, k)", body: "sma(x, n) - k * stddev(x, n)", description: "Lower Bollinger band: the n-bar mean less k standard deviations."},
	{signature: "stddev(x, n)", kernel: &deviation, description: "Standard deviation of the last n values, dividing by n."},
	{signature: "roc(x, n)", body: "(x / lag(x, n) - 1) * 100", description: "Change over n bars, in percent."},
	{signature: "mom(x, n)", body: "x - lag(x, n)", description: "Change over n bars."},
	{signature: "linearreg_slope(x, n)", kernel: &slope, description: "Least-squares slope of the last n values, for each bar."},
	{signature: "correl(x, y, n)", kernel: &correlation, description: "Pearson's correlation of x and y over the last n bars."},

	{signature: "trange()", body: "max(high, lag(close, 1)) - min(low, lag(close, 1))", description: "True range: the bar's range, stretched to the close before."},
	{signature: "atr(n)", body: "rma(trange(), n)", description: "Average true range."},
	{signature: "natr(n)", body: "atr(n) / close * 100", description: "Average true range, in percent of the close."},
	{signature: "plus_di(n)", body: "directional(mom(high, 1), -mom(low, 1), n)", description: "Positive directional indicator, from 0 to 100."},
	{signature: "minus_di(n)", body: "directional(-mom(low, 1), mom(high, 1), n)", description: "Negative directional indicator, from 0 to 100."},
	{
		signature: "adx(n)", description: "Average directional index, from 0 to 100.",
		body: "rma(100 * abs(plus_di(n) - minus_di(n)) / (plus_di(n) + minus_di(n)), n)",
	},
	{
		signature: "stoch_k(n, k_bars, d_bars)", description: "Slow stochastic %K, from 0 to 100, as in stoch_k(14, 3, 3).",
		body: "once_defined(sma(willr(n) + 100, k_bars), stoch_d(n, k_bars, d_bars))",
	},
	{signature: "stoch_d(n, k_bars, d_bars)", body: "sma(sma(willr(n) + 100, k_bars), d_bars)", description: "Slow stochastic %D: the mean of stoch_k over d_bars."},
	{
		signature: "willr(n)", description: "Williams' %R, from -100 to 0.",
		body: "(close - highest(high, n)) / (highest(high, n) - lowest(low, n)) * 100",
	},
	{
		signature: "cci(length)", description: "Commodity channel index, over at most 1000 bars.",
		body: "let centre = sma(typical(), length); (typical() - centre) / (0.015 * mean_deviation(typical(), centre, length))",
	},
	{
		signature: "mfi(n)", description: "Money flow index, from 0 to 100.",
		body: `let flow = typical() * volume; let change = mom(typical(), 1);
			100 * sum(change > 0 ? flow : 0 * flow, n) / sum(change != 0 ? flow : 0, n)`,
	},
	{signature: "obv()", body: "total(signed_volume(volume, close))", description: "On-balance volume, started from the first bar's volume."},
	{
		signature: "ad()", description: "Chaikin's accumulation and distribution line.",
		body: "total((high > low ? ((close - low) - (high - close)) / (high - low) : 0) * volume)",
	},
	{signature: "aroon_up(n)", body: "aroon(high, n, 1)", description: "100 on the highest high of the last n+1 bars, falling to 0 as that high ages."},
	{signature: "aroon_down(n)", body: "aroon(low, n, -1)", description: "100 on the lowest low of the last n+1 bars, falling to 0 as that low ages."},
	{signature: "sar(step, limit)", body: "parabolic(high, low, step, limit)", description: "Parabolic stop and reverse, as in sar(0.02, 0.2)."},

	{signature: "typical()", body: "(high + low + close) / 3"},
	{signature: "once_defined(x, y)", body: "x + 0 * y"},
	{signature: "late_ema(x, n, start)", body: "smooth(x, n, max(start - n, 0), 2 / (n + 1))"},
	{signature: "ema_gap(x, fast, slow)", body: "late_ema(x, fast, slow) - late_ema(x, slow, fast)"},
	{signature: "directional(x, y, n)", body: "100 * wilder_sum(x - y > 0 ? max(x, 0) : 0, n) / wilder_sum(trange(), n)"},
	{signature: "smooth(x, n, skip, alpha)", kernel: &smooth},
	{signature: "wilder_sum(x, n)", kernel: &wilderSum},
	{signature: "total(x)", kernel: &total},
	{signature: "signed_volume(x, y)", kernel: &signedVolume},
	{signature: "adaptive(x, y)", kernel: &adaptive},
	{signature: "mean_deviation(x, y, n)", kernel: &meanDeviation},
	{signature: "aroon(x, n, sign)", kernel: &aroon},
	{signature: "parabolic(x, y, step, limit)", kernel: &parabolic},
}

// library holds the definitions by name, and publicNames those a formula may call.
var library, publicNames = indexDefinitions()

func indexDefinitions() (byName map[string]*definition, public []string) {
	byName = map[string]*definition{}
	for _, d := range definitions {
		words := strings.FieldsFunc(d.signature, func(r rune) bool { return strings.ContainsRune("(), ", r) })
		d.name, d.arguments = words[0], words[1:]
		if d.body != "" {
			var err error
			if d.tree, err = parse(d.body); err != nil {
				panic(err)
			}
		}
		byName[d.name] = d
		if d.description != "" {
			public = append(public, d.name)
		}
	}
	return byName, public
}

// Functions lists the functions of the language.
func Functions() []Function {
	functions := make([]Function, len(publicNames))
	for i, name := range publicNames {
		functions[i] = Function{Name: name, Signature: library[name].signature, Description: library[name].description}
	}
	return functions
}

// seriesNames are in the order of the bits of series.Columns.
var seriesNames = []string{"open", "high", "low", "close", "volume", "raw_close"}

// SeriesNames lists the price columns that a formula can name.
func SeriesNames() []string { return slices.Clone(seriesNames) }

// Column returns one price column of a series.
func Column(s *series.Series, which series.Columns) []float64 {
	switch which {
	case series.Open:
		return s.Open
	case series.High:
		return s.High
	case series.Low:
		return s.Low
	case series.Close:
		return s.Close
	case series.Volume:
		return s.Volume
	}
	return s.RawClose
}
