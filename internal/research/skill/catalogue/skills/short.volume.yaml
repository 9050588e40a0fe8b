id: short.volume
summary: The share of each day's off-exchange trading in a stock that was short sales.
description: >-
  Oldest first, by default for the last week, with one request a day. It covers only trades reported to FINRA, and much of it is market
  makers' hedging; short.interest has the open positions. Volumes can be fractional.
asset_classes: [equity, fund]
intents: [sentiment]
keywords: [short volume, short sale volume, daily shorting, Reg SHO, short volume ratio, short exempt, sold short today, selling pressure,
  FINRA, off-exchange, percent of volume, flow, yesterday, shorting activity, tape]
questions:
  - How much of yesterday's volume was short selling?
  - Show the daily short volume ratio for Apple.
  - Was there heavy shorting today?
  - What percent of trades were short sales this week?
  - Get the Reg SHO daily numbers.
  - Has day-to-day shorting picked up?
inputs:
  - {name: symbols, type: symbols, required: true}
  - {name: start, type: date}
  - {name: end, type: date}
columns:
  - {name: date, type: date}
  - {name: symbol, required: true}
  - {name: short_volume, type: number, unit: shares, required: true}
  - {name: short_exempt_volume, type: number, unit: shares}
  - {name: total_volume, type: number, unit: shares, required: true}
  - {name: short_fraction, type: number, unit: fraction}
example: {symbols: [AAPL]}
cache: 6h
latency: a few seconds
as_of: {column: date}
sources:
  - provider: finra
    steps:
      - name: rows
        each: |
          ([.end, $as_of, $today | values] | min | epoch) as $last
          | range((.start | epoch) // $last - 7 * 86400; $last + 1; 86400) | select(strftime("%a") | IN("Sat", "Sun") | not) | day
        url: https://cdn.finra.org/equity/regsho/daily/CNMSshvol{{ $item | gsub("-"; "") }}.txt
        format: text
        optional: true
        # The last line counts the rows. A share class is written as in BRK/B.
        map: |
          INDEX($input.symbols[]; gsub("[-.]"; "/")) as $symbols
          | trim | split("\n")
          | if .[0] | startswith("Date|Symbol|ShortVolume|ShortExemptVolume|TotalVolume") | not then error("the columns have changed")
            elif (last | trim) != (length - 2 | tostring) then error("the file for \($item) is cut short")
            else .[1:-1][] end
          | split("|") | select($symbols[.[1]])
          | {date: (.[0] | day("%Y%m%d")), symbol: $symbols[.[1]], short_volume: (.[2] | num), short_exempt_volume: .[3], total_volume: (.[4] | num)}
          | .short_fraction = if .total_volume > 0 then .short_volume / .total_volume else null end
      - map: |
          ($input.symbols - [$steps.rows[].symbol] | select(. != []) | note("FINRA has no rows for \(join(", ")).")), $steps.rows[]
