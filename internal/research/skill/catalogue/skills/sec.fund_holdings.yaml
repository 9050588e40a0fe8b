id: sec.fund_holdings
summary: Every position of a mutual fund or an ETF, with its weight, from Form N-PORT.
description: >-
  The latest public report, largest position first. Reports become public about 60 days after their date, and begin in 2019. meta has the
  fund's net assets in dollars.
asset_classes: [fund, bond, equity]
intents: [ownership, filings]
keywords: [N-PORT, NPORT, ETF holdings, mutual fund, constituents, underlying, weights, composition, basket, look-through, top ten,
  bond fund, index fund, exposure, inside, allocation]
questions:
  - What is inside this ETF?
  - Which stocks does the mutual fund hold?
  - What are the top ten holdings of VOO?
  - How much of the fund is in Apple?
  - List the bonds in this fund.
  - Break the fund down by position and weight.
inputs:
  - {name: fund, required: true, doc: "A fund's ticker, or the CIK of a registrant that has only one fund."}
  - {name: end, type: date, doc: The last filing date.}
columns:
  - {name: period, type: date}
  - {name: filed, type: date, required: true}
  - {name: fund}
  - {name: issuer}
  - {name: title}
  - {name: symbol, doc: As the fund gives it.}
  - {name: cusip}
  - {name: isin}
  - {name: quantity, type: number, unit: the row's quantity_type}
  - {name: quantity_type, doc: "NS is shares, PA principal and NC contracts."}
  - {name: value, type: number, unit: USD}
  - {name: weight, type: number, unit: fraction, doc: Of net assets.}
  - {name: side}
  - {name: asset_type}
  - {name: country}
  - {name: maturity, type: date}
  - {name: coupon, type: number, unit: fraction}
  - {name: accession, required: true}
example: {fund: VOO}
cache: 6h
latency: a few seconds
as_of: {column: filed}
sources:
  - provider: sec
    steps:
      - name: filer
        skill: sec.company_lookup
        input: "{company: .fund, exact: true}"
        map: .[0]
      # A trust's list of filings does not say which of its funds each is for.
      - name: series
        when: $steps.filer[0].series_id
        skill: sec.fulltext_search
        input: |
          {
            query: "\"\($steps.filer[0].series_id)\"", company: $steps.filer[0].cik, forms: ["NPORT-P"], "end": .end,
            start: ([.end, $as_of, $today | values] | min | add_days(-400))
          }
        map: max_by([.period, .filed])
      - name: whole
        when: $steps.series == []
        skill: sec.filings
        input: '{company: $steps.filer[0].cik, forms: ["NPORT-P"], "end": .end, limit: 12}'
        map: |
          if map(select(.form == "NPORT-P")) | length > (unique_by(.period) | length)
          then invalid("\(.[0].company) has several funds. Give one's ticker.") else max_by([.period, .filed]) end
      - each: $steps.series[], $steps.whole[]
        url: https://www.sec.gov/Archives/edgar/data/{{ $item.cik | tonumber }}/{{ $item.accession | gsub("-"; "") }}/primary_doc.xml
        format: xml
        map: |
          def given: text | if IN("N/A", "000000000") then null else . end;
          def identifier($name): first(.identifiers | objects | .[$name] | list[] | .["@value"] | given) // null;
          need(["edgarSubmission", "formData"]) | need("genInfo") as $fund
          | if $steps.filer[0].series_id | . and . != $fund.seriesId then error("the report found is of another fund") else . end
          | meta({net_assets: (.fundInfo.netAssets | num)}),
            (need(["invstOrSecs", "invstOrSec"]) | list | map({
              period: $fund.repPdDate, filed: $item.filed, fund: (($fund.seriesName | given) // $fund.regName), issuer: (.name | given), title,
              symbol: identifier("ticker"), cusip: (.cusip | given), isin: identifier("isin"), quantity: .balance, quantity_type: .units,
              value: (need("valUSD") | num), weight: (need("pctVal") | percent), side: (.payoffProfile | given),
              asset_type: (.assetCat // .assetConditional["@assetCat"]), country: (.invCountry | given),
              maturity: (.debtSec.maturityDt | day), coupon: (.debtSec.annualizedRt | percent), accession: $item.accession
            }) | sort_by(-(.value // 0))[])
