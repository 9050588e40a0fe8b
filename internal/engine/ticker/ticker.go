// Package ticker tells what a symbol in capitals is by its form, in the same way for research and for trading.
package ticker

import "assay/internal/platform/lazy"

var (
	quoted = lazy.Regexp(`^[A-Z0-9^][A-Z0-9.^=/&-]{0,39}$`)
	pair   = lazy.Regexp(`^(?:([A-Z0-9]{1,12})[-/](USDT?|USDC|EUR|GBP|BTC|XBT|ETH)|([A-Z0-9]{3,12})(USD[TC])|(BTC|XBT|ETH|SOL|XRP|LTC|DOGE)(USD|EUR))$`)
)

// Valid reports whether providers of prices could know a symbol, as they do BRK-B, ^GSPC, EURUSD=X and M&M.NS.
func Valid(symbol string) bool { return quoted().MatchString(symbol) }

// Pair returns the coin of a pair such as BTC-USD, ETH/EUR or ADAUSDT, and what it is priced in.
// A coin's name alone is no pair: BTC and ETH are also the tickers of funds.
func Pair(symbol string) (coin, price string, ok bool) {
	parts := pair().FindStringSubmatch(symbol)
	if parts == nil {
		return "", "", false
	}
	return parts[1] + parts[3] + parts[5], parts[2] + parts[4] + parts[6], true
}
