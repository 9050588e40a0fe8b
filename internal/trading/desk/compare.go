package desk

import (
	"context"
	"slices"

	"assay/internal/engine/series"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// coinFee is the largest share of a position in a coin that may have gone in fees.
var coinFee = money.New(3, -3)

// compare takes on the broker's quantity of a position, where it differs, as the account's own. That pauses each deployment that holds the instrument.
func (s *Sitting) compare(ctx context.Context, st *statement, theirs broker.Position, first bool) error {
	slot := ledger.Slot{Key: theirs.Instrument.Key, Product: theirs.Product}
	holders := slices.DeleteFunc(slices.Clone(s.Positions), func(p *ledger.Position) bool { return p.Instrument.Key != slot.Key || p.Product != slot.Product })
	quantity := st.quantity(slot)
	s.explainBySplit(holders, st.splits[slot.Key], quantity)
	ours, mark := net(s.Account, slot), theirs.Last
	for _, p := range holders {
		if q := st.overnight[slot.Key]; q.Last.Sign() > 0 {
			s.Mark(p, q)
		}
		if mark = mark.Or(p.Mark); !theirs.Last.IsZero() {
			s.Mark(p, broker.Quote{Last: theirs.Last, At: s.Now})
		}
	}
	if quantity.Equal(ours) {
		for _, p := range holders {
			p.Through = max(p.Through, s.Day().Add(-1))
		}
		return nil
	}
	before, price := s.Equity(), mark
	if ours.IsZero() {
		price = theirs.AveragePrice.Or(mark)
	}
	// Brokers take their fee on a coin out of the coins bought, which is no news.
	change := quantity.Sub(ours)
	fee := theirs.Instrument.Kind == broker.Crypto && change.Sign() < 0 && !change.Abs().Above(ours.Mul(coinFee))
	if fee {
		price = money.Decimal{}
	}
	for _, p := range holders {
		if sleeve := s.Sleeves[p.Deployment]; sleeve != nil && !fee {
			sleeve.Paused = "The broker's position in " + slot.Symbol + " differed from the journal's."
		}
		// What the account's own position cannot bear, a deployment gives up, so that its exit cannot open a position.
		lost := change.Add(s.Quantity(slot)).Signed(-p.Quantity.Sign()).Min(p.Quantity.Abs()).Min(change.Abs())
		if p.Deployment != "" && lost.Sign() > 0 && change.Sign() == -p.Quantity.Sign() {
			if err := s.giveUp(ctx, p, lost, price); err != nil {
				return err
			}
			change = change.Sub(lost.Signed(change.Sign()))
		}
	}
	if !change.IsZero() {
		s.Book.Book(theirs.Instrument, slot, ledger.Fill{Kind: ledger.Reconciliation, Change: change, Price: price}).Mark = mark.Or(price)
	}
	if s.Today.Equity = s.Today.Equity.Add(s.Equity().Sub(before)); first || fee {
		return nil
	}
	return s.Report(ctx, Incident{Kind: Difference, Subject: s.LastFill},
		"The broker holds %s of %s (%s), and the journal had %s. Assay has taken the broker's figure, and paused any deployment that held it.",
		quantity, slot.Symbol, slot.Product, ours)
}

// giveUp takes some of a deployment's position away, with the stop and target that would now close too much.
func (s *Sitting) giveUp(ctx context.Context, p *ledger.Position, lost, price money.Decimal) error {
	for _, o := range s.Working(func(o *ledger.Order) bool { return o.Slot() == p.Slot() }) {
		if err := s.Cancel(ctx, o, "The broker no longer holds all of its position."); err != nil {
			return err
		}
	}
	s.Book.Book(p.Instrument, p.Slot(), ledger.Fill{Kind: ledger.Reconciliation, Change: lost.Signed(-p.Quantity.Sign()), Price: price})
	return nil
}

// explainBySplit rescales the positions in an instrument if a split since they were last compared gives the broker's quantity.
func (s *Sitting) explainBySplit(holders []*ledger.Position, actions []series.Action, theirs money.Decimal) {
	for _, action := range actions {
		if len(holders) == 0 || action.Type != series.Split || verb.Day(action.Date()) > s.Day() {
			continue
		}
		// A broker pays cash for the fraction of a share that a split leaves.
		ours := net(s.Account, holders[0].Slot())
		if !ours.IsZero() && !ours.Equal(theirs) && money.One.Above(ours.Mul(money.Ratio(action.Value)).Sub(theirs).Abs()) {
			for _, p := range holders {
				s.Rescale(p, ledger.Split, p.Quantity, theirs.Div(ours, 2*money.QuantityPlaces))
				p.Through = s.Day()
			}
		}
	}
}
