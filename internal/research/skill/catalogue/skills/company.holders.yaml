id: company.holders
summary: The largest institutions and funds that own a company's shares.
description: The top ten of each kind. A fund's shares are also counted under its manager. meta has the shares held by insiders and by institutions.
asset_classes: [equity]
intents: [ownership]
keywords: [holders, shareholders, owners, ownership, who owns, biggest investors, top holders, institutional ownership, insider ownership, Vanguard, BlackRock, shareholder base, register]
questions: ["Who owns most of Apple?", "Who are the biggest shareholders of this company?", "What share is held by institutions?", "Which mutual funds hold this stock?", "How much of the firm do insiders own?"]
inputs:
  - {name: symbol, type: symbol, required: true}
example: {symbol: AAPL}
columns:
  - {name: holder}
  - {name: kind, doc: institution or fund}
  - {name: shares, type: number, unit: shares, required: true}
  - {name: share_of_company, type: number, unit: fraction}
  - {name: change, type: number, unit: fraction}
  - {name: date, type: date, doc: The day of the holding.}
cache: 12h
sources:
  - provider: yahoo
    steps:
      - url: https://query2.finance.yahoo.com/v10/finance/quoteSummary/{{ .symbol }}
        query: {modules: "institutionOwnership,fundOwnership,defaultKeyStatistics", formatted: "false"}
        handshake: true
        map: |
          need(["quoteSummary", "result", 0]) |
          def holders($kind): .ownershipList[]? | {holder: .organization, kind: $kind, shares: (.position | num),
            share_of_company: (.pctHeld | num), change: (.pctChange | num), date: (.reportDate | day)};
          meta(.defaultKeyStatistics | {insiders: (.heldPercentInsiders | num), institutions: (.heldPercentInstitutions | num)}),
          (need("institutionOwnership") | holders("institution")), (.fundOwnership | holders("fund"))
