package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/trading/account"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
)

func (p *program) accountsCommand() *cobra.Command {
	cmd := p.listAccountsCommand("accounts", "List, create and limit trading accounts")
	cmd.AddCommand(p.listAccountsCommand("list", "List the workspace's accounts"), p.createAccountCommand(), p.configureAccountCommand(),
		p.resumeCommand(), p.loginCommand(), p.incidentsCommand(), p.resolveCommand())
	return cmd
}

func (p *program) listAccountsCommand(use, short string) *cobra.Command {
	var asJSON bool
	return jsonFlag(&cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		return operate(cmd.Context(), p, request{verb: "list_accounts", arguments: object{"limit": everyRow}}, asJSON, func(list account.List) error {
			rows := [][]string{{"ACCOUNT", "NAME", "MODE", "BROKER", "FEED", "STATE", "EQUITY"}}
			for _, a := range list.Accounts {
				rows = append(rows, []string{a.AccountID, a.Name, showMode(a.Mode), a.Broker, cmp.Or(strings.TrimSpace(a.Feed+" "+a.Clock), "-"), string(a.State), showEquity(a)})
			}
			return p.table(rows)
		})
	}}, &asJSON)
}

func showEquity(a account.View) string {
	if a.Equity == nil || a.Mode == ledger.Live && a.SyncedAt == 0 {
		return "-"
	}
	return a.Equity.Round(2).String() + " " + a.Currency
}

func showLimits(limits ledger.Limits) string {
	encoded, _ := json.Marshal(limits) // It holds only numbers and text.
	return strings.NewReplacer(`":`, " ", `"`, "", "{", "", "}", "", ",", ", ").Replace(string(encoded))
}

func (p *program) printAccount(a account.View) error {
	rows := [][]string{{"Account", a.AccountID}, {"Name", a.Name}, {"Mode", showMode(a.Mode)}, {"Broker", a.Broker}, {"Equity", showEquity(a)}, {"Limits", showLimits(a.Limits)}}
	if a.Clock != "" {
		rows = append(rows, []string{"Clock", a.Clock})
	}
	if a.Mode == ledger.Live {
		rows = append(rows, []string{"Real money", fmt.Sprint(!a.Sandbox)}, []string{"Granted to", cmp.Or(strings.Join(a.Grants, ", "), "admins only")})
	}
	return p.table(rows)
}

// accountSettings are the flags that creating and configuring share.
type accountSettings struct {
	limits        map[string]string
	allow, grant  []string
	secrets       bool
	proxy         string
	proxyPassword bool
}

func (s *accountSettings) bind(cmd *cobra.Command) {
	cmd.PreRunE = refuseEmpty("allow")
	flags := cmd.Flags()
	flags.StringToStringVar(&s.limits, "limit", nil, "a limit, such as max_order_value=5000")
	flags.StringSliceVar(&s.allow, "allow", nil, "the only symbols that may be traded")
	flags.StringSliceVar(&s.grant, "grant", nil, "ids of the keys, users or OAuth grants that may use a live account")
	flags.StringVar(&s.proxy, "proxy", "", "a proxy `URL` for a broker that accepts only a registered address")
	flags.BoolVar(&s.proxyPassword, "proxy-password", false, "ask for the proxy's password")
	flags.String("fee-bps", "", "a paper account's fee (default 5)")
	flags.String("slippage-bps", "", "a paper account's slippage (default 5)")
}

// accountArguments adds the settings to a call's. Secrets are asked for, since a flag would stay in the shell's history.
func (p *program) accountArguments(cmd *cobra.Command, s *accountSettings, arguments object, broker string) (_ object, err error) {
	limits, credentials := object{}, object{}
	for name, value := range s.limits {
		if limits[name] = value; strings.TrimSpace(value) == "" {
			return nil, fmt.Errorf("--limit %s has no value; give it one, or leave it out", name)
		}
	}
	if s.allow != nil {
		limits["allowed_symbols"] = s.allow
	}
	asks := []struct {
		wanted      bool
		label, name string
	}{{s.secrets, "API key", "api_key"}, {s.secrets && broker != "openalgo", "API secret", "api_secret"}, {s.proxyPassword, "Proxy password", "proxy_password"}}
	for _, ask := range asks {
		if ask.wanted {
			if credentials[ask.name], err = p.ask(ask.label, true); err != nil {
				return nil, fmt.Errorf("%s: nothing was typed, or piped in on a line of its own", ask.label)
			}
		}
	}
	credentials["proxy"] = s.proxy
	arguments["limits"], arguments["credentials"], arguments["grant"] = limits, credentials, s.grant
	return given(cmd, arguments, "fee-bps", "slippage-bps"), nil
}

func (p *program) createAccountCommand() *cobra.Command {
	var settings accountSettings
	var broker string
	var asJSON bool
	cmd := &cobra.Command{
		Use: "create NAME", Short: "Create a paper account, or one at a broker", Args: cobra.ExactArgs(1),
		Example: "  assay accounts create history --start 2020-01-02\n  assay accounts create main --broker alpaca --limit max_order_value=2000,max_daily_loss=500",
		RunE: func(cmd *cobra.Command, args []string) error {
			broker = strings.ToLower(broker)
			settings.secrets = broker != ledger.PaperBroker
			arguments, err := p.accountArguments(cmd, &settings, object{"name": args[0], "broker": broker}, broker)
			if err != nil {
				return err
			}
			arguments = given(cmd, arguments, "currency", "exchange", "product", "cash", "feed", "start", "feed-account-id", "url", "real-money")
			return operate(cmd.Context(), p, request{verb: "create_account", arguments: arguments, loosens: true}, asJSON, p.printAccount)
		},
	}
	settings.bind(cmd)
	flags := cmd.Flags()
	flags.StringVar(&broker, "broker", ledger.PaperBroker, "paper, alpaca, kite or openalgo; a broker's key and secret are then asked for")
	flags.String("currency", "", "such as USD or INR")
	flags.String("exchange", "", "the exchange of an order that names none")
	flags.String("product", "", "the product of an order that names none (default CNC)")
	flags.String("cash", "", "a paper account's cash (default 100000)")
	flags.String("feed", "", "a paper account's feed: live (the default) or replay")
	flags.String("start", "", "the `DAY` at which a replay's clock starts")
	flags.String("feed-account-id", "", "a live account whose broker gives a paper account its prices")
	flags.String("url", "", "an OpenAlgo host's address")
	flags.Bool("real-money", false, "use Alpaca's live endpoint in place of its paper one")
	return jsonFlag(cmd, &asJSON)
}

func (p *program) configureAccountCommand() *cobra.Command {
	var settings accountSettings
	var reset, revoke []string
	var asJSON bool
	cmd := &cobra.Command{
		Use: "configure ACCOUNT", Short: "Set an account's limits, or grant and revoke credentials", Args: cobra.ExactArgs(1),
		Example: "  assay accounts configure paper --limit max_order_value=10000 --allow SPY,QQQ",
		RunE: func(cmd *cobra.Command, args []string) error {
			arguments, err := p.accountArguments(cmd, &settings, object{"account_id": args[0], "reset_limits": reset, "revoke": revoke}, "")
			if err != nil {
				return err
			}
			return operate(cmd.Context(), p, request{verb: "configure_account", arguments: arguments, loosens: true}, asJSON, p.printAccount)
		},
	}
	settings.bind(cmd)
	cmd.Flags().StringSliceVar(&reset, "reset", nil, "limits to put back to their defaults")
	cmd.Flags().StringSliceVar(&revoke, "revoke", nil, "ids whose grants end")
	cmd.Flags().BoolVar(&settings.secrets, "credentials", false, "ask for a new API key and secret; OpenAlgo ignores the secret")
	return jsonFlag(cmd, &asJSON)
}

func (p *program) loginCommand() *cobra.Command {
	return &cobra.Command{
		Use: "login ACCOUNT", Short: "Sign in to Kite for the day", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			arguments := object{"account_id": args[0]}
			r := request{verb: "broker_login", arguments: arguments}
			err := operate(cmd.Context(), p, r, false, func(login account.Login) (err error) {
				fmt.Fprintf(p.out, "Sign in at %s\n", login.LoginURL)
				if arguments["token"], err = p.ask("The address that it sends you to", false); err != nil {
					return fmt.Errorf("nothing was typed, so the account is not signed in")
				}
				return nil
			})
			if err != nil {
				return err
			}
			return operate(cmd.Context(), p, r, false, func(account.Login) error { return p.table([][]string{{"Signed in until 6:00 tomorrow, India time."}}) })
		},
	}
}

func (p *program) incidentsCommand() *cobra.Command {
	var asJSON bool
	return jsonFlag(&cobra.Command{
		Use: "incidents", Short: "List what reconciliation has found and nobody has resolved", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return operate(cmd.Context(), p, request{verb: "list_incidents", arguments: object{"limit": everyRow}}, asJSON, func(list account.Incidents) error {
				return p.printIncidents(list.Incidents...)
			})
		},
	}, &asJSON)
}

func (p *program) printIncidents(incidents ...desk.Incident) error {
	rows := [][]string{{"INCIDENT", "FOUND", "RESOLVED", "KIND", "WHAT"}}
	for _, i := range incidents {
		rows = append(rows, []string{i.ID, showTime(i.CreatedAt), showTime(i.ResolvedAt), i.Kind, i.Message})
	}
	return p.table(rows)
}

func (p *program) resolveCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{Use: "resolve INCIDENT", Short: "Mark an incident as seen, or say what became of an unknown order", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r := request{verb: "resolve_incident", arguments: given(cmd, object{"incident_id": args[0]}, "broker-order-id", "not-working", "note"), loosens: true}
			return operate(cmd.Context(), p, r, asJSON, func(i desk.Incident) error { return p.printIncidents(i) })
		},
	}
	cmd.Flags().String("broker-order-id", "", "the unknown order's id at the broker")
	cmd.Flags().Bool("not-working", false, "the unknown order was never placed, or has ended")
	cmd.Flags().String("note", "", "what was found")
	return jsonFlag(cmd, &asJSON)
}
