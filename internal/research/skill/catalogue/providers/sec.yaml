name: sec
title: SEC EDGAR
hosts: [www.sec.gov, data.sec.gov, efts.sec.gov]
rate: 10/s
key:
  header: User-Agent
  prefix: "Assay "
  optional: true
  hint: It is your e-mail address, by which the SEC asks every automated caller to be reachable.
# The status 403 stands for a missing file, for throttling and for a caller without a contact address alike.
error: |
  select(.json == null) | .text
  | if contains("<title>SEC.gov | Request Rate Threshold Exceeded") then {message: "Request Rate Threshold Exceeded", kind: "limited"}
    elif test("<title>[^<]*Undeclared Automated Tool") then {message: "Undeclared Automated Tool", kind: "denied"}
    elif test("<Code>(AccessDenied|NoSuchKey)</Code>") then {message: "There is no such file.", kind: "missing"}
    else empty end
probe: sec.company_lookup
