id: calendar.dividends
summary: US stocks and funds that go ex-dividend in the coming days, with amounts and payment dates.
description: To get a dividend, own the share at the close before its ex-date. For one company's past dividends, use market.corporate_actions.
asset_classes: [equity, fund]
intents: [events]
keywords: [dividend calendar, ex-dividend, ex-date, upcoming dividends, record date, payment date, pay date, payout, next dividend, this week, dividend capture, income]
questions: ["Which stocks go ex-dividend this week?", "Who is paying a dividend soon?", "By when must I buy to get the payout?", "What dividends are coming up tomorrow?", "When will the next dividend be paid?"]
inputs:
  - {name: start, type: date, doc: Today by default.}
  - {name: days, type: integer, default: 5, min: 1, max: 31}
columns:
  - {name: symbol}
  - {name: name}
  - {name: ex_date, type: date, required: true}
  - {name: amount, type: number, unit: USD per share, required: true}
  - {name: record_date, type: date}
  - {name: payment_date, type: date}
  - {name: announced, type: date}
example: {days: 3}
cache: 6h
as_of: {column: announced}
sources:
  - provider: nasdaq
    steps:
      - each: range(.days) as $n | $input.start // $as_of // $today | add_days($n)
        url: https://api.nasdaq.com/api/calendar/dividends
        query: {date: "{{ $item }}"}
        optional: true
        map: |
          def us: if . == "N/A" then null else day("%m/%d/%Y") end;
          .data // (need("status") | empty) | need("calendar").rows[]? | {symbol, name: .companyName, ex_date: (.dividend_Ex_Date | us),
            amount: (.dividend_Rate | num), record_date: (.record_Date | us), payment_date: (.payment_Date | us), announced: (.announcement_Date | us)}
