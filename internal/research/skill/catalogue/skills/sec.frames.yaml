id: sec.frames
summary: One reported figure for every SEC filer in one period, to rank or compare all companies.
description: >-
  Largest first. The SEC picks each filer's latest fact that best fits the calendar period, so their own dates differ. It gives no filing
  dates, so an as_of is refused.
asset_classes: [equity]
intents: [fundamentals, screening]
keywords: [XBRL, frames, cross-section, all companies, every filer, rank, ranking, league table, largest, biggest, highest, top, compare,
  market-wide, distribution, us-gaap]
questions:
  - Which companies had the highest revenue last year?
  - Rank all filers by cash on hand.
  - Who spends the most on research?
  - Get net income for every public company in 2023.
  - Compare one accounting number across the whole market.
  - Which firms carry the most goodwill?
inputs:
  - {name: concept, pattern: "^[A-Za-z0-9]{1,250}$", required: true, doc: "An XBRL tag, such as Revenues or Assets."}
  - {name: period, pattern: "^CY[0-9]{4}(Q[1-4]I?)?$", required: true, doc: "CY2023 for a year, CY2023Q1 for a quarter, or CY2023Q1I for a balance at its end."}
  - {name: unit, default: USD, pattern: "^[A-Za-z-]{1,40}$", doc: "Such as USD, shares or USD-per-shares."}
  - {name: taxonomy, default: us-gaap, enum: [us-gaap, dei, ifrs-full, srt]}
columns:
  - {name: cik}
  - {name: company}
  - {name: start, type: date}
  - {name: period, type: date, required: true, doc: The period's last day.}
  - {name: value, type: number, unit: meta.units, required: true}
  - {name: location}
  - {name: accession, required: true}
example: {concept: Assets, period: CY2023Q4I}
cache: 6h
sources:
  - provider: sec
    steps:
      - url: https://data.sec.gov/api/xbrl/frames/{{ .taxonomy }}/{{ .concept }}/{{ .unit }}/{{ .period }}.json
        map: |
          meta({label: .label, units: .uom}),
          (need("data") | sort_by(.val) | reverse[]
            | {cik: ("0000000000\(need("cik"))" | .[-10:]), company: .entityName, start, period: .end, value: .val, location: .loc, accession: .accn})
