id: sec.fulltext_search
summary: Search the text of all SEC filings since 2001 for a word or a phrase.
description: >-
  One row for each matching document, best match first. Put a phrase in double quotes. It also finds the CIK of a private company or a fund
  manager.
asset_classes: [equity, fund]
intents: [filings, screening]
keywords: [EDGAR, full text, keyword, phrase, mention, mentions, containing, wording, language, going concern, material weakness, disclose,
  talk about, EFTS, across filings, grep]
questions:
  - Which companies mention tariffs in their filings?
  - Find 10-Ks that say going concern.
  - Who names Nvidia as a supplier in SEC documents?
  - Search EDGAR for a phrase.
  - Which firms talk about artificial intelligence in annual reports?
  - Has anyone disclosed a material weakness this month?
inputs:
  - {name: query, required: true, doc: "Words, or a phrase in double quotes."}
  - {name: company, doc: "A ticker or a CIK, to search one filer."}
  - {name: forms, type: list, doc: Such as 10-K or 8-K.}
  - {name: start, type: date, doc: The first filing date.}
  - {name: end, type: date, doc: The last filing date.}
  - {name: limit, type: integer, default: 100, min: 1, max: 2000}
columns:
  - {name: filed, type: date}
  - {name: form, required: true}
  - {name: company}
  - {name: cik, required: true}
  - {name: period, type: date}
  - {name: description}
  - {name: accession, required: true}
  - {name: document, required: true}
  - {name: url}
example: {query: '"going concern"', forms: [10-K]}
as_of: {column: filed}
sources:
  - provider: sec
    steps:
      - name: filer
        when: .company
        skill: sec.company_lookup
        input: "{company, exact: true}"
        map: .[0]
      - name: hits
        url: https://efts.sec.gov/LATEST/search-index
        query:
          q: "{{ .query }}"
          ciks: "{{ $steps.filer[0].cik }}"
          forms: '{{ .forms | values | join(",") | ascii_upcase }}'
          dateRange: custom
          startdt: '{{ .start // "2001-01-01" }}'
          enddt: "{{ [.end, $as_of, $today | values] | min }}"
          from: "{{ $page }}"
        next: |
          .hits | select(.hits != []) | ($page + (.hits | length)) as $from | select($from < ([.total.value, $input.limit] | min)) | $from
        map: |
          if .timed_out then error("the search timed out") else need("hits") end
          | meta({matches: .total.value, matches_exact: (.total.relation == "eq")}), need("hits")[]
      - map: |
          $steps.hits[:$input.limit][] | (need("_id") | split(":")[1]) as $document | need("_source")
          | {
              filed: .file_date, form, company: (.display_names | join("; ")), cik: .ciks[0], period: .period_ending,
              description: .file_description, accession: .adsh, document: $document,
              url: "https://www.sec.gov/Archives/edgar/data/\(.ciks[0] | tonumber)/\(.adsh | split("-") | add)/\($document)"
            }
