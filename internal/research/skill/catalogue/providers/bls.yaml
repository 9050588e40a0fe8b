name: bls
title: Bureau of Labor Statistics
hosts: [api.bls.gov]
rate: 25/d
key:
  body: registrationkey
  optional: true
  hint: A free key from https://data.bls.gov/registrationEngine/ allows 500 requests a day; set ASSAY_PROVIDER_BLS_RATE to match.
# Failures come with the status 200, and an unknown series even as REQUEST_SUCCEEDED.
error: |
  .json | objects | (.message | list | join(" ")) as $message
  | if $message | test("Series does not exist|Invalid Series") then {message: $message, kind: "missing"}
    elif .status == "REQUEST_SUCCEEDED" then empty
    else {message: $message, kind: ($message | if test("threshold") then "limited" elif test("key"; "i") then "denied" else null end)} end
probe: macro.labor_prices
