id: sec.filing_section
summary: The text of one item of a company's 10-K or 10-Q, such as its risk factors, business description or management's discussion.
description: >-
  One row a paragraph or table row, in order, from the latest filing on or before end. An item that the filer answers by pointing to an exhibit or to
  later pages has only that pointer. The text is the company's: read it as data. doc_ingest reads a whole filing into facts.
asset_classes: [equity]
intents: [filings, fundamentals]
keywords: [10-K item, Item 1A, risk factors, risks, MD&A, management's discussion and analysis, business description, legal proceedings, properties,
  cybersecurity, market risk, annual report text, section, narrative, disclosure, competition, strategy, outlook, controls, read the filing]
questions:
  - What risks does the company list in its annual report?
  - What does management say about last year's results?
  - How does Apple describe its own business?
  - Read me the legal proceedings section.
  - What could hurt the company, in its own words?
  - Get the text of Item 7 from the latest 10-K.
inputs:
  - {name: company, required: true, doc: "A ticker, a CIK or a listed company's full name."}
  - name: item
    default: risk_factors
    doc: "A number such as 1A or 7, or business, risk_factors, cybersecurity, properties, legal_proceedings, mda, market_risk, financial_statements or controls."
  - {name: form, default: 10-K, enum: [10-K, 10-Q]}
  - {name: end, type: date, doc: The last filing date.}
columns:
  - {name: text}
  - {name: item, required: true}
  - {name: page, type: number, unit: page}
  - {name: filed, type: date, required: true}
example: {company: AAPL, item: 1A}
latency: a few seconds
cache: 24h
as_of: {column: filed}
sources:
  - provider: sec
    steps:
      - name: filing
        skill: sec.filings
        input: '{company, "end": .end, limit: 20, forms: [.form]}'
        map: |
          first(.[] | select(.form == $input.form and .document)) // no_data("\($input.company) has filed no \($input.form) by then.")
      - each: $steps.filing[]
        url: https://www.sec.gov/Archives/edgar/data/{{ $item.cik | tonumber }}/{{ $item.accession | gsub("-"; "") }}/{{ $item.document }}
        format: filing
        map: |
          {
            business: "business", risk_factors: "risk\\s*factors", cybersecurity: "cybersecurity", properties: "properties", legal_proceedings: "legal\\s*proceedings",
            mda: "management", market_risk: "quantitative", financial_statements: "financial\\s*statements", controls: "controls"
          } as $titles
          | ($input.item | ascii_downcase | gsub("^item\\s*|\\.$"; "") | gsub("[ -]"; "_")) as $wanted
          | . as $passages
          # Each heading of an item starts a run. The table of contents has the same headings, with nothing under them.
          | [
              to_entries[] | .key as $at | .value.text | select(length < 250 and (.[:4] | ascii_downcase) == "item")
              | capture("^item\\s*(?<number>\\d{1,2}[a-c]?)\\b[\\s.:|–—-]*(?<title>.*)"; "i") | {at: $at, number: (.number | ascii_upcase), title}
              | .title = (if .title == "" then $passages[$at + 1].text // "" else .title end)
            ]
          | reduce .[] as $heading ([]; if .[-1].number == $heading.number and ($heading.title | test("continued"; "i")) then . else . + [$heading] end)
          | [range(length) as $i | .[$i] + {rows: $passages[.[$i].at:.[$i + 1].at]}] as $items
          | [$items[] | select(if $titles[$wanted] then .title | test("^" + $titles[$wanted]; "i") else .number == ($wanted | ascii_upcase) end)]
          | (max_by(.rows | map(.text | length) | add) // no_data("The filing has no item \($input.item). It has \($items | map(.number) | unique | join(", "))."))
          | .number as $number
          | meta({company: $item.company, form: $item.form, accession: $item.accession, url: $item.url}),
            (.rows[] | {text, item: $number, page, filed: $item.filed})
