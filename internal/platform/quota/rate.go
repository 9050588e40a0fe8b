package quota

import (
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"assay/internal/platform/fault"
)

// Rate limits the calls of each key in this process. A key may spend a whole
// minute's calls at once, and earns them back evenly.
type Rate struct {
	perMinute int
	// limiters grows only with keys that have passed the door.
	limiters sync.Map
}

// NewRate returns a limit of some calls a minute. Zero is no limit.
func NewRate(perMinute int) *Rate { return &Rate{perMinute: perMinute} }

// Take counts one call of a key, or refuses it.
func (r *Rate) Take(keyID string, now time.Time) error {
	if r.perMinute == 0 {
		return nil
	}
	found, ok := r.limiters.Load(keyID)
	if !ok {
		found, _ = r.limiters.LoadOrStore(keyID, rate.NewLimiter(rate.Limit(r.perMinute)/60, r.perMinute))
	}
	limiter := found.(*rate.Limiter)
	if limiter.AllowN(now, 1) {
		return nil
	}
	seconds := max(1, int(math.Ceil((1-limiter.TokensAt(now))/float64(limiter.Limit()))))
	refusal := fault.New(429, "rate_limited", "This key may make %d calls a minute (ASSAY_RATE_LIMIT); try again in %d s.",
		r.perMinute, seconds).With("retry_after_s", seconds)
	refusal.RetryAfter = time.Duration(seconds) * time.Second
	return refusal
}
