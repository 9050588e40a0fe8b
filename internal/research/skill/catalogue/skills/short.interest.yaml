id: short.interest
summary: How many of a stock's shares are sold short, and the days to cover, twice a month.
description: >-
  Oldest first. FINRA publishes about seven business days after the settlement date, so under an as_of a row counts as known 14 days after
  it. Share counts are not adjusted for later splits.
asset_classes: [equity, fund]
intents: [sentiment, ownership]
keywords: [short interest, shorted, shorts, short sellers, days to cover, short ratio, squeeze, short squeeze, bearish bets,
  open short positions, crowded, betting against, bears, FINRA, settlement]
questions:
  - How heavily shorted is this stock?
  - Could there be a short squeeze?
  - How many days would shorts need to cover?
  - Are more people betting against Tesla?
  - Is short interest rising or falling?
  - How many shares are sold short?
inputs:
  - {name: symbol, type: symbol, required: true}
  - {name: start, type: date}
  - {name: end, type: date}
columns:
  - {name: date, type: date, doc: The settlement date.}
  - {name: symbol, required: true}
  - {name: short_interest, type: number, unit: shares, required: true}
  - {name: average_daily_volume, type: number, unit: shares}
  - {name: days_to_cover, type: number, unit: days, doc: Null where there was too little volume to tell.}
example: {symbol: NVDA}
cache: 6h
as_of: {column: date, lag_days: 14}
sources:
  - provider: finra
    steps:
      # This dataset writes BRK-B as BRKB.
      - name: code
        map: .symbol | gsub("[-./]"; "")
      - name: reports
        url: https://api.finra.org/data/group/otcMarket/name/consolidatedShortInterest
        headers: {Accept: application/json}
        body: |
          {compareFilters: [{compareType: "EQUAL", fieldName: "symbolCode", fieldValue: $steps.code[0]}], limit: 5000}
        map: |
          .[] | select(need("symbolCode") == $steps.code[0])
          | {
              date: need("settlementDate"), symbol: $input.symbol, short_interest: .currentShortPositionQuantity,
              average_daily_volume: .averageDailyVolumeQuantity, days_to_cover: (.daysToCoverQuantity | num | if . == 999.99 then null else . end)
            }
      - map: $steps.reports | sort_by(.date)[] | select(.date >= ($input.start // "0000") and .date <= ($input.end // "9999"))
