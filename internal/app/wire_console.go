package app

import "context"

type consoleParts struct{}

func (a *App) wireConsole(context.Context) error { return nil }

func (a *App) workConsole(context.Context) {}
