id: crypto.markets
summary: Coins ranked by market capitalisation, with prices, volume and recent returns.
description: In US dollars. symbol is the pair that price skills take; id is CoinGecko's, and unlike a ticker is unique.
asset_classes: [crypto]
intents: [prices, screening]
keywords: [top coins, largest cryptocurrencies, biggest, ranking, market cap, altcoins, tokens, stablecoins, circulating supply, all time high, best performing coins, CoinGecko, leaderboard]
questions: ["What are the ten biggest cryptocurrencies?", "Which altcoins rose most this week?", "How large is Solana against other coins?", "List the largest stablecoins.", "How far is this token below its record high?"]
inputs:
  - {name: count, type: integer, default: 50, min: 1, max: 2500}
  - {name: category, max: 80, doc: "Such as stablecoins or meme-token."}
columns:
  - {name: id}
  - {name: symbol, required: true}
  - {name: name}
  - {name: rank, type: number, unit: place}
  - {name: price, type: number, unit: USD}
  - {name: market_cap, type: number, unit: USD}
  - {name: volume_24h, type: number, unit: USD}
  - {name: change_24h, type: number, unit: fraction}
  - {name: change_7d, type: number, unit: fraction}
  - {name: change_30d, type: number, unit: fraction}
  - {name: all_time_high, type: number, unit: USD}
  - {name: supply, type: number, unit: coins}
cache: 5m
sources:
  - provider: coingecko
    steps:
      - url: https://api.coingecko.com/api/v3/coins/markets
        query: {vs_currency: usd, order: market_cap_desc, category: "{{ .category }}", per_page: "{{ [.count, 250] | min }}", page: "{{ $page // 1 }}", price_change_percentage: "24h,7d,30d"}
        next: select(length == 250 and ($page // 1) * 250 < $input.count) | ($page // 1) + 1
        map: |
          .[:$input.count - (($page // 1) - 1) * 250][] | if has("current_price") then . else error("there is no current_price") end
          | {id, symbol: "\(.symbol | ascii_upcase)-USD", name, rank: .market_cap_rank, price: .current_price, market_cap, volume_24h: .total_volume,
             change_24h: (.price_change_percentage_24h | percent), change_7d: (.price_change_percentage_7d_in_currency | percent),
             change_30d: (.price_change_percentage_30d_in_currency | percent), all_time_high: .ath, supply: .circulating_supply}
