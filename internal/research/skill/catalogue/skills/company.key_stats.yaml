id: company.key_stats
summary: A company's market value, valuation multiples, margins, yield, beta and float, as of today.
description: One row. Earnings and margins are for the last twelve months. A figure that Yahoo lacks is null.
asset_classes: [equity]
intents: [fundamentals]
keywords: [market cap, capitalization, valuation, multiples, P/E, price to earnings, price to book, price to sales, enterprise value, EV/EBITDA, float, shares outstanding, beta, dividend yield, payout ratio, 52 week high, 52 week low, margins, return on equity, debt to equity, expensive, cheap, overvalued, undervalued, statistics, ratios, profitable]
questions: ["How big is Nvidia by market value?", "Is the stock expensive relative to its earnings?", "What multiple does it trade on?", "How much does it yield?", "How many shares are there?", "How profitable and how indebted is this business?"]
inputs:
  - {name: symbol, type: symbol, required: true}
example: {symbol: AAPL}
columns:
  - {name: symbol}
  - {name: currency}
  - {name: price, type: number, unit: currency}
  - {name: market_cap, type: number, unit: currency}
  - {name: enterprise_value, type: number, unit: currency}
  - {name: pe_trailing, type: number, unit: ratio}
  - {name: pe_forward, type: number, unit: ratio}
  - {name: price_to_book, type: number, unit: ratio}
  - {name: price_to_sales, type: number, unit: ratio}
  - {name: ev_to_ebitda, type: number, unit: ratio}
  - {name: dividend_yield, type: number, unit: fraction}
  - {name: payout_ratio, type: number, unit: fraction}
  - {name: gross_margin, type: number, unit: fraction}
  - {name: profit_margin, type: number, unit: fraction}
  - {name: return_on_equity, type: number, unit: fraction}
  - {name: debt_to_equity, type: number, unit: ratio}
  - {name: beta, type: number, unit: ratio}
  - {name: shares_outstanding, type: number, unit: shares}
  - {name: float_shares, type: number, unit: shares}
  - {name: short_share_of_float, type: number, unit: fraction}
  - {name: high_52_weeks, type: number, unit: currency}
  - {name: low_52_weeks, type: number, unit: currency}
sources:
  - provider: yahoo
    steps:
      - url: https://query2.finance.yahoo.com/v10/finance/quoteSummary/{{ .symbol }}
        query: {modules: "price,summaryDetail,defaultKeyStatistics,financialData", formatted: "false"}
        handshake: true
        map: |
          need(["quoteSummary", "result", 0]) |
          (need("price").currency | minor_unit) as $unit | need("summaryDetail") as $s | need("defaultKeyStatistics") as $k | .financialData as $f
          | {symbol: $input.symbol, currency: $unit.currency}
            + ({price: .price.regularMarketPrice, high_52_weeks: $s.fiftyTwoWeekHigh, low_52_weeks: $s.fiftyTwoWeekLow} | map_values(scaled($unit.power)))
            + {debt_to_equity: ($f.debtToEquity | percent)}
            + ({market_cap: $s.marketCap, enterprise_value: $k.enterpriseValue, pe_trailing: $s.trailingPE, pe_forward: $s.forwardPE,
                price_to_book: $k.priceToBook, price_to_sales: $s.priceToSalesTrailing12Months, ev_to_ebitda: $k.enterpriseToEbitda,
                dividend_yield: $s.dividendYield, payout_ratio: $s.payoutRatio, gross_margin: $f.grossMargins, profit_margin: $k.profitMargins,
                return_on_equity: $f.returnOnEquity, beta: $s.beta, shares_outstanding: $k.sharesOutstanding, float_shares: $k.floatShares,
                short_share_of_float: $k.shortPercentOfFloat} | map_values(if . == "Infinity" then null else num end))
