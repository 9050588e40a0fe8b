id: futures.bars
summary: Daily prices of a front-month futures contract, such as crude oil, gold, corn, Treasuries or the E-mini S&P 500.
description: >-
  The series follows the front month and is not adjusted at rolls, so its returns include the gaps between contracts. Prices quoted in cents become dollars.
  Common roots are ES, NQ, YM, RTY, CL (WTI), BZ (Brent), NG, GC, SI, HG, ZC, ZW, ZS, KC, SB, ZN, ZB and 6E.
asset_classes: [future, commodity]
intents: [prices]
keywords: [futures, front month, continuous contract, commodity prices, crude oil, WTI, Brent, natural gas, gold, silver, copper, corn, wheat,
  soybeans, coffee, sugar, E-mini, CME, NYMEX, COMEX, CBOT, settlement, barrel, ounce]
questions:
  - What has the price of oil done this year?
  - Chart gold over the last decade.
  - How much does a bushel of wheat go for?
  - Get the history of S&P futures.
  - Did natural gas spike last winter?
  - Is copper rising or falling?
inputs:
  - {name: symbol, type: symbol, required: true, doc: "A root such as CL, or Yahoo's name such as CL=F or CLZ26.NYM."}
  - {name: start, type: date}
  - {name: end, type: date}
columns:
  - {name: date, type: date}
  - {name: symbol, required: true}
  - {name: open, type: number, unit: quote currency or points, required: true}
  - {name: high, type: number, unit: quote currency or points, required: true}
  - {name: low, type: number, unit: quote currency or points, required: true}
  - {name: close, type: number, unit: quote currency or points, required: true}
  - {name: volume, type: number, unit: contracts}
example: {symbol: ES, start: 2022-01-03}
cache: 15m
as_of: {in_steps: true}
sources:
  - provider: yahoo
    steps:
      - skill: market.daily_bars
        input: |
          {symbol: (.symbol | if test("[=.]") then . else . + "=F" end), start, end, provider: "yahoo"} | with_entries(select(.value))
        map: |
          note("The front month is not adjusted at rolls, so returns include the gaps between contracts."),
          (.[] | {date, symbol, open, high, low, close, volume})
