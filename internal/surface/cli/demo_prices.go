package cli

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"assay/internal/engine/calendar"
	"assay/internal/platform/verb"
)

// syntheticPrices returns ten years of daily bars for six invented symbols. They
// share a market and each has a drift that wanders, so that there are trends to find.
func syntheticPrices() verb.File {
	type walk struct{ price, drift float64 }
	walks := []walk{{price: 40}, {price: 75}, {price: 120}, {price: 25}, {price: 60}, {price: 90}}
	random := rand.New(rand.NewPCG(2, 7))
	out := bytes.NewBufferString("symbol,date,open,high,low,close,volume\n")
	for day := time.Date(2015, 1, 2, 0, 0, 0, 0, time.UTC); day.Year() < 2025; day = day.AddDate(0, 0, 1) {
		if !calendar.NYSE.IsSession(day.Unix()) {
			continue
		}
		market := 0.0003 + 0.007*random.NormFloat64()
		for i := range walks {
			w := &walks[i]
			w.drift = 0.99*w.drift + 0.00012*random.NormFloat64()
			open := w.price * (1 + 0.003*random.NormFloat64())
			w.price = open * (1 + market + w.drift + 0.009*random.NormFloat64())
			high, low := max(open, w.price)*(1+0.006*random.Float64()), min(open, w.price)*(1-0.006*random.Float64())
			fmt.Fprintf(out, "SYNTH%c,%s,%.2f,%.2f,%.2f,%.2f,%d\n", 'A'+i, day.Format(time.DateOnly), open, high, low, w.price, 2_000_000+random.IntN(3_000_000))
		}
	}
	return verb.File{Name: "synthetic.csv", Size: int64(out.Len()), Open: func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(out.Bytes())), nil
	}}
}
