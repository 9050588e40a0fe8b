id: macro.series
summary: Any FRED economic time series, such as GDP, inflation, unemployment or interest rates, by its id.
description: >-
  Values are today's revised ones, or under an as_of the ones published by that day.
  meta gives the title, units and frequency. Find an id with macro.search. Common ones are GDP, GDPC1 (real GDP),
  CPIAUCSL, PCEPILFE (core PCE), UNRATE, PAYEMS, ICSA, FEDFUNDS, DGS10, T10Y2Y, MORTGAGE30US, M2SL, HOUST and BAMLH0A0HYM2.
asset_classes: [macro, bond]
intents: [economy]
keywords: [FRED, St. Louis Fed, economic data, economy, indicator, GDP, growth, recession, inflation, CPI, PCE, unemployment, jobless claims,
  payrolls, money supply, M2, mortgage rates, housing starts, home prices, retail sales, industrial production, consumer sentiment,
  credit spreads, high yield spread, Fed balance sheet, breakeven, savings rate, trade deficit]
questions:
  - How fast is the US economy growing?
  - Chart the money supply since the pandemic.
  - Where are 30-year mortgage rates?
  - Have junk bond spreads widened?
  - Is the housing market slowing down?
  - Is the US heading for a recession?
inputs:
  - {name: series_id, required: true, pattern: "^[A-Za-z0-9_]{1,40}$", doc: "The FRED id, such as GDP or DGS10."}
  - {name: start, type: date}
  - {name: end, type: date}
columns:
  - {name: date, type: date, doc: The start of the period observed.}
  - {name: value, type: number, unit: meta.units, doc: Null where there was no observation.}
example: {series_id: GDP, start: 2020-01-01}
cache: 1h
as_of: {in_steps: true}
sources:
  - provider: fred
    steps:
      - url: https://api.stlouisfed.org/fred/series
        query: &series
          series_id: "{{ .series_id | ascii_upcase }}"
          file_type: json
          realtime_start: "{{ $as_of }}"
          realtime_end: "{{ $as_of }}"
        optional: true
        map: need(["seriess", 0]) | meta({title, units, frequency, seasonal_adjustment})
      - url: https://api.stlouisfed.org/fred/series/observations
        query:
          <<: *series
          observation_start: "{{ .start }}"
          observation_end: "{{ .end }}"
          offset: "{{ $page }}"
        next: (.offset + .limit) as $offset | select($offset < .count) | $offset
        map: |
          need("observations")[] | {date, value: (need("value") | num)}
