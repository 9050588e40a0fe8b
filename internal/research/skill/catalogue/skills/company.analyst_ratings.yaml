id: company.analyst_ratings
summary: Analysts' buy, hold and sell ratings, their upgrades and downgrades, and price targets.
description: Rows are the brokers' rating actions, newest first. meta has today's consensus, the count of each rating, and the targets.
asset_classes: [equity]
intents: [estimates, sentiment]
keywords: [analyst, rating, recommendation, upgrade, downgrade, price target, upside, buy, sell, hold, overweight, outperform, broker, sell side, Wall Street, coverage, bullish, bearish, opinion]
questions: ["What do analysts think of this stock?", "Has anyone downgraded it lately?", "What is the average target price?", "Do the banks rate it a buy?", "How much upside do brokers see?"]
inputs:
  - {name: symbol, type: symbol, required: true}
example: {symbol: AAPL}
columns:
  - {name: date, type: date}
  - {name: firm}
  - {name: action, doc: "upgrade, downgrade, initiate, maintain or reiterate"}
  - {name: rating}
  - {name: previous_rating}
cache: 1h
sources:
  - provider: yahoo
    steps:
      - url: https://query2.finance.yahoo.com/v10/finance/quoteSummary/{{ .symbol }}
        query: {modules: "upgradeDowngradeHistory,recommendationTrend,financialData,price", formatted: "false"}
        handshake: true
        map: |
          need(["quoteSummary", "result", 0]) |
          (.price.currency | minor_unit) as $unit | .financialData as $f
          | meta((.recommendationTrend.trend[0] | {strong_buy: .strongBuy, buy, hold, sell, strong_sell: .strongSell})
              + {consensus: $f.recommendationKey, currency: $unit.currency}
              + ({target_mean: $f.targetMeanPrice, target_low: $f.targetLowPrice, target_high: $f.targetHighPrice} | map_values(scaled($unit.power)))),
            (if .upgradeDowngradeHistory.history | list | length > 0 then .upgradeDowngradeHistory.history[]
              | {date: (.epochGradeDate | day), firm, rating: .toGrade, previous_rating: .fromGrade,
                 action: ({up: "upgrade", down: "downgrade", init: "initiate", main: "maintain", reit: "reiterate"}[.action] // .action)}
             else $f.recommendationKey | select(. and . != "none") | {date: $today, firm: "Consensus", rating: .} end)
