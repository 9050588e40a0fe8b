name: github
title: GitHub
hosts: [raw.githubusercontent.com]
rate: 1/s
probe: market.index_members
