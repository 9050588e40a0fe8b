id: sec.concept_history
summary: One reported XBRL figure of one company over time, such as its shares outstanding or research spending.
description: >-
  One row a period and unit, oldest first. Filings repeat and restate a figure, and basis chooses among them by filing date. Quarters, years
  to date and years are all given, so tell them apart by days.
asset_classes: [equity]
intents: [fundamentals, filings]
keywords: [XBRL, tag, concept, line item, us-gaap, single metric, time series, history, trend, over the years, shares outstanding,
  share count, dilution, R&D, restated, as reported, fact]
questions:
  - How has Apple's share count changed over the years?
  - Track one line item through every filing.
  - Give me the history of a us-gaap tag for this company.
  - How has research spending trended over a decade?
  - Was this number later restated?
  - Plot deferred revenue over time.
inputs:
  - {name: company, required: true, doc: "A ticker, a CIK or a listed company's full name. Tickers are today's, so give a CIK for a delisted company."}
  - {name: concept, pattern: "^[A-Za-z0-9]{1,250}$", required: true, doc: "An XBRL tag, such as NetIncomeLoss or EntityCommonStockSharesOutstanding."}
  - {name: taxonomy, enum: [us-gaap, dei, ifrs-full, srt], doc: "By default dei for a tag that begins with Entity, and otherwise us-gaap."}
  - {name: basis, default: latest, enum: [latest, first, all], doc: Which filing's value to give for a period.}
columns:
  - {name: period, type: date, doc: The period's last day.}
  - {name: symbol}
  - {name: start, type: date, doc: Null for a balance.}
  - {name: days, type: number, unit: days}
  - {name: value, type: number, unit: the row's unit, required: true}
  - {name: unit, required: true}
  - {name: form}
  - {name: filed, type: date, required: true}
  - {name: accession, required: true}
example: {company: AAPL, concept: NetIncomeLoss}
cache: 1h
as_of: {column: filed}
sources:
  - provider: sec
    steps:
      - name: filer
        skill: sec.company_lookup
        input: "{company, exact: true}"
        map: .[0]
      - name: taxonomy
        map: .taxonomy // if .concept | startswith("Entity") then "dei" else "us-gaap" end
      - url: https://data.sec.gov/api/xbrl/companyconcept/CIK{{ $steps.filer[0].cik }}/{{ $steps.taxonomy[0] }}/{{ .concept }}.json
        map: |
          meta({company: .entityName, label: .label}),
          ([need("units") | to_entries[] | .key as $unit | .value[] | select(need("filed") <= ($as_of // "9999")) | .unit = $unit]
            | group_by([.end, .start, .unit])[] | sort_by([.filed, .accn])
            | if $input.basis == "all" then .[] elif $input.basis == "first" then first else last end
            | {
                period: .end, symbol: $steps.filer[0].symbol, start, value: .val, unit, form, filed, accession: .accn,
                days: (if .start then ((.end | epoch) - (.start | epoch)) / 86400 + 1 else null end)
              })
