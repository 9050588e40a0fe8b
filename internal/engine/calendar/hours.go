package calendar

import (
	"slices"
	"sync"
	"time"
	_ "time/tzdata" // Sessions must fall at the right time on a machine without a zone database.
)

// Hours are a market's regular sessions: its days, and the times of day at which they open and close.
type Hours struct {
	Market Market
	// Zone returns the market's time zone, which is loaded on first use.
	Zone        func() *time.Location
	open, close time.Duration
}

func zone(name string) func() *time.Location {
	return sync.OnceValue(func() *time.Location {
		location, _ := time.LoadLocation(name) // The zones are built in.
		return location
	})
}

// The hours of the markets.
var (
	NewYork           = Hours{NYSE, zone("America/New_York"), 9*time.Hour + 30*time.Minute, 16 * time.Hour}
	Mumbai            = Hours{NSE, zone("Asia/Kolkata"), 9*time.Hour + 15*time.Minute, 15*time.Hour + 30*time.Minute}
	MumbaiCurrencies  = Hours{NSE, Mumbai.Zone, 9 * time.Hour, 17 * time.Hour}
	MumbaiCommodities = Hours{Weekdays, Mumbai.Zone, 9 * time.Hour, 23*time.Hour + 30*time.Minute}
	AllWeekdays       = Hours{Weekdays, zone("UTC"), 0, 24 * time.Hour}
	AroundTheClock    = Hours{EveryDay, zone("UTC"), 0, 24 * time.Hour}
)

// Session is one day's trading, from Open until just before Close.
type Session struct{ Open, Close time.Time }

// Local returns a time as a reading of the market's own clock, in seconds since 1970.
func (h Hours) Local(t time.Time) int64 {
	_, offset := t.In(h.Zone()).Zone()
	return t.Unix() + int64(offset)
}

// On returns the session on the day of a reading of the market's own clock, and false if there is none.
func (h Hours) On(local int64) (Session, bool) {
	day := time.Unix(local, 0).UTC()
	at := func(since time.Duration) time.Time {
		return time.Date(day.Year(), day.Month(), day.Day(), 0, int(since.Minutes()), 0, 0, h.Zone())
	}
	session := Session{at(h.open), at(h.close)}
	if h.Market == NYSE && closesEarly(day) {
		session.Close = at(13 * time.Hour)
	}
	return session, h.Market.IsSession(local)
}

// closesEarly reports whether a session of the NYSE is the eve of Independence Day or Christmas, or follows Thanksgiving.
func closesEarly(day time.Time) bool {
	date := monthDay(day)
	return slices.Contains([]int{703, 1224}, date) || day.Weekday() == time.Friday && date >= 1123 && date <= 1129
}

// Next returns the session that is in progress at a time, or else the first after it.
func (h Hours) Next(t time.Time) Session {
	for local := h.Local(t); ; local += 24 * 60 * 60 {
		if session, held := h.On(local); held && session.Close.After(t) {
			return session
		}
	}
}

// IsOpen reports whether a session is in progress.
func (h Hours) IsOpen(t time.Time) bool { return !h.Next(t).Open.After(t) }

// LastOpen returns t if a session is in progress, and otherwise the close of the one before.
func (h Hours) LastOpen(t time.Time) time.Time {
	switch session, held := h.On(h.Local(t)); {
	case !held || session.Open.After(t):
		return h.Before(t).Close
	case session.Close.After(t):
		return t
	default:
		return session.Close
	}
}

// Before returns the last session on a day before that of a time.
func (h Hours) Before(t time.Time) Session {
	for local := h.Local(t); ; {
		local -= 24 * 60 * 60
		if session, held := h.On(local); held {
			return session
		}
	}
}
