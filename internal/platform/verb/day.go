package verb

import (
	"encoding/json"
	"errors"
	"strings"
	"time"
)

// Day is a calendar day as YYYY-MM-DD, or empty for none. Days compare as text.
type Day string

// DayOf returns the day of a time in its own zone.
func DayOf(t time.Time) Day { return Day(t.Format(time.DateOnly)) }

// Start returns the day's midnight in UTC.
func (d Day) Start() time.Time {
	t, _ := time.Parse(time.DateOnly, string(d)) // A Day is checked when it is made.
	return t
}

// Add returns the day some days later.
func (d Day) Add(days int) Day { return DayOf(d.Start().AddDate(0, 0, days)) }

// Earlier returns the earlier of two days, where an empty one sets no bound.
func (d Day) Earlier(other Day) Day {
	if d == "" || other != "" && other < d {
		return other
	}
	return d
}

// Hides reports whether a cut at d hides what is known only on day.
func (d Day) Hides(day Day) bool { return d != "" && day > d }

// Covers reports whether a stored reply was served under this cut or an earlier one, and so may be shown again.
func (d Day) Covers(reply []byte) bool {
	var served struct {
		AsOf Day `json:"as_of"`
	}
	return d == "" || json.Unmarshal(reply, &served) == nil && served.AsOf != "" && served.AsOf <= d
}

// UnmarshalText reads a day whose order cannot be mistaken: year first.
func (d *Day) UnmarshalText(text []byte) error {
	trimmed := strings.TrimSpace(string(text))
	if trimmed == "" {
		*d = ""
		return nil
	}
	for _, layout := range []string{"2006-1-2", "2006/1/2", "20060102"} {
		if t, err := time.Parse(layout, trimmed); err == nil {
			*d = DayOf(t)
			return nil
		}
	}
	return errors.New("a day written as YYYY-MM-DD, such as 2024-01-31")
}
