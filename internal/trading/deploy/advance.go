package deploy

import (
	"context"
	"errors"
	"maps"
	"math"
	"net/http"
	"slices"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/broker/paper"
	"assay/internal/trading/desk"
	"assay/internal/trading/feed"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

const (
	// stride is how long one transaction of a replay runs, so that other writers get their turn.
	stride = 100 * time.Millisecond
	// calendarSeries is how many of the workspace's series set the pace of a replay that follows none.
	calendarSeries = 50
)

type advanceInput struct {
	desk.Choice
	To   verb.Day `json:"to" doc:"The day at whose close to stop."`
	Bars int      `json:"bars" min:"1" max:"10000000" doc:"In place of to. Default 1."`
}

// Advanced is the reply of advance_clock.
type Advanced struct {
	ledger.Label
	Clock string `json:"clock"`
	// Target is where the clock is going. It differs only if the call was cut short, and any later one goes on from there.
	Target string        `json:"target"`
	Bars   int           `json:"bars" doc:"How many this call went through."`
	Fills  int           `json:"fills"`
	Equity money.Decimal `json:"equity"`
	// Ended says that the clock stopped early, at the last bar that is stored or that the as_of allows.
	Ended bool `json:"ended,omitempty"`
	// Warning says what cut the call short.
	Warning string `json:"warning,omitempty"`
}

func (s *Service) advanceVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "advance_clock", Title: "Move a replay on", Tier: verb.Orders, Permission: access.Trade, Scope: access.WriteOrders, Writes: true, KeepsBodies: true,
		Summary: "Move a replay account's clock to a day, or by some bars. It returns once orders and deployments have acted on every bar. It never goes back.",
	}, s.advance)
}

// stage is what a replay account follows: its deployments, and the stored series of its own positions and orders.
type stage struct {
	replays []*replay
	own     map[string]*feed.Tape
	// pace holds the tapes whose bars are the clock's steps.
	pace []*feed.Tape
}

func (s *Service) stage(ctx context.Context, a *ledger.Account) (st *stage, err error) {
	st = new(stage)
	deployments, err := s.selectDeployments(ctx, s.DB, `workspace_id = $1 AND account_id = $2 AND NOT stopped ORDER BY id`, a.Workspace, a.ID)
	if err != nil {
		return nil, err
	}
	for _, d := range deployments {
		r, err := s.loadReplay(ctx, a, d)
		if err != nil {
			return nil, err
		}
		st.replays, st.pace = append(st.replays, r), append(st.pace, r.traded()...)
	}
	open, err := a.OpenOrders(ctx, s.DB)
	if err != nil {
		return nil, err
	}
	if st.own, err = s.Tapes(ctx, a, ownSymbols(a, open)); err != nil {
		return nil, err
	}
	for _, tape := range st.own {
		if tape != nil {
			st.pace = append(st.pace, tape)
		}
	}
	if _, _, next := following(st.pace, a.Clock); next < math.MaxInt64 || len(st.replays) > 0 {
		return st, nil
	}
	refs, err := s.Market.Current(ctx, a.Workspace, nil, calendarSeries)
	for i := 0; i < len(refs) && err == nil; i++ {
		var tape *feed.Tape
		tape, err = feed.Load(ctx, s.Market, a.Org, refs[i])
		st.pace = append(st.pace, tape)
	}
	return st, err
}

func ownSymbols(a *ledger.Account, open []*ledger.Order) []string {
	symbols := map[string]bool{}
	for _, p := range a.Positions {
		symbols[p.Instrument.Symbol] = symbols[p.Instrument.Symbol] || p.Deployment == ""
	}
	for _, o := range open {
		symbols[o.Instrument.Symbol] = symbols[o.Instrument.Symbol] || o.Deployment == ""
	}
	maps.DeleteFunc(symbols, func(_ string, own bool) bool { return !own })
	return slices.Sorted(maps.Keys(symbols))
}

// errRestage says that the account has gained a deployment or a symbol since its stage was loaded.
var errRestage = errors.New("the replay has changed")

func (st *stage) fits(s *desk.Sitting) bool {
	return len(s.Sleeves) == len(st.replays) && !slices.ContainsFunc(st.replays, func(r *replay) bool { return s.Sleeves[r.ID] == nil }) &&
		!slices.ContainsFunc(ownSymbols(s.Account, s.Open), func(symbol string) bool { _, loaded := st.own[symbol]; return !loaded })
}

func (s *Service) advance(ctx context.Context, call *verb.Call, in advanceInput) (out Advanced, err error) {
	a, err := s.Account(ctx, call, in.Choice)
	switch {
	case err != nil:
		return out, err
	case !a.Replays():
		return out, fault.Invalid("not_a_replay", "The account %s is on the real clock. Give the account_id of a replay; an admin makes one with `assay accounts create NAME --start DAY`.",
			fault.Quote(a.Name)).At("account_id")
	case in.To != "" && in.Bars > 0:
		return out, fault.Invalid("invalid_arguments", "Give to or bars, not both.").At("bars")
	case call.AsOf.Hides(in.To):
		return out, fault.Forbidden("hidden_by_as_of", "%s is after %s, the as_of in force, so the clock cannot go there.", in.To, call.AsOf).At("to")
	}
	st, err := s.stage(ctx, a)
	if err != nil {
		return out, err
	}
	// The target is durable before the first step, so a retry with the same key never goes twice as far.
	if out, err = verb.CommitEarly(ctx, call, func(tx *store.Tx) (out Advanced, err error) {
		sitting, err := s.Sit(ctx, tx, a, nil, func(s *desk.Sitting) (err error) {
			if err := s.Visible(call); err != nil {
				return err
			}
			s.Target, out.Ended, err = st.aim(s.Target, in, call.AsOf)
			return err
		})
		if err == nil {
			a = sitting.Account
			out.show(a)
		}
		return out, err
	}); err != nil {
		return out, err
	}
	for target := a.Target; a.Clock < target && err == nil; {
		a, st, err = s.stride(ctx, a, st, &out)
		call.Progress(a.Clock, target, desk.ShowClock(a.Clock))
	}
	// The strides that were made stand, so the caller must hear how far they went.
	if err != nil && ctx.Err() == nil {
		if out.Ended, out.Warning = false, "The clock stopped short. "+fault.From(err).Message; fault.From(err).Status >= http.StatusInternalServerError {
			s.Log.Error("could not move a replay on", "account_id", a.ID, "error", fault.Cause(err))
		}
		return out, nil
	}
	return out, err
}

func (out *Advanced) show(a *ledger.Account) {
	out.Label, out.Clock, out.Target, out.Equity = a.Label(), desk.ShowClock(a.Clock), desk.ShowClock(a.Target), a.Equity()
}

func endOf(day verb.Day) int64 { return day.Start().Unix() + series.DaySeconds - 1 }

// aim returns where a clock that is going to from should go instead, and whether that is short of what was asked.
func (st *stage) aim(from int64, in advanceInput, asOf verb.Day) (target int64, short bool, err error) {
	limit, steps := endOf(in.To.Earlier(asOf).Earlier("9999-12-31")), max(in.Bars, 1)
	if in.To != "" {
		if limit < from {
			return from, false, fault.Conflict("clock_is_later", "The clock is at %s, and never goes back; use a new replay account.", desk.ShowClock(from)).At("to")
		}
		steps = math.MaxInt
	}
	for target = from; steps > 0; steps-- {
		_, _, next := following(st.pace, target)
		if next > limit {
			// Past the last stored bar the clock waits, so that bars imported later are not skipped.
			if in.To != "" && next < math.MaxInt64 {
				return limit, false, nil
			}
			return target, in.To == "" || series.DayOf(target) < series.DayOf(limit), nil
		}
		target = next
	}
	return target, false, nil
}

// stride moves the clock towards its target for one transaction.
func (s *Service) stride(ctx context.Context, a *ledger.Account, st *stage, out *Advanced) (*ledger.Account, *stage, error) {
	var bars int
	sitting, err := s.Do(ctx, a, &desk.Prices{Tapes: st.own}, func(s *desk.Sitting) (err error) {
		if !st.fits(s) {
			return errRestage
		}
		bars, err = st.run(ctx, s)
		return err
	})
	if errors.Is(err, errRestage) {
		latest, err := ledger.Get(ctx, s.DB, a.ID)
		if err != nil {
			return a, st, err
		}
		st, err = s.stage(ctx, latest)
		return latest, st, err
	} else if err != nil {
		return a, st, err
	}
	out.Bars += bars
	for _, f := range sitting.Fills {
		if f.Kind == ledger.Trade {
			out.Fills++
		}
	}
	out.show(sitting.Account)
	return sitting.Account, st, nil
}

func (st *stage) run(ctx context.Context, s *desk.Sitting) (bars int, err error) {
	traders := make([]*trader, len(st.replays))
	for i, r := range st.replays {
		if err := r.reload(ctx, s.Tx); err != nil {
			return 0, err
		}
		traders[i] = r.trader(s)
	}
	for began := time.Now(); s.Clock < s.Target && time.Since(began) < stride; bars++ {
		_, _, next := following(st.pace, s.Clock)
		if s.Clock = min(next, s.Target); next > s.Target {
			break
		}
		s.MoveTo(s.Time(s.Now))
		for i, r := range st.replays {
			if err := r.trade(ctx, traders[i]); err != nil {
				return 0, err
			}
		}
		if err := st.tradeOwn(ctx, s); err != nil {
			return 0, err
		}
		for i, r := range st.replays {
			if err := r.close(ctx, traders[i]); err != nil {
				return 0, err
			}
		}
	}
	s.MoveTo(s.Time(s.Now))
	for _, r := range st.replays {
		if err := r.save(ctx, s.Tx); err != nil {
			return 0, err
		}
	}
	return bars, nil
}

// tradeOwn takes the account's own orders and positions through the bar that ends at the clock.
func (st *stage) tradeOwn(ctx context.Context, s *desk.Sitting) error {
	for _, symbol := range slices.Sorted(maps.Keys(st.own)) {
		mine := func(slot ledger.Slot) bool { return slot.Symbol == symbol && slot.Deployment == "" }
		tape, bar := st.own[symbol], -1
		if tape != nil {
			bar = tape.At(s.Clock)
		}
		if bar >= 0 {
			s.ApplyActions(mine, tape.Actions, s.Day())
			paper.Trade(s.Book, s.Working(func(o *ledger.Order) bool { return mine(o.Slot()) && o.PlacedAt.Time().Unix() < tape.Local(bar) }), feed.BarOf(tape.Series, bar))
			if err := closeBar(ctx, s, tape, bar, mine); err != nil {
				return err
			}
		}
		for _, o := range s.Working(func(o *ledger.Order) bool { return mine(o.Slot()) }) {
			s.CloseEnded(o)
		}
	}
	return nil
}

// closeBar marks some positions at a bar's close, where it squares off the intraday ones if the day ends there.
func closeBar(ctx context.Context, s *desk.Sitting, tape *feed.Tape, bar int, mine func(ledger.Slot) bool) error {
	last, dayEnds := money.Float(tape.Close[bar]), bar == tape.Len()-1 || series.DayOf(tape.Local(bar+1)) > series.DayOf(tape.Local(bar))
	var over []*ledger.Position
	for _, p := range s.Positions {
		if mine(p.Slot()) {
			if p.Mark, p.MarkedAt = last, store.At(s.At); dayEnds && p.Product == broker.Intraday {
				over = append(over, p)
			}
		}
	}
	if err := s.SquareOff(ctx, over); err != nil || len(over) == 0 {
		return err
	}
	closing := s.Working(func(o *ledger.Order) bool { return o.Closes && o.Product == broker.Intraday && mine(o.Slot()) })
	paper.Trade(s.Book, closing, paper.Bar{Open: last, High: last, Low: last})
	return nil
}
