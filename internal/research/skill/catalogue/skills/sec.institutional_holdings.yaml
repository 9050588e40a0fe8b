id: sec.institutional_holdings
summary: A fund manager's portfolio of US securities at a quarter's end, from Form 13F.
description: >-
  One row a position, largest first, with the manager's accounts added together and amendments applied. Values are whole dollars. Filers use
  thousands or dollars, not always as the rule of the day says, so the unit is judged from the prices that the filing implies; where too few
  positions tell, it asks for values_in. An option's shares and value are those of the underlying. Covers filings since mid-2013. Find a
  manager's CIK with sec.fulltext_search.
asset_classes: [equity, fund]
intents: [ownership, filings]
keywords: [13F, 13F-HR, hedge fund, portfolio, positions, institutional investor, asset manager, money manager, whale, guru, superinvestor,
  smart money, Buffett, Berkshire, Bridgewater, top holdings, family office, owns]
questions:
  - What does Warren Buffett own?
  - Show a hedge fund's latest 13F.
  - What are this manager's biggest positions?
  - Which stocks did Bridgewater hold last quarter?
  - What is in a famous investor's portfolio?
  - Does the fund hold any puts?
inputs:
  - {name: company, required: true, doc: "The manager's CIK, or its ticker if it is listed."}
  - {name: period, type: date, doc: Any day of the quarter reported. By default the latest.}
  - {name: values_in, enum: [dollars, thousands], doc: "The unit that the filer used, in place of judging it."}
columns:
  - {name: period, type: date}
  - {name: filed, type: date, required: true}
  - {name: issuer, required: true}
  - {name: class}
  - {name: cusip, required: true}
  - {name: put_call, doc: "put, call or null."}
  - {name: shares, type: number, unit: shares, required: true, doc: "Or the principal, where amount_type is PRN."}
  - {name: amount_type, doc: SH or PRN.}
  - {name: value, type: number, unit: USD, required: true}
  - {name: weight, type: number, unit: fraction}
  - {name: accession, required: true}
  - {name: cik, doc: The manager's.}
example: {company: "1067983"}
cache: 1h
latency: a few seconds
as_of: {column: filed}
sources:
  - provider: sec
    steps:
      - name: filings
        skill: sec.filings
        input: '{company, forms: ["13F-HR"], start: .period, limit: (if .period then 1000 else 12 end)} | del(.[] | nulls)'
        map: |
          def quarter: "\(.[:4])Q\((.[5:7] | tonumber) / 3 | ceil)";
          map(select(.period)) | ($input.period // (map(.period) | max) | quarter) as $quarter
          | map(select(.period | quarter == $quarter)) | reverse
          | if . == [] then no_data("there is no 13F holdings report for \($quarter).") else meta({manager: .[0].company}), .[] end
      - name: reports
        each: $steps.filings[]
        url: https://www.sec.gov/Archives/edgar/data/{{ $item.cik | tonumber }}/{{ $item.accession | gsub("-"; "") }}/{{ $item.accession }}.txt
        format: text
        map: |
          # A bond's price is per 100. Warrants and rights cost cents, and so say nothing of the unit.
          # A security counts once, however many accounts hold it.
          def prices: map(select(.shares > 0 and .value > 0 and (.class // "" | test("^\\*W|WARR|\\bWTS?\\b|RIGHT"; "i") | not)))
            | unique_by(.cusip) | map(.value / .shares * (if .amount_type == "PRN" then 100 else 1 end)) | sort;
          # Few shares cost $1,000, so they cannot be half of a long list.
          # A short list that would come to over ten billion dollars may be one of penny stocks.
          def unit: (map(.value) | add) as $total | prices | .[length / 2 | floor] as $median
            | (if $item.filed < "2023-01-03" then ["thousands", "dollars", $median >= (if length >= 20 then 1 else 5 end)] else ["dollars", "thousands", $median < 1] end)
              as [$ruled, $other, $implausible]
            | if . == [] or ($implausible | not) then $ruled
              elif length >= (if $other == "thousands" and $total >= 1e7 then 100 else 5 end) then $other
              else invalid("Filing \($item.accession) has too few positions to tell dollars from thousands. Read \($item.url) and set values_in.") end;
          if contains("<SEC-DOCUMENT>") | not then error("it is not a filing") else . end
          | [split("<XML>")[1:][] | split("</XML>")[0] | trim | fromxml] | add
          | if . == null then no_data("filing \($item.accession) is free text, as 13Fs were until mid-2013.") else . end
          | need(["edgarSubmission", "formData"]) as $cover
          | [
              .informationTable | objects | .infoTable | list[]
              | {
                  issuer: .nameOfIssuer, class: .titleOfClass, cusip: (need("cusip") | ascii_upcase),
                  put_call: (.putCall | text | if . then ascii_downcase else . end), value: (need("value") | num),
                  shares: (need(["shrsOrPrnAmt", "sshPrnamt"]) | num), amount_type: .shrsOrPrnAmt.sshPrnamtType
                } + ($item | {period, filed, accession, cik})
            ]
          | if . == [] and ($cover.summaryPage.tableEntryTotal | num) > 0 then error("the table of holdings is missing") else . end
          | ($input.values_in // unit) as $unit
          | (select($unit == "thousands") | note("Filing \($item.accession) reports thousands, which were turned into dollars.")),
            (select($input.values_in == null and ($unit == "thousands") != ($item.filed < "2023-01-03"))
              | note("The prices in filing \($item.accession) show that it is in \($unit), against the rule of its day; values_in overrides that.")),
            {
              adds: ($cover.coverPage.amendmentInfo | (objects | .amendmentType == "NEW HOLDINGS") // false),
              rows: (if $unit == "thousands" then map(.value *= 1000) else . end)
            }
      - map: |
          if $steps.reports[0].adds then no_data("only an addition to this quarter's report was found; set period.") else $steps.reports end
          | reduce .[] as $report ([]; if $report.adds then . + $report.rows else $report.rows end)
          | (map(.value) | add) as $total
          | group_by([.cusip, .put_call, .amount_type]) | map(last + {shares: (map(.shares) | add), value: (map(.value) | add)})
          | sort_by(-.value)[] | .weight = if $total > 0 then .value / $total else null end
