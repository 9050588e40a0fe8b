package ticker

import "testing"

func TestPair(t *testing.T) {
	for symbol, want := range map[string]string{
		"BTC-USD": "BTC USD", "ETH/EUR": "ETH EUR", "ADAUSDT": "ADA USDT", "BTCUSDC": "BTC USDC", "DOGEUSD": "DOGE USD", "SOL-BTC": "SOL BTC",
		"BTC": " ", "BRK-B": " ", "EURUSD": " ", "EURUSD=X": " ", "USDT": " ",
	} {
		if coin, price, ok := Pair(symbol); coin+" "+price != want || ok != (want != " ") {
			t.Errorf("%s is %q in %q (%v), want %q", symbol, coin, price, ok, want)
		}
	}
}

func TestValid(t *testing.T) {
	for symbol, want := range map[string]bool{"BRK-B": true, "^GSPC": true, "M&M.NS": true, "": false, "../A": false, "MY DATA": false} {
		if Valid(symbol) != want {
			t.Errorf("Valid(%q) is not %v", symbol, want)
		}
	}
}
