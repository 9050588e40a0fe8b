package door

import (
	"net/netip"
	"net/url"
	"strings"

	"assay/internal/platform/fault"
)

// Site refuses a request that a page of another site made, directly or by
// pointing a name of its own at this server.
func (v *Visit) Site() error {
	if err := v.allowed(); err != nil {
		return err
	}
	public := v.door.PublicURL
	host := (&url.URL{Host: v.r.Host}).Hostname()
	// An address cannot be rebound, and neither can localhost.
	_, err := netip.ParseAddr(host)
	known := err == nil || strings.EqualFold(host, "localhost") || host != "" && strings.EqualFold(host, v.door.ListenHost)
	if !known && (public == nil || !strings.EqualFold(host, public.Hostname())) {
		return fault.Forbidden("foreign_host", "The Host %s is not this server's. To serve it, set ASSAY_PUBLIC_URL to that origin.", fault.Quote(v.r.Host))
	}
	origin := v.r.Header.Get("Origin")
	if origin == "" || v.door.shares(v.r) || known && strings.EqualFold(origin, v.Dialled()) || public != nil && strings.EqualFold(origin, public.String()) {
		return nil
	}
	return fault.Forbidden("foreign_origin", "The Origin %s is not this server's, which ASSAY_PUBLIC_URL sets, or among ASSAY_CORS_ORIGINS.", fault.Quote(origin))
}
