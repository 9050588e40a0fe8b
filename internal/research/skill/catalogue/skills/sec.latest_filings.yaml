id: sec.latest_filings
summary: The live feed of filings that have just reached the SEC, across all companies.
description: >-
  Newest first. A filing with several parties has a row for each, with its role.
asset_classes: [equity, fund]
intents: [filings, news]
keywords: [EDGAR, live feed, real time, just filed, today, newest, current filings, market-wide, stream, incoming, monitor, fresh,
  this morning, all companies, new S-1]
questions:
  - What was just filed with the SEC?
  - Show today's 8-Ks from all companies.
  - Any new S-1 registrations this morning?
  - What is coming across the EDGAR feed right now?
  - Which companies filed annual reports in the last hour?
  - Watch for fresh Form 4s across the market.
inputs:
  - {name: form, max: 30, doc: Such as 8-K. It includes its amendments.}
  - {name: scan, type: integer, default: 1, min: 1, max: 20, doc: "How many of the feed's newest entries to read, in hundreds."}
columns:
  - {name: accepted, type: date}
  - {name: form, required: true}
  - {name: company, required: true}
  - {name: cik, required: true}
  - {name: role}
  - {name: accession, required: true}
  - {name: url}
example: {form: 8-K}
cache: 1m
sources:
  - provider: sec
    steps:
      - url: https://www.sec.gov/cgi-bin/browse-edgar
        query:
          action: getcurrent
          type: "{{ .form | values | ascii_upcase }}"
          owner: include
          count: "100"
          start: "{{ ($page // 0) * 100 }}"
          output: atom
        format: xml
        next: select(.feed.entry | list | length == 100) | $page + 1 | select(. < $input.scan)
        # The feed matches a form by its beginning, so that 4 also brings 424B2.
        map: |
          need("feed").entry | list[] | need(["category", "@term"]) as $form
          | select($input.form == null or ($input.form | ascii_upcase | IN($form; ., . + "/A")))
          | {accepted: (.updated | instant), form: $form, accession: (.id | split("=")[1]), url: .link["@href"]}
            + ((.title | capture(" - (?<company>.*) \\((?<cik>[0-9]{10})\\) \\((?<role>[^)]*)\\)")) // {})
