name: yahoo
title: Yahoo Finance
hosts: [query1.finance.yahoo.com, query2.finance.yahoo.com, fc.yahoo.com]
# Yahoo publishes no limit, and answers 429 to a client that does not look like a browser.
rate: 2/s
headers:
  User-Agent: Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36
handshake: {cookie_url: "https://fc.yahoo.com/", token_url: "https://query2.finance.yahoo.com/v1/test/getcrumb", query: crumb}
error: |
  first(.json[]? | .error? | objects)
  | {message: (.description // .code), kind: {"Not Found": "missing", "Unauthorized": "denied"}[.code]}
probe: market.corporate_actions
