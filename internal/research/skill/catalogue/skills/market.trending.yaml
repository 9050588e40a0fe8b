id: market.trending
summary: The tickers that people are searching for most right now.
description: Attention on Yahoo Finance, which says nothing of direction.
asset_classes: [equity, crypto, fund]
intents: [sentiment]
keywords: [trending, popular, most searched, hot, buzz, hype, attention, retail interest, meme stocks, viral, talked about, watched, crowd]
questions: ["What stocks is everyone talking about?", "Which tickers are hot with retail traders?", "What are people looking up today?", "Is there a new meme stock?", "Which names are getting the most attention?"]
inputs:
  - {name: region, default: US, pattern: "^[A-Za-z]{2}$"}
  - {name: count, type: integer, default: 20, min: 1, max: 100}
columns:
  - {name: symbol}
  - {name: rank, type: number, unit: place}
cache: 5m
sources:
  - provider: yahoo
    steps:
      - url: https://query2.finance.yahoo.com/v1/finance/trending/{{ .region | ascii_upcase }}
        query: {count: "{{ .count }}"}
        map: |
          need(["finance", "result"])[] | need("quotes") | to_entries[] | {symbol: .value.symbol, rank: (.key + 1)}
