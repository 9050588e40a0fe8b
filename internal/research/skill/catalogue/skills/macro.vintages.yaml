id: macro.vintages
summary: An economic series as it was first published, or with every later revision.
description: >-
  From ALFRED, FRED's archive. Oldest first. Units and base years can differ between vintages, and meta gives only the latest. With all, the
  oldest vintage of an early period is the archive's first, not the first ever published.
asset_classes: [macro]
intents: [economy]
keywords: [ALFRED, vintage, revision, revisions, revised, first release, initial estimate, advance estimate, first print,
  originally reported, real-time data, point in time, unrevised, look-ahead, GDP, payrolls]
questions:
  - What was GDP when it was first reported?
  - How much were payrolls revised?
  - Give me unrevised economic data for a backtest.
  - What did the number look like at the time?
  - Compare the initial estimate with the final one.
  - Show every revision of that quarter's figure.
inputs:
  - {name: series_id, pattern: "^[A-Za-z0-9_]{1,40}$", required: true, doc: "The FRED id, such as GDP."}
  - {name: release, default: first, enum: [first, all]}
  - {name: start, type: date}
  - {name: end, type: date}
columns:
  - {name: date, type: date, doc: The start of the period observed.}
  - {name: value, type: number, unit: meta.units}
  - {name: published, type: date, required: true}
  - {name: superseded, type: date, doc: When the next value replaced it.}
example: {series_id: GDP, start: 2020-01-01}
cache: 1h
as_of: {column: published}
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
          realtime_start: "1776-07-04"
          realtime_end: '{{ $as_of // "9999-12-31" }}'
          output_type: '{{ if .release == "first" then 4 else 1 end }}'
          observation_start: "{{ .start }}"
          observation_end: "{{ .end }}"
          offset: "{{ $page }}"
        next: (.offset + .limit) as $offset | select($offset < .count) | $offset
        map: |
          need("observations")[]
          | {
              date, value: (need("value") | num), published: .realtime_start,
              superseded: (need("realtime_end") | if . < ($as_of // "9999-12-31") then add_days(1) else null end)
            }
