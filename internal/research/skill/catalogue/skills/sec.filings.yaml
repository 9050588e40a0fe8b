id: sec.filings
summary: One company's or person's SEC filings, such as its 10-K, 10-Q and proxy statements, newest first and with links.
description: >-
  A form includes its amendments. Older pages of the filer's history are read until the limit is met.
asset_classes: [equity, fund]
intents: [filings]
keywords: [EDGAR, filing history, annual report, quarterly report, 10-K, 10-Q, 20-F, proxy statement, DEF 14A, S-1, prospectus, submissions,
  documents, accession number, disclosures, link, paperwork]
questions:
  - List Tesla's recent SEC filings.
  - When did Apple file its last annual report?
  - Get me the link to the latest 10-Q.
  - Where is the company's proxy statement?
  - What has this company submitted to the regulator this year?
  - Show every 10-K since 2015.
inputs:
  - {name: company, required: true, doc: "A ticker, a CIK or a listed company's full name. Tickers are today's, so give a CIK for a delisted company."}
  - {name: forms, type: list, doc: "Such as 10-K, 8-K or DEF 14A."}
  - {name: start, type: date, doc: The first filing date.}
  - {name: end, type: date, doc: The last filing date.}
  - {name: limit, type: integer, default: 100, min: 1, max: 10000}
columns:
  - {name: filed, type: date}
  - {name: form, required: true}
  - {name: symbol}
  - {name: company}
  - {name: cik, required: true}
  - {name: period, type: date, doc: The period or event reported.}
  - {name: items, doc: An 8-K's item numbers.}
  - {name: description}
  - {name: accession, required: true}
  - {name: document, doc: The main document's file name.}
  - {name: url}
example: {company: AAPL, forms: [10-K]}
as_of: {column: filed}
sources:
  - provider: sec
    steps:
      - name: filer
        skill: sec.company_lookup
        input: "{company, exact: true}"
        map: .[0]
      - name: want
        map: |
          {from: (.start // "0000"), to: ([.end, $as_of, "9999" | values] | min), forms: [.forms[]? | trim | ascii_upcase | ., . + "/A"]}
      - name: pages
        url: https://data.sec.gov/submissions/{{ $page.files[0] // "CIK\($steps.filer[0].cik).json" }}
        next: |
          $steps.want[0] as $want | (.filings.recent // .) as $all
          | {
              found: ($page.found + ([$all.filingDate, $all.form] | transpose
                | map(select(.[0] >= $want.from and .[0] <= $want.to and ($want.forms == [] or IN(.[1]; $want.forms[])))) | length)),
              files: ($page.files[1:] // (.filings.files // [] | sort_by(.filingTo) | reverse
                | map(select(.filingTo >= $want.from and .filingFrom <= $want.to) | .name)))
            }
          | select(.found < $input.limit and .files != [])
        map: |
          {name, all: (if $page then . else need(["filings", "recent"]) end | {filingDate: need("filingDate"), form: need("form")} + .)}
      - map: |
          $steps.want[0] as $want | $steps.filer[0] as $filer
          | [
              $steps.pages[].all | . as $all | range(.form | length) as $i
              | {filed: .filingDate[$i], form: .form[$i]}
              | select(.filed >= $want.from and .filed <= $want.to and ($want.forms == [] or IN(.form; $want.forms[])))
              | . + ($all | {period: .reportDate[$i], items: .items[$i], description: .primaryDocDescription[$i],
                  accession: .accessionNumber[$i], document: .primaryDocument[$i]})
            ]
          | reverse | sort_by(.filed) | reverse
          | (select(length > $input.limit) | note("These are the newest \($input.limit) filings; raise limit for more.")),
            (.[:$input.limit][]
              | .url = "https://www.sec.gov/Archives/edgar/data/\($filer.cik | tonumber)/\(.accession | split("-") | add)/\(.document // "")"
              # A folder before the name asks for the document rendered as a page.
              | .document |= (. // "" | split("/") | last)
              | . + {symbol: $filer.symbol, cik: $filer.cik, company: $steps.pages[0].name})
