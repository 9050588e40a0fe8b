id: crypto.funding
summary: Funding rates and open interest of perpetual futures on crypto exchanges.
description: Largest open interest first. A positive rate is paid by longs to shorts, each funding period, which is eight hours on most exchanges.
asset_classes: [crypto, future]
intents: [sentiment, prices]
keywords: [funding rate, perpetual, perps, swaps, open interest, leverage, leveraged traders, derivatives, carry, basis trade, longs, shorts, liquidation, Binance, Bybit, bitcoin futures]
questions: ["Is funding positive on bitcoin?", "How much leverage is in the crypto market?", "What does it cost to hold a perpetual long?", "Which exchange has the most ETH open interest?", "Are crypto traders leaning long or short?"]
inputs:
  - {name: coin, type: symbol, doc: "Such as BTC. By default all."}
example: {coin: BTC}
columns:
  - {name: exchange}
  - {name: contract, required: true}
  - {name: coin}
  - {name: price, type: number, unit: quote currency}
  - {name: funding_rate, type: number, unit: fraction a period}
  - {name: open_interest, type: number, unit: USD}
  - {name: volume_24h, type: number, unit: USD}
  - {name: time, type: date}
cache: 5m
sources:
  - provider: coingecko
    steps:
      - url: https://api.coingecko.com/api/v3/derivatives
        map: |
          ($input.coin | if . then split("-")[0] end) as $coin
          | map(select(need("contract_type") == "perpetual" and ($coin == null or .index_id == $coin))) | sort_by(-(.open_interest // 0))[]
          | {exchange: .market, contract: .symbol, coin: .index_id, price, funding_rate: (.funding_rate | percent), open_interest, volume_24h, time: (.last_traded_at | instant)}
