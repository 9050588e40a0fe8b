package broker_test

import (
	"testing"
	"time"

	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/tradingtest"
)

func TestNothingIsOpenedAtAHostOnAHolidayThatNoListHas(t *testing.T) {
	t.Parallel()
	v := live(t, "openalgo")
	onPaper := v.World.Account(t, args{"feed_account_id": v.Broker.Account})
	// The host has no list after 2050.
	v.Do(func(s *brokertest.State) { s.Holiday = "2051-03-07" })
	v.PassTo(time.Date(2051, time.March, 7, 6, 0, 0, 0, time.UTC))
	for _, account := range []string{v.Broker.Account, onPaper} {
		expect(t, v.Agent.Try(t, "place_order", tradingtest.Order(account, "BUY", 1, v.Share.Symbol)), "detail.guard", "max_quote_age_s")
	}
	v.Pass(24 * time.Hour)
	v.until(v.place("BUY", 1), "status", "filled")
}
