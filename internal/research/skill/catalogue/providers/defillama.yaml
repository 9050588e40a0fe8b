name: defillama
title: DefiLlama
hosts: [api.llama.fi]
rate: 2/s
probe: crypto.defi_tvl
