id: market.holidays
summary: Coming days on which US stock exchanges are closed or close early.
description: Only days ahead are listed.
asset_classes: [equity, fund, option]
intents: [reference, events]
keywords: [holiday, market closed, market open, closure, half day, early close, trading calendar, trading days, trading hours, schedule, NYSE, Nasdaq, Thanksgiving, Christmas, Good Friday, long weekend, shut]
questions: ["Is the market open on Monday?", "When is the next exchange holiday?", "Does trading end early before Christmas?", "Which days can I not trade this year?", "Will the exchange be shut next week?"]
columns:
  - {name: date, type: date}
  - {name: exchange, required: true}
  - {name: name}
  - {name: status, required: true, doc: closed or early-close}
  - {name: close, type: date, doc: The time of an early close.}
cache: 24h
sources:
  - provider: polygon
    steps:
      - url: https://api.polygon.io/v1/marketstatus/upcoming
        map: |
          .[] | {date, exchange, name, status, close: (.close | instant)}
