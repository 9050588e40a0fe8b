id: company.estimates
summary: Analysts' consensus forecasts of earnings and revenue for the coming quarters and years.
description: period is 0q for the present quarter, +1q for the next, and 0y and +1y for the fiscal years.
asset_classes: [equity]
intents: [estimates]
keywords: [estimates, consensus, forecast, projection, expected, forward EPS, forward revenue, next quarter, next year, outlook, growth, revisions, Street expectations, analysts predict, future earnings, guidance]
questions: ["What do analysts expect it to earn next year?", "How fast are sales forecast to grow?", "Are estimates being cut or raised?", "What number does it have to hit this quarter?", "What is the Street modelling for revenue?"]
inputs:
  - {name: symbol, type: symbol, required: true}
example: {symbol: AAPL}
columns:
  - {name: period}
  - {name: period_end, type: date}
  - {name: eps, type: number, unit: currency per share}
  - {name: eps_low, type: number, unit: currency per share}
  - {name: eps_high, type: number, unit: currency per share}
  - {name: eps_90_days_ago, type: number, unit: currency per share}
  - {name: revenue, type: number, unit: revenue_currency}
  - {name: revenue_growth, type: number, unit: fraction}
  - {name: analysts, type: number, unit: count}
  - {name: currency}
  - {name: revenue_currency}
cache: 1h
sources:
  - provider: yahoo
    steps:
      - url: https://query2.finance.yahoo.com/v10/finance/quoteSummary/{{ .symbol }}
        query: {modules: "earningsTrend", formatted: "false"}
        handshake: true
        map: |
          need(["quoteSummary", "result", 0]) |
          need(["earningsTrend", "trend"])[] | select(.endDate) | need("earningsEstimate") as $e | .revenueEstimate as $r
          | {period, period_end: .endDate, eps: ($e.avg | num), eps_low: ($e.low | num), eps_high: ($e.high | num),
             eps_90_days_ago: (.epsTrend["90daysAgo"] | num), revenue: ($r.avg | num | select(. != 0) // null), revenue_growth: ($r.growth | num),
             analysts: ($e.numberOfAnalysts | num), currency: $e.earningsCurrency, revenue_currency: $r.revenueCurrency}
