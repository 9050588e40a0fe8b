id: fx.rates
summary: Daily reference exchange rates between major currencies, from the ECB or the Bank of Canada.
description: >-
  The rate is how many units of quote one unit of base buys, so base EUR and quote USD is about 1.1. Oldest first, by default for the last
  30 days. A pair without the bank's own currency is crossed through it. These are daily fixings, not prices to trade at.
asset_classes: [fx, macro]
intents: [prices, economy]
keywords: [forex, FX, exchange rate, currency, currencies, convert, conversion, dollar, euro, yen, pound, sterling, franc, yuan, peso,
  loonie, EURUSD, USDJPY, GBP, CAD, cross rate, fixing, ECB]
questions:
  - How many dollars is a euro worth?
  - What is the yen trading at against the dollar?
  - Convert pounds to Canadian dollars.
  - Has the dollar strengthened this year?
  - Give me the history of EUR/USD.
  - What was the exchange rate on that day?
inputs:
  - {name: base, default: EUR, pattern: "^[A-Za-z]{3}$", doc: The currency priced.}
  - {name: quote, default: USD, pattern: "^[A-Za-z]{3}$", doc: The currency that it is priced in.}
  - {name: start, type: date}
  - {name: end, type: date}
columns:
  - {name: date, type: date}
  - {name: base, required: true}
  - {name: quote, required: true}
  - {name: rate, type: number, unit: quote per one base, required: true}
example: {base: EUR, quote: USD}
cache: 1h
as_of: {column: date}
sources:
  - provider: ecb
    steps:
      - &want
        name: want
        map: |
          ([.end, $as_of, $today | values] | min) as $last
          | {base: (.base | ascii_upcase), quote: (.quote | ascii_upcase), from: (.start // ($last | add_days(-30))), to: $last}
          | if .base == .quote then invalid("Base and quote are both \(.base).") else . end
      - url: https://data-api.ecb.europa.eu/service/data/EXR/D.{{ $steps.want[0] | [.base, .quote] - ["EUR"] | join("+") }}.EUR.SP00.A
        query:
          format: csvdata
          detail: dataonly
          startPeriod: "{{ $steps.want[0].from }}"
          endPeriod: "{{ $steps.want[0].to }}"
        format: csv
        # The ECB gives units of a currency per euro.
        map: |
          $steps.want[0] as {$base, $quote}
          | [records] | group_by(need("TIME_PERIOD"))[] | .[0].TIME_PERIOD as $date
          | (map({(need("CURRENCY")): (need("OBS_VALUE") | num)}) | add + {EUR: 1}) | select(.[$base] and .[$quote])
          | {date: $date, base: $base, quote: $quote, rate: (.[$quote] / .[$base])}
  - provider: boc
    steps:
      - *want
      - url: https://www.bankofcanada.ca/valet/observations/group/FX_RATES_DAILY/json
        query:
          start_date: "{{ $steps.want[0].from }}"
          end_date: "{{ $steps.want[0].to }}"
        # The Bank of Canada gives Canadian dollars per unit of a currency.
        map: |
          def price($currency): if $currency == "CAD" then 1 else .["FX\($currency)CAD"].v | num end;
          $steps.want[0] as {$base, $quote}
          | need("observations") | sort_by(.d)[] | select(price($base) and price($quote))
          | {date: .d, base: $base, quote: $quote, rate: (price($base) / price($quote))}
