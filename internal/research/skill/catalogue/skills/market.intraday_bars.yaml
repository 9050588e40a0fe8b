id: market.intraday_bars
summary: Minute or hourly price bars of a stock, ETF, index or future within the trading day.
description: >-
  Regular hours only, restated for the splits up to today or the as_of, and not for dividends. A bar that is still forming is left out.
  Yahoo keeps 1m bars for 30 days and serves 7 at a time, hourly bars for 730 days, and the others for 60.
asset_classes: [equity, fund, index, future, fx]
intents: [prices]
keywords: [intraday, minute bars, hourly bars, 1-minute, 5-minute, 15-minute, candles, candlesticks, day trading, scalping, opening range,
  time of day, high frequency, session, OHLCV, short timeframe, morning, afternoon, last hour]
questions:
  - How did Nvidia trade through the day yesterday?
  - Show me five-minute candles for SPY.
  - What happened to the price in the first hour after the open?
  - I need hour by hour prices for last week.
  - At what time did the stock spike?
  - Did it sell off into the close?
inputs:
  - {name: symbol, type: symbol, required: true}
  - {name: interval, default: 1h, enum: [1m, 5m, 15m, 30m, 1h]}
  - {name: start, type: date, doc: "By default 6 days ago for 1m, 729 for 1h and 59 for the others."}
  - {name: end, type: date}
columns:
  - {name: date, type: date, doc: "The bar's start, on the exchange's clock."}
  - {name: symbol, required: true}
  - {name: open, type: number, unit: meta.currency, required: true}
  - {name: high, type: number, unit: meta.currency, required: true}
  - {name: low, type: number, unit: meta.currency, required: true}
  - {name: close, type: number, unit: meta.currency, required: true}
  - {name: volume, type: number, unit: shares}
example: {symbol: SPY, interval: 5m}
cache: 1m
as_of: {in_steps: true}
sources:
  - provider: yahoo
    steps:
      - url: https://query2.finance.yahoo.com/v8/finance/chart/{{ .symbol | if test("^[A-Z]+\\.[AB]$") then sub("\\."; "-") else . end }}
        # Only under an as_of are later splits needed. The end is otherwise kept near, as a request for 1m bars may span only a week.
        query:
          period1: '{{ if .start then (.start | epoch) - 43200 else .interval as $i | $today | add_days({"1m": -6, "1h": -729}[$i] // -59) | epoch end }}'
          period2: "{{ [($now / 60 | floor) * 60, (select($as_of == null) | .end | values | epoch + 129600)] | min }}"
          interval: '{{ if .interval == "1h" then "60m" else .interval end }}'
          events: div,splits
          includePrePost: "false"
        # The last row may be only the latest trade. A bar is final once a later trade is seen, or delayed quotes have caught up.
        map: |
          need(["chart", "result", 0]) | need(["meta", "exchangeTimezoneName"]) as $zone
          | {"1m": 60, "5m": 300, "15m": 900, "30m": 1800, "1h": 3600}[$input.interval] as $length
          | if .meta.dataGranularity | IN(null, $input.interval, "\($length / 60)m") then . else error("its bars are \(.meta.dataGranularity)") end
          | (.meta.currency | minor_unit | select(.power != 0).currency // null) as $whole
          | (reduce (.events.splits[]? | select($as_of and (.date | local($zone)[:10]) > $as_of)) as $s (1; . * $s.numerator / $s.denominator)) as $undo
          | def money: . * $undo | if $whole then scaled(-2) else . end;
            (.meta.regularMarketTime // 0) as $traded | ([$input.end, $as_of, "9999" | values] | min) as $last
          | need(["indicators", "quote", 0]) as $q
          | meta({currency: ($whole // .meta.currency)}),
            ( .timestamp // [] | length as $count | range($count) as $i | .[$i]
            | select(. + $length <= ([$traded, $now - 1800] | max) and . + $length <= $now)
            | select($i + 1 < $count or $q.volume[$i] != 0 or . + 60 <= $traded)
            | local($zone) | select(.[:10] >= ($input.start // "") and .[:10] <= $last)
            | {date: ., symbol: $input.symbol} + ($q | {open: need("open")[$i], high: need("high")[$i], low: need("low")[$i], close: need("close")[$i]})
            | select(.open and .high and .low and .close) | (.open, .high, .low, .close) |= money
            | .volume = ($q.volume[$i] | if . then . / $undo else . end) )
