package series

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"assay/internal/platform/fault"
)

// day returns midnight of a day in January 2024, whose first was a Monday.
func day(n int) int64 { return time.Date(2024, 1, n, 0, 0, 0, 0, time.UTC).Unix() }

// flat returns daily bars from a day on, each with one price and a volume of 10.
func flat(first int, prices ...float64) *Series {
	s := &Series{Interval: Daily, Open: prices, High: prices, Low: prices, Close: prices, Volume: slices.Repeat([]float64{10}, len(prices))}
	for i := range prices {
		s.Time = append(s.Time, day(first+i))
	}
	return s
}

func expect(t *testing.T, name string, got []float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

func TestParseInterval(t *testing.T) {
	for text, want := range map[string]Interval{
		"1d": Daily, "daily": Daily, "D": Daily, "24h": Daily, "1wk": Weekly, "1M": Monthly, "1m": "1m", "60min": "1h", "90m": "90m",
		"1y": Yearly, "quarterly": Quarterly, "": "", "0d": "", "5": "", "36h": "", "1 fortnight": "", "99999999999999999999d": "",
	} {
		if got, err := ParseInterval(text); got != want || (err == nil) != (want != "") {
			t.Errorf("%q is %q (%v), want %q", text, got, err, want)
		}
	}
}

func TestInferInterval(t *testing.T) {
	const hour, wholeDay = 3600, DaySeconds
	for _, c := range []struct {
		want Interval
		unit int64
		gaps []int64
	}{
		{Daily, 1, nil}, {Daily, wholeDay, []int64{7}}, {Daily, wholeDay, []int64{1, 3, 1, 1, 30}}, {Daily, hour, []int64{24, 23, 72, 21}},
		{Daily, wholeDay, []int64{50, 140}}, {Weekly, wholeDay, []int64{7, 8, 6, 7, 3}}, {Monthly, wholeDay, []int64{31, 28, 33}},
		{Quarterly, wholeDay, []int64{91, 92}}, {Yearly, wholeDay, []int64{365, 366}},
		{"1m", 60, []int64{1, 1, 7, 2, 1, 900}}, {"1h", 60, []int64{30, 60, 60, 60, 1110}}, {"4h", hour, []int64{4, 20, 4, 68, 4}},
	} {
		times := []int64{0}
		for _, gap := range c.gaps {
			times = append(times, times[len(times)-1]+gap*c.unit)
		}
		if got := InferInterval(times); got != c.want {
			t.Errorf("gaps %v of %d s are %s, want %s", c.gaps, c.unit, got, c.want)
		}
	}
}

func TestKnownByHidesUnfinishedBars(t *testing.T) {
	for _, c := range []struct {
		s          Series
		asOf, want int
	}{
		{Series{Interval: Daily, Time: []int64{day(1), day(2)}}, 1, 1},
		{Series{Interval: Weekly, Time: []int64{day(1), day(8)}}, 10, 1},
		{Series{Interval: Weekly, Time: []int64{day(1), day(8)}}, 14, 2},
		{Series{Interval: Weekly, Time: []int64{day(5), day(12)}}, 12, 2},
		{Series{Interval: Monthly, Time: []int64{day(1)}}, 30, 0},
		{Series{Interval: Monthly, Time: []int64{day(1)}}, 31, 1},
		// The evening of the first in New York is the second in UTC.
		{Series{Interval: "1h", Clock: Instant, Time: []int64{day(2), day(2) + 15*3600}, Offset: []int32{-18000, -18000}}, 1, 1},
	} {
		if got := c.s.KnownBy(day(c.asOf)); got != c.want {
			t.Errorf("%s bars from %s known by the %dth: %d, want %d", c.s.Interval, c.s.Date(0), c.asOf, got, c.want)
		}
	}
}

func TestAdjustedByActions(t *testing.T) {
	s := flat(1, 100, 100, 50, 45)
	s.Actions = []Action{{day(0), Split, 3}, {day(3), Split, 2}, {day(4), Dividend, 5}, {day(9), Split, 7}}
	now := s.Adjusted(AllColumns, Latest)
	expect(t, "close", now.Close, 45, 45, 45, 45)
	expect(t, "volume", now.Volume, 20, 20, 10, 10)
	expect(t, "raw close", now.RawClose, 100, 100, 50, 45)
	expect(t, "close as of the split", s.Adjusted(Close, day(3)).Close, 50, 50, 50)
	expect(t, "close before it", s.Adjusted(Close, day(2)).Close, 100, 100)
	expect(t, "stored close", s.Close, 100, 100, 50, 45)
	if part := s.Adjusted(Open, day(0)); part.Len() != 0 || part.Close != nil {
		t.Errorf("before the first bar: %+v", part)
	}
}

func TestAdjustedByAVendor(t *testing.T) {
	s := flat(1, 50, 50, 50, 45)
	s.AdjClose, s.Applied = []float64{45, 45, 45, 45}, SplitsApplied
	s.Actions = []Action{{day(3), Split, 2}, {day(4), Dividend, 5}}
	now, before := s.Adjusted(AllColumns, Latest), s.Adjusted(AllColumns, day(2))
	expect(t, "open", now.Open, 45, 45, 45, 45)
	expect(t, "volume", now.Volume, 10, 10, 10, 10)
	expect(t, "raw close", now.RawClose, 100, 100, 50, 45)
	expect(t, "close before the split", before.Close, 100, 100)
	expect(t, "volume before the split", before.Volume, 5, 5)
	if s.Basis().AsOfCaveat() == "" || FromActions.AsOfCaveat() != "" {
		t.Error("only prices as traded can be adjusted as of a day without a caveat")
	}
}

func TestActionsAreNotAppliedTwice(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		prices, price := make([]float64, 2500), 100.0
		var dividends []Action
		for i := range prices {
			if i%63 == 62 {
				dividends = append(dividends, Action{day(1 + i), Dividend, price * 0.01})
				price *= 0.99
			}
			price *= 1 + 0.006*random.NormFloat64()
			prices[i] = price
		}
		traded, err := flat(1, prices...).WithActions(dividends)
		if err != nil {
			t.Fatalf("seed %d: prices as traded were refused: %v", seed, err)
		}
		if _, err := traded.Adjusted(AllColumns, Latest).WithActions(dividends); fault.Code(err) != "already_adjusted" {
			t.Fatalf("seed %d: adjusted prices gave %v", seed, err)
		}
	}
	if _, err := flat(1, 50, 51, 50).WithActions([]Action{{day(3), Split, 2}}); fault.Code(err) != "already_adjusted" {
		t.Errorf("a split without a jump gave %v", err)
	}
	if _, err := flat(1, 50, 0.5).WithActions([]Action{{day(2), Dividend, 50}}); fault.Code(err) != "invalid_actions" {
		t.Errorf("a dividend of the whole price gave %v", err)
	}
}

func TestExtend(t *testing.T) {
	stored := flat(2, 2, 3)
	joined, err := stored.Extend(flat(1, 1, 2.0000001, 3, 4))
	if err != nil || joined.Time[0] != day(1) {
		t.Fatal(joined, err)
	}
	expect(t, "close", joined.Close, 1, 2, 3, 4)

	with := func(s *Series, change func(*Series)) *Series { change(s); return s }
	adjusted := func(first int, adjClose float64) *Series {
		return with(flat(first, 10), func(s *Series) { s.AdjClose = []float64{adjClose} })
	}
	split := func(value float64) *Series {
		return with(flat(2, 2), func(s *Series) { s.Actions = []Action{{day(2), Split, value}} })
	}
	for want, pair := range map[string][2]*Series{
		"the open of 2024-01-03 is 3.1": {stored, flat(3, 3.1)},
		"the volume":                    {stored, with(flat(3, 3), func(s *Series) { s.Volume[0] = 11 })},
		"an adjusted close":             {stored, adjusted(9, 10)},
		"in the same way":               {stored, with(flat(9, 3), func(s *Series) { s.Applied = SplitsApplied })},
		"on different days":             {adjusted(1, 10), adjusted(2, 9)},
		"the split on 2024-01-02":       {split(2), split(3)},
	} {
		if _, err := pair[0].Extend(pair[1]); fault.Code(err) != ConflictCode || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a conflict about %s", err, want)
		}
	}
	if _, err := adjusted(2, 10).Extend(adjusted(1, 9)); err != nil {
		t.Errorf("two parts of one download gave %v", err)
	}
}

func bitsOf(s *Series) string {
	text := fmt.Sprint(s.Interval, s.Clock, s.Applied, s.Time, s.Offset, s.Actions)
	for _, column := range s.values() {
		bits := make([]uint64, len(*column))
		for i, v := range *column {
			bits[i] = math.Float64bits(v)
		}
		text += fmt.Sprint(bits)
	}
	return text
}

func TestEncodingLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.SampledFrom([]int{1, 2, 9, blockLen, blockLen + 1}).Draw(t, "n")
		s := &Series{Interval: "1m", Clock: Instant, Applied: SplitsApplied, Actions: []Action{{-DaySeconds, Dividend, 0.1}}}
		s.Time = rapid.SliceOfN(rapid.Int64(), n, n).Draw(t, "times")
		s.Offset = rapid.SliceOfN(rapid.Int32Range(1, 50000), n, n).Draw(t, "offsets")
		cents := rapid.Map(rapid.IntRange(-1e9, 1e9), func(c int) float64 { return float64(c) / 100 })
		odd := rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), math.Copysign(0, -1), 1 << 51, 0.1 + 0.2, 5e-324})
		kinds := []*rapid.Generator[float64]{cents, odd, rapid.Map(rapid.Uint64(), math.Float64frombits)}
		for _, column := range []*[]float64{&s.Open, &s.High, &s.Low, &s.Close, &s.Volume, &s.AdjClose} {
			*column = rapid.SliceOfN(rapid.SampledFrom(kinds).Draw(t, "kind"), n, n).Draw(t, "column")
		}
		got, err := new(Decoder).Decode(s.Encode(), AllColumns)
		if err != nil || bitsOf(got) != bitsOf(s) {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}

// firstFormat is a series in version 1, which must stay readable and keep its hash.
const firstFormat = "415353415942415201000002316403000000000500000096b4020200021000000080c89ad90c0180808080808080808001030700000002ac02310164" +
	"00040700000002ac0231016400050700000002ac0231016400060700000002ac02310164000721000000ff80808080808080f07f8791a2c48891a214" +
	"070000000000000088888888888840000000003a9ee4f1"

func TestTheStoredFormatDoesNotChange(t *testing.T) {
	s := flat(1, 1.5, 2.25, 2)
	s.Volume, s.Actions = []float64{1, 0.1 + 1.0/3, 3}, []Action{{day(2), Split, 2}}
	if got := hex.EncodeToString(s.Encode()); got != firstFormat {
		t.Fatalf("encoded as %s", got)
	}
	blob, _ := hex.DecodeString(firstFormat)
	if got, err := new(Decoder).Decode(blob, AllColumns); err != nil || bitsOf(got) != bitsOf(s) {
		t.Errorf("got %+v, %v", got, err)
	}
	for i := range blob {
		damaged := slices.Clone(blob)
		damaged[i] ^= 1
		for _, bad := range [][]byte{damaged, blob[:i]} {
			if _, err := new(Decoder).Decode(bad, AllColumns); err == nil {
				t.Fatalf("damage at byte %d went unnoticed", i)
			}
		}
	}
}

func TestDecodingLoadsOnlyWhatIsWantedAndSharesTimes(t *testing.T) {
	var d Decoder
	a, _ := d.Decode(flat(1, 1, 2).Encode(), Open)
	b, _ := d.Decode(flat(1, 3, 4).Encode(), RawClose)
	c, _ := d.Decode(flat(2, 3, 4).Encode(), Open)
	if a.Close != nil || b.Open != nil || b.Close == nil || &a.Time[0] != &b.Time[0] || c.Time[0] != day(2) {
		t.Errorf("got %+v, %+v and %+v", a, b, c)
	}
}

func FuzzDecode(f *testing.F) {
	blob := flat(1, 1.5, 2.25, 2).Encode()
	f.Add(blob[:len(blob)-trailerSize])
	f.Fuzz(func(t *testing.T, body []byte) {
		if s, err := new(Decoder).Decode(seal(slices.Clone(body)), AllColumns); err == nil && len(s.Close) != s.Len() {
			t.Fatalf("%d closes for %d bars", len(s.Close), s.Len())
		}
	})
}
