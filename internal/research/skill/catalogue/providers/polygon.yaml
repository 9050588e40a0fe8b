name: polygon
title: Polygon
hosts: [api.polygon.io, api.massive.com]
rate: 5/m
key:
  query: apiKey
  hint: A key is free at https://polygon.io/dashboard/keys.
error: |
  .json | objects | select(.status | IN("ERROR", "NOT_AUTHORIZED", "NOT_FOUND"))
  | {message: (.error // .message // .status), kind: {"NOT_AUTHORIZED": "denied", "NOT_FOUND": "missing"}[.status]}
probe: market.holidays
