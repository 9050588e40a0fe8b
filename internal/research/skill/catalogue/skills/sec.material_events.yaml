id: sec.material_events
summary: "A company's 8-K reports, item by item: executive changes, deals, results, restatements, breaches and bankruptcy."
description: >-
  One row for each item of each 8-K, newest first, with a link to the text. Item 9.01 only lists exhibits, and is left out unless it is
  alone or asked for.
asset_classes: [equity]
intents: [filings, events]
keywords: [8-K, current report, material event, CEO resigned, CFO departure, management change, acquisition, merger agreement, bankruptcy,
  restatement, auditor change, delisting notice, cybersecurity incident, impairment, layoffs, shareholder vote, corporate announcement]
questions:
  - Has the company disclosed anything major lately?
  - Did an executive leave or get replaced?
  - Show Nvidia's recent 8-Ks.
  - Did they change auditors or restate their accounts?
  - Has the firm reported a hack?
  - What big corporate developments were announced this quarter?
inputs:
  - {name: company, required: true, doc: "A ticker, a CIK or a listed company's full name. Tickers are today's, so give a CIK for a delisted company."}
  - {name: items, type: list, doc: "Keep only these of the filings' items, such as 5.02."}
  - {name: start, type: date, doc: The first filing date.}
  - {name: end, type: date, doc: The last filing date.}
  - {name: limit, type: integer, default: 100, min: 1, max: 5000, doc: How many of the newest filings to read.}
columns:
  - {name: filed, type: date}
  - {name: symbol}
  - {name: date, type: date, doc: The earliest event reported.}
  - {name: item}
  - {name: event}
  - {name: form, required: true}
  - {name: accession, required: true}
  - {name: url}
example: {company: NVDA}
as_of: {column: filed}
sources:
  - provider: sec
    steps:
      - skill: sec.filings
        input: '{company, start, "end": .end, limit, forms: ["8-K"]}'
        map: |
          {
            "1.01": "Material agreement made", "1.02": "Material agreement ended", "1.03": "Bankruptcy or receivership",
            "1.04": "Mine safety", "1.05": "Cybersecurity incident", "2.01": "Acquisition or disposal completed",
            "2.02": "Results of operations", "2.03": "Financial obligation created", "2.04": "Financial obligation accelerated",
            "2.05": "Exit or disposal costs", "2.06": "Material impairment", "3.01": "Delisting notice or transfer of listing",
            "3.02": "Unregistered sale of equity", "3.03": "Holders' rights changed", "4.01": "Auditor changed",
            "4.02": "Earlier statements not to be relied on", "5.01": "Change in control",
            "5.02": "Director or officer departure, appointment or pay", "5.03": "Articles, bylaws or fiscal year changed",
            "5.04": "Benefit plan trading suspended", "5.05": "Code of ethics changed or waived", "5.06": "Shell status changed",
            "5.07": "Shareholder vote", "5.08": "Shareholder director nominations", "7.01": "Regulation FD disclosure",
            "8.01": "Other events", "9.01": "Financial statements and exhibits"
          } as $events
          | (select(length == $input.limit) | note("Only the newest \(length) filings were read; raise limit or set end for older ones.")),
            (.[] | (.items // "" | split(",")) as $all
              | (if $input.items then $all[] | select(IN($input.items[])) else ($all - ["9.01"])[] // $all[0] end) as $item
              | {filed, symbol, date: .period, item: $item, event: $events[$item // ""], form, accession, url})
