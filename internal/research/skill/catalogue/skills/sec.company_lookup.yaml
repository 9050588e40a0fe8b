id: sec.company_lookup
summary: Find the SEC's CIK number for a ticker, a fund or a company's name.
description: >-
  Searches today's lists of listed companies and funds, also under an as_of, since a CIK never changes. A ticker may have belonged to
  another company in the past. For a private company, a person or a fund manager, find the CIK with sec.fulltext_search.
asset_classes: [equity, fund]
intents: [reference, filings]
keywords: [CIK, central index key, EDGAR, identifier, ID, filer number, registrant, ticker to CIK, mapping, resolve, lookup, legal name,
  series id, SEC code, convert]
questions:
  - What is Apple's CIK?
  - Which company has this SEC filer number?
  - Map a ticker to its EDGAR identifier.
  - Under what legal name is this stock registered with the SEC?
  - I need the ID that EDGAR uses for Nvidia.
  - What is this mutual fund's series id?
inputs:
  - {name: company, required: true, doc: "A ticker, a CIK or words of a name."}
  - {name: exact, type: boolean, default: false, doc: "Give the one filer meant, or refuse."}
columns:
  - {name: cik, doc: Ten digits.}
  - {name: symbol}
  - {name: name}
  - {name: exchange}
  - {name: series_id, doc: A fund's series within its trust.}
  - {name: match, required: true, doc: "What matched: cik, ticker, name or partial."}
example: {company: AAPL}
cache: 24h
as_of: {in_steps: true}
sources:
  - provider: sec
    steps:
      - name: listed
        url: https://www.sec.gov/files/company_tickers_exchange.json
        map: |
          def words: ascii_upcase | [scan("[A-Z0-9]+")];
          def bare: words - ["THE", "INC", "CORP", "CORPORATION", "CO", "COMPANY", "LTD", "PLC", "COM"];
          def row($match): {cik: .[0], name: .[1], symbol: .[2], exchange: .[3], match: $match};
          ($input.company | trim) as $asked | ($asked | ascii_upcase | gsub("[./]"; "-")) as $ticker | ($asked | bare) as $words
          | if .fields == ["cik", "name", "ticker", "exchange"] then need("data") else error("the fields have changed") end
          | def named: .[] | select($words != [] and (.[1] | ascii_upcase | contains($words[0])))
              | (.[1] | bare) as $name | select($words - $name == []) | row(if $name == $words then "name" else "partial" end);
            if $ticker | test("^(CIK ?)?[0-9]{1,10}$") then ($ticker | scan("[0-9]+") | tonumber) as $cik
              | (.[] | select(.[0] == $cik) | row("cik")) // {cik: $cik, match: "cik"}
            # Ford is a name, though FORD is another company's ticker.
            elif $asked | test("^[A-Z].*[a-z]") then named // (.[] | select(.[2] == $ticker) | row("ticker"))
            else (.[] | select(.[2] == $ticker) | row("ticker")) // named end
      - name: funds
        when: all($steps.listed[]; .match == "partial") and (.company | trim | test("^[A-Za-z]{1,6}$"))
        url: https://www.sec.gov/files/company_tickers_mf.json
        map: |
          ($input.company | trim | ascii_upcase) as $ticker
          | if .fields == ["cik", "seriesId", "classId", "symbol"] then need("data") else error("the fields have changed") end
          | .[] | select(.[3] == $ticker) | {cik: .[0], series_id: .[1], symbol: .[3], match: "ticker"}
      - map: |
          $steps.funds + $steps.listed | sort_by(.match == "partial") | map(.cik |= ("0000000000\(.)" | .[-10:]))
          | map(select(.match != "partial")) as $sure
          | if . == [] then no_data("no listed company or fund matches \($input.company). Find other filers' CIKs with sec.fulltext_search.")
            elif $input.exact | not then .[]
            elif ($sure | unique_by(.cik) | length) == 1 then $sure[0]
            else invalid("\($input.company) does not name one filer. Give a ticker or a CIK, such as \(.[:5] | map("\(.symbol) (\(.name))") | join(", ")).") end
