id: crypto.defi_tvl
summary: DeFi protocols ranked by the value locked in them.
description: Largest first, leaving out centralised exchanges. With chain, tvl is what is locked on that chain alone.
asset_classes: [crypto]
intents: [fundamentals, screening]
keywords: [DeFi, TVL, total value locked, decentralized finance, protocols, lending, DEX, staking, yield farming, deposits, Aave, Uniswap, Lido, Curve, smart contracts, dapps, DefiLlama]
questions: ["Which DeFi protocols hold the most money?", "How much is deposited in Aave?", "What are the biggest apps on Arbitrum?", "Is capital leaving decentralised lending?", "Which DEX has the most value locked?"]
inputs:
  - {name: chain, max: 60, doc: Such as Ethereum.}
  - {name: count, type: integer, default: 100, min: 1, max: 10000}
columns:
  - {name: protocol}
  - {name: category}
  - {name: chain}
  - {name: tvl, type: number, unit: USD, required: true}
  - {name: change_7d, type: number, unit: fraction, doc: Of the protocol on all chains.}
  - {name: market_cap, type: number, unit: USD}
cache: 1h
sources:
  - provider: defillama
    steps:
      - url: https://api.llama.fi/protocols
        map: |
          need([0, "chainTvls"]) as $_ | map(select(.category != "CEX")
            | if $input.chain then (.chainTvls | to_entries[] | select(.key | ascii_downcase == ($input.chain | ascii_downcase))) as $on | .chain = $on.key | .tvl = $on.value end
            | select(.tvl))
          | sort_by(-.tvl)[:$input.count][] | {protocol: .name, category, chain, tvl, change_7d: (.change_7d | percent), market_cap: .mcap}
