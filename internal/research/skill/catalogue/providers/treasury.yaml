name: treasury
title: US Treasury
hosts: [home.treasury.gov, api.fiscaldata.treasury.gov]
rate: 5/s
error: .json | select(.error) | .message // .error
probe: rates.yield_curve
