package account

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/lazy"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// MaxAccounts bounds a workspace's accounts.
const MaxAccounts = 500

func (s *Service) adminVerbs() []verb.Verb {
	return []verb.Verb{
		verb.New(verb.Spec{
			Name: "create_account", Title: "Create a trading account", Permission: access.Administer, Writes: true, KeepsBodies: true,
			Summary: "Create a paper account, on a live or a replay feed, or an account at a live broker. A live one needs max_order_value and max_daily_loss, " +
				"and only admins reach it until configure_account grants it.",
		}, s.create),
		verb.New(verb.Spec{
			Name: "configure_account", Title: "Configure a trading account", Permission: access.Administer, Writes: true, Idempotent: true, KeepsBodies: true,
			Summary: "Set an account's limits, costs or broker credentials, or grant and revoke credentials. What is left out stays as it is.",
		}, s.configure),
	}
}

type createInput struct {
	Name     string         `json:"name" required:"true" min:"1" max:"60"`
	Broker   string         `json:"broker" enum:"paper,alpaca,kite,openalgo" default:"paper"`
	Currency string         `json:"currency" pattern:"^[A-Za-z]{3,4}$" doc:"Default: the broker's, or USD."`
	Exchange string         `json:"exchange" max:"20" doc:"Of an order that names none. Default: US for USD, NSE for INR."`
	Product  string         `json:"product" enum:"CNC,MIS,NRML" doc:"Of an order that names none. Default CNC."`
	Cash     *money.Decimal `json:"cash" doc:"Paper. Default 100000."`
	Feed     string         `json:"feed" enum:"live,replay" doc:"Paper. Default live."`
	Start    verb.Day       `json:"start" doc:"A replay's clock starts at this day's close, or before its open if all stored bars are intraday. Default: the first day of the stored bars."`
	// FeedAccountID lets a paper account trade what only a broker quotes.
	FeedAccountID string `json:"feed_account_id" max:"200" doc:"Paper. A live account whose broker gives the prices, in place of the providers."`
	URL           string `json:"url" max:"500" doc:"An OpenAlgo host's address, or one in place of a broker's own."`
	RealMoney     bool   `json:"real_money" doc:"Alpaca. Its paper endpoint is used unless this is true."`
	settings
}

var plainName = lazy.Regexp(`^[\pL\pN][\pL\pN ._-]*$`)

func (s *Service) create(ctx context.Context, call *verb.Call, in createInput) (View, error) {
	first, err := ledger.First(ctx, s.DB, call)
	if err != nil {
		return View{}, err
	}
	a, faults := ledger.NewPaper(call.Org, first.Workspace, strings.TrimSpace(in.Name)), fault.List{}
	if !plainName().MatchString(a.Name) || strings.HasPrefix(a.Name, "acc_") {
		faults.Add("name", fault.Quote(in.Name)+" is not a name.", "Use letters, digits, spaces, dots, hyphens and underscores.")
	}
	if in.Broker == ledger.PaperBroker {
		err = s.describePaper(ctx, call, a, in, &faults)
	} else {
		s.describeLive(a, in, &faults)
	}
	if err != nil {
		return View{}, err
	}
	a.Product = cmp.Or(in.Product, a.Product)
	if a.Exchange = cmp.Or(broker.ExchangeNamed(in.Exchange), a.Exchange); !slices.Contains(broker.Exchanges, a.Exchange) {
		faults.Add("exchange", fault.Quote(in.Exchange)+" is not an exchange.", fault.Suggest(a.Exchange, broker.Exchanges))
	}
	if err := s.set(a, in.settings, faults); err != nil {
		return View{}, err
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (View, error) {
		count, err := store.Get[int](ctx, tx, `SELECT COUNT(*) FROM accounts WHERE workspace_id = $1`, call.Workspace)
		if err != nil {
			return View{}, err
		} else if count >= MaxAccounts {
			return View{}, fault.Conflict("too_many_accounts", "This workspace has %d accounts, which is the limit; use another workspace.", count)
		}
		added, err := ledger.Insert(ctx, tx, a, call.Now)
		if err == nil && !added {
			err = fault.Conflict("account_exists", "There is an account named %s already; choose another name.", fault.Quote(a.Name)).At("name")
		}
		a.OrgSwitch = first.OrgSwitch
		return show(call, a), err
	})
}

func (s *Service) describePaper(ctx context.Context, call *verb.Call, a *ledger.Account, in createInput, faults *fault.List) error {
	unused(faults, "a paper account", map[string]bool{"url": in.URL != "", "real_money": in.RealMoney})
	if in.Start != "" {
		a.Feed = ledger.ReplayFeed
	}
	if a.Feed = cmp.Or(in.Feed, a.Feed); in.Cash != nil {
		a.Deposit = *in.Cash
	}
	if a.Deposit.Sign() <= 0 {
		faults.Add("cash", "An account needs some cash.", "Give an amount above 0.")
	}
	unused(faults, "a "+a.Feed+" feed", map[string]bool{"start": in.Start != "" && !a.Replays(), "feed_account_id": in.FeedAccountID != "" && a.Replays()})
	a.Currency = cmp.Or(strings.ToUpper(in.Currency), a.Currency)
	a.Exchange = cmp.Or(map[string]string{"USD": broker.US, "INR": "NSE"}[a.Currency], broker.Elsewhere)
	if in.FeedAccountID != "" {
		source, err := ledger.Find(ctx, s.DB, call, in.FeedAccountID)
		if err != nil {
			return err
		}
		if source.Mode() != ledger.Live || in.Currency != "" && a.Currency != source.Currency {
			faults.Add("feed_account_id", "A feed comes from a live account in the same currency.", "Name one, or leave it out for the providers' prices.")
		}
		a.FeedAccount, a.Currency, a.Exchange = source.ID, source.Currency, source.Exchange
	}
	if !a.Replays() {
		return nil
	}
	const searched = 10_000
	refs, err := s.Market.Current(ctx, call.Workspace, nil, searched)
	start, intraday := in.Start, len(refs) > 0
	for _, ref := range refs {
		if intraday = intraday && ref.Interval.Intraday(); in.Start == "" {
			start = start.Earlier(verb.Day(ref.First[:len(time.DateOnly)]))
		}
	}
	if start == "" {
		faults.Add("start", "No bars are stored to say where a replay should start.", "Give a start, or import prices first.")
	}
	// Either way, a deployment's first signal is at the first close of that day, as a backtest's is.
	if a.Clock = start.Start().Unix() - 1; !intraday {
		a.Clock += series.DaySeconds
	}
	a.Target = a.Clock
	return err
}

func (s *Service) describeLive(a *ledger.Account, in createInput, faults *fault.List) {
	vendor := s.Vendors[in.Broker]
	unused(faults, "a live account", map[string]bool{
		"cash": in.Cash != nil, "feed": in.Feed != "", "start": in.Start != "", "feed_account_id": in.FeedAccountID != "",
	})
	a.Profile = ledger.Profile{
		Broker: in.Broker, Currency: cmp.Or(strings.ToUpper(in.Currency), vendor.Currency), Exchange: vendor.Exchange, Product: broker.Delivery,
		URL: strings.TrimRight(strings.TrimSpace(in.URL), "/"), Sandbox: vendor.HasSandbox && !in.RealMoney, Limits: ledger.DefaultLimits(ledger.Live),
	}
	if a.Currency != vendor.Currency {
		faults.Add("currency", "Accounts at "+in.Broker+" are in "+vendor.Currency+".", "Leave it out.")
	}
	if a.URL != "" && !isURL(a.URL, "http", "https") {
		faults.Add("url", "This is not an http or https URL without a password.", "Write one such as https://algo.example.com.")
	}
	a.DueAt = 1
}

func isURL(text string, schemes ...string) bool {
	u, err := url.Parse(text)
	if err != nil {
		return false
	}
	_, hasPassword := u.User.Password()
	return u.Host != "" && slices.Contains(schemes, u.Scheme) && !hasPassword && u.RawQuery == ""
}

type configureInput struct {
	desk.Choice
	settings
	ResetLimits []string `json:"reset_limits" max:"20" doc:"Names of limits to put back to their defaults, which for most is none."`
	Revoke      []string `json:"revoke" max:"1000" doc:"Ids whose grants end. What they have waiting for approval ends too."`
}

func (s *Service) configure(ctx context.Context, call *verb.Call, in configureInput) (out View, err error) {
	a, err := ledger.Find(ctx, s.DB, call, in.AccountID)
	if err != nil {
		return out, err
	}
	return desk.Commit(ctx, s.Desk, call, a, nil, func(sitting *desk.Sitting) ([]*ledger.Order, error) {
		a = sitting.Account
		if err := s.set(a, in.settings, resetLimits(a, in.ResetLimits)); err != nil {
			return nil, err
		}
		for _, id := range in.Revoke {
			a.Grants = slices.DeleteFunc(a.Grants, func(granted string) bool { return granted == strings.TrimSpace(id) })
			if err := sitting.Withdraw(ctx, strings.TrimSpace(id)); err != nil {
				return nil, err
			}
		}
		return nil, sitting.SaveProfile(ctx)
	}, func([]*ledger.Order) View { return show(call, a) })
}
