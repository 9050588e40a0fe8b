id: company.profile
summary: What a company does, with its sector, industry, home, staff and officers.
description: One row. officers lists the top executives with their titles.
asset_classes: [equity]
intents: [reference, fundamentals]
keywords: [profile, business description, overview, about, background, sector, industry, headquarters, based, employees, headcount, CEO, CFO, management, executives, officers, leadership, website, products, sells]
questions: ["What does this company actually do?", "Who runs Microsoft?", "Where is the firm headquartered?", "How many people work there?", "How does it make its money?", "What line of business is it in?"]
inputs:
  - {name: symbol, type: symbol, required: true}
example: {symbol: AAPL}
columns:
  - {name: symbol}
  - {name: name}
  - {name: sector}
  - {name: industry}
  - {name: country}
  - {name: city}
  - {name: employees, type: number, unit: people}
  - {name: website}
  - {name: officers}
  - {name: business, required: true}
cache: 24h
sources:
  - provider: yahoo
    steps:
      - url: https://query2.finance.yahoo.com/v10/finance/quoteSummary/{{ .symbol }}
        query: {modules: "assetProfile,price", formatted: "false"}
        handshake: true
        map: |
          need(["quoteSummary", "result", 0]) |
          (.price.longName // .price.shortName) as $name | need("assetProfile")
          | {symbol: $input.symbol, name: $name, sector, industry, country, city, employees: (.fullTimeEmployees | num), website,
             officers: ([.companyOfficers[:10][]? | "\(.name) (\(.title))"] | join("; ")), business: .longBusinessSummary}
