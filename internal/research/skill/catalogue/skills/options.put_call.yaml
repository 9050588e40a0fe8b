id: options.put_call
summary: A day's put/call ratios for the whole options market, for indices and for stocks.
description: Puts traded for each call on Cboe's exchanges, from October 2019. By default the last trading day. A product that did not trade is left out.
asset_classes: [option, index]
intents: [sentiment]
keywords: [put call ratio, PCR, options sentiment, hedging, protection, puts versus calls, bearish, bullish, contrarian, complacency, fear, greed, options volume, Cboe]
questions: ["Are traders buying more puts than calls?", "Is the options market bearish?", "How heavily are investors hedging?", "Is sentiment at a contrarian extreme?", "What was the equity put call ratio yesterday?"]
inputs:
  - {name: date, type: date}
columns:
  - {name: date, type: date}
  - {name: market, required: true}
  - {name: ratio, type: number, unit: puts per call, required: true}
cache: 1h
as_of: {column: date}
sources:
  - provider: cboe
    steps:
      - url: https://www.cboe.com/us/options/market_statistics/daily/
        query: {dt: "{{ .date // $as_of }}"}
        format: text
        # The figures are JSON inside a script's string.
        map: |
          split("\\\"") | join("\"")
          | (capture("\"selectedDate\":\"(?<day>[0-9-]{10})\"").day // error("the page has no date")) as $day
          | (capture("\"ratios\":(?<list>\\[[^\\]]*\\])").list // no_data("There are no ratios for \($day)."))
          | fromjson[] | {date: $day, market: (.name | rtrimstr(" PUT/CALL RATIO") | ascii_downcase), ratio: (.value | num)} | select(.ratio != 0)
