package broker_test

import (
	"testing"

	"assay/internal/trading/broker"
)

func TestPairHasOneSpelling(t *testing.T) {
	for symbol, want := range map[string]string{"BTCUSD": "BTC/USD", "BTC-USD": "BTC/USD", "ETH/EUR": "ETH/EUR", "ADAUSDT": "ADA/USDT"} {
		if got, ok := broker.Pair(symbol); !ok || got != want {
			t.Errorf("%s is %s (%v), want %s", symbol, got, ok, want)
		}
	}
	for _, symbol := range []string{"BTC", "BRK-B", "EURUSD"} {
		if got, ok := broker.Pair(symbol); ok || got != symbol {
			t.Errorf("%s is taken for the pair %s", symbol, got)
		}
	}
}
