// Package enginetest makes and reads price bars for the engine's tests.
package enginetest

import (
	"encoding/csv"
	"flag"
	"io/fs"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	_ "pgregory.net/rapid" // It declares the flag that init sets.

	"assay/internal/engine/series"
)

// Property tests draw the same cases on every run, unless -rapid.seed asks for others.
func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

// Close reports whether two values agree to 1e-9, as the reference data asks, or
// are both undefined.
func Close(got, want float64) bool {
	return math.Abs(got-want) <= 1e-9*max(1, math.Abs(want)) || math.IsNaN(got) && math.IsNaN(want)
}

// Day returns midnight of an ISO date.
func Day(date string) time.Time {
	t, err := time.Parse(time.DateOnly, date)
	if err != nil {
		panic(err)
	}
	return t
}

// Weekdays returns the times of n weekdays from Monday 2021-01-04.
func Weekdays(n int) []int64 {
	times, start := make([]int64, n), Day("2021-01-04").Unix()
	for i := range times {
		times[i] = start + int64(i/5*7+i%5)*series.DaySeconds
	}
	return times
}

// Bars returns daily bars on Weekdays, each given as open, high, low and close.
func Bars(bars ...[4]float64) *series.Series {
	s := &series.Series{Interval: series.Daily, Time: Weekdays(len(bars))}
	for _, b := range bars {
		s.Open, s.High, s.Low, s.Close = append(s.Open, b[0]), append(s.High, b[1]), append(s.Low, b[2]), append(s.Close, b[3])
		s.Volume = append(s.Volume, 1000)
	}
	s.RawClose = s.Close
	return s
}

// Prices returns Bars that each trade at one price.
func Prices(prices ...float64) *series.Series {
	bars := make([][4]float64, len(prices))
	for i, p := range prices {
		bars[i] = [4]float64{p, p, p, p}
	}
	return Bars(bars...)
}

// Walk returns n Bars that wander around 100, the same on every processor.
func Walk(seed uint64, n int) *series.Series {
	random := rand.New(rand.NewPCG(seed, 1))
	within := func(size float64) float64 { return 1 + float64(size*float64(random.IntN(2001)-1000)/1000) }
	bars, price := make([][4]float64, n), 100.0
	for i := range bars {
		open := float64(price * within(0.01))
		price = float64(open*within(0.03)) + float64((100-open)*0.002)
		bars[i] = [4]float64{open, max(open, price) * max(1, within(0.02)), min(open, price) * min(1, within(0.02)), price}
	}
	s := Bars(bars...)
	for i := range s.Volume {
		s.Volume[i] = float64(random.IntN(5000))
	}
	return s
}

// Keep returns the bars of s for which keep is true.
func Keep(s *series.Series, keep func(bar int) bool) *series.Series {
	out := &series.Series{Interval: s.Interval, Clock: s.Clock}
	for i := range s.Len() {
		if keep(i) {
			out.Time, out.Open, out.High = append(out.Time, s.Time[i]), append(out.Open, s.Open[i]), append(out.High, s.High[i])
			out.Low, out.Close, out.Volume = append(out.Low, s.Low[i]), append(out.Close, s.Close[i]), append(out.Volume, s.Volume[i])
		}
	}
	out.RawClose = out.Close
	return out
}

// Table is a CSV file's columns by heading.
type Table map[string][]string

// ReadTable reads a CSV file.
func ReadTable(t testing.TB, folder fs.FS, name string) Table {
	t.Helper()
	file, err := folder.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	table := Table{}
	for i, heading := range rows[0] {
		column := make([]string, len(rows)-1)
		for j, row := range rows[1:] {
			column[j] = row[i]
		}
		table[heading] = column
	}
	return table
}

// Numbers returns a column, with NaN for what is not a number.
func (t Table) Numbers(heading string) []float64 {
	numbers := make([]float64, len(t[heading]))
	for i, text := range t[heading] {
		var err error
		if numbers[i], err = strconv.ParseFloat(text, 64); err != nil {
			numbers[i] = math.NaN()
		}
	}
	return numbers
}

// ReadBars reads a file of date, open, high, low, close and volume. Times must
// have a zone.
func ReadBars(t testing.TB, folder fs.FS, name string) *series.Series {
	t.Helper()
	table := ReadTable(t, folder, name)
	s := &series.Series{
		Open: table.Numbers("open"), High: table.Numbers("high"), Low: table.Numbers("low"),
		Close: table.Numbers("close"), Volume: table.Numbers("volume"),
	}
	for _, date := range table["date"] {
		if at, err := time.Parse(time.RFC3339, date); err == nil {
			s.Time, s.Clock = append(s.Time, at.Unix()), series.Instant
		} else {
			s.Time = append(s.Time, Day(date).Unix())
		}
	}
	s.Interval = series.InferInterval(s.Time)
	return s
}
