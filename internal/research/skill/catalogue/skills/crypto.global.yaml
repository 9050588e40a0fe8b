id: crypto.global
summary: The size of the whole crypto market, and bitcoin's and ether's share of it.
description: One row, for now.
asset_classes: [crypto]
intents: [prices, sentiment]
keywords: [total market cap, whole crypto market, overall, dominance, bitcoin dominance, market share, altseason, global, combined value, aggregate, total volume]
questions: ["How much is all of crypto worth?", "What share of the market is bitcoin?", "Is it alt season?", "How is the crypto market doing overall?", "How many coins are there in total?"]
columns:
  - {name: time, type: date}
  - {name: market_cap, type: number, unit: USD, required: true}
  - {name: volume_24h, type: number, unit: USD}
  - {name: change_24h, type: number, unit: fraction}
  - {name: bitcoin_share, type: number, unit: fraction}
  - {name: ether_share, type: number, unit: fraction}
  - {name: coins, type: number, unit: count}
cache: 5m
sources:
  - provider: coingecko
    steps:
      - url: https://api.coingecko.com/api/v3/global
        map: |
          need("data") | {time: (.updated_at | instant), market_cap: .total_market_cap.usd, volume_24h: .total_volume.usd,
            change_24h: (.market_cap_change_percentage_24h_usd | percent), bitcoin_share: (.market_cap_percentage.btc | percent),
            ether_share: (.market_cap_percentage.eth | percent), coins: .active_cryptocurrencies}
