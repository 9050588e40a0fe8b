id: options.vix
summary: Daily history of the VIX, the market's expected volatility, since 1990.
description: The S&P 500's implied volatility over the next 30 days. 20 points mean 20% a year.
asset_classes: [index, option]
intents: [sentiment, prices, risk]
keywords: [VIX, fear gauge, fear index, volatility index, panic, nervous, scared, anxious, jittery, worried, calm, complacent, market stress, implied volatility, spike, risk off]
questions: ["How nervous are investors?", "How high did the fear gauge get in 2020?", "Is the market calm or panicking?", "Where is the VIX against its history?", "How much turbulence is priced into stocks?"]
inputs:
  - {name: start, type: date, doc: A year before end by default.}
  - {name: end, type: date}
columns:
  - {name: date, type: date}
  - {name: open, type: number, unit: points}
  - {name: high, type: number, unit: points}
  - {name: low, type: number, unit: points}
  - {name: close, type: number, unit: points, required: true}
cache: 1h
as_of: {column: date}
sources:
  - provider: cboe
    steps:
      - url: https://cdn.cboe.com/api/global/us_indices/daily_prices/VIX_History.csv
        format: csv
        map: |
          ([$input.end, $as_of, $today | values] | min) as $last
          | [records | {date: (need("DATE") | day("%m/%d/%Y")), open: .OPEN, high: .HIGH, low: .LOW, close: .CLOSE} | select(.date <= $last)]
          | ($input.start // (last.date | add_days(-365))) as $first | .[] | select(.date >= $first)
