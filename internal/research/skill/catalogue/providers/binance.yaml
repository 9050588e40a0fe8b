name: binance
title: Binance
hosts: [api.binance.com]
rate: 10/s
error: |
  .json | objects | select(.msg) | {message: .msg, kind: (if .code == -1121 then "missing" elif .code == -1003 then "limited" else null end)}
probe: crypto.bars
