id: macro.search
summary: Find the id of a FRED economic series by words.
description: >-
  Best match first. Give the id to macro.series for the values.
asset_classes: [macro]
intents: [economy, reference]
keywords: [FRED, series id, code, find, lookup, browse, catalog, dataset, available, indicator, statistic, economic data, mnemonic,
  identifier, discover]
questions:
  - What is the FRED code for core inflation?
  - Is there a data series on used car prices?
  - Find economic datasets about housing.
  - Which series id should I use for wages?
  - What statistics does FRED have on bank lending?
  - I don't know the name of the indicator that I need.
inputs:
  - {name: query, required: true, doc: Words of the series' title or subject.}
  - {name: limit, type: integer, default: 25, min: 1, max: 1000}
columns:
  - {name: series_id}
  - {name: title, required: true}
  - {name: units}
  - {name: frequency}
  - {name: seasonal_adjustment}
  - {name: start, type: date}
  - {name: end, type: date}
  - {name: popularity, type: number, unit: 0 to 100}
example: {query: core inflation}
cache: 6h
as_of: {in_steps: true}
sources:
  - provider: fred
    steps:
      - url: https://api.stlouisfed.org/fred/series/search
        query:
          search_text: "{{ .query }}"
          limit: "{{ .limit }}"
          file_type: json
          realtime_start: "{{ $as_of }}"
          realtime_end: "{{ $as_of }}"
        map: |
          meta({matches: .count}),
          (need("seriess")[:$input.limit][]
            | {series_id: .id, title, units, frequency, seasonal_adjustment, start: .observation_start, "end": .observation_end, popularity})
