name: worldbank
title: World Bank
hosts: [api.worldbank.org]
rate: 5/s
error: |
  .json[0].message[0] | values | {message: "\(.key): \(.value)", kind: (if .id | IN("120", "175") then "missing" else null end)}
probe: macro.country_indicator
