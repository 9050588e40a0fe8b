package app

import "context"

type tradingParts struct{}

func (a *App) wireTrading(context.Context) error { return nil }

func (a *App) workTrading(context.Context) {}
