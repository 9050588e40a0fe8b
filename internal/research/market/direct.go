package market

import (
	"context"

	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

// Provider returns the provider that can bring a series up to date, or "" if its source is none.
func (r Ref) Provider() string {
	if skillFor(key{r.Symbol, r.Interval}, r.Source) == "" {
		return ""
	}
	return r.Source
}

// Current returns the series that symbols now stand for, without pinning them. Without symbols it returns
// the workspace's first series, up to a limit.
func (s *Service) Current(ctx context.Context, workspace string, symbols []string, limit int) ([]Ref, error) {
	if len(symbols) == 0 {
		return queryRefs(ctx, s.db, `TRUE ORDER BY symbol, bar_interval LIMIT $2`, workspace, limit)
	}
	stored, err := selectRefs(ctx, s.db, workspace, symbols)
	bySymbol := map[string]map[key]Ref{}
	for k, ref := range stored {
		if bySymbol[k.symbol] == nil {
			bySymbol[k.symbol] = map[key]Ref{}
		}
		bySymbol[k.symbol][k] = ref
	}
	var refs []Ref
	for _, symbol := range symbols {
		if own := bySymbol[symbol]; own != nil {
			refs = append(refs, own[key{symbol, usualInterval(own)}])
		}
	}
	return refs, err
}

// Download returns a provider's bars in the form in which they would be stored. It reads and
// stores nothing in the workspace, so no import can change what it gives.
func (s *Service) Download(ctx context.Context, call *verb.Call, symbol string, want Want) (*series.Series, error) {
	k := key{symbol, want.Interval}
	skill := skillFor(k, want.Provider)
	switch {
	case s.fetcher == nil:
		return nil, fault.Unavailable("offline", "ASSAY_OFFLINE forbids fetching bars. Use a replay account, or unset it.")
	case skill == "":
		return nil, fault.Invalid("not_supported", "No provider gives %s bars of %s.", want.Interval, fault.Quote(symbol))
	case skill == cryptoSkill && want.Start == "" && !want.Interval.Intraday():
		want.Start = firstCoinDay
	}
	got, err := s.ask(ctx, call, skill, k, want)
	if err != nil {
		return nil, err
	}
	next, _, err := got.version(k)
	return next.bars, err
}

// ask runs a skill that gives bars. It leaves out the call's as_of.
func (s *Service) ask(ctx context.Context, call *verb.Call, skill string, k key, want Want) (*Fetched, error) {
	input := map[string]string{"symbol": k.symbol}
	for name, value := range map[string]verb.Day{"start": want.Start, "end": want.End} {
		if value != "" {
			input[name] = string(value)
		}
	}
	if skill != dailySkill {
		input["interval"] = string(k.interval)
	}
	if want.Provider != "" && len(offers[skill].providers) > 1 {
		input["provider"] = want.Provider
	}
	return s.fetcher(ctx, &verb.Call{Caller: call.Caller, Org: call.Org, Workspace: call.Workspace, Now: call.Now}, skill, input)
}
