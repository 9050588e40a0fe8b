package door

import (
	"net/http"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"assay/internal/platform/fault"
)

// pacedVisitors bounds the visitors that one Pace remembers.
const pacedVisitors = 20_000

// Pace limits how often each visitor may use a route that needs no credential, in this process.
type Pace struct {
	count    int
	period   time.Duration
	visitors *lru.Cache[string, *rate.Limiter]
}

// NewPace allows so many requests at once, earned back evenly over a period.
func NewPace(count int, period time.Duration) *Pace {
	visitors, _ := lru.New[string, *rate.Limiter](pacedVisitors) // It refuses only a size below one.
	return &Pace{count: count, period: period, visitors: visitors}
}

// Take counts one request of a visitor, or refuses it.
func (p *Pace) Take(visitor string, now time.Time) error {
	each := p.period / time.Duration(p.count)
	limiter := rate.NewLimiter(rate.Every(each), p.count)
	if known, ok, _ := p.visitors.PeekOrAdd(visitor, limiter); ok {
		limiter = known
	}
	if limiter.AllowN(now, 1) {
		return nil
	}
	wait := max(each, time.Second)
	refusal := fault.New(http.StatusTooManyRequests, "rate_limited", "This route takes %d requests in %.0f s from one visitor; try again in %.0f s.", p.count, p.period.Seconds(), wait.Seconds())
	refusal.RetryAfter = wait
	return refusal
}
