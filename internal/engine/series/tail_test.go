package series

import (
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

func TestATailIsTheEndOfTheWholeSeries(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, random := rapid.IntRange(1, 2000).Draw(t, "bars"), rand.New(rand.NewPCG(1, 2))
		prices := make([]float64, n)
		for i := range prices {
			prices[i] = 100 + float64(random.IntN(1000))/100
		}
		s := flat(1, prices...)
		for i := 5; i < n; i += 97 {
			s.Actions = append(s.Actions, Action{s.Time[i], Split + ActionType(i%2), 2})
		}
		if rapid.Bool().Draw(t, "intraday") {
			s.Interval, s.Clock, s.Offset = "1h", Instant, make([]int32, n)
			for i := range s.Time {
				s.Time[i], s.Offset[i] = day(1)+int64(i)*3600, 13*3600
			}
		}
		at := rapid.IntRange(0, n-1).Draw(t, "since")
		tail := Tail{Since: s.Local(at), Before: rapid.IntRange(0, 600).Draw(t, "before")}
		end, err := new(Decoder).DecodeTail(s.Encode(), AllColumns, tail)
		if err != nil {
			t.Fatal(err)
		}
		from := n - end.Len()
		if needed := max(at-tail.Before, 0); from > needed || needed-from > 3*blockLen || from > 0 && !tail.In(end) {
			t.Fatalf("the tail starts at bar %d, and is needed from %d", from, needed)
		}
		if bitsOf(end) != bitsOf(s.Slice(from, n)) {
			t.Error("the stored bars differ")
		}
		if bitsOf(end.Adjusted(AllColumns, Latest)) != bitsOf(s.Adjusted(AllColumns, Latest).Slice(from, n)) {
			t.Error("the adjusted bars differ")
		}
	})
}
