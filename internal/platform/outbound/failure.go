package outbound

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"assay/internal/platform/fault"
)

// Kind is a way in which a provider fails. It is the type of the refusal.
type Kind string

// The kinds.
const (
	// Down is no answer, or a server's error.
	Down Kind = "provider_unavailable"
	// Limited is too many requests.
	Limited Kind = "provider_rate_limited"
	// Denied is a bad key, a paid feature, or a blocked network.
	Denied Kind = "provider_denied"
	// Rejected is an error about the request itself.
	Rejected Kind = "provider_error"
	// Missing is nothing under that name.
	Missing Kind = "not_found"
	// Broken is a reply that is not what was expected.
	Broken Kind = "provider_reply_unreadable"
)

// Failure is what went wrong with a request.
type Failure struct {
	Kind Kind
	// Cause continues a sentence that begins with the provider's name.
	Cause      string
	RetryAfter time.Duration

	// passing is true where trying again may help.
	passing bool
}

func byStatus(status int) *Failure {
	f := &Failure{Kind: Rejected, Cause: strings.TrimSpace(fmt.Sprintf("answered %d %s", status, http.StatusText(status)))}
	switch {
	case status/100 == 2:
		return nil
	case status == http.StatusTooManyRequests:
		f.Kind, f.passing = Limited, true
	case status >= 500, status == http.StatusRequestTimeout:
		f.Kind, f.passing = Down, true
	case status == http.StatusNotFound, status == http.StatusGone:
		f.Kind = Missing
	case status >= 401 && status <= 403, status == http.StatusUnavailableForLegalReasons:
		f.Kind = Denied
	}
	return f
}

// Refusal returns the error that a caller is shown.
func (f *Failure) Refusal(p *Provider) *fault.Error { return f.refusal(&route{Provider: p}) }

func (f *Failure) refusal(r *route) *fault.Error {
	var remedy string
	status := http.StatusServiceUnavailable
	switch f.Kind {
	case Down:
		remedy = "Check the network with `assay doctor`, and try again later."
	case Limited:
		remedy = "Try again later; if it lasts, this network may be blocked, so use another provider or import the data."
		if f.RetryAfter > 0 {
			remedy = fmt.Sprintf("Try again in %s.", (f.RetryAfter + time.Second - 1).Truncate(time.Second))
		}
	case Denied:
		remedy = "It may block this network or country; use another provider, or import the data."
		if r.Key != nil {
			remedy = strings.TrimSpace("Check " + r.Setting("KEY") + " and what it is allowed. " + r.Key.Hint)
		}
	case Missing:
		status, remedy = http.StatusNotFound, "Check the symbol or id, and the dates."
	case Broken:
		remedy = "It may be blocking this network or have changed its format; try again later, or use another provider."
	default:
		remedy = "Check the input against describe_skill."
	}
	refusal := fault.New(status, string(f.Kind), "%s %s. %s", r.Provider, strings.TrimRight(f.Cause, ". "), remedy).With("provider", r.Name)
	refusal.RetryAfter = f.RetryAfter
	return refusal
}
