package market

import (
	"cmp"
	"context"

	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

// firstCoinDay is before any exchange's first candle.
const firstCoinDay = "2011-01-01"

// download returns the series that is to take the place of before, which is zero if there is none.
//
// It asks without the call's as_of, since the series serves every session and is cut when read.
// Daily bars are fetched whole, so a new split or dividend restates all of them.
func (s *Service) download(ctx context.Context, call *verb.Call, k key, before Ref, want Want) (version, origin, error) {
	was, provider := before.origin(), want.Provider
	if was.Chosen {
		provider = cmp.Or(provider, before.Source)
	}
	skill, o := skillFor(k, provider), origin{At: call.Now, Chosen: provider != ""}
	ask := func(start, end verb.Day) (*Fetched, error) {
		return s.ask(ctx, call, skill, k, Want{Start: start, End: end, Provider: provider})
	}

	var got *Fetched
	var err error
	switches := before.Hash == "" || provider != "" && provider != before.Source
	whole := !k.interval.Intraday()
	if skill == dailySkill {
		got, err = ask("", "")
	} else if whole {
		got, err = ask(firstCoinDay, "")
		// Only Kraken may be within reach, and its latest bars may be all that is wanted.
		whole = err == nil || !switches && was.From == ""
	}
	if !whole {
		if end := want.End.Earlier(call.AsOf); k.interval.Intraday() && end < verb.DayOf(call.Now.UTC()).Add(-1) {
			o.To = end
		}
		got, err = ask(want.Start, o.To)
	}
	if err != nil {
		return version{}, o, err
	}
	next, notes, err := got.version(k)
	if err != nil {
		return next, o, err
	}
	if o.Notes = notes; !whole {
		o.From = cmp.Or(want.Start, dayOf(next.First).Add(1))
		if !k.interval.Intraday() {
			o.Notes = append(o.Notes, "The whole history could not be fetched, so only part is stored; an earlier start tries again.")
		}
	}
	switch {
	case switches:
	case got.LacksDividends && next.Source != before.Source:
		return next, o, fault.Unavailable("provider_unavailable", "%s", got.fellBack()+" It lacks dividends, so it does not replace "+before.Source+".")
	case whole && next.Last < before.Last:
		return next, o, fault.Unavailable("provider_reply_unreadable", "%s sent bars that end before the stored ones; try again later.", next.Source)
	case !whole && next.Source == before.Source:
		return s.join(ctx, call, before, next, o)
	}
	return next, o, nil
}
