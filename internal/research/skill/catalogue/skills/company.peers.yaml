id: company.peers
summary: A company's competitors and comparable companies.
description: Companies of the same country and industry. The dataset can be a universe.
asset_classes: [equity]
intents: [reference]
keywords: [peers, competitors, competition, compete, rivals, comparables, comps, similar companies, peer group, same industry, alternatives, related stocks]
questions: ["Who are Tesla's main rivals?", "Which companies are similar to this one?", "Build a set of comps for a valuation.", "Who else is in the same business?", "What should I compare this stock against?"]
inputs:
  - {name: symbol, type: symbol, required: true}
example: {symbol: AAPL}
columns:
  - {name: symbol}
cache: 24h
sources:
  - provider: finnhub
    steps:
      - url: https://finnhub.io/api/v1/stock/peers
        query: {symbol: "{{ .symbol }}"}
        map: |
          . - [$input.symbol] | .[] | {symbol: .}
