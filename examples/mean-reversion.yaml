spec_version: "1.0"
name: mean-reversion
description: Buy a short, sharp dip in a rising market, and sell the bounce or give up after ten days.
universe: [SPY]
params:
  oversold: 15
signals:
  enter_long: rsi(close, 2) < oversold and close > sma(close, 200)
  exit_long: close > sma(close, 5)
  max_bars: 10
risk:
  max_drawdown: 0.25
