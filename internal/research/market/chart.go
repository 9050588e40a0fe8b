package market

import (
	"context"
	"math"

	"assay/internal/engine/series"
	"assay/internal/platform/access"
	"assay/internal/platform/verb"
)

type chartInput struct {
	Symbol   string `json:"symbol" required:"true" max:"200"`
	Interval string `json:"interval"`
	Start    string `json:"start"`
	End      string `json:"end"`
	Adjusted bool   `json:"adjusted" default:"true"`
	Candles  int    `json:"candles" min:"1" max:"2000" default:"100" doc:"The most candles."`
}

// Chart is the reply of chart_bars.
type Chart struct {
	Series    Ref    `json:"series"`
	Count     int    `json:"count" doc:"The bars in the range."`
	DatasetID string `json:"dataset_id"`
	// BarsEach is how many bars a candle joins. The last may join fewer.
	BarsEach int `json:"bars_each"`
	// Times are each candle's first, on the market's clock, in seconds since 1970.
	Times []int64   `json:"times"`
	Open  []float64 `json:"open"`
	High  []float64 `json:"high"`
	Low   []float64 `json:"low"`
	Close []float64 `json:"close"`
}

// ChartVerb returns the verb from which the console draws prices.
func (s *Service) ChartVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "chart_bars", Title: "Chart prices", Permission: access.Read,
		Summary: "Return stored bars joined into a few candles, so that every high and low is kept. It fetches nothing.",
	}, s.chart)
}

func (s *Service) chart(ctx context.Context, call *verb.Call, in chartInput) (out Chart, err error) {
	span, err := spanOf(in.Start, in.End)
	if err != nil {
		return out, err
	}
	found, err := s.lookUp(ctx, call, in.Symbol, in.Interval)
	if err != nil {
		return out, err
	}
	if out.Series, err = s.only(ctx, call, in.Symbol, found); err != nil {
		return out, err
	}
	v := view{org: call.Org, hash: out.Series.Hash, asOf: call.AsOf, adjusted: in.Adjusted}
	bars, err := s.view(ctx, v, barColumns)
	if err != nil {
		return out, err
	}
	// The series is described only as far as the as_of in force shows it.
	if out.Series.Count, out.Series.Last = bars.Len(), ""; bars.Len() > 0 {
		out.Series.Last = bars.Date(bars.Len() - 1)
	}
	from, to := span.in(bars)
	out.Count, out.DatasetID = to-from, barsID(v, from, to)
	out.join(bars.Slice(from, to), in.Candles)
	call.Recorded = map[string]string{"dataset_id": out.DatasetID}
	return out, nil
}

func (c *Chart) join(bars *series.Series, candles int) {
	c.BarsEach = max(1, (bars.Len()+candles-1)/candles)
	for from := 0; from < bars.Len(); from += c.BarsEach {
		to := min(from+c.BarsEach, bars.Len())
		high, low := 0.0, math.Inf(1)
		for i := from; i < to; i++ {
			high, low = max(high, bars.High[i]), min(low, bars.Low[i])
		}
		c.Times, c.Open, c.Close = append(c.Times, bars.Local(from)), append(c.Open, bars.Open[from]), append(c.Close, bars.Close[to-1])
		c.High, c.Low = append(c.High, high), append(c.Low, low)
	}
}
