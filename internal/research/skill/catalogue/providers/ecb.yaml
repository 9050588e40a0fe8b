name: ecb
title: European Central Bank
hosts: [data-api.ecb.europa.eu]
rate: 5/s
probe: fx.rates
