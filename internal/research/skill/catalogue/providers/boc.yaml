name: boc
title: Bank of Canada
hosts: [www.bankofcanada.ca]
rate: 5/s
error: select(.status >= 400) | .json.message
probe: fx.rates
