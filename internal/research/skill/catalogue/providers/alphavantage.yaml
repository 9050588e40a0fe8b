name: alphavantage
title: Alpha Vantage
hosts: [www.alphavantage.co]
rate: 25/d
key:
  query: apikey
  hint: A key is free at https://www.alphavantage.co/support/#api-key.
# Every error comes under the status 200.
error: |
  .json | objects | (.["Error Message"] // .Note // .Information) | strings
  | {message: ., kind: (if test("call frequency|rate limit|per day") then "limited" elif test("premium|apikey|API key") then "denied"
      elif test("Invalid API call") then "missing" else null end)}
probe: company.earnings_surprises
