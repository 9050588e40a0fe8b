package outbound

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"assay/internal/platform/fault"
)

const (
	// MaxDocumentBytes bounds what Document reads.
	MaxDocumentBytes = 64 << 10
	documentTimeout  = 5 * time.Second
)

// Document fetches a small file from an HTTPS address that a stranger chose.
// As for a published skill, the address is checked as the connection is made,
// and an internal one must be listed. No redirect is followed.
func (c *Client) Document(ctx context.Context, address string) ([]byte, error) {
	refuse := func(problem string) *fault.Error {
		return fault.Invalid("document_unavailable", "%s %s.", fault.Quote(address), problem)
	}
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Scheme != "https" || u.Hostname() == "" || u.User != nil:
		return nil, refuse("is not an HTTPS address")
	case c.settings.Offline:
		return nil, refuse("cannot be fetched, as ASSAY_OFFLINE is set")
	case strings.EqualFold(u.Hostname(), "localhost") && c.Listed(u) != nil:
		return nil, refuse("is an internal address, which the operator has not listed in ASSAY_SKILL_HOSTS")
	}
	ctx, cancel := context.WithTimeout(ctx, documentTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header, request.Close = http.Header{"Accept": {"application/json"}, "User-Agent": {c.settings.UserAgent}}, true
	response, err := c.guarded.RoundTrip(request)
	if _, guarded := errors.AsType[*fault.Error](err); guarded {
		return nil, refuse("is an internal address, which the operator has not listed in ASSAY_SKILL_HOSTS")
	}
	if err != nil {
		return nil, refuse("could not be reached").Because(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxDocumentBytes+1))
	switch {
	case err != nil || response.StatusCode != http.StatusOK:
		return nil, refuse("answered " + cmp.Or(http.StatusText(response.StatusCode), "oddly") + " and not with the whole document").Because(err)
	case len(body) > MaxDocumentBytes:
		return nil, refuse("is over 64 KiB")
	}
	return body, nil
}
