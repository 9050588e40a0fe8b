name: kraken
title: Kraken
hosts: [api.kraken.com]
rate: 1/s
# An error comes under the status 200. An entry that begins with W is only a warning.
error: |
  first(.json.error[]? | select(startswith("E")))
  | {message: ., kind: (if test("Unknown asset") then "missing" elif test("Too many|Rate limit|Throttled") then "limited"
      elif startswith("EService") then "down" else null end)}
probe: crypto.bars
