id: macro.labor_prices
summary: "US jobs, wages and prices from the Bureau of Labor Statistics: unemployment, payrolls, CPI, PPI or any BLS series."
description: >-
  Today's revised values, oldest first, by default for this year and the two before. Annual averages are left out of a series that has
  shorter periods. The named series are seasonally adjusted, and unit says what each is in. A series given by id is in the BLS's own unit,
  which may be thousands or percent. For values as known on a past day, use macro.series.
asset_classes: [macro]
intents: [economy]
keywords: [BLS, jobs report, employment, unemployment rate, nonfarm payrolls, NFP, labor market, labour, wages, hourly earnings,
  participation, JOLTS, job openings, CPI, consumer prices, PPI, producer prices, inflation, cost of living, groceries]
questions:
  - What is the US unemployment rate?
  - How many jobs were added last month?
  - Are wages keeping up with inflation?
  - Show the latest consumer price index.
  - How has the price of eggs or flour changed?
  - Is the labor market cooling?
inputs:
  - {name: series, default: unemployment, pattern: "^[A-Za-z0-9_]{1,40}$", doc: "One of unemployment, participation, payrolls, hourly_earnings, job_openings, cpi, core_cpi and ppi, or a BLS id."}
  - {name: start_year, type: integer, min: 1900, max: 2200}
  - {name: end_year, type: integer, min: 1900, max: 2200}
columns:
  - {name: date, type: date, doc: The start of the period observed.}
  - {name: series_id, required: true}
  - {name: period, required: true, doc: Such as M01 or Q01.}
  - {name: value, type: number, unit: the row's unit}
  - {name: unit}
  - {name: footnotes}
example: {series: cpi}
cache: 6h
sources:
  - provider: bls
    steps:
      - name: series
        map: |
          {
            unemployment: {id: "LNS14000000", unit: "fraction", power: -2}, participation: {id: "LNS11300000", unit: "fraction", power: -2},
            payrolls: {id: "CES0000000001", unit: "jobs", power: 3}, job_openings: {id: "JTS000000000000000JOL", unit: "jobs", power: 3},
            hourly_earnings: {id: "CES0500000003", unit: "USD"}, cpi: {id: "CUSR0000SA0", unit: "index"},
            core_cpi: {id: "CUSR0000SA0L1E", unit: "index"}, ppi: {id: "WPSFD4", unit: "index"}
          }[.series | ascii_downcase] // {id: (.series | ascii_upcase), unit: "as published"}
      # A request without a key is cut to ten years.
      - name: points
        each: |
          (.end_year // ($today[:4] | tonumber)) as $last | range(.start_year // $last - 2; $last + 1; 10) | [., ([. + 9, $last] | min)]
        url: https://api.bls.gov/publicAPI/v2/timeseries/data/
        body: '{seriesid: [$steps.series[0].id], startyear: $item[0], endyear: $item[1], catalog: true}'
        map: |
          need(["Results", "series", 0]) | (.catalog.series_title | values | meta({title: .})), need("data")[]
      - map: |
          $steps.series[0] as $series
          | $steps.points | (map(select(.period | IN("M13", "Q05", "S03") | not)) | select(. != [])) // .
          | map(
              (if .period | IN("M13", "Q05", "S03") then 1 else ((.period[1:] | tonumber) - 1) * {M: 1, Q: 3, S: 6, A: 12}[.period[:1]] + 1 end) as $month
              | {
                  date: "\(.year)-\("0\($month)" | .[-2:])-01", series_id: $series.id, period, value: (need("value") | scaled($series.power // 0)),
                  unit: $series.unit, footnotes: ([.footnotes[]?.text | values] | join(" "))
                })
          | sort_by(.date)[]
