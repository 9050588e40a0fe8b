id: market.dark_pool
summary: Weekly shares and trades done in dark pools (alternative trading systems), for one stock or for all.
description: >-
  Oldest week first, and within it the largest volume first. FINRA publishes a week's figures three weeks after its start for tier T1 (S&P
  500 and Russell 1000 stocks, and some funds), and five weeks after for the rest. Wholesalers' volume is not included.
asset_classes: [equity, fund]
intents: [sentiment, prices]
keywords: [dark pool, dark pools, ATS, alternative trading system, off-exchange, hidden liquidity, block trades, institutional flow,
  OTC transparency, FINRA, weekly volume, venue, unlit, private exchanges, prints]
questions:
  - How much of this stock trades in dark pools?
  - Which stocks have the most off-exchange volume?
  - Is hidden institutional trading picking up?
  - Show weekly ATS volume for Apple.
  - How many shares changed hands away from the exchanges?
  - Any unusual dark pool activity?
inputs:
  - {name: symbol, type: symbol, doc: By default every stock.}
  - {name: tier, enum: [T1, T2, OTCE], doc: "By default T1 and T2, which are the listed stocks."}
  - {name: weeks, type: integer, default: 4, min: 1, max: 104, doc: How many of each tier's latest weeks.}
columns:
  - {name: week, type: date, doc: Its Monday.}
  - {name: symbol, required: true}
  - {name: tier, required: true}
  - {name: shares, type: number, unit: shares, required: true}
  - {name: trades, type: number, unit: count}
  - {name: updated, type: date, required: true, doc: When FINRA published or last corrected it.}
example: {symbol: AAPL}
cache: 6h
latency: a few seconds
as_of: {column: updated}
sources:
  - provider: finra
    steps:
      - name: weeks
        each: .tier // ("T1", "T2")
        url: https://api.finra.org/data/group/otcMarket/name/weeklyDownloadDetails
        headers: {Accept: application/json}
        body: |
          {
            compareFilters: ({summaryTypeCode: "ATS_W_SMBL", tierIdentifier: $item} | to_entries | map({compareType: "EQUAL", fieldName: .key, fieldValue: .value})),
            fields: ["weekStartDate"], sortFields: ["-weekStartDate"], limit: 5000
          }
        map: |
          (($as_of | add_days(if $item == "T1" then -21 else -35 end)) // "9999") as $last
          | map(need("weekStartDate") | select(. <= $last)) | unique[-$input.weeks:][] | {weekStartDate: ., tierIdentifier: $item}
      - name: code
        map: .symbol | values | gsub("[-/]"; ".")
      - name: rows
        each: $steps.weeks[]
        url: https://api.finra.org/data/group/otcMarket/name/weeklySummary
        headers: {Accept: application/json}
        body: |
          {
            compareFilters: ($item + {summaryTypeCode: "ATS_W_SMBL", issueSymbolIdentifier: $steps.code[0]} | to_entries
              | map(select(.value) | {compareType: "EQUAL", fieldName: .key, fieldValue: .value})),
            fields: ["issueSymbolIdentifier", "totalWeeklyShareQuantity", "totalWeeklyTradeCount", "lastUpdateDate"],
            sortFields: ["issueSymbolIdentifier"], limit: 5000, offset: ($page // 0)
          }
        optional: true
        next: select(length == 5000) | $page + 5000
        map: |
          .[] | select($steps.code == [] or need("issueSymbolIdentifier") == $steps.code[0])
          | {
              week: $item.weekStartDate, symbol: ($input.symbol // .issueSymbolIdentifier), tier: $item.tierIdentifier,
              shares: (need("totalWeeklyShareQuantity") | num), trades: .totalWeeklyTradeCount, updated: (.lastUpdateDate | day)
            }
      - map: $steps.rows | sort_by([.week, -.shares])[]
