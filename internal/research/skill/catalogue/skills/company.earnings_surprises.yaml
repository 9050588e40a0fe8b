id: company.earnings_surprises
summary: Past quarters' reported earnings per share against what analysts expected.
description: Newest first. The figures are the adjusted ones that analysts follow, restated for later splits.
asset_classes: [equity]
intents: [estimates, events, fundamentals]
keywords: [earnings surprise, beat, miss, missed, topped, exceeded, fell short, EPS, actual versus expected, consensus, track record, earnings history, past earnings dates, last quarter, results, expectations]
questions: ["Did the company beat last quarter?", "How often does it miss estimates?", "Does it usually top Wall Street's numbers?", "By how much did profits surprise?", "On which dates did it report in the past?"]
inputs:
  - {name: symbol, type: symbol, required: true}
example: {symbol: AAPL}
columns:
  - {name: date, type: date, doc: The day it was reported.}
  - {name: symbol}
  - {name: period_end, type: date, required: true}
  - {name: eps, type: number, unit: currency per share}
  - {name: eps_expected, type: number, unit: currency per share}
  - {name: surprise, type: number, unit: fraction}
cache: 12h
sources:
  - provider: alphavantage
    steps:
      - url: https://www.alphavantage.co/query
        query: {function: EARNINGS, symbol: "{{ .symbol }}"}
        map: |
          def figure: if . == "None" then null else num end;
          select(. != {}) | need("quarterlyEarnings")[] | {date: .reportedDate, symbol: $input.symbol, period_end: .fiscalDateEnding,
            eps: (need("reportedEPS") | figure), eps_expected: (.estimatedEPS | figure), surprise: (.surprisePercentage | figure | percent)}
