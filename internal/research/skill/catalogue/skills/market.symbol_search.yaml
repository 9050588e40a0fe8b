id: market.symbol_search
summary: Find the ticker of a company, fund, index or coin from its name, on any exchange.
description: The best matches come first. A listing outside the US has a suffix, such as .L or .DE.
asset_classes: [equity, fund, index, crypto, fx, future]
intents: [reference]
keywords: [ticker, symbol, lookup, search, name, code, identifier, listing, listed, exchange, ADR, ISIN, trades under, called, publicly traded, resolve]
questions: ["What is the ticker for Nestle?", "Which symbol does this company trade under?", "Is this firm publicly listed, and where?", "I only know the name of the fund.", "What is the stock code of Toyota in Tokyo?"]
inputs:
  - {name: query, required: true, max: 200, doc: A name or part of one.}
columns:
  - {name: symbol}
  - {name: name}
  - {name: type}
  - {name: exchange}
  - {name: sector}
  - {name: industry}
example: {query: Apple}
cache: 24h
sources:
  - provider: yahoo
    steps:
      - url: https://query2.finance.yahoo.com/v1/finance/search
        query: {q: "{{ .query }}", quotesCount: "10", newsCount: "0"}
        map: |
          need("quotes")[] | select(.symbol) | {symbol, name: (.longname // .shortname), type: (.quoteType | ascii_downcase), exchange: (.exchDisp // .exchange), sector, industry}
