id: options.chain
summary: The listed calls and puts on a US stock, fund or index, with quotes, open interest and implied volatility.
description: Delayed. Without expiry, Cboe gives every expiry and Yahoo the nearest. Write an index as ^SPX. Cboe's terms restrict keeping its data.
asset_classes: [option, equity, index, fund]
intents: [prices]
keywords: [option chain, calls, puts, strikes, expiry, expiration, expiring, premium, contracts, open interest, implied volatility, weeklies, LEAPS, covered call, bid ask, at the money, unusual options activity, 0DTE]
questions: ["What are the calls on Tesla going for?", "Which strikes have the most open interest?", "How much would a protective put cost?", "List the contracts expiring next month.", "What premium could I collect selling options?"]
inputs:
  - {name: symbol, type: symbol, required: true}
  - {name: expiry, type: date}
example: {symbol: AAPL}
columns:
  - {name: contract}
  - {name: symbol}
  - {name: expiry, type: date, required: true}
  - {name: type, required: true, doc: call or put}
  - {name: strike, type: number, unit: USD, required: true}
  - {name: bid, type: number, unit: USD per share}
  - {name: ask, type: number, unit: USD per share}
  - {name: last, type: number, unit: USD per share}
  - {name: volume, type: number, unit: contracts}
  - {name: open_interest, type: number, unit: contracts}
  - {name: iv, type: number, unit: fraction a year}
  - {name: underlying_price, type: number, unit: USD, required: true}
  - {name: quoted_at, type: date}
cache: 5m
sources:
  - provider: cboe
    steps:
      - url: https://cdn.cboe.com/api/global/delayed_quotes/options/{{ .symbol | if startswith("^") or IN("SPX", "RUT", "NDX", "VIX", "XSP", "DJX", "OEX") then "_" + ltrimstr("^") else gsub("-"; ".") end }}.json
        map: |
          need("data") | . as $under | need("options")[]
          | "20\(.option[-15:-13])-\(.option[-13:-11])-\(.option[-11:-9])" as $expiry | select(($input.expiry // $expiry) == $expiry)
          | {contract: .option, symbol: $input.symbol, expiry: $expiry, type: {C: "call", P: "put"}[.option[-9:-8]], strike: (.option[-8:] | scaled(-3)),
             bid: need("bid"), ask, last: (.last_trade_price | select(. != 0) // null), volume, open_interest, iv: (.iv | select(. != 0) // null),
             underlying_price: $under.current_price, quoted_at: $under.last_trade_time}
  - provider: yahoo
    steps:
      - url: https://query2.finance.yahoo.com/v7/finance/options/{{ .symbol }}
        query: {date: "{{ .expiry | epoch }}"}
        handshake: true
        # Yahoo writes a volatility that it could not solve for as nearly zero.
        map: |
          need(["optionChain", "result"])[] | .quote as $under | need("options")[] | ((.calls[] | .type = "call"), (.puts[] | .type = "put"))
          | {contract: .contractSymbol, symbol: $input.symbol, expiry: (.expiration | day), type, strike, bid, ask, last: .lastPrice, volume,
             open_interest: .openInterest, iv: (.impliedVolatility | select(. > 0.001) // null),
             underlying_price: $under.regularMarketPrice, quoted_at: ($under.regularMarketTime | instant)}
