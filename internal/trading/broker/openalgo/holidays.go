package openalgo

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
)

// holiday is a row of a host's calendar, which also has days on which only settlement stops.
type holiday struct {
	broker.Holiday
	Closed []string `json:"closed_exchanges"`
}

// Holidays implements broker.HolidayLister.
func (c *client) Holidays(ctx context.Context, exchange string, year int) (found []broker.Holiday, err error) {
	rows, err := c.holidays.Get(year, c.Now(), func() ([]holiday, error) {
		rows, err := data[[]holiday](ctx, c, "market/holidays", object{"year": year})
		if code := fault.Code(err); code == "broker_refused" || code == "not_found" {
			return nil, nil // A host takes only the years from 2020 to 2050, and an old one has no calendar.
		}
		return rows, err
	})
	for _, row := range rows {
		if slices.Contains(row.Closed, strings.TrimSuffix(exchange, "_INDEX")) {
			found = append(found, row.Holiday)
		}
	}
	return found, err
}

// lastOpen returns the latest moment at which an exchange was open, by Assay's calendar and the host's.
// In a year that neither knows, a session counts only once one of some instruments has a bar in it.
func (c *client) lastOpen(ctx context.Context, exchange string, instruments []broker.Instrument) time.Time {
	hours := broker.Hours(exchange)
	at := hours.LastOpen(c.Now())
	day := func() verb.Day { return verb.DayOf(at.In(hours.Zone())) }
	year := at.In(hours.Zone()).Year()
	closed, _ := c.Holidays(ctx, exchange, year) // A list that cannot be had is none.
	if len(closed) == 0 && !broker.KnowsHolidays(exchange, year) && !c.traded(ctx, exchange, day(), instruments) {
		at = hours.Before(at).Close
	}
	for slices.ContainsFunc(closed, func(h broker.Holiday) bool { return h.Date == day() }) {
		at = hours.Before(at).Close
	}
	return at.UTC()
}

// witnesses is how many instruments are asked for a bar, as one may not have traded yet.
const witnesses = 3

var errNoTrade = errors.New("no instrument has a bar")

// traded reports whether any of the first instruments on an exchange has a bar on a day. Only a yes is remembered.
func (c *client) traded(ctx context.Context, exchange string, day verb.Day, instruments []broker.Instrument) bool {
	instruments = slices.DeleteFunc(slices.Clone(instruments), func(i broker.Instrument) bool { return i.Exchange != exchange })
	seen, _ := c.sessions.Get(exchange+" "+string(day), c.Now(), func() (bool, error) {
		for _, i := range instruments[:min(len(instruments), witnesses)] {
			if bars, err := c.Bars(ctx, i, "1m", day.Start(), day.Start()); err == nil && bars.Local(bars.Len()-1) >= day.Start().Unix() {
				return true, nil
			}
		}
		return false, errNoTrade
	})
	return seen
}
