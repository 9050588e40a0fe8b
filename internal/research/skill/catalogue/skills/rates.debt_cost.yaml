id: rates.debt_cost
summary: The average interest rate that the US government pays on its debt, by month and kind of security.
description: >-
  Oldest first. These are averages over the debt outstanding, not market yields. Under an as_of a month counts as known eight days after its
  end.
asset_classes: [bond, macro]
intents: [economy]
keywords: [national debt, federal debt, public debt, interest cost, average interest rate, debt service, borrowing cost, government,
  Treasury, fiscal, deficit, interest burden, bills, notes, bonds, Uncle Sam]
questions:
  - What interest rate does the US pay on its debt?
  - Is the national debt getting more expensive to service?
  - What is the government's average cost of borrowing?
  - Show the average rate on outstanding Treasury bills.
  - How has the federal interest burden changed?
  - What does Washington pay its creditors?
inputs:
  - {name: security, pattern: "^[A-Za-z ()-]{1,80}$", doc: "Such as Treasury Bills, Treasury Notes, Total Marketable or Total Interest-bearing Debt. By default all."}
  - {name: start, type: date}
  - {name: end, type: date}
columns:
  - {name: date, type: date}
  - {name: category}
  - {name: security, required: true}
  - {name: rate, type: number, unit: fraction}
example: {security: Treasury Bills, start: 2020-01-01}
cache: 6h
as_of: {column: date, lag_days: 8}
sources:
  - provider: treasury
    steps:
      - name: months
        url: https://api.fiscaldata.treasury.gov/services/api/fiscal_service/v2/accounting/od/avg_interest_rates
        query:
          filter: |-
            {{ [(.security | values | "security_desc:eq:\(.)"), (.start | values | "record_date:gte:\(.)"), (.end | values | "record_date:lte:\(.)")]
              | select(. != []) | join(",") }}
          sort: record_date,src_line_nbr
          page[size]: "10000"
          page[number]: "{{ $page // 1 }}"
        next: select(.links.next) | ($page // 1) + 1
        map: |
          need("data")[]
          | {date: .record_date, category: .security_type_desc, security: .security_desc,
              rate: (need("avg_interest_rate_amt") | if . == "null" then null else percent end)}
      - map: $steps.months | sort_by(.date)[]
