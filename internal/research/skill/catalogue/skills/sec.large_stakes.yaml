id: sec.large_stakes
summary: Investors who have reported owning over 5% of a company, from Schedules 13D (activist) and 13G (passive).
description: >-
  One row for each reporting person, newest filing first. Related persons report the same shares, so never add up a filing's rows. Covers
  the structured filings made since December 2024; sec.filings lists the older SC 13D and SC 13G.
asset_classes: [equity]
intents: [ownership, filings]
keywords: [13D, 13G, Schedule 13D, activist, activist investor, beneficial owner, five percent, 5%, stake, blockholder, passive stake,
  takeover, accumulating, building a position, raider, proxy fight]
questions:
  - Has an activist taken a stake in this company?
  - Who has crossed five percent ownership?
  - Any new 13D filings on this stock?
  - Is someone building a big position ahead of a takeover?
  - Which companies has this activist targeted?
  - How large is the block that the investor disclosed?
inputs:
  - {name: company, required: true, doc: "A ticker, a CIK or a listed company's full name. Tickers are today's, so give a CIK for a delisted company."}
  - {name: start, type: date, doc: The first filing date.}
  - {name: end, type: date, doc: The last filing date.}
  - {name: limit, type: integer, default: 20, min: 1, max: 400, doc: How many of the newest filings to read.}
  - {name: role, enum: [issuer, owner], doc: "Keep filings about this company's securities (issuer), or by it about others' (owner). A listed company defaults to issuer."}
columns:
  - {name: filed, type: date}
  - {name: date, type: date, doc: The event that required the filing.}
  - {name: symbol}
  - {name: issuer, required: true}
  - {name: security}
  - {name: owner, required: true}
  - {name: shares, type: number, unit: shares}
  - {name: stake, type: number, unit: fraction, doc: Of the class.}
  - {name: purpose, doc: A 13D's own statement.}
  - {name: form, required: true}
  - {name: accession, required: true}
example: {company: QXO}
latency: a few seconds
as_of: {column: filed}
sources:
  - provider: sec
    steps:
      - name: filings
        skill: sec.filings
        input: '{company, start, "end": .end, limit, forms: ["SCHEDULE 13D", "SCHEDULE 13G"]}'
        map: |
          (select(length == $input.limit) | note("Only the newest \(length) filings were read; raise limit or set end for older ones.")),
          (.[] | select(.document // "" | endswith(".xml")))
      - each: $steps.filings[]
        url: https://www.sec.gov/Archives/edgar/data/{{ $item.cik | tonumber }}/{{ $item.accession | gsub("-"; "") }}/{{ $item.document }}
        format: xml
        map: |
          need(["edgarSubmission", "formData"]) | need("coverPageHeader") as $cover
          | (($cover.issuerInfo | .issuerCIK // need("issuerCik") | num) == ($item.cik | num)) as $own
          | select(($input.role // ($item.symbol | select(.) | "issuer") // "any") | . == "any" or (. == "issuer") == $own)
          | ((.items1To7 | objects | .item4 | objects | .transactionPurpose | text) // null) as $purpose
          | .reportingPersons.reportingPersonInfo // need("coverPageHeaderReportingPersonDetails") | list[]
          | {
              filed: $item.filed, date: ($cover | .dateOfEvent // .eventDateRequiresFilingThisStatement | day("%m/%d/%Y")),
              symbol: (if $own then $item.symbol else null end), issuer: $cover.issuerInfo.issuerName, security: $cover.securitiesClassTitle,
              owner: .reportingPersonName, shares: (.aggregateAmountOwned // need("reportingPersonBeneficiallyOwnedAggregateNumberOfShares")),
              stake: (.percentOfClass // need("classPercent") | percent), purpose: $purpose, form: $item.form, accession: $item.accession
            }
