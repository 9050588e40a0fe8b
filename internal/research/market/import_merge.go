package market

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/market/pricefile"
)

// change is what an import does to one series.
type change struct {
	key
	pieces  []*piece
	actions []series.Action

	// given describes the pieces together.
	given Ref
	// before is the stored series that after and data were worked out from, and is zero if there was none.
	before, after Ref
	data          []byte
	outcome       string
	// hidden counts the bars of an extended series that as_of hides.
	hidden int
}

// size returns the bytes that the change brings.
func (c *change) size() (total int64) {
	for _, p := range c.pieces {
		total += int64(len(p.data))
	}
	return total
}

// version is a series with its description.
type version struct {
	Ref
	bars *series.Series
}

// checkIntervals refuses a bar or two that are daily only for want of more, where
// they may well continue a series stored at another interval. Taken as daily,
// they would become the symbol's default series.
func (j *job) checkIntervals(stored map[key]Ref) error {
	other := map[string]series.Interval{}
	for k := range stored {
		other[k.symbol] = max(other[k.symbol], k.interval)
	}
	for _, c := range j.changes {
		_, known := stored[c.key]
		if known || j.options.Interval != "" || c.interval != series.Daily || other[c.symbol] == "" || len(c.pieces) != 1 {
			continue
		}
		p := c.pieces[0]
		timed := len(p.first.Date) > len(time.DateOnly)
		if p.ref.Count <= 2 && (!other[c.symbol].Intraday() || (timed && p.ref.Count == 1)) {
			return fault.Invalid("interval_required", "The file has too few bars to show their interval, and %s is stored at %s. "+
				"Set interval (--interval) to that, or to 1d.", c.symbol, other[c.symbol]).At("interval")
		}
	}
	return nil
}

// plan works out what a series becomes, given what is stored.
func (j *job) plan(ctx context.Context, c *change, before Ref) error {
	c.before, c.hidden = before, 0
	extends := before.Hash != "" && (!j.replace || len(c.pieces) == 0)
	if len(c.pieces) == 1 && len(c.actions) == 0 && !extends {
		c.given, c.after, c.data = c.pieces[0].ref, c.pieces[0].ref, c.pieces[0].data
		return nil
	}
	next, err := j.joinPieces(c.pieces)
	if err != nil {
		return err
	}
	c.given = next.Ref
	if extends {
		if next, err = j.extend(ctx, before, next); err != nil {
			return err
		}
	}
	if next.bars == nil {
		return fault.Conflict(series.ConflictCode, "%s was deleted while its actions were being added; import its prices again.", c.symbol)
	}
	// Whether a later action fits would tell of the prices that as_of hides.
	if i := slices.IndexFunc(c.actions, func(a series.Action) bool { return j.call.AsOf.Hides(verb.Day(a.Date())) }); i >= 0 &&
		extends && j.call.AsOf.Hides(dayOf(before.Last)) {
		return fault.Invalid("invalid_actions", "%s: the %s on %s is after %s, the as_of in force; add it in a session without one.",
			c.symbol, c.actions[i].Type, c.actions[i].Date(), j.call.AsOf).At("actions")
	}
	if len(c.actions) > 0 {
		if j.replace && len(c.pieces) == 0 && next.Adjustment == series.FromActions {
			next.bars.Actions = nil
		}
		if next.bars, err = next.bars.WithActions(c.actions); fault.Code(err) == series.ConflictCode {
			return j.conflict(before, err)
		} else if err != nil {
			return fault.From(pricefile.Within(c.symbol, j.withoutHidden(before, err))).At("actions")
		}
	}
	if extends && j.call.AsOf != "" {
		c.hidden = next.bars.Len() - next.bars.KnownBy(j.call.AsOf.Start().Unix())
	}
	c.after, c.data = describe(next.Ref, next.bars), next.bars.Encode()
	return nil
}

// joinPieces joins the files of one series in halves, so that a thousand daily files cost little more than one long one.
func (j *job) joinPieces(pieces []*piece) (version, error) {
	switch len(pieces) {
	case 0:
		return version{}, nil
	case 1:
		bars, err := j.decoder.Decode(pieces[0].data, series.AllColumns)
		return version{pieces[0].ref, bars}, err
	}
	half := len(pieces) / 2
	first, err := j.joinPieces(pieces[:half])
	if err != nil {
		return first, err
	}
	second, err := j.joinPieces(pieces[half:])
	if err != nil {
		return second, err
	}
	joined, err := first.extend(second)
	if fault.Code(err) == series.ConflictCode {
		names := make([]string, len(pieces))
		for i, p := range pieces {
			names[i] = p.file
		}
		err = fault.Conflict(series.ConflictCode, "The files of %s (%s) disagree: %s. Correct one, or import them under different symbols.",
			first.Symbol, fault.Some(names, 10), err)
	}
	return joined, err
}

// extend adds the given bars, if there are any, to the stored ones.
func (j *job) extend(ctx context.Context, before Ref, given version) (version, error) {
	bars, err := j.stored(ctx, j.call.Org, before.Hash, series.AllColumns)
	if err != nil || given.bars == nil {
		return version{before, bars}, err
	}
	joined, err := version{before, bars}.extend(given)
	if fault.Code(err) == series.ConflictCode {
		return joined, j.conflict(before, err)
	}
	return joined, j.withoutHidden(before, err)
}

// withoutHidden replaces a refusal of actions that may quote a stored price or action which as_of hides.
func (j *job) withoutHidden(stored Ref, err error) error {
	if fault.Code(err) != "invalid_actions" || !j.call.AsOf.Hides(dayOf(stored.Last)) {
		return err
	}
	return fault.Invalid("invalid_actions", "The actions do not fit the prices; check their dates, amounts and currency.")
}

// conflict refuses an import that contradicts what is stored. The cause is a clause.
func (j *job) conflict(stored Ref, cause error) error {
	detail := fmt.Sprintf(" (%d bars, %s to %s): %s", stored.Count, stored.First, stored.Last, cause)
	if j.call.AsOf.Hides(dayOf(stored.Last)) {
		// The cause may quote a price that the caller must not see yet.
		detail = ""
	}
	return fault.Conflict(series.ConflictCode, "The import does not fit the stored %s series of %s%s. "+
		"Set replace (--replace) to store it instead, or use another symbol.", stored.Interval, stored.Symbol, detail).At("replace")
}

func (v version) extend(more version) (version, error) {
	code := cmp.Or(v.Currency, more.Currency)
	switch {
	case v.Source != more.Source:
		return v, fault.Conflict(series.ConflictCode, "the source is %s, and was %s", fault.Quote(more.Source), fault.Quote(v.Source))
	case more.Currency != "" && more.Currency != code:
		return v, fault.Conflict(series.ConflictCode, "the currency is %s, and was %s", more.Currency, code)
	case v.Currency != more.Currency && pricefile.OftenInHundredths(code):
		return v, fault.Conflict(series.ConflictCode, "one is in %s and the other may be in its hundredths (see currency)", code)
	}
	bars, err := v.bars.Extend(more.bars)
	if err != nil {
		return v, err
	}
	v.Currency = code
	return version{describe(v.Ref, bars), bars}, nil
}
