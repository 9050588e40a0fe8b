spec_version: "1.0"
name: value
description: Each quarter, hold the three profitable companies with the most earnings for their price.
universe: [AAPL, MSFT, JNJ, KO, XOM, HD]
params:
  holdings: 3
rank:
  # Each figure counts only from the day after it was filed.
  score: fact("eps_diluted") / close
  where: fact("free_cash_flow") > 0
  top: holdings
  rebalance: quarterly
