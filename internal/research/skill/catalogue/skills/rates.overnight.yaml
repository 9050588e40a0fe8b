id: rates.overnight
summary: "US overnight interest rates from the New York Fed: SOFR, the effective fed funds rate and the Fed's target range."
description: >-
  Oldest first, by default for the last 30 days. A day's rate is published on the next business morning, so under an as_of the rate for that
  day itself is left out.
asset_classes: [bond, macro]
intents: [economy, prices]
keywords: [SOFR, fed funds, federal funds rate, EFFR, OBFR, repo, overnight, policy rate, target range, FOMC, Federal Reserve, money market,
  short-term rates, funding, benchmark, LIBOR replacement, rate cut, rate hike]
questions:
  - What is SOFR today?
  - Where is the fed funds rate?
  - What is the Fed's current target range?
  - Is there stress in the repo market?
  - What do banks pay to borrow overnight?
  - When did the Fed last cut or hike?
inputs:
  - {name: rate, default: sofr, enum: [sofr, effr, obfr, tgcr, bgcr], doc: effr is the effective fed funds rate.}
  - {name: start, type: date}
  - {name: end, type: date}
columns:
  - {name: date, type: date}
  - {name: name, required: true}
  - {name: rate, type: number, unit: fraction, required: true}
  - {name: percentile_1, type: number, unit: fraction}
  - {name: percentile_99, type: number, unit: fraction}
  - {name: target_low, type: number, unit: fraction}
  - {name: target_high, type: number, unit: fraction}
  - {name: volume, type: number, unit: USD}
example: {rate: sofr}
cache: 1h
as_of: {in_steps: true}
sources:
  - provider: nyfed
    steps:
      - url: https://markets.newyorkfed.org/api/rates/{{ if .rate | IN("effr", "obfr") then "unsecured" else "secured" end }}/{{ .rate }}/search.json
        query:
          startDate: "{{ .start // ([.end, $as_of, $today | values] | min | add_days(-30)) }}"
          endDate: "{{ [(.end | add_days(7)), $as_of, $today | values] | min }}"
        # The next row's day is the business day on which a rate was published, whatever the holidays.
        map: |
          need("refRates") | sort_by(need("effectiveDate"))
          | if $as_of then map(select(.effectiveDate <= $as_of))[:-1] else . end
          | .[] | select(.effectiveDate <= ($input.end // "9999"))
          | {
              date: .effectiveDate, name: .type, rate: (.percentRate | percent), percentile_1: (.percentPercentile1 | percent),
              percentile_99: (.percentPercentile99 | percent), target_low: (.targetRateFrom | percent), target_high: (.targetRateTo | percent),
              volume: (.volumeInBillions | scaled(9))
            }
