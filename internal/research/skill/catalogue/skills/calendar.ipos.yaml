id: calendar.ipos
summary: New US stock listings, recent and expected, with their prices and sizes.
description: By default from a month ago to a month ahead.
asset_classes: [equity]
intents: [events]
keywords: [IPO, initial public offering, new listing, going public, went public, debut, flotation, SPAC, offering price, pipeline, newly listed, upcoming, priced]
questions: ["Which companies are going public soon?", "Were there any IPOs last week?", "What is the offer price of the new listing?", "Who makes a market debut this month?", "How busy is the new issue calendar?"]
inputs:
  - {name: start, type: date}
  - {name: end, type: date}
columns:
  - {name: date, type: date}
  - {name: symbol}
  - {name: name, required: true}
  - {name: exchange}
  - {name: status}
  - {name: price_low, type: number, unit: USD}
  - {name: price_high, type: number, unit: USD}
  - {name: shares, type: number, unit: shares}
  - {name: value, type: number, unit: USD}
cache: 6h
sources:
  - provider: finnhub
    steps:
      - url: https://finnhub.io/api/v1/calendar/ipo
        query: {from: "{{ .start // ($input.end // $today | add_days(-30)) }}", to: "{{ .end // ([$input.start, $today] | max | add_days(30)) }}"}
        map: |
          need("ipoCalendar")[] | ((.price | text // "") | split("-") | map(num)) as $prices
          | {date, symbol, name, exchange, status, price_low: $prices[0], price_high: $prices[-1],
             shares: (.numberOfShares | select(. != 0) // null), value: (.totalSharesValue | select(. != 0) // null)}
