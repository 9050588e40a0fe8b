id: market.corporate_actions
summary: Past stock splits and dividend payments of a stock or fund, by ex-date.
description: >-
  A dividend is the cash paid for each share at the time, not restated for later splits. A split is new shares for each old one,
  so a reverse split is below 1. A fund's capital gains are listed too, and Yahoo counts some of them in the day's dividend as well.
asset_classes: [equity, fund]
intents: [events, prices]
keywords: [corporate actions, stock split, reverse split, split ratio, split history, dividend history, payout, distribution, ex-date, cash dividend,
  special dividend, dividend growth, dividend cut, dividend raise, capital gains, income, paid, per share]
questions:
  - When did Apple last split its stock?
  - How much has Coca-Cola paid out per share over the years?
  - Has this company ever cut its dividend?
  - List the reverse splits of this penny stock.
  - How many years in a row has the dividend gone up?
  - What did the fund distribute last year?
inputs:
  - {name: symbol, type: symbol, required: true}
  - {name: start, type: date}
  - {name: end, type: date}
columns:
  - {name: date, type: date, doc: The ex-date.}
  - {name: symbol, required: true}
  - {name: type, required: true, doc: "split, dividend or capital_gain."}
  - {name: value, type: number, unit: meta.currency or ratio, required: true}
example: {symbol: AAPL, start: 2020-01-01}
cache: 6h
as_of: {column: date}
sources:
  - provider: yahoo
    steps:
      - url: https://query2.finance.yahoo.com/v8/finance/chart/{{ .symbol | if test("^[A-Z]+\\.[AB]$") then sub("\\."; "-") else . end }}
        # Yahoo restates dividends for later splits, so all of those are needed. Longer bars would merge the events within each.
        query:
          period1: '{{ .start // "1900-01-02" | add_days(-1) | epoch }}'
          period2: "{{ $today | add_days(2) | epoch }}"
          interval: 1d
          events: div,splits,capitalGains
        map: |
          need(["chart", "result", 0]) | need(["meta", "exchangeTimezoneName"]) as $zone
          | (.meta.currency | minor_unit | select(.power != 0).currency // null) as $whole
          | def event($type): {date: (need("date") | local($zone)[:10]), symbol: $input.symbol, type: $type};
            [.events.splits[]? | event("split") + {value: (need("numerator") / need("denominator"))}] as $splits
          | def cash($type): need("amount") as $amount | event($type) | .date as $date
              | .value = (reduce ($splits[] | select(.date > $date)) as $split ($amount; . * $split.value) | if $whole then scaled(-2) else . end);
            meta({currency: ($whole // .meta.currency)}),
            ( $splits + [(.events.dividends[]? | cash("dividend")), (.events.capitalGains[]? | cash("capital_gain"))]
            | sort_by(.date) | reverse[] | select(.date >= ($input.start // "") and .date <= ($input.end // "9999")) )
