name: coingecko
title: CoinGecko
hosts: [api.coingecko.com]
rate: 30/m
key: {header: x-cg-demo-api-key, optional: true, hint: "A demo key is free at https://www.coingecko.com/en/api."}
error: .json | objects | .status.error_message // .error
probe: crypto.global
