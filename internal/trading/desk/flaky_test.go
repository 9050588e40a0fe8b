package desk_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/trading/broker"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/money"
)

// flaky is a broker that drops requests and answers, acts late, repeats old reports, and fills in parts when it pleases.
type flaky struct {
	// Broker is nil, and stands for the methods that the simulation does not call.
	broker.Broker
	*brokertest.Exchange
	t *testing.T
	// The rest is under the exchange's lock.
	random *rand.Rand
	// calm ends the faults.
	calm bool
	// late holds the requests that are still on their way.
	late []lateRequest
	// byClient holds each order by Assay's id, open the working ones, and old some reports that were once true.
	byClient map[string]*brokertest.Order
	open     []*brokertest.Order
	old      []broker.Report
	faults   map[string]int
}

type lateRequest struct {
	arrives time.Time
	do      func(s *brokertest.State)
}

var errSilence = errors.New("no answer")

// mortal marks a call whose process may die in the middle of a request. Its value is set if it does.
type mortal struct{}

// attempt runs a request as a bad network would.
func (f *flaky) attempt(ctx context.Context, do func(s *brokertest.State)) (err error) {
	dies := false
	f.at(func(s *brokertest.State) {
		fault := "none"
		if roll := f.random.IntN(100); !f.calm && roll < 24 {
			fault = []string{"refused", "request dropped", "answer dropped", "late", "died before", "died after"}[roll%6]
		}
		f.faults[fault]++
		switch dies = (fault == "died before" || fault == "died after") && ctx.Value(mortal{}) != nil; fault {
		case "none":
			do(s)
		case "refused":
			err = &broker.Refusal{Fault: errBusy}
		case "late":
			f.late, err = append(f.late, lateRequest{f.Now().Add(time.Duration(f.random.IntN(30)) * time.Second), do}), errSilence
		case "answer dropped", "died after":
			do(s)
			fallthrough
		default:
			err = errSilence
		}
	})
	if dies {
		*ctx.Value(mortal{}).(*bool) = true
		panic("the process dies")
	}
	return err
}

var errBusy = fault.New(429, "broker_rate_limited", "Busy.")

// at runs a function once the late requests that are due have arrived, and some orders have been filled.
func (f *flaky) at(do func(s *brokertest.State)) {
	f.Do(func(s *brokertest.State) {
		f.late = slices.DeleteFunc(f.late, func(r lateRequest) bool {
			if r.arrives.After(f.Now()) {
				return false
			}
			r.do(s)
			return true
		})
		f.open = slices.DeleteFunc(f.open, func(o *brokertest.Order) bool { return o.Status.Final() })
		for _, o := range f.open {
			if !f.calm && f.random.IntN(12) == 0 {
				s.Fill(o, money.Int(1+f.random.Int64N(4)).Min(o.Left()), price)
			}
		}
		do(s)
		f.checkLimit(s)
	})
}

// checkLimit requires that no position could pass the limit, whichever of the working orders were filled.
func (f *flaky) checkLimit(s *brokertest.State) {
	for _, symbol := range coins {
		for _, side := range []broker.Side{broker.Buy, broker.Sell} {
			var most money.Decimal
			if p := s.Positions[brokertest.Holding{Key: broker.Key{Symbol: symbol, Exchange: broker.Coins}, Product: broker.Delivery}]; p != nil {
				most = p.Quantity.Signed(side.Sign())
			}
			for _, o := range f.open {
				if o.Instrument.Symbol == symbol && o.Side == side && !o.Status.Final() {
					most = most.Add(o.Left())
				}
			}
			if most.Above(money.Int(mostHeld)) {
				f.t.Errorf("the broker could come to hold %s of %s on the side %s", most, symbol, side)
				f.calm = true
			}
		}
	}
}

func report(o *brokertest.Order) broker.Report {
	r := broker.Report{Order: o.Order, Status: o.Status}
	r.Filled, r.AveragePrice = o.Filled()
	return r
}

func (f *flaky) Place(ctx context.Context, order broker.Order) (broker.Report, error) {
	answer := make(chan broker.Report, 1)
	err := f.attempt(ctx, func(s *brokertest.State) {
		if f.byClient[order.ID] != nil {
			f.t.Errorf("the order %s was sent twice", order.ID)
		}
		o := s.Accept(order, f.Now())
		f.byClient[order.ID], f.open = o, append(f.open, o)
		answer <- report(o)
	})
	if err != nil {
		return broker.Report{}, err
	}
	return <-answer, nil
}

func (f *flaky) Modify(ctx context.Context, o broker.Order) error {
	return f.attempt(ctx, func(s *brokertest.State) { s.Modify(s.Find(o.BrokerID), o.Terms) })
}

func (f *flaky) Cancel(ctx context.Context, o broker.Order) error {
	return f.attempt(ctx, func(s *brokertest.State) { s.Cancel(s.Find(o.BrokerID)) })
}

// read runs a request that changes nothing, and sometimes fails.
func (f *flaky) read(do func(s *brokertest.State)) (err error) {
	f.at(func(s *brokertest.State) {
		if !f.calm && f.random.IntN(25) == 0 {
			err = errSilence
		} else {
			do(s)
		}
	})
	return err
}

func (f *flaky) Orders(_ context.Context, open []broker.Order, _ bool) (reports []broker.Report, err error) {
	err = f.read(func(s *brokertest.State) {
		for _, o := range s.Orders[max(len(s.Orders)-10, 0):] {
			reports = append(reports, report(o))
		}
		for _, asked := range open {
			if o := f.byClient[asked.ID]; o != nil {
				reports = append(reports, report(o))
			}
		}
		fresh := slices.Clone(reports)
		reports, f.old = append(reports, f.old...), fresh[:min(len(fresh), 12)]
		f.random.Shuffle(len(reports), func(i, j int) { reports[i], reports[j] = reports[j], reports[i] })
	})
	return reports, err
}

func (f *flaky) Positions(context.Context) (positions []broker.Position, err error) {
	err = f.read(func(s *brokertest.State) { positions = s.Held() })
	return positions, err
}

func (f *flaky) Funds(context.Context) (funds broker.Funds, err error) {
	err = f.read(func(s *brokertest.State) { funds = broker.Funds{Cash: s.Cash, Equity: s.Equity(), Available: s.Cash} })
	return funds, err
}

func (*flaky) Check(broker.Order) error     { return nil }
func (*flaky) Identifies(broker.Order) bool { return true }

func (*flaky) Instrument(_ context.Context, symbol, exchange string) (broker.Instrument, error) {
	return broker.Instrument{Key: broker.Key{Symbol: symbol, Exchange: exchange}, Kind: broker.Crypto}, nil
}

func (f *flaky) Quotes(_ context.Context, instruments []broker.Instrument) (map[broker.Key]broker.Quote, error) {
	quotes := map[broker.Key]broker.Quote{}
	for _, i := range instruments {
		quotes[i.Key] = broker.Quote{Last: price, At: f.Now()}
	}
	return quotes, nil
}
