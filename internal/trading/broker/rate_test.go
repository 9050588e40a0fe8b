package broker_test

import (
	"testing"
	"time"
)

func TestALiveAccountTakes120OrdersAMinute(t *testing.T) {
	t.Parallel()
	v := live(t, "alpaca")
	v.PassTo(v.Now().Truncate(time.Minute).Add(time.Minute))
	for i := range 120 {
		v.Agent.Call(t, "place_order", v.order("BUY", float64(i+1)/32)) // Orders that are alike would be held as repeats.
	}
	v.Agent.Refused(t, "place_order", v.order("BUY", 5), 429, "rate_limited")
}
