id: fund.profile
summary: An ETF's or mutual fund's fees, category, turnover and sponsor, beside its category's averages.
description: One row. For what a fund holds, use sec.fund_holdings.
asset_classes: [fund]
intents: [reference]
keywords: [ETF, mutual fund, expense ratio, fees, cost, management fee, TER, charges, turnover, category, fund family, issuer, sponsor, objective, tracks, index fund, cheap]
questions: ["How much does QQQ charge a year?", "Is this ETF expensive to own?", "What kind of fund is it?", "Who manages the fund?", "What index does the ETF follow?"]
inputs:
  - {name: symbol, type: symbol, required: true}
example: {symbol: QQQ}
columns:
  - {name: symbol}
  - {name: name}
  - {name: family}
  - {name: category}
  - {name: type}
  - {name: expense_ratio, type: number, unit: fraction a year}
  - {name: category_expense_ratio, type: number, unit: fraction a year}
  - {name: turnover, type: number, unit: fraction a year}
  - {name: objective}
cache: 24h
sources:
  - provider: yahoo
    steps:
      - url: https://query2.finance.yahoo.com/v10/finance/quoteSummary/{{ .symbol }}
        query: {modules: "assetProfile,quoteType,fundProfile", formatted: "false"}
        handshake: true
        map: |
          need(["quoteSummary", "result", 0]) |
          (.fundProfile // no_data("\($input.symbol) is not a fund.")) as $f
          | {symbol: $input.symbol, name: .quoteType.longName, family: $f.family, category: $f.categoryName, type: $f.legalType,
             expense_ratio: ($f | need("feesExpensesInvestment").annualReportExpenseRatio | num),
             category_expense_ratio: ($f.feesExpensesInvestmentCat.annualReportExpenseRatio | num),
             turnover: ($f.feesExpensesInvestment.annualHoldingsTurnover | num), objective: .assetProfile.longBusinessSummary}
