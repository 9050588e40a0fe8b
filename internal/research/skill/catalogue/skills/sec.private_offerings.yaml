id: sec.private_offerings
summary: Money that a company or a fund has raised privately, from Form D.
description: >-
  One row a notice, newest first. An amendment (D/A) restates its offering's running total, so never add it to the earlier notice. Find a
  private company's CIK with sec.fulltext_search.
asset_classes: [equity, fund]
intents: [filings, events]
keywords: [Form D, Regulation D, Reg D, private placement, exempt offering, fundraising, funding round, venture capital, startup, seed,
  Series A, private equity, raised, accredited investors, 506(b), PIPE]
questions:
  - How much has this startup raised?
  - Did the company do a private placement?
  - Show its Form D filings.
  - How many investors joined the funding round?
  - How big is the new venture fund?
  - Has it sold shares privately to accredited investors?
inputs:
  - {name: company, required: true, doc: "A ticker, a CIK or a listed company's full name. Tickers are today's, so give a CIK for a delisted company."}
  - {name: start, type: date, doc: The first filing date.}
  - {name: end, type: date, doc: The last filing date.}
  - {name: limit, type: integer, default: 20, min: 1, max: 400, doc: How many of the newest filings to read.}
columns:
  - {name: filed, type: date}
  - {name: issuer, required: true}
  - {name: industry}
  - {name: first_sale, type: date}
  - {name: offered, type: number, unit: USD, doc: Null where it is indefinite.}
  - {name: sold, type: number, unit: USD, required: true}
  - {name: remaining, type: number, unit: USD}
  - {name: investors, type: number, unit: count}
  - {name: minimum_investment, type: number, unit: USD}
  - {name: exemptions}
  - {name: amends, doc: The accession number of the notice amended.}
  - {name: form, required: true}
  - {name: accession, required: true}
example: {company: "1544190"}
latency: a few seconds
as_of: {column: filed}
sources:
  - provider: sec
    steps:
      - name: filings
        skill: sec.filings
        input: '{company, start, "end": .end, limit, forms: ["D"]}'
        map: |
          (select(length == $input.limit) | note("Only the newest \(length) filings were read; raise limit or set end for older ones.")),
          (.[] | select(.document // "" | endswith(".xml")))
      - each: $steps.filings[]
        url: https://www.sec.gov/Archives/edgar/data/{{ $item.cik | tonumber }}/{{ $item.accession | gsub("-"; "") }}/{{ $item.document }}
        format: xml
        map: |
          def amount: if . == "Indefinite" then null else num end;
          need("edgarSubmission") | .primaryIssuer.entityName as $issuer | need("offeringData") | need("offeringSalesAmounts") as $amounts
          | {
              filed: $item.filed, issuer: $issuer, industry: .industryGroup.industryGroupType, first_sale: (.typeOfFiling.dateOfFirstSale.value | day),
              offered: ($amounts.totalOfferingAmount | amount), sold: $amounts.totalAmountSold, remaining: ($amounts.totalRemaining | amount),
              investors: .investors.totalNumberAlreadyInvested, minimum_investment: .minimumInvestmentAccepted,
              exemptions: ([.federalExemptionsExclusions | objects | .item | list[]] | join("; ")),
              amends: .typeOfFiling.newOrAmendment.previousAccessionNumber, form: $item.form, accession: $item.accession
            }
