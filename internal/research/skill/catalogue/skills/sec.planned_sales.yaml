id: sec.planned_sales
summary: Notices that insiders intend to sell stock, from Form 144.
description: >-
  One row for each class of security in a notice, newest first. A notice is an intention; sec.insider_trades has what was sold. Notices on
  paper, usual before April 2023, are not covered.
asset_classes: [equity]
intents: [ownership, filings]
keywords: [Form 144, Rule 144, proposed sale, intent to sell, notice, restricted stock, control securities, affiliate,
  upcoming insider selling, planned, 10b5-1 plan, overhang, about to sell, executives, broker]
questions:
  - Are any insiders planning to sell?
  - Who has filed notice of a proposed sale?
  - Is an executive about to unload shares?
  - Show Form 144 filings for Apple.
  - How much restricted stock is about to hit the market?
  - What insider selling is coming up?
inputs:
  - {name: company, required: true, doc: "A ticker, a CIK or a listed company's full name. Tickers are today's, so give a CIK for a delisted company."}
  - {name: start, type: date, doc: The first filing date.}
  - {name: end, type: date, doc: The last filing date.}
  - {name: limit, type: integer, default: 20, min: 1, max: 400, doc: How many of the newest filings to read.}
  - {name: role, enum: [issuer, owner], doc: "Keep filings about this company's securities (issuer), or by it about others' (owner). A listed company defaults to issuer."}
columns:
  - {name: filed, type: date}
  - {name: symbol}
  - {name: issuer, required: true}
  - {name: seller, required: true}
  - {name: relationship}
  - {name: security}
  - {name: shares, type: number, unit: shares, required: true}
  - {name: value, type: number, unit: USD}
  - {name: shares_outstanding, type: number, unit: shares}
  - {name: sale_date, type: date, doc: Approximate.}
  - {name: plan_adopted, type: date, doc: When the 10b5-1 plan was made.}
  - {name: broker}
  - {name: form, required: true}
  - {name: accession, required: true}
example: {company: AAPL}
latency: a few seconds
as_of: {column: filed}
sources:
  - provider: sec
    steps:
      - name: filings
        skill: sec.filings
        input: '{company, start, "end": .end, limit, forms: ["144"]}'
        map: |
          (select(length == $input.limit) | note("Only the newest \(length) filings were read; raise limit or set end for older ones.")),
          (.[] | select(.document // "" | endswith(".xml")))
      - each: $steps.filings[]
        url: https://www.sec.gov/Archives/edgar/data/{{ $item.cik | tonumber }}/{{ $item.accession | gsub("-"; "") }}/{{ $item.document }}
        format: xml
        map: |
          need(["edgarSubmission", "formData"]) | need("issuerInfo") as $issuer | (($issuer.issuerCik | num) == ($item.cik | num)) as $own
          | select(($input.role // ($item.symbol | select(.) | "issuer") // "any") | . == "any" or (. == "issuer") == $own)
          | [.noticeSignature.planAdoptionDates | objects | .planAdoptionDate | list[] | day("%m/%d/%Y")] as $plans
          | need("securitiesInformation") | list[]
          | {
              filed: $item.filed, symbol: (if $own then $item.symbol else null end), issuer: $issuer.issuerName,
              seller: $issuer.nameOfPersonForWhoseAccountTheSecuritiesAreToBeSold,
              relationship: ([$issuer.relationshipsToIssuer | objects | .relationshipToIssuer | list[]] | join("; ")),
              security: .securitiesClassTitle, shares: .noOfUnitsSold, value: .aggregateMarketValue, shares_outstanding: .noOfUnitsOutstanding,
              sale_date: (.approxSaleDate | day("%m/%d/%Y")), plan_adopted: ($plans | max),
              broker: (.brokerOrMarketmakerDetails | list | map(.name) | join("; ")), form: $item.form, accession: $item.accession
            }
