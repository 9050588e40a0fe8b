package account

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"assay/internal/platform/fault"
	"assay/internal/platform/lazy"
	"assay/internal/research/market"
	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// settings are what can be set both when an account is made and later.
type settings struct {
	Limits      ledger.Limits  `json:"limits"`
	FeeBps      *money.Decimal `json:"fee_bps" doc:"Paper. Default 5."`
	SlippageBps *money.Decimal `json:"slippage_bps" doc:"Paper, where there is no bid and ask. Default 5."`
	Credentials broker.Secrets `json:"credentials" doc:"Live. Encrypted at rest, and never shown again."`
	Grant       []string       `json:"grant" max:"1000" doc:"Live. Ids of the keys, users and OAuth grants that may use it."`
}

// unused adds a fault for each of some arguments that is given and has no meaning here.
func unused(faults *fault.List, where string, given map[string]bool) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if given[name] {
			faults.Add(name, "This does not apply to "+where+".", "Leave it out.")
		}
	}
}

// maxCostBps is a cost of a tenth of each trade.
var maxCostBps = money.Int(1000)

// set applies settings to an account, or returns every fault with them and those found before.
func (s *Service) set(a *ledger.Account, in settings, faults fault.List) error {
	setLimits(&a.Limits, in.Limits, &faults)
	if a.Mode() == ledger.Paper {
		unused(&faults, "a paper account", map[string]bool{"credentials": in.Credentials != broker.Secrets{}, "grant": len(in.Grant) > 0})
		for _, c := range []struct {
			name  string
			to    *money.Decimal
			given *money.Decimal
		}{{"fee_bps", &a.Costs.FeeBps, in.FeeBps}, {"slippage_bps", &a.Costs.SlippageBps, in.SlippageBps}} {
			if *c.to = *cmp.Or(c.given, c.to); c.to.Sign() < 0 || c.to.Above(maxCostBps) {
				faults.Add(c.name, c.to.String()+" is out of range.", "Give from 0 to "+maxCostBps.String()+".")
			}
		}
		return faults.Err("invalid_arguments")
	}
	unused(&faults, "a live account", map[string]bool{"fee_bps": in.FeeBps != nil, "slippage_bps": in.SlippageBps != nil})
	if a.Limits.MaxOrderValue == nil {
		faults.Add("limits.max_order_value", "A live account must have this limit.", "Give the most that one order may be worth.")
	}
	if a.Limits.MaxDailyLoss == nil {
		faults.Add("limits.max_daily_loss", "A live account must have this limit.", "Give the loss in a day after which only closing is allowed.")
	}
	for _, id := range in.Grant {
		if id = strings.TrimSpace(id); !credentialID().MatchString(id) {
			faults.Add("grant", "A grant names a credential by its id, never by its secret.", "Give one such as key_…, usr_… or grt_…; `assay keys list` shows them.")
		} else if !slices.Contains(a.Grants, id) {
			a.Grants = append(a.Grants, id)
		}
	}
	if a.Secrets == nil || in.Credentials != (broker.Secrets{}) {
		s.setSecrets(a, in.Credentials, &faults)
	}
	return faults.Err("invalid_arguments")
}

var credentialID = lazy.Regexp(`^(key|usr|grt)_[\w-]{1,60}$`)

// setSecrets replaces those of an account's credentials that are given.
func (s *Service) setSecrets(a *ledger.Account, given broker.Secrets, faults *fault.List) {
	// Credentials that are absent or cannot be decrypted are simply replaced.
	c, _ := s.Connection(a)
	overlay(&c.Secrets, given)
	if c.Proxy != "" && !isURL(c.Proxy, "http", "https", "socks5") {
		faults.Add("credentials.proxy", "This is not an http, https or socks5 URL without a password.", "Give the password as proxy_password.")
	}
	if lacks := s.Vendors[a.Broker].Lacks(c); lacks != "" {
		faults.Add(lacks, "An account at "+a.Broker+" needs this.", "")
	}
	s.Seal(a, c.Secrets)
}

// overlay sets each field of a struct that is not zero in another.
func overlay[T any](onto *T, given T) {
	for field, value := range reflect.ValueOf(given).Fields() {
		if !value.IsZero() {
			reflect.ValueOf(onto).Elem().FieldByIndex(field.Index).Set(value)
		}
	}
}

func limitName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func setLimits(limits *ledger.Limits, given ledger.Limits, faults *fault.List) {
	for field, value := range reflect.ValueOf(given).Fields() {
		if limit, ok := value.Interface().(*money.Decimal); ok && limit != nil && limit.Sign() < 0 {
			faults.Add("limits."+limitName(field), limit.String()+" is below zero.", "Give a limit as a positive amount.")
		}
	}
	if collar := given.PriceCollar; collar != nil && collar.Above(money.One) {
		faults.Add("limits.price_collar", collar.String()+" is more than the whole price.", "Give a fraction: 0.05 is 5%.")
	}
	if len(given.AllowedSymbols) > 0 {
		if given.AllowedSymbols = spellings(given.AllowedSymbols); len(given.AllowedSymbols) == 0 {
			faults.Add("limits.allowed_symbols", "Every symbol is blank.", "Name some, or lift the limit with reset_limits.")
		}
	}
	overlay(limits, given)
}

// spellings returns some symbols as orders have them, sorted and without blanks.
func spellings(symbols []string) (all []string) {
	for _, symbol := range symbols {
		if symbol = market.Symbol(symbol); symbol != "" {
			pair, _ := broker.Pair(symbol)
			all = append(all, symbol, pair)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func resetLimits(a *ledger.Account, names []string) (faults fault.List) {
	var known []string
	for field, usual := range reflect.ValueOf(ledger.DefaultLimits(a.Mode())).Fields() {
		if known = append(known, limitName(field)); slices.Contains(names, limitName(field)) {
			reflect.ValueOf(&a.Limits).Elem().FieldByIndex(field.Index).Set(usual)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			faults.Add("reset_limits", "There is no limit "+fault.Quote(name)+".", fault.Suggest(name, known))
		}
	}
	return faults
}
