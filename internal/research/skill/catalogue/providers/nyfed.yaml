name: nyfed
title: New York Fed
hosts: [markets.newyorkfed.org]
rate: 5/s
probe: rates.overnight
