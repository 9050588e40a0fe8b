id: market.movers
summary: Today's top gaining, top losing or most traded US stocks.
description: Yahoo's screens, which leave out the smallest companies.
asset_classes: [equity]
intents: [prices, screening]
keywords: [movers, gainers, losers, winners, decliners, most active, biggest moves, top performers, worst performers, today, surging, soaring, plunging, tanking, rallying, heavy volume, leaders, laggards]
questions: ["Which stocks are up the most today?", "What is getting crushed this session?", "Who are the day's biggest winners and losers?", "Which names have the heaviest trading today?", "What is moving in the market?"]
inputs:
  - {name: list, enum: [gainers, losers, most_active], default: gainers}
  - {name: count, type: integer, default: 25, min: 1, max: 250}
columns:
  - {name: symbol}
  - {name: name}
  - {name: price, type: number, unit: USD, required: true}
  - {name: change, type: number, unit: fraction, required: true}
  - {name: volume, type: number, unit: shares}
  - {name: market_cap, type: number, unit: USD}
  - {name: time, type: date}
cache: 60s
sources:
  - provider: yahoo
    steps:
      - url: https://query2.finance.yahoo.com/v1/finance/screener/predefined/saved
        query: {scrIds: '{{ if .list == "most_active" then "most_actives" else "day_" + .list end }}', count: "{{ .count }}", formatted: "false"}
        handshake: true
        map: |
          need(["finance", "result", 0, "quotes"])[] | {symbol, name: (.longName // .shortName), price: (.regularMarketPrice | num),
            change: (.regularMarketChangePercent | percent), volume: (.regularMarketVolume | num), market_cap: (.marketCap | num), time: (.regularMarketTime | instant)}
