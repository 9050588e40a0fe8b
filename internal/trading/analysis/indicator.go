package analysis

import (
	"context"
	"maps"
	"slices"
	"strings"

	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/platform/lazy"
	"assay/internal/platform/verb"
	"assay/internal/trading/quote"
)

type params = map[string]float64

// indicator is some formulas with their default parameters. In them x is the input, and y a second one.
type indicator struct {
	params  params
	outputs []output
}

func single(name, text string, period float64) indicator {
	return indicator{params{"period": period}, []output{{name, text}}}
}

var indicators = func() map[string]indicator {
	const macd, stochastic = "(x, fast_period, slow_period, signal_period)", "(k_period, smooth_k, d_period)"
	all := map[string]indicator{
		"macd": {params{"fast_period": 12, "slow_period": 26, "signal_period": 9}, []output{{"macd", "macd" + macd}, {"signal", "macd_signal" + macd}, {"histogram", "macd_hist" + macd}}},
		"bbands": {params{"period": 20, "std_dev": 2}, []output{
			{"upper", "bb_upper(x, period, std_dev)"}, {"middle", "sma(x, period)"}, {"lower", "bb_lower(x, period, std_dev)"},
		}},
		"stochastic": {params{"k_period": 14, "smooth_k": 3, "d_period": 3}, []output{{"k", "stoch_k" + stochastic}, {"d", "stoch_d" + stochastic}}},
		"adx":        {params{"period": 14}, []output{{"adx", "adx(period)"}, {"plus_di", "plus_di(period)"}, {"minus_di", "minus_di(period)"}}},
		"aroon":      {params{"period": 25}, []output{{"up", "aroon_up(period)"}, {"down", "aroon_down(period)"}}},
		"donchian":   {params{"period": 20}, []output{{"upper", "highest(high, period)"}, {"lower", "lowest(low, period)"}}},
		"keltner": {params{"ema_period": 20, "atr_period": 10, "multiplier": 2}, []output{
			{"upper", "ema(close, ema_period) + multiplier * atr(atr_period)"}, {"middle", "ema(close, ema_period)"},
			{"lower", "ema(close, ema_period) - multiplier * atr(atr_period)"},
		}},
		"supertrend": {params{"period": 10, "multiplier": 3}, []output{
			{upperBand, "(high + low) / 2 + multiplier * atr(period)"}, {lowerBand, "(high + low) / 2 - multiplier * atr(period)"},
		}},
		"psar":        {params{"acceleration": 0.02, "maximum": 0.2}, []output{{"psar", "sar(acceleration, maximum)"}}},
		"obv":         {nil, []output{{"obv", "obv()"}}},
		"adl":         {nil, []output{{"adl", "ad()"}}},
		"true_range":  {nil, []output{{"true_range", "trange()"}}},
		"williams_r":  single("williams_r", "willr(period)", 14),
		"stdev":       single("stdev", "stddev(x, period)", 20),
		"vwma":        single("vwma", "sum(x * volume, period) / sum(volume, period)", 20),
		"lrslope":     single("lrslope", "linearreg_slope(x, period)", 14),
		"correlation": single("correlation", "correl(x, y, period)", 20),
	}
	for name, period := range (params{"sma": 20, "ema": 20, "wma": 20, "dema": 20, "tema": 20, "kama": 10, "rsi": 14, "roc": 12, "mom": 10, "highest": 20, "lowest": 20, "zscore": 20}) {
		all[name] = single(name, name+"(x, period)", period)
	}
	for name, period := range (params{"atr": 14, "natr": 14, "cci": 20, "mfi": 14}) {
		all[name] = single(name, name+"(period)", period)
	}
	return all
}()

// Choice is the arguments that choose an indicator.
type Choice struct {
	Indicator string   `json:"indicator" max:"4000" default:"rsi" doc:"Such as sma, ema, rsi, macd, bbands, atr, adx, stochastic or supertrend; or a formula."`
	Params    params   `json:"params" doc:"Such as {\"period\": 14}."`
	Inputs    []string `json:"inputs" max:"4" doc:"The columns that it reads in place of the close."`
}

var (
	inputName = lazy.Regexp(`\b[xy]\b`)
	barColumn = []string{"open", "high", "low", "close", "volume"}
)

// compute evaluates the indicator, and returns the parameters that it used.
func (c Choice) compute(ctx context.Context, bars *series.Series) (columns, params, error) {
	if strings.Contains(c.Indicator, "(") {
		values, err := evaluate(ctx, bars, "indicator", c.Params, output{"value", c.Indicator})
		return values, c.Params, err
	}
	name := strings.ToLower(strings.TrimSpace(c.Indicator))
	chosen, known := indicators[name]
	if !known {
		return nil, nil, fault.Invalid("not_supported", "Assay has no indicator %s. %s It also takes any formula.", fault.Quote(c.Indicator),
			fault.Suggest(name, slices.Sorted(maps.Keys(indicators)))).At("indicator")
	}
	var faults fault.List
	used := params{}
	maps.Copy(used, chosen.params)
	for _, param := range slices.Sorted(maps.Keys(c.Params)) {
		if _, has := chosen.params[param]; !has {
			faults.Add("params."+param, name+" has no such parameter.", fault.Suggest(param, slices.Sorted(maps.Keys(chosen.params))))
		}
		used[param] = c.Params[param]
	}
	if used["multiplier"] < 0 {
		faults.Add("params.multiplier", "A multiplier below 0 would turn the bands upside down.", "Give 0 or more.")
	}
	if name == "correlation" && len(c.Inputs) < 2 {
		faults.Add("inputs", "A correlation is of two columns.", `Give two, such as ["close", "volume"]; correlation_beta compares two instruments.`)
	}
	inputs := append(slices.Clone(c.Inputs), "close", "close")
	for n := range inputs {
		if inputs[n] = strings.ToLower(inputs[n]); !slices.Contains(barColumn, inputs[n]) {
			faults.Add("inputs", fault.Quote(inputs[n])+" is not a column.", fault.Suggest(inputs[n], barColumn))
		}
	}
	if err := faults.Err("invalid_arguments"); err != nil {
		return nil, nil, err
	}
	outputs := slices.Clone(chosen.outputs)
	for n := range outputs {
		outputs[n].text = inputName().ReplaceAllStringFunc(outputs[n].text, func(letter string) string { return inputs[letter[0]-'x'] })
	}
	values, err := evaluate(ctx, bars, "params", used, outputs...)
	return values, used, err
}

type calculateInput struct {
	quote.Named
	Choice
	Bars int `json:"bars" min:"1" max:"10000" default:"20" doc:"How many of the latest bars to return."`
	Timed
}

type row struct {
	Date   string              `json:"date"`
	Values map[string]*float64 `json:"values"`
}

// Reading is some values on the latest bar.
type Reading struct {
	Latest
	Values map[string]*float64 `json:"values"`
}

type calculated struct {
	Reading
	Params params `json:"params"`
	Rows   []row  `json:"rows"`
}

func (s Service) calculate(ctx context.Context, call *verb.Call, in calculateInput) (out calculated, err error) {
	bars, err := s.bars(ctx, call, in.Named, in.Timed)
	if err != nil {
		return out, err
	}
	values, used, err := in.compute(ctx, bars)
	if err != nil {
		return out, err
	}
	out = calculated{Reading: Reading{latestOf(in.Named, bars), values.at(bars.Len() - 1)}, Params: used}
	for bar := max(bars.Len()-in.Bars, 0); bar < bars.Len(); bar++ {
		out.Rows = append(out.Rows, row{bars.Date(bar), values.at(bar)})
	}
	return out, nil
}

type timeframesInput struct {
	quote.Named
	Intervals []string `json:"intervals" max:"8" doc:"Default: 5m, 15m, 1h and D."`
	Choice
	Span
}

type timeframes struct {
	Timeframes []Reading `json:"timeframes"`
}

func (s Service) timeframes(ctx context.Context, call *verb.Call, in timeframesInput) (out timeframes, err error) {
	if len(in.Intervals) == 0 {
		in.Intervals = []string{"5m", "15m", "1h", "D"}
	}
	for _, interval := range in.Intervals {
		one, err := s.calculate(ctx, call, calculateInput{Named: in.Named, Choice: in.Choice, Timed: Timed{interval, in.Span}})
		if err != nil {
			return out, err
		}
		out.Timeframes = append(out.Timeframes, one.Reading)
	}
	return out, nil
}
