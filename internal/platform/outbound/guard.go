package outbound

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"assay/internal/platform/fault"
)

// Listed refuses a URL whose host is not among those that published skills may reach.
func (c *Client) Listed(u *url.URL) error {
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	if (u.Scheme == "http" || u.Scheme == "https") && c.listed(u.Hostname(), port) {
		return nil
	}
	return unlisted(u.Host)
}

func (c *Client) listed(host, port string) bool {
	return among(c.settings.Hosts, host, port)
}

func among(hosts []string, host, port string) bool {
	return slices.ContainsFunc(hosts, func(entry string) bool {
		listed := url.URL{Host: entry}
		return strings.EqualFold(listed.Hostname(), host) && cmp.Or(listed.Port(), port) == port
	})
}

func unlisted(host string) error {
	return fault.Forbidden("host_not_allowed", "A published skill may not reach %s. The operator can add it to ASSAY_SKILL_HOSTS.", fault.Quote(host))
}

// allowed decides whether a request may go to a URL, at first or by a redirect.
// A built-in skill stays with its provider, whatever a reply tells it.
func (c *Client) allowed(r *route, request Request, u *url.URL) error {
	switch {
	case request.Guarded:
		return c.Listed(u)
	case r.trusted(u):
		return nil
	}
	return (&Failure{Kind: Broken, Cause: "led to " + fault.Quote(u.Host) + ", which is not one of its hosts"}).refusal(r)
}

// guardedTransport checks the address that a listed name resolves to, as the
// connection is made. It uses no proxy, which would resolve the name instead.
func (c *Client) guardedTransport() http.RoundTripper { return checkedTransport(c.reachable) }

func checkedTransport(check func(host string, to netip.AddrPort) error) *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = nil
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		host, _, _ := net.SplitHostPort(address) // The transport always gives both.
		dialer := net.Dialer{Control: func(_, resolved string, _ syscall.RawConn) error {
			to, err := netip.ParseAddrPort(resolved)
			if err != nil {
				return err
			}
			return check(host, to)
		}}
		return dialer.DialContext(ctx, network, address)
	}
	return transport
}

// internal holds the ranges that are not the internet's, besides those that netip knows as such.
var internal = []netip.Prefix{netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("64:ff9b::/96")}

// reachable lets a name lead inside the network only if the operator has listed
// that address too, since whoever controls a name can point it anywhere.
func (c *Client) reachable(host string, to netip.AddrPort) error {
	address := to.Addr().Unmap()
	_, port, _ := net.SplitHostPort(to.String()) // It has both.
	if isPublic(address) || c.listed(address.String(), port) || address.IsLoopback() && strings.EqualFold(host, "localhost") {
		return nil
	}
	return fault.Forbidden("host_not_allowed", "%s leads to the internal address %s. To allow that, the operator adds the address to ASSAY_SKILL_HOSTS too.", host, address)
}

func isPublic(address netip.Addr) bool {
	return address.IsGlobalUnicast() && !address.IsPrivate() && !slices.ContainsFunc(internal, func(p netip.Prefix) bool { return p.Contains(address) })
}

// BrokerHosts is the setting that lists the hosts inside the network at which an organisation may have a broker or a proxy.
const BrokerHosts = "ASSAY_BROKER_HOSTS"

// brokerReachable keeps an address that an organisation chose outside the network, unless the operator has listed it.
func (c *Client) brokerReachable(_ string, to netip.AddrPort) error {
	address := to.Addr().Unmap()
	hosts := strings.Fields(strings.ReplaceAll(c.settings.Lookup(BrokerHosts), ",", " "))
	if isPublic(address) || among(hosts, address.String(), strconv.Itoa(int(to.Port()))) {
		return nil
	}
	return fault.Forbidden("host_not_allowed", "The account's broker or proxy is at the internal address %s. To allow that, the operator adds the address to %s.", address, BrokerHosts)
}
