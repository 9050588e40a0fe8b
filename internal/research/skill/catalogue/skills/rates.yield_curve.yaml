id: rates.yield_curve
summary: US Treasury par yields at every maturity from one month to thirty years, by day.
description: >-
  One row a day and tenor, oldest first, by default for the last week. The tenors published differ from year to year. Yields are
  bond-equivalent, and begin in 1990.
asset_classes: [bond, macro]
intents: [economy, prices]
keywords: [yield curve, Treasury, treasuries, government bonds, T-bill, notes, 10-year, 2-year, 30-year, long bond, term structure,
  inverted, inversion, steepening, 2s10s, risk-free rate, constant maturity, interest rates, UST]
questions:
  - What is the 10-year Treasury yielding?
  - Is the yield curve inverted?
  - What do three-month T-bills pay?
  - Show the spread between two-year and ten-year yields.
  - What risk-free rate should I use?
  - How have government bond rates moved this year?
inputs:
  - {name: start, type: date}
  - {name: end, type: date}
columns:
  - {name: date, type: date}
  - {name: tenor, required: true, doc: Such as 3m or 10y.}
  - {name: years, type: number, unit: years, required: true}
  - {name: yield, type: number, unit: fraction, required: true}
example: {}
cache: 1h
as_of: {column: date}
sources:
  - provider: treasury
    steps:
      - name: span
        map: |
          ([.end, $as_of, $today | values] | min) as $last | {from: (.start // ($last | add_days(-7))), to: $last}
      - name: days
        # A year's file is an empty page until the evening of its first business day.
        each: |
          def opening: "\(.)-01-0\({Sat: 4, Sun: 3, Mon: 3}["\(.)-01-02" | epoch | strftime("%a")] // 2)";
          $steps.span[0] | range([(.from[:4] | tonumber), 1990] | max; (.to[:4] | tonumber) + 1) | select(opening < $today)
        url: https://home.treasury.gov/resource-center/data-chart-center/interest-rates/daily-treasury-rates.csv/{{ $item }}/all
        query: {type: daily_treasury_yield_curve, field_tdr_date_value: "{{ $item }}", _format: csv}
        format: csv
        map: |
          records | .Date = (need("Date") | if contains("/") then day("%m/%d/%Y") else day end)
          | select(.Date >= $steps.span[0].from and .Date <= $steps.span[0].to)
      - map: |
          ([$steps.days[] | keys[]] | unique - ["Date"] | map(
            . as $name | (capture("^(?<count>[0-9.]+) (?<unit>Mo|Month|Yr)$") // error("\($name) is not a tenor"))
            | {name: $name, tenor: (.count + (.unit[:1] | ascii_downcase)), years: ((.count | tonumber) / if .unit == "Yr" then 1 else 12 end)}
          ) | sort_by(.years)) as $tenors
          | $steps.days | sort_by(.Date)[] as $day
          | $tenors[] | {date: $day.Date, tenor, years, yield: ($day[.name] | percent)} | select(.yield)
