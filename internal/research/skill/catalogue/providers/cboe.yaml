name: cboe
title: Cboe
hosts: [cdn.cboe.com, www.cboe.com]
rate: 2/s
# Its file store answers 403 for a symbol that it does not have.
error: |
  select(.status == 403 and (.text | contains("<Code>AccessDenied"))) | {message: "no such file", kind: "missing"}
probe: options.vix
