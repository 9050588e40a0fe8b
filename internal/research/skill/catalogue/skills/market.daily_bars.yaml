id: market.daily_bars
summary: Daily price history of a stock, ETF, fund or index, with open, high, low, close, volume and the adjusted close.
description: >-
  Prices, volumes and dividends are restated for the splits up to today, or up to the as_of. adj_close allows for dividends too,
  so use it for returns. A day that is still trading is left out. Nasdaq, the last resort, has ten years and no dividends.
  To store bars for a backtest, call market_get_ohlcv or backtest_run, which fetch by themselves.
asset_classes: [equity, fund, index, fx]
intents: [prices]
keywords: [price history, historical prices, OHLCV, OHLC, end of day, EOD, daily candles, closing price, adjusted close, stock chart, share price,
  time series, trading volume, ETF, mutual fund, NAV, index level, past prices, download, all-time high, 52-week range]
questions:
  - What has Apple's stock done over the last five years?
  - Get me the closing prices of SPY since 2010.
  - Where did Tesla close on a given day last March?
  - Chart the share price for this year.
  - How many shares changed hands each day last month?
  - How much has the S&P 500 gone up since 2020?
  - What was it trading at a year ago?
inputs:
  - {name: symbol, type: symbol, required: true, doc: "As Yahoo writes it, such as AAPL, BRK-B, VOD.L or ^GSPC."}
  - {name: start, type: date, doc: By default the first day there is.}
  - {name: end, type: date}
columns:
  - {name: date, type: date, doc: The trading day.}
  - {name: symbol, required: true}
  - {name: open, type: number, unit: meta.currency, required: true}
  - {name: high, type: number, unit: meta.currency, required: true}
  - {name: low, type: number, unit: meta.currency, required: true}
  - {name: close, type: number, unit: meta.currency, required: true}
  - {name: volume, type: number, unit: shares}
  - {name: adj_close, type: number, unit: meta.currency, doc: The close with dividends reinvested. Null where they are not known.}
  - {name: dividend, type: number, unit: meta.currency, doc: "Cash for each share, on its ex-date."}
  - {name: split, type: number, unit: ratio, doc: "New shares for each old one, on its ex-date."}
example: {symbol: AAPL, start: 2024-01-02, end: 2024-01-31}
cache: 15m
as_of: {in_steps: true}
# No request names an end, since every later split is needed to state the prices as they were.
sources:
  - provider: tiingo
    when: &american .symbol | test("^[A-Z]{1,6}(-[A-Z]{1,2}|\\.[AB])?$")
    steps:
      - url: https://api.tiingo.com/tiingo/daily/{{ .symbol | sub("\\."; "-") }}/prices
        query: {startDate: '{{ .start // "1900-01-01" }}', format: json, resampleFreq: daily}
        # The day's bar is corrected until 20:00 in New York, and a reply may be cached for a while.
        map: |
          ($now + 3 * 3600 | local("America/New_York")[:10]) as $open
          | meta({currency: "USD"}),
            ( if type == "array" then . else error("it is not a list of bars") end
            | map(.date = (need("date") | day) | select(.date < $open and .date <= ($as_of // "9999"))) | sort_by(.date) | reverse
            | (.[0] | if . then need("close") / need("adjClose") else 1 end) as $rebase
            | [ foreach .[] as $bar ({later: 1}; {by: .later, later: (.later * ($bar | need("splitFactor")))};
                .by as $by | $bar | select(.date <= ($input.end // "9999"))
                | {date, symbol: $input.symbol, open: (.open / $by), high: (.high / $by), low: (.low / $by), close: (.close / $by),
                   volume: (.volume * $by), adj_close: (.adjClose * $rebase),
                   dividend: (need("divCash") | if . > 0 then . / $by else null end), split: (.splitFactor | if . == 1 then null else . end)}) ]
            | reverse[] )
  - provider: yahoo
    steps:
      - url: https://query2.finance.yahoo.com/v8/finance/chart/{{ .symbol | if test("^[A-Z]+\\.[AB]$") then sub("\\."; "-") else . end }}
        query:
          period1: '{{ .start // "1900-01-02" | add_days(-1) | epoch }}'
          period2: "{{ $today | add_days(2) | epoch }}"
          interval: 1d
          events: div,splits
          includePrePost: "false"
        # A bar is final an hour after its session, which outlasts delayed quotes and the cache.
        # An action on a day without prices moves to the next bar.
        map: |
          need(["chart", "result", 0])
          | if .meta.dataGranularity | IN("1d", null) then . else error("its bars are \(.meta.dataGranularity), not daily") end
          | need(["meta", "exchangeTimezoneName"]) as $zone
          | def on: local($zone)[:10];
            (.meta.currency | minor_unit | select(.power != 0).currency // null) as $whole
          | def money: if $whole then scaled(-2) else . end;
            .meta.currentTradingPeriod.regular as $session
          | ($now - 3600) as $settled | ($settled | on) as $day
          | (if $session.end and $settled >= $session.end then $session.end - 1 | on else "" end) as $closed
          | need(["indicators", "quote", 0]) as $q | .indicators.adjclose[0].adjclose as $adjusted
          | if .timestamp or $q.close then need("timestamp") as $_ | reduce ("open", "high", "low", "close") as $name (.; ($q | need($name)) as $_ | .) else . end
          | [ .timestamp // [] | range(length) as $i | .[$i] as $t
              | select($q.close[$i] and $q.open[$i] and $q.high[$i] and $q.low[$i])
              | select($session == null or $t < $session.start or $settled >= $session.end)
              | {i: $i, date: ($t | on)} | select((.date < $day or .date <= $closed) and .date <= ($as_of // "9999")) ]
            as $all
          | [range($all | length) | select($all[.].date != $all[. + 1].date) | $all[.]] as $bars
          | [.events.splits[]? | {date: (need("date") | on), split: (need("numerator") / need("denominator"))}] as $splits
          | [.events.dividends[]? | {date: (need("date") | on), dividend: need("amount")}] as $dividends
          | (reduce ($splits[] | select(.date > $bars[-1].date and .date <= ($now | on))) as $later (1; . * $later.split)) as $undo
          | ($bars[-1].i | if . and $adjusted[.] then $q.close[.] / $adjusted[.] else 1 end) as $rebase
          | ($bars | map(.date)) as $dates
          | (reduce ($splits + $dividends)[] as $event ({};
              ($dates | bsearch($event.date) | if . < 0 then -1 - . else . end) as $at
              | if $dates[$at] == null or $event.date < $dates[0] then .
                elif $event.split then .[$dates[$at]].split |= (. // 1) * $event.split
                else .[$dates[$at]].dividend += ($event.dividend * $undo | money) end)) as $events
          | meta({currency: ($whole // .meta.currency)}),
            ( $bars[] | select(.date >= ($input.start // "") and .date <= ($input.end // "9999")) | .i as $i
            | {date, symbol: $input.symbol, open: ($q.open[$i] * $undo | money), high: ($q.high[$i] * $undo | money),
               low: ($q.low[$i] * $undo | money), close: ($q.close[$i] * $undo | money), volume: ($q.volume[$i] | if . then . / $undo else . end),
               adj_close: ($adjusted[$i] | if . then . * $rebase * $undo | money else . end)} + $events[.date] )
  - provider: nasdaq
    when: *american
    steps:
      - name: stock
        url: &history https://api.nasdaq.com/api/quote/{{ .symbol | sub("-"; ".") }}/historical
        query: &range
          assetclass: stocks
          fromdate: '{{ [.start, ($today | add_days(-3652))] | max }}'
          todate: "{{ $today }}"
          limit: "9999"
        optional: true
        map: &table need(["data", "tradesTable"]) | .rows // [] | .[]
      - name: fund
        when: $steps.stock == []
        url: *history
        query: {<<: *range, assetclass: etf}
        map: *table
      - map: |
          ($now + 3 * 3600 | local("America/New_York")[:10]) as $open
          | meta({currency: "USD", lacks_dividends: true}),
            note("Nasdaq's prices lack dividends, so returns are understated. They go back ten years at most, and are restated for every split up to today."),
            ( $steps.stock + $steps.fund
            | map({date: (need("date") | day("%m/%d/%Y")), symbol: $input.symbol, open: (need("open") | num), high: (need("high") | num),
                   low: (need("low") | num), close: (need("close") | num), volume: (.volume | num)})
            | sort_by(.date)[] | select(.open and .high and .low and .close)
            | select(.date < $open and .date >= ($input.start // "") and .date <= ([$input.end, $as_of, "9999" | values] | min)) )
