id: crypto.treasuries
summary: Public companies that hold bitcoin or ether on their balance sheets, and what they paid.
description: Largest holding first. listing is the exchange and ticker as CoinGecko writes them.
asset_classes: [crypto, equity]
intents: [ownership]
keywords: [bitcoin treasury, corporate holdings, companies holding bitcoin, balance sheet, MicroStrategy, Strategy, Saylor, corporate adoption, cost basis, BTC reserves, ether treasury, stash]
questions: ["Which companies own the most bitcoin?", "How many coins does MicroStrategy have?", "What did Tesla pay for its bitcoin?", "Which listed firms keep crypto as a reserve?", "How much of the supply do corporations hold?"]
inputs:
  - {name: coin, enum: [bitcoin, ethereum], default: bitcoin}
columns:
  - {name: company}
  - {name: listing}
  - {name: country}
  - {name: coins, type: number, unit: coins, required: true}
  - {name: cost, type: number, unit: USD}
  - {name: value, type: number, unit: USD}
  - {name: share_of_supply, type: number, unit: fraction}
cache: 1h
sources:
  - provider: coingecko
    steps:
      - url: https://api.coingecko.com/api/v3/companies/public_treasury/{{ .coin }}
        map: |
          need("companies")[] | {company: .name, listing: .symbol, country, coins: .total_holdings, cost: (.total_entry_value_usd | select(. != 0) // null),
            value: .total_current_value_usd, share_of_supply: (.percentage_of_total_supply | percent)}
