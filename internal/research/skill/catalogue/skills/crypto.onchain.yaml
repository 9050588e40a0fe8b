id: crypto.onchain
summary: Daily activity of the Bitcoin network, such as transactions, addresses, hash rate and fees.
description: meta has the measure's name and unit.
asset_classes: [crypto]
intents: [fundamentals]
keywords: [on-chain, onchain, blockchain, bitcoin network, transactions per day, active addresses, hash rate, hashrate, mining, difficulty, miners revenue, network fees, usage, adoption, congestion]
questions: ["How many bitcoin transactions happen each day?", "Is mining power growing?", "Are more people using the network?", "How much do miners earn?", "How busy is the blockchain?"]
inputs:
  - {name: measure, enum: [n-transactions, n-unique-addresses, hash-rate, difficulty, miners-revenue, transaction-fees-usd], default: n-transactions}
  - {name: start, type: date}
  - {name: end, type: date}
columns:
  - {name: date, type: date}
  - {name: value, type: number, unit: meta.unit, required: true}
cache: 6h
as_of: {column: date, lag_days: 1}
sources:
  - provider: blockchaininfo
    steps:
      - url: https://api.blockchain.info/charts/{{ .measure }}
        query: {timespan: all, sampled: "false", format: json}
        map: |
          meta({name, unit}), (need("values")[] | {date: (.x | day), value: .y} | select(.date >= $input.start and .date <= ($input.end // $today)))
