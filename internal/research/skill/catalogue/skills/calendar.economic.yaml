id: calendar.economic
summary: Scheduled releases of economic data and central bank decisions in the coming days.
description: >-
  Nasdaq covers the world and gives figures as printed, since each has its own unit; its times appear to be New York's.
  FRED lists only the days of US releases.
asset_classes: [macro]
intents: [events, economy]
keywords: [economic calendar, data release, schedule, upcoming, this week, next, FOMC, Fed meeting, rate decision, central bank, jobs report, payrolls Friday, CPI release, comes out, published, macro events, docket, when]
questions: ["What economic data is due this week?", "When is the next inflation report?", "When does the Fed meet?", "Are there any big macro events tomorrow?", "What day do the jobs numbers come out?"]
inputs:
  - {name: start, type: date, doc: Today by default.}
  - {name: days, type: integer, default: 7, min: 1, max: 31}
columns:
  - {name: date, type: date}
  - {name: time}
  - {name: country}
  - {name: event, required: true}
  - {name: actual}
  - {name: consensus}
  - {name: previous}
example: {days: 1}
cache: 30m
sources:
  - provider: nasdaq
    steps:
      - each: range(.days) as $n | $input.start // $today | add_days($n)
        url: https://api.nasdaq.com/api/calendar/economicevents
        query: {date: "{{ $item }}"}
        optional: true
        map: |
          .data // (need("status") | empty) | .rows[]? | {date: $item, time: .gmt, country, event: .eventName}
            + ({actual, consensus, previous} | map_values(plain | text | select(. != "-") // null))
  - provider: fred
    steps:
      - url: https://api.stlouisfed.org/fred/releases/dates
        query:
          file_type: json
          realtime_start: "{{ .start // $today }}"
          realtime_end: "{{ .start // $today | add_days($input.days - 1) }}"
          include_release_dates_with_no_data: "true"
          sort_order: asc
          offset: "{{ $page }}"
        next: (.offset + .limit) as $offset | select($offset < .count and $offset > ($page // 0)) | $offset
        map: |
          need("release_dates")[] | {date, country: "United States", event: .release_name}
