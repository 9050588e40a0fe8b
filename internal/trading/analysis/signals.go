package analysis

import (
	"context"
	"math"
	"strings"

	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/market"
	"assay/internal/trading/quote"
)

type signalsInput struct {
	snapshotInput
	Type   string  `json:"signal_type" enum:"ema_cross,sma_cross,macd_cross,rsi_threshold,supertrend_flip" default:"ema_cross"`
	Fast   int     `json:"fast" min:"1" max:"100000" default:"20"`
	Slow   int     `json:"slow" min:"1" max:"100000" default:"50"`
	Period int     `json:"period" min:"1" max:"100000" default:"14" doc:"Of RSI."`
	Upper  float64 `json:"upper" min:"0" max:"100" default:"70"`
	Lower  float64 `json:"lower" min:"0" max:"100" default:"30"`
	Limit  int     `json:"limit" min:"1" max:"10000" default:"20"`
}

type signal struct {
	Date   string  `json:"date"`
	Signal string  `json:"signal" enum:"bullish,bearish"`
	Close  float64 `json:"close"`
}

type signals struct {
	Latest
	// Signals are the latest of Count, oldest first.
	Signals []signal `json:"signals"`
	Count   int      `json:"count"`
}

// crossings gives what must rise through what for a bullish signal, and fall through what for a bearish one.
var crossings = map[string][3]string{
	"ema_cross":     {"ema(close, fast)", "ema(close, slow)", "ema(close, slow)"},
	"sma_cross":     {"sma(close, fast)", "sma(close, slow)", "sma(close, slow)"},
	"macd_cross":    {"macd_hist(close, 12, 26, 9)", "0", "0"},
	"rsi_threshold": {"rsi(close, period)", "lower", "upper"},
}

// turns returns 1 on each bullish bar, and -1 on each bearish one.
func (in signalsInput) turns(ctx context.Context, bars *series.Series) ([]float64, error) {
	if c, ok := crossings[in.Type]; ok {
		if strings.Contains(c[0], "fast") && in.Fast >= in.Slow {
			return nil, fault.Invalid("invalid_arguments", "fast is %d and slow is %d; the fast average must be the shorter.", in.Fast, in.Slow).At("fast")
		}
		values, err := evaluate(ctx, bars, "signal_type", params{"fast": float64(in.Fast), "slow": float64(in.Slow), "period": float64(in.Period), "upper": in.Upper, "lower": in.Lower},
			output{"turn", "cross_above(" + c[0] + ", " + c[1] + ") ? 1 : cross_below(" + c[0] + ", " + c[2] + ") ? -1 : 0"})
		return values["turn"], err
	}
	values, _, err := Choice{Indicator: "supertrend"}.compute(ctx, bars)
	turns := make([]float64, len(values["direction"]))
	for bar := 1; bar < len(turns); bar++ {
		turns[bar] = (values["direction"][bar] - values["direction"][bar-1]) / 2
	}
	return turns, err
}

func (s Service) signals(ctx context.Context, call *verb.Call, in signalsInput) (out signals, err error) {
	bars, err := s.bars(ctx, call, in.Named, in.Timed)
	if err != nil {
		return out, err
	}
	turns, err := in.turns(ctx, bars)
	out = signals{Latest: latestOf(in.Named, bars), Signals: []signal{}}
	for bar, turn := range turns {
		if name := map[float64]string{1: "bullish", -1: "bearish"}[turn]; name != "" {
			out.Signals = append(out.Signals, signal{bars.Date(bar), name, bars.Close[bar]})
		}
	}
	out.Count, out.Signals = len(out.Signals), out.Signals[max(len(out.Signals)-in.Limit, 0):]
	return out, err
}

type screenInput struct {
	Symbols   []quote.Named `json:"symbols" required:"true" min:"1" max:"50"`
	Condition string        `json:"condition" enum:"rsi_below,rsi_above,price_above_sma,price_below_sma,supertrend_bullish,supertrend_bearish" default:"rsi_below"`
	Value     float64       `json:"value" default:"30" doc:"The threshold of RSI."`
	Period    int           `json:"period" min:"1" max:"100000" default:"14" doc:"Of RSI, or of the average."`
	Timed
}

type screened struct {
	Symbol  string `json:"symbol"`
	Matches bool   `json:"matches"`
	Date    string `json:"date,omitempty"`
	// Value is the indicator's. Error says why there is none.
	Value *float64 `json:"value"`
	Close *float64 `json:"close"`
	Error string   `json:"error,omitempty"`
}

type screen struct {
	Matches []string   `json:"matches"`
	Results []screened `json:"results"`
}

func (s Service) screen(ctx context.Context, call *verb.Call, in screenInput) (out screen, err error) {
	a, err := s.quotes.Feeding(ctx, call, in.Choice)
	if err != nil {
		return out, err
	}
	out.Matches = []string{}
	for _, named := range in.Symbols {
		result := screened{Symbol: market.Symbol(named.Symbol)}
		bars, err := s.barsOn(ctx, call, a, named, in.Timed)
		if err == nil {
			err = in.judge(ctx, bars, &result)
		}
		// One symbol that has no bars spoils nothing. An outage would pass for no match.
		if err != nil && fault.Code(err) != "not_found" {
			return out, err
		} else if err != nil {
			result.Error = "It has no bars in that span."
		}
		if out.Results = append(out.Results, result); result.Matches {
			out.Matches = append(out.Matches, result.Symbol)
		}
	}
	return out, nil
}

func (in screenInput) judge(ctx context.Context, bars *series.Series, result *screened) error {
	c := Choice{Indicator: "supertrend"}
	if !strings.HasPrefix(in.Condition, c.Indicator) {
		c = Choice{Indicator: map[bool]string{true: "rsi", false: "sma"}[strings.HasPrefix(in.Condition, "rsi")], Params: params{"period": float64(in.Period)}}
	}
	values, _, err := c.compute(ctx, bars)
	if err != nil {
		return err
	}
	last := bars.Len() - 1
	value, price := values[c.Indicator][last], bars.Close[last]
	if result.Date, result.Value, result.Close = bars.Date(last), quote.Defined(value), &price; math.IsNaN(value) {
		result.Error = "It has too few bars, or none that moves."
	}
	var direction float64
	if column := values["direction"]; column != nil {
		direction = column[last]
	}
	result.Matches = map[string]bool{
		"rsi_below": value < in.Value, "rsi_above": value > in.Value, "price_above_sma": price > value, "price_below_sma": price < value,
		"supertrend_bullish": direction > 0, "supertrend_bearish": direction < 0,
	}[in.Condition]
	return nil
}
