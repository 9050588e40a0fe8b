name: finnhub
title: Finnhub
hosts: [finnhub.io]
rate: 60/m
key: {query: token, hint: "A key is free at https://finnhub.io/register."}
error: .json.error?
probe: company.peers
