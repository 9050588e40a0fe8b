id: sec.insider_trades
summary: Stock bought and sold by a company's officers, directors and 10% owners, from Form 4.
description: >-
  One row a transaction, newest filing first. Only the codes P (purchase) and S (sale) are trades by choice; A is an award, M an exercise, F
  tax withheld and G a gift. A 4/A may repeat the rows that it corrects, so look at form before adding up. Give a person's CIK for that
  person's trades.
asset_classes: [equity]
intents: [ownership, filings]
keywords: [Form 4, insider buying, insider selling, insider transactions, CEO, CFO, executives, directors, officers, management,
  open market purchase, dumping shares, option exercise, 10b5-1, Section 16, cluster buys, bosses]
questions:
  - Are insiders buying or selling?
  - Has the CEO sold any stock lately?
  - Did directors buy shares with their own money?
  - Show Form 4 activity for Snowflake.
  - Is management cashing out?
  - How many shares did the executives unload this year?
inputs:
  - {name: company, required: true, doc: "A ticker, a CIK or a listed company's full name. Tickers are today's, so give a CIK for a delisted company."}
  - {name: start, type: date, doc: The first filing date.}
  - {name: end, type: date, doc: The last filing date.}
  - {name: limit, type: integer, default: 20, min: 1, max: 400, doc: How many of the newest filings to read.}
  - {name: role, enum: [issuer, owner], doc: "Keep filings about this company's securities (issuer), or by it about others' (owner). A listed company defaults to issuer."}
columns:
  - {name: filed, type: date}
  - {name: date, type: date, required: true}
  - {name: symbol}
  - {name: issuer, required: true}
  - {name: insider, required: true}
  - {name: title}
  - {name: security}
  - {name: derivative, doc: yes or no.}
  - {name: code}
  - {name: direction, required: true, doc: acquired or disposed.}
  - {name: shares, type: number, unit: shares}
  - {name: price, type: number, unit: USD, doc: As filed. A foreign issuer may name another currency in a footnote.}
  - {name: value, type: number, unit: USD}
  - {name: shares_after, type: number, unit: shares, doc: In this row's form of ownership.}
  - {name: ownership, doc: direct or indirect.}
  - {name: planned, doc: "yes if the filing is marked as under a 10b5-1 plan, or the row's footnote cites the rule."}
  - {name: form, required: true}
  - {name: accession, required: true}
example: {company: SNOW}
latency: a few seconds
as_of: {column: filed}
sources:
  - provider: sec
    steps:
      - name: filings
        skill: sec.filings
        input: '{company, start, "end": .end, limit, forms: ["4"]}'
        map: |
          (select(length == $input.limit) | note("Only the newest \(length) filings were read; raise limit or set end for older ones.")),
          (.[] | select(.document // "" | endswith(".xml")))
      - each: $steps.filings[]
        url: https://www.sec.gov/Archives/edgar/data/{{ $item.cik | tonumber }}/{{ $item.accession | gsub("-"; "") }}/{{ $item.document }}
        format: xml
        map: |
          def checked: IN("1", "true");
          def field(path): path | if type == "object" then .value else . end | text;
          need("ownershipDocument") | . as $form | ((need(["issuer", "issuerCik"]) | num) == ($item.cik | num)) as $own
          | select(($input.role // ($item.symbol | select(.) | "issuer") // "any") | . == "any" or (. == "issuer") == $own)
          | (.reportingOwner | list) as $owners
          | [.footnotes | objects | .footnote | list[] | select(text // "" | test("10b-?5.?1"; "i")) | .["@id"]] as $plans
          | ((.nonDerivativeTable | objects | .nonDerivativeTransaction | list[] | .derivative = "no"),
             (.derivativeTable | objects | .derivativeTransaction | list[] | .derivative = "yes"))
          | need("transactionAmounts") as $amounts
          | {
              filed: $item.filed, date: field(.transactionDate)[:10], symbol: $form.issuer.issuerTradingSymbol, issuer: $form.issuer.issuerName,
              insider: ($owners | map(.reportingOwnerId.rptOwnerName) | join("; ")),
              title: ([$owners[].reportingOwnerRelationship | objects | (.officerTitle | text | values),
                (select(.isDirector | checked) | "Director"), (select(.isTenPercentOwner | checked) | "10% owner")] | unique | join("; ")),
              security: field(.securityTitle), derivative, code: .transactionCoding.transactionCode,
              direction: {A: "acquired", D: "disposed"}[field($amounts.transactionAcquiredDisposedCode)],
              shares: (field($amounts.transactionShares) | num), price: (field($amounts.transactionPricePerShare) | num),
              shares_after: (field(.postTransactionAmounts.sharesOwnedFollowingTransaction) | num),
              ownership: {D: "direct", I: "indirect"}[field(.ownershipNature.directOrIndirectOwnership) // ""],
              planned: (if ($form.aff10b5One | checked) or any(.. | objects | .["@id"]; IN($plans[])) then "yes" else "no" end),
              form: $item.form, accession: $item.accession
            }
          | .value = if .shares and .price then .shares * .price * 100 | round / 100 else null end
