package app

import (
	"context"
	"slices"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/platform/notify"
	"assay/internal/trading/account"
	"assay/internal/trading/analysis"
	"assay/internal/trading/approval"
	"assay/internal/trading/broker"
	"assay/internal/trading/broker/alpaca"
	"assay/internal/trading/broker/kite"
	"assay/internal/trading/broker/openalgo"
	"assay/internal/trading/deploy"
	"assay/internal/trading/desk"
	"assay/internal/trading/feed"
	"assay/internal/trading/option"
	"assay/internal/trading/order"
	"assay/internal/trading/quote"
)

type tradingParts struct {
	desk        *desk.Desk
	deployments *deploy.Service
}

// Desk returns the path that every order takes.
func (a *App) Desk() *desk.Desk { return a.desk }

// Deployments returns the service that keeps deployments going.
func (a *App) Deployments() *deploy.Service { return a.deployments }

func (a *App) wireTrading(context.Context) error {
	settings, err := notify.ReadSettings(a.settings.Getenv)
	if err != nil {
		return err
	}
	cipher, err := a.signer.Cipher("broker credentials")
	if err != nil {
		return err
	}
	notices := &notify.Service{DB: a.db, Client: a.client, Settings: settings, Now: a.now}
	approvals := &approval.Service{DB: a.db, Notices: notices}
	if a.settings.PublicURL != nil {
		approvals.Origin = a.settings.PublicURL.String()
	}
	a.desk = desk.New(desk.Parts{
		DB: a.db, Client: a.client, Market: a.prices, Providers: feed.Providers{Skills: a.skills, Market: a.prices, Now: a.now},
		Approvals: approvals, Notices: notices, Cipher: cipher, Log: a.log, Now: a.now,
		Vendors: map[string]broker.Vendor{"alpaca": alpaca.Vendor, "kite": kite.Vendor, "openalgo": openalgo.Vendor},
	})
	accounts := account.New(a.desk)
	a.deployments = deploy.New(a.desk, a.backtests)
	a.dispatcher.Sessions.Describe(accounts.Describe)
	a.strategies.PromotedBy(a.deployments.Promotions)
	a.dispatcher.Register(slices.Concat(
		approvals.Verbs(), a.deployments.Verbs(), order.Service{Desk: a.desk}.Verbs(), accounts.Verbs(),
		quote.Service{Desk: a.desk}.Verbs(), option.New(a.desk).Verbs(), analysis.New(a.desk).Verbs(), quote.AboutVerbs(Version),
	)...)
	return nil
}

// workTrading starts the chores of trading. With nothing due, each is one indexed read and no write.
func (a *App) workTrading(ctx context.Context) {
	a.deployments.Working.Store(true)
	a.background.Go(func() {
		select {
		case <-ctx.Done():
		case <-time.After(settleTime):
			if err := a.desk.Start(ctx); err != nil && ctx.Err() == nil {
				a.log.Error("could not reconcile the live accounts", "error", fault.Cause(err))
			}
		}
	})
	a.every(ctx, time.Second, "attend to trading accounts", a.desk.Work)
	a.every(ctx, time.Second, "keep deployments going", a.deployments.Work)
	a.every(ctx, 5*time.Second, "show that deployments are attended", a.deployments.Beat)
	a.every(ctx, time.Second, "deliver a notice", a.desk.Notices.Deliver)
}
