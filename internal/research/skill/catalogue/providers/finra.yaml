name: finra
title: FINRA
hosts: [api.finra.org, cdn.finra.org]
rate: 5/s
# A query without rows is answered with 204, and a day without a file with 403.
error: |
  if .status == 204 or (.text | test("<Code>(AccessDenied|NoSuchKey)</Code>")) then {message: "There is nothing for this request.", kind: "missing"}
  else select(.status >= 400) | .json.message end
probe: short.interest
