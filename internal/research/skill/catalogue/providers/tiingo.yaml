name: tiingo
title: Tiingo
hosts: [api.tiingo.com]
rate: 50/h
key:
  header: Authorization
  prefix: "Token "
  hint: A key is free at https://www.tiingo.com/account/api/token.
error: |
  (.json.detail? // (.text | select(startswith("Error"))))
  | {message: ., kind: (if test("not found"; "i") then "missing" elif test("allocation|limit"; "i") then "limited" elif test("token"; "i") then "denied" else null end)}
probe: market.daily_bars
