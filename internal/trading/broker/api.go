package broker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/blob"
	"assay/internal/platform/fault"
	"assay/internal/platform/outbound"
)

// API makes an adapter's requests, and sorts their failures into those that changed nothing and those that may have.
type API struct {
	Connection
	// Who names the broker in messages, and SignIn says what to do when it refuses the credentials.
	Who, SignIn string
	// Judge reads a reply of any status for the broker's own account of a failure.
	Judge func(status int, body []byte) Complaint
}

// Complaint is what a broker says went wrong. The zero value is none.
type Complaint struct {
	Message string
	// Unsure says that the broker may have acted, whatever the status. Denied says that it refuses the credentials.
	Unsure, Denied bool
}

// Rate returns a limit that is shared by every account with the same key.
func (a *API) Rate(class string, count int, period time.Duration) outbound.Rate {
	return outbound.Rate{Name: a.Who + " " + class + " " + blob.Hash([]byte(a.URL + a.APIKey))[:16], Count: count, Period: period}
}

// Send makes one attempt at a request, and returns the body of a successful reply.
func (a *API) Send(ctx context.Context, request outbound.Attempt) ([]byte, error) {
	request.Who, request.Proxy, request.Tenants = a.Who, a.ProxyURL(), a.Tenants && (a.URL != "" || a.Proxy != "")
	response, err := a.Client.Once(ctx, request)
	if unsent, ok := errors.AsType[*outbound.NotSent](err); ok {
		return nil, &Refusal{unsent.Fault}
	} else if err != nil {
		return nil, err
	}
	status, complaint := response.Status, a.Judge(response.Status, response.Body)
	if status/100 == 2 && complaint.Message == "" {
		return response.Body, nil
	}
	said := a.scrub(cmp.Or(complaint.Message, http.StatusText(status)))
	switch {
	case status == http.StatusTooManyRequests:
		return nil, &Refusal{fault.New(status, "broker_rate_limited", "%s has had too many requests (%s); try again shortly.", a.Who, said)}
	case complaint.Denied:
		return nil, &Refusal{fault.Unavailable("broker_login_required", "%s refuses the account's credentials (%s). %s", a.Who, said, a.SignIn)}
	case complaint.Unsure, status/100 != 4 && status/100 != 2, status == http.StatusRequestTimeout:
		return nil, fault.Unavailable("broker_unavailable", "%s answered %d (%s).", a.Who, status, said)
	case status == http.StatusNotFound:
		return nil, &Refusal{fault.NotFound("%s does not have it: %s", a.Who, said)}
	}
	return nil, &Refusal{fault.Invalid("broker_refused", "%s refused: %s", a.Who, said)}
}

// messageBytes bounds what is kept of a broker's words.
const messageBytes = 400

// scrub makes a broker's words fit to store. Some quote the request back.
func (a *API) scrub(text string) string {
	for _, secret := range []string{a.APIKey, a.APISecret, a.AccessToken, a.ProxyPassword} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, access.Redacted)
		}
	}
	return strings.ToValidUTF8(text[:min(len(text), messageBytes)], "")
}

// Read is Send for a reply in JSON.
func (a *API) Read(ctx context.Context, request outbound.Attempt, out any) error {
	body, err := a.Send(ctx, request)
	if err == nil && out != nil {
		if err := json.Unmarshal(body, out); err != nil {
			return a.Unreadable(err)
		}
	}
	return err
}

// Unreadable is the error for a reply that is not what was expected. The broker may have acted.
func (a *API) Unreadable(cause error) error {
	return fault.Unavailable("broker_reply_unreadable", "%s sent a reply that could not be read.", a.Who).Because(cause)
}

// Incomplete is Unreadable for a reply that lacks a part. A missing list must never be read as an empty one.
func (a *API) Incomplete(part string) error { return a.Unreadable(errors.New("it has no " + part)) }

// NoInstrument is the refusal for a symbol that a broker does not list.
func NoInstrument(who string, key Key) error {
	return fault.NotFound("%s lists no %s on %s; search_instruments finds symbols.", who, fault.Quote(key.Symbol), fault.Quote(key.Exchange)).At("symbol")
}
