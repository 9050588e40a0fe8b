spec_version: "1.0"
name: momentum
description: Buy a breakout to a new high while the year's trend is up, and let a trailing stop end it.
universe: [AAPL]
params:
  breakout: 55
  trend: 252
signals:
  # highest includes the current bar, so the level to beat is the one before it.
  enter_long: close > lag(highest(high, breakout), 1) and roc(close, trend) > 0
  exit_long: roc(close, trend) < 0
  trailing_stop: 0.15
