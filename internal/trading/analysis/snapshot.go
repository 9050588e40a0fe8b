package analysis

import (
	"context"
	"slices"

	"assay/internal/engine/calendar"
	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/trading/quote"
)

var (
	trend = []output{
		{"sma_20", "sma(close, 20)"}, {"sma_50", "sma(close, 50)"}, {"sma_200", "sma(close, 200)"}, {"ema_20", "ema(close, 20)"}, {"ema_50", "ema(close, 50)"},
		{"adx_14", "adx(14)"}, {"plus_di", "plus_di(14)"}, {"minus_di", "minus_di(14)"}, {"psar", "sar(0.02, 0.2)"},
		{upperBand, "(high + low) / 2 + 3 * atr(10)"}, {lowerBand, "(high + low) / 2 - 3 * atr(10)"},
	}
	momentum = []output{
		{"rsi_14", "rsi(close, 14)"}, {"macd", "macd(close, 12, 26, 9)"}, {"macd_signal", "macd_signal(close, 12, 26, 9)"}, {"macd_histogram", "macd_hist(close, 12, 26, 9)"},
		{"stochastic_k", "stoch_k(14, 3, 3)"}, {"stochastic_d", "stoch_d(14, 3, 3)"}, {"cci_20", "cci(20)"}, {"williams_r", "willr(14)"}, {"roc_12", "roc(close, 12)"},
	}
	volatility = []output{
		{"atr_14", "atr(14)"}, {"natr_14", "natr(14)"}, {"bb_upper", "bb_upper(close, 20, 2)"}, {"bb_middle", "sma(close, 20)"}, {"bb_lower", "bb_lower(close, 20, 2)"},
		{"bb_width", "4 * stddev(close, 20) / sma(close, 20)"}, {"bb_percent", "zscore(close, 20) / 4 + 0.5"},
		{"historical_volatility_20", "100 * stddev(log(close / lag(close, 1)), 20) * sqrt(per_year * 20 / 19)"},
	}
	pivots = func() []output {
		const p = "((high + low + close) / 3)"
		return []output{
			{"pivot", p}, {"r1", "2 * " + p + " - low"}, {"s1", "2 * " + p + " - high"}, {"r2", p + " + (high - low)"}, {"s2", p + " - (high - low)"},
			{"r3", "high + 2 * (" + p + " - low)"}, {"s3", "low - 2 * (high - " + p + ")"}, {"highest_high", "highest(high, period)"}, {"lowest_low", "lowest(low, period)"},
		}
	}()
)

type snapshotInput struct {
	quote.Named
	Timed
}

func (s Service) read(ctx context.Context, call *verb.Call, in snapshotInput, period int, outputs []output) (Reading, error) {
	bars, err := s.bars(ctx, call, in.Named, in.Timed)
	if err != nil {
		return Reading{}, err
	}
	values, err := evaluate(ctx, bars, "period", params{"period": float64(period), "per_year": calendar.PeriodsPerYear(bars)}, outputs...)
	if err != nil {
		return Reading{}, err
	}
	return Reading{latestOf(in.Named, bars), values.at(bars.Len() - 1)}, nil
}

func (s Service) snapshot(outputs []output) func(context.Context, *verb.Call, snapshotInput) (Reading, error) {
	return func(ctx context.Context, call *verb.Call, in snapshotInput) (Reading, error) {
		return s.read(ctx, call, in, 0, outputs)
	}
}

type levelsInput struct {
	snapshotInput
	Period int `json:"period" min:"1" max:"100000" default:"20"`
}

func (s Service) levels(ctx context.Context, call *verb.Call, in levelsInput) (Reading, error) {
	return s.read(ctx, call, in.snapshotInput, in.Period, pivots)
}

type correlateInput struct {
	Symbol1   string `json:"symbol1" required:"true" max:"60"`
	Exchange1 string `json:"exchange1" max:"20"`
	Symbol2   string `json:"symbol2" required:"true" max:"60" doc:"The benchmark."`
	Exchange2 string `json:"exchange2" max:"20"`
	Period    int    `json:"period" min:"2" max:"100000" default:"20"`
	Timed
}

func (s Service) correlate(ctx context.Context, call *verb.Call, in correlateInput) (Reading, error) {
	named := quote.Named{Symbol: in.Symbol1, Exchange: in.Exchange1}
	first, err := s.bars(ctx, call, named, in.Timed)
	if err != nil {
		return Reading{}, err
	}
	second, err := s.bars(ctx, call, quote.Named{Symbol: in.Symbol2, Exchange: in.Exchange2}, in.Timed)
	if err != nil {
		return Reading{}, err
	}
	// The two closes of each bar that both have are the close and the open of one series.
	both := &series.Series{Interval: first.Interval, Clock: first.Clock}
	for bar, at := range first.Time {
		if other, shared := slices.BinarySearch(second.Time, at); shared {
			both.Time, both.Close, both.Open = append(both.Time, at), append(both.Close, first.Close[bar]), append(both.Open, second.Close[other])
			if first.Offset != nil {
				both.Offset = append(both.Offset, first.Offset[bar])
			}
		}
	}
	if both.Len() < 3 {
		return Reading{}, fault.Invalid("history_too_short", "The two have %d bars in common, and need 3; choose a longer span.", both.Len())
	}
	var outputs []output
	for suffix, n := range map[string]string{"": "period", "_overall": "returns"} {
		correlation := "correl(roc(close, 1), roc(open, 1), " + n + ")"
		outputs = append(outputs, output{"correlation" + suffix, correlation}, output{"beta" + suffix, correlation + " * stddev(roc(close, 1), " + n + ") / stddev(roc(open, 1), " + n + ")"})
	}
	values, err := evaluate(ctx, both, "period", params{"period": float64(in.Period), "returns": float64(both.Len() - 1)}, outputs...)
	if err != nil {
		return Reading{}, err
	}
	return Reading{latestOf(named, both), values.at(both.Len() - 1)}, nil
}
