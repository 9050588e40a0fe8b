name: nasdaq
title: Nasdaq
hosts: [api.nasdaq.com]
rate: 2/s
headers:
  User-Agent: Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36
  Accept: application/json
# An error comes under the status 200, with its own code in the body.
error: |
  .json.status | objects | select(.rCode != 200)
  | ([.bCodeMessage[]?.errorMessage] | join(" ") | text) // .developerMessage // "code \(.rCode)"
  | {message: ., kind: (if test("not exist|not found|no record"; "i") then "missing" else null end)}
probe: market.daily_bars
