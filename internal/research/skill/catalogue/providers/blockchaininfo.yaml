name: blockchaininfo
title: Blockchain.com
hosts: [api.blockchain.info]
rate: 1/s
error: .json | objects | select(.status != "ok") | .error // .message
probe: crypto.onchain
