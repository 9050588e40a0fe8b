id: macro.country_indicator
summary: Annual statistics for any country from the World Bank, such as GDP, growth, inflation, population or debt.
description: >-
  Oldest first. Without countries it gives every country, and no region or income group. Years without a value are left out. An indicator
  published in percent is given as a fraction; any other is in the unit that meta.title names.
asset_classes: [macro]
intents: [economy]
keywords: [World Bank, WDI, country, countries, international, global, emerging markets, developing, nation, GDP per capita, population,
  debt to GDP, current account, cross-country, China, India, Germany, Japan, Brazil, Europe, development]
questions:
  - How big is France's economy?
  - Compare growth in India and China.
  - Which countries have the highest inflation?
  - What is Brazil's GDP per capita?
  - How has Japan's population changed?
  - How indebted are emerging market governments?
inputs:
  - {name: indicator, default: gdp, pattern: "^[A-Za-z0-9_.]{1,60}$", doc: "One of gdp, gdp_growth, gdp_per_capita, inflation, unemployment, population, government_debt and current_account, or a World Bank code."}
  - {name: countries, type: list, max: 100, doc: "ISO codes or the World Bank's names, such as FRA, US or Euro area."}
  - {name: start_year, type: integer, min: 1900, max: 2200}
  - {name: end_year, type: integer, min: 1900, max: 2200}
columns:
  - {name: date, type: date, doc: The start of the year.}
  - {name: country, required: true}
  - {name: code, required: true}
  - {name: kind, required: true, doc: country or aggregate.}
  - {name: value, type: number, unit: meta.units, required: true}
example: {indicator: gdp, countries: [FRA]}
cache: 24h
sources:
  - provider: worldbank
    steps:
      - name: places
        url: https://api.worldbank.org/v2/country
        query: {format: json, per_page: "1000"}
        map: |
          need(1) | map({code: .id, short: .iso2Code, name: (.name | trim), kind: (if need(["region", "id"]) == "NA" then "aggregate" else "country" end)})
          | if $input.countries | list == [] then .[] | select(.kind == "country")
            else [$input.countries[] as $asked | ($asked | trim | ascii_upcase | if . == "UK" then "GB" else . end) as $key
              | first(.[] | select(IN($key; .code, .short, (.name | ascii_upcase))))
                // invalid("The World Bank has no country \($asked). Give its ISO code, such as KOR.")] | unique[] end
      - name: indicator
        map: |
          {
            gdp: "NY.GDP.MKTP.CD", gdp_growth: "NY.GDP.MKTP.KD.ZG", gdp_per_capita: "NY.GDP.PCAP.CD", inflation: "FP.CPI.TOTL.ZG",
            unemployment: "SL.UEM.TOTL.ZS", population: "SP.POP.TOTL", government_debt: "GC.DOD.TOTL.GD.ZS", current_account: "BN.CAB.XOKA.GD.ZS"
          }[.indicator | ascii_downcase] // (.indicator | ascii_upcase)
      - name: points
        each: if .countries | list == [] then "all" else $steps.places[].code end
        url: https://api.worldbank.org/v2/country/{{ $item }}/indicator/{{ $steps.indicator[0] }}
        query:
          format: json
          per_page: "10000"
          page: "{{ $page }}"
          date: '{{ select(.start_year or .end_year) | "\(.start_year // 1960):\(.end_year // $today[:4])" }}'
        next: .[0] | select(.page < .pages) | .page + 1
        map: if need([0, "total"]) == 0 then empty else need(1)[] end
      - map: |
          INDEX($steps.places[]; .short) as $places | ($steps.points[0].indicator.value // "") as $title | ($title | contains("%")) as $percent
          | meta({title: $title, units: (if $percent then "fraction" else $title end)}),
            ($steps.points | sort_by([.date, .country.value])[] | $places[need(["country", "id"])] as $place
              | if has("value") then . else error("there is no value") end | select($place and .value)
              | {date: "\(.date)-01-01", country: $place.name, code: $place.code, kind: $place.kind, value: (.value | if $percent then percent else . end)})
