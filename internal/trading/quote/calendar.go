package quote

import (
	"cmp"
	"context"
	"slices"
	"time"

	"assay/internal/engine/calendar"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
)

func (s Service) calendarVerbs() []verb.Verb {
	return []verb.Verb{
		verb.New(Reading("get_holidays", "List market holidays", "List the weekdays of a year on which an exchange is closed."), s.holidays),
		verb.New(Reading("check_holiday", "Is the market closed?", "Say whether an exchange is closed on a day, for a holiday or a weekend."), s.checkHoliday),
		verb.New(Reading("get_timings", "Read trading hours", "Return when the regular session opens and closes on a day, on each exchange of an account's market that has one."), s.timings),
	}
}

// Venue is the arguments that name an exchange's calendar.
type Venue struct {
	Exchange string `json:"exchange" max:"20" doc:"Default: the account's."`
	desk.Choice
}

func (s Service) venue(ctx context.Context, call *verb.Call, in Venue) (*ledger.Account, string, error) {
	a, err := s.Feeding(ctx, call, in.Choice)
	if err != nil {
		return nil, "", err
	}
	exchange := cmp.Or(broker.ExchangeNamed(in.Exchange), a.Exchange)
	if !slices.Contains(broker.Exchanges, exchange) {
		return nil, "", fault.Invalid("invalid_arguments", "There is no exchange %s. %s", fault.Quote(in.Exchange), fault.Suggest(exchange, broker.Exchanges)).At("exchange")
	}
	return a, exchange, nil
}

const unknownHolidays = "holidays_unknown"

// closures returns an exchange's holidays in a year: its broker's list if that has one, and else Assay's own.
// It refuses a year that neither knows, since an empty list would say that there are none.
func (s Service) closures(ctx context.Context, a *ledger.Account, exchange string, year int) ([]broker.Holiday, error) {
	if line, err := s.LineOf(ctx, a); err == nil && a.Currency == "INR" && exchange != broker.US && exchange != broker.Coins {
		if lister, ok := line.Broker.(broker.HolidayLister); ok {
			if listed, err := lister.Holidays(ctx, exchange, year); err != nil || len(listed) > 0 {
				return listed, err
			}
		}
	}
	market, found := broker.Hours(exchange).Market, []broker.Holiday{}
	if !broker.KnowsHolidays(exchange, year) {
		return nil, fault.Invalid(unknownHolidays, "Assay does not know the holidays of %s in %d, so any weekday may be one; the exchange publishes the list. "+
			"Trading does not depend on it: a day without quotes admits no new position, and deployments wait.", exchange, year)
	}
	for day := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() == year; day = day.AddDate(0, 0, 1) {
		if calendar.Weekdays.IsSession(day.Unix()) && !market.IsSession(day.Unix()) {
			found = append(found, broker.Holiday{Date: verb.DayOf(day)})
		}
	}
	return found, nil
}

type holidaysInput struct {
	Year int `json:"year" min:"1900" max:"2200" doc:"Default: this one."`
	Venue
}

type holidays struct {
	Exchange string           `json:"exchange"`
	Year     int              `json:"year"`
	Holidays []broker.Holiday `json:"holidays"`
}

func (s Service) holidays(ctx context.Context, call *verb.Call, in holidaysInput) (out holidays, err error) {
	a, exchange, err := s.venue(ctx, call, in.Venue)
	if err != nil {
		return out, err
	}
	out = holidays{Exchange: exchange, Year: cmp.Or(in.Year, a.DayOf(a.Time(call.Now)).Start().Year())}
	out.Holidays, err = s.closures(ctx, a, exchange, out.Year)
	return out, err
}

type dayInput struct {
	Date verb.Day `json:"date" required:"true"`
	Venue
}

type closed struct {
	Date      verb.Day `json:"date"`
	Exchange  string   `json:"exchange"`
	IsHoliday bool     `json:"is_holiday" doc:"True on a weekend too."`
}

func (s Service) isClosed(ctx context.Context, a *ledger.Account, exchange string, day verb.Day) (bool, error) {
	if exchange != broker.Coins && !calendar.Weekdays.IsSession(day.Start().Unix()) {
		return true, nil
	}
	listed, err := s.closures(ctx, a, exchange, day.Start().Year())
	return slices.ContainsFunc(listed, func(h broker.Holiday) bool { return h.Date == day }), err
}

func (s Service) checkHoliday(ctx context.Context, call *verb.Call, in dayInput) (out closed, err error) {
	a, exchange, err := s.venue(ctx, call, in.Venue)
	if err != nil {
		return out, err
	}
	out = closed{Date: in.Date, Exchange: exchange}
	out.IsHoliday, err = s.isClosed(ctx, a, exchange, in.Date)
	return out, err
}

type timingsInput struct {
	Date verb.Day `json:"date" doc:"Default: today."`
	Venue
}

type timing struct {
	Exchange string    `json:"exchange"`
	Opens    time.Time `json:"start_time"`
	Closes   time.Time `json:"end_time"`
	// Unsure says that the exchange's holidays are not known for that year, so it may be closed.
	Unsure bool `json:"holidays_unknown,omitempty"`
}

type timings struct {
	Date    verb.Day `json:"date"`
	Timings []timing `json:"timings"`
}

func (s Service) timings(ctx context.Context, call *verb.Call, in timingsInput) (out timings, err error) {
	a, own, err := s.venue(ctx, call, in.Venue)
	if err != nil {
		return out, err
	}
	out, exchanges := timings{Date: cmp.Or(in.Date, a.DayOf(a.Time(call.Now))), Timings: []timing{}}, []string{own}
	if in.Exchange == "" && a.Currency == "INR" {
		exchanges = []string{"NSE", "BSE", "NFO", "BFO", "CDS", "BCD", "MCX"}
	}
	for _, exchange := range exchanges {
		shut, err := s.isClosed(ctx, a, exchange, out.Date)
		if err != nil && fault.Code(err) != unknownHolidays {
			return out, err
		}
		if session, _ := broker.Hours(exchange).On(out.Date.Start().Unix()); !shut {
			out.Timings = append(out.Timings, timing{exchange, session.Open, session.Close, err != nil})
		}
	}
	return out, nil
}
