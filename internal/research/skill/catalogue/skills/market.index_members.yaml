id: market.index_members
summary: Today's members of the S&P 500, with their sectors.
description: >-
  A community list. Its dataset_id can be a strategy's universe, but it holds only today's members, so a backtest on it is flattered
  by survivors. Share classes are written as price providers write them, such as BRK-B.
asset_classes: [equity, index]
intents: [reference, screening]
keywords: [S&P 500, SPX, constituents, components, members, membership, universe, list of companies, large caps, index, GICS, sector, all tickers, benchmark]
questions: ["Which companies are in the S&P 500?", "List all the stocks that make up the index.", "I need a universe of big US stocks to test on.", "Which utilities are in the S&P?", "Is this company part of the index?"]
columns:
  - {name: symbol}
  - {name: name, required: true}
  - {name: sector}
  - {name: industry}
  - {name: added, type: date}
  - {name: cik}
cache: 24h
sources:
  - provider: github
    steps:
      - url: https://raw.githubusercontent.com/datasets/s-and-p-500-companies/main/data/constituents.csv
        format: csv
        map: |
          records | {symbol: (need("Symbol") | gsub("\\."; "-")), name: (.Security // .Name), sector: (.["GICS Sector"] // .Sector),
            industry: .["GICS Sub-Industry"], added: (.["Date added"] | day? // null), cik: .CIK}
