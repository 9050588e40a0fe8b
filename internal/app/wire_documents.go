package app

type documentParts struct{}

func (a *App) wireDocuments() {}

func (a *App) closeDocuments() {}
