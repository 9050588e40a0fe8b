id: calendar.earnings
summary: When a company next reports its results, and what is expected.
description: Until the company confirms it, the date is a guess, which may be a range that ends on latest_date. Days are in UTC.
asset_classes: [equity]
intents: [events]
keywords: [earnings date, next earnings, upcoming, report date, reporting, quarterly results, earnings call, announcement, release, due, scheduled, calendar, when]
questions: ["When are the next earnings?", "What day does Netflix announce results?", "Will it report before my options expire?", "Are quarterly numbers due soon?", "How long until the earnings call?"]
inputs:
  - {name: symbol, type: symbol, required: true}
example: {symbol: AAPL}
columns:
  - {name: symbol}
  - {name: date, type: date, required: true}
  - {name: latest_date, type: date}
  - {name: status, doc: confirmed or estimated}
  - {name: eps_expected, type: number, unit: reporting currency per share}
  - {name: revenue_expected, type: number, unit: reporting currency}
cache: 1h
sources:
  - provider: yahoo
    steps:
      - url: https://query2.finance.yahoo.com/v10/finance/quoteSummary/{{ .symbol }}
        query: {modules: "calendarEvents", formatted: "false"}
        handshake: true
        map: |
          need(["quoteSummary", "result", 0]) |
          need(["calendarEvents", "earnings"]) | select(need("earningsDate") | length > 0)
          | {symbol: $input.symbol, date: (.earningsDate[0] | day), latest_date: (.earningsDate[1] | day),
             status: (if .isEarningsDateEstimate == false then "confirmed" else "estimated" end),
             eps_expected: (.earningsAverage | num), revenue_expected: (.revenueAverage | num)}
