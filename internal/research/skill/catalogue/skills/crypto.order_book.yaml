id: crypto.order_book
summary: The bids and offers resting on Coinbase for a pair, with the spread.
description: One row for each level on each side, best first. meta has the mid price, and the spread as a fraction of it.
asset_classes: [crypto]
intents: [prices]
keywords: [order book, depth, level 2, bids, asks, offers, spread, liquidity, liquid, slippage, buy wall, sell wall, market impact, thin, Coinbase, bitcoin, ethereum]
questions: ["How deep is the bitcoin market?", "How much ETH could I sell without moving the price?", "How wide is the spread on this coin?", "Are there big buy walls?", "How liquid is this pair?"]
inputs:
  - {name: symbol, type: symbol, required: true, doc: "A pair, such as BTC-USD."}
  - {name: levels, type: integer, default: 20, min: 1, max: 5000}
example: {symbol: BTC-USD}
columns:
  - {name: side, doc: bid or ask}
  - {name: price, type: number, unit: quote currency, required: true}
  - {name: size, type: number, unit: base currency, required: true}
  - {name: orders, type: number, unit: count}
cache: 2s
sources:
  - provider: coinbase
    steps:
      - url: https://api.exchange.coinbase.com/products/{{ .symbol | gsub("/"; "-") | if contains("-") then . else . + "-USD" end }}/book
        query: {level: "2"}
        map: |
          def side($name): .[:$input.levels][] | {side: $name, price: .[0], size: .[1], orders: .[2]};
          ([.bids[0][0], .asks[0][0] | num] | select(all) | (add / 2) as $mid | meta({mid: $mid, spread: ((.[1] - .[0]) / $mid)})),
          (need("bids") | side("bid")), (need("asks") | side("ask"))
