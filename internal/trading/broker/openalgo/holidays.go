package openalgo

import (
	"context"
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
func (c *client) lastOpen(ctx context.Context, exchange string) time.Time {
	hours := broker.Hours(exchange)
	at := hours.LastOpen(c.Now())
	closed, _ := c.Holidays(ctx, exchange, at.In(hours.Zone()).Year()) // Without the list, Assay's calendar stands alone.
	for slices.ContainsFunc(closed, func(h broker.Holiday) bool { return h.Date == verb.DayOf(at.In(hours.Zone())) }) {
		at = hours.Before(at).Close
	}
	return at.UTC()
}
