name: fred
title: FRED
hosts: [api.stlouisfed.org]
rate: 120/m
key:
  query: api_key
  hint: A key is free at https://fredaccount.stlouisfed.org/apikeys.
# An error is XML when the request's own file_type was not understood.
error: |
  (.json.error_message? // (select(.status >= 400) | .text | fromxml | .error["@message"]))
  | select(.)
  | {message: ., kind: (if test("api_key") then "denied" elif test("does not exist") then "missing" else null end)}
probe: macro.series
