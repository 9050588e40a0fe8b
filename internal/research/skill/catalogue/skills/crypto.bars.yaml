id: crypto.bars
summary: Price history of Bitcoin, Ether or another cryptocurrency pair as daily, hourly or minute candles.
description: >-
  Times are UTC, and a candle that is still forming is left out. Without a start it gives the latest 720 candles.
  Kraken keeps no more than those, so a longer range comes from Coinbase or Binance. USD and USDT are different pairs.
asset_classes: [crypto]
intents: [prices]
keywords: [crypto, cryptocurrency, bitcoin, BTC, ethereum, ether, ETH, solana, dogecoin, altcoin, coin, token, candles, klines, OHLCV,
  price history, chart, Kraken, Coinbase, Binance, USDT, spot, trading pair]
questions:
  - What has bitcoin done this year?
  - Get hourly candles for ETH.
  - How far did Solana fall in 2022?
  - Chart dogecoin against the dollar.
  - What was one bitcoin worth five years ago?
  - Download historical coin prices.
inputs:
  - {name: symbol, type: symbol, required: true, doc: "A pair such as BTC-USD, ETH/EUR or BTCUSDT. A coin alone is priced in USD."}
  - {name: interval, default: 1d, enum: [1m, 5m, 15m, 1h, 1d]}
  - {name: start, type: date}
  - {name: end, type: date}
columns:
  - {name: date, type: date, doc: The candle's start.}
  - {name: symbol, required: true}
  - {name: open, type: number, unit: meta.currency, required: true}
  - {name: high, type: number, unit: meta.currency, required: true}
  - {name: low, type: number, unit: meta.currency, required: true}
  - {name: close, type: number, unit: meta.currency, required: true}
  - {name: volume, type: number, unit: coins, required: true}
example: {symbol: BTC-USDT}
cache: 1m
as_of: {in_steps: true}
sources:
  - provider: kraken
    steps:
      # The candles wanted start at or after from, and before to, which is no later than the start of the one now forming.
      - &plan
        name: plan
        map: |
          {"1m": 60, "5m": 300, "15m": 900, "1h": 3600, "1d": 86400}[.interval] as $step
          | ([.end, $as_of | values] | min) as $last
          | ([($now / $step | floor) * $step, ($last | values | epoch + 86400)] | min) as $to
          | (.symbol | first(capture("^(?<base>[A-Z0-9]+)[-/_](?<quote>[A-Z]+)$"), capture("^(?<base>[A-Z0-9]{3,}?)(?<quote>USDT|USDC|USD|EUR|GBP|BTC)$"),
              {base: ., quote: "USD"}) | map_values(if . == "XBT" then "BTC" else . end))
          + {step: $step, to: $to, from: (($input.start | epoch) // $to - 720 * $step), latest: ($input.start == null and $last == null)}
          | if .from < .to then . else no_data("no candle has ended between start and end") end
      - name: candles
        url: https://api.kraken.com/0/public/OHLC
        query:
          pair: '{{ $steps.plan[0] | [.base, .quote] | map({BTC: "XBT", DOGE: "XDG"}[.] // .) | add }}'
          interval: "{{ $steps.plan[0].step / 60 }}"
        # The last candle is always the one forming.
        map: |
          $steps.plan[0] as $plan | need("result") | (first(.[] | arrays) // error("there are no candles"))
          | if length >= 720 and .[0][0] > $plan.from + (if $input.start then 0 else $plan.step end) and ($plan.latest | not)
            then no_data("it keeps only its latest 720 candles, and the range starts before those; use coinbase or binance, or a later start")
            else .[:-1][] | [.[0:5][], .[6]] end
      - &rows
        map: |
          $steps.plan[0] as $plan
          | meta({currency: $plan.quote}),
            (select($input.start == null) | note("No start was given, so these are only the latest 720 candles.")),
            ( $steps.candles | unique_by(.[0])[] | select(.[0] < $plan.to and ($plan.latest or .[0] >= $plan.from))
            | {date: (.[0] | if $plan.step == 86400 then day else instant end), symbol: "\($plan.base)-\($plan.quote)",
               open: .[1], high: .[2], low: .[3], close: .[4], volume: .[5]} )
  - provider: coinbase
    steps:
      - *plan
      - name: candles
        each: $steps.plan[0] | range(.from; .to; 300 * .step) as $from | [$from, ([$from + 300 * .step, .to] | min) - .step]
        url: https://api.exchange.coinbase.com/products/{{ $steps.plan[0] | "\(.base)-\(.quote)" }}/candles
        query: {granularity: "{{ $steps.plan[0].step }}", start: "{{ $item[0] | instant }}", end: "{{ $item[1] | instant }}"}
        # A candle is time, low, high, open, close and volume.
        map: .[] | [.[0, 3, 2, 1, 4, 5]]
      - *rows
  - provider: binance
    steps:
      - *plan
      - name: candles
        url: https://api.binance.com/api/v3/klines
        query:
          symbol: "{{ $steps.plan[0] | .base + .quote }}"
          interval: "{{ .interval }}"
          startTime: "{{ $page // $steps.plan[0].from * 1000 }}"
          endTime: "{{ $steps.plan[0].to * 1000 - 1 }}"
          limit: "1000"
        next: select(length == 1000) | .[-1][0] + 1
        map: .[] | [.[0] / 1000, .[1:6][]]
      - *rows
