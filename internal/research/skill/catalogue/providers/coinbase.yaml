name: coinbase
title: Coinbase
hosts: [api.exchange.coinbase.com]
rate: 10/s
error: .json | objects | .message | strings
probe: crypto.bars
