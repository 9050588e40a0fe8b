package app

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"sync"
	"time"

	"assay/internal/platform/grant"
)

// Gate holds the settings of remote access.
type Gate struct {
	Remote, Debug, WriteOrders, RequireApproval bool
	// SharedWith are the origins whose pages may call the API.
	SharedWith       []string
	Proxies, Allowed []netip.Prefix
	// CertFile and KeyFile, if set, make the server speak TLS itself.
	CertFile, KeyFile string
}

func (r *settingsReader) gate() Gate {
	g := Gate{
		Remote: r.flag("ASSAY_REMOTE"), Debug: r.flag("ASSAY_DEBUG"), WriteOrders: r.flag("ASSAY_OAUTH_WRITE_ORDERS"),
		RequireApproval: r.text("ASSAY_OAUTH_REQUIRE_APPROVAL") == "" || r.flag("ASSAY_OAUTH_REQUIRE_APPROVAL"),
		Proxies:         r.networks("ASSAY_TRUSTED_PROXIES"), Allowed: r.networks("ASSAY_IP_ALLOWLIST"),
		CertFile: r.path(r.text("ASSAY_TLS_CERT")), KeyFile: r.path(r.text("ASSAY_TLS_KEY")),
	}
	for _, item := range r.list("ASSAY_CORS_ORIGINS") {
		if origin := r.parseOrigin("ASSAY_CORS_ORIGINS", item); origin != nil {
			g.SharedWith = append(g.SharedWith, origin.String())
		}
	}
	if (g.CertFile == "") != (g.KeyFile == "") {
		r.fail("ASSAY_TLS_CERT", "and ASSAY_TLS_KEY must be set together")
	}
	return g
}

func (r *settingsReader) networks(name string) (networks []netip.Prefix) {
	for _, item := range r.list(name) {
		network, err := netip.ParsePrefix(item)
		if address, notOne := netip.ParseAddr(item); notOne == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			r.fail(name, "must list addresses or networks, such as 10.0.0.5,192.168.0.0/16")
		}
		networks = append(networks, network)
	}
	return networks
}

// gateProblems names every condition of remote access that is not met.
func (s *Settings) gateProblems() error {
	var missing []string
	if s.Debug {
		missing = append(missing, "ASSAY_DEBUG to be off")
	}
	switch public := s.PublicURL; {
	case public == nil:
		missing = append(missing, "ASSAY_PUBLIC_URL, the HTTPS origin at which clients reach this server")
	case public.Scheme != "https" && !grant.IsLoopback(public.Hostname()):
		missing = append(missing, "ASSAY_PUBLIC_URL to be HTTPS (HTTP will do only on loopback)")
	}
	if !s.Remote || missing == nil {
		return nil
	}
	return errors.New("ASSAY_REMOTE=true needs " + strings.Join(missing, ", and "))
}

// oauth returns the authorization server's settings, which have no issuer unless the gate is open.
func (s *Settings) oauth() grant.Settings {
	settings := grant.Settings{WriteOrders: s.WriteOrders, RequireApproval: s.RequireApproval}
	if s.Remote && s.gateProblems() == nil {
		settings.Issuer = s.PublicURL.String()
	}
	return settings
}

func (a *App) warnOfLooseGate() {
	if a.settings.WriteOrders {
		a.log.Warn("ASSAY_OAUTH_WRITE_ORDERS is on: people can let hosted clients place orders")
	}
	if !a.settings.RequireApproval {
		a.log.Warn("ASSAY_OAUTH_REQUIRE_APPROVAL is off: people can grant access to clients that no admin has seen")
	}
}

// rereadCertificate is how soon a renewed certificate is served.
const rereadCertificate = time.Minute

// withTLS wraps a listener in TLS if there is a certificate.
func (a *App) withTLS(listener net.Listener) (net.Listener, error) {
	if a.settings.CertFile == "" {
		return listener, nil
	}
	load := func() (tls.Certificate, error) { return tls.LoadX509KeyPair(a.settings.CertFile, a.settings.KeyFile) }
	first, err := load()
	if err != nil {
		return nil, fmt.Errorf("ASSAY_TLS_CERT and ASSAY_TLS_KEY: %w", err)
	}
	var mu sync.Mutex
	current, readAt := &first, a.now()
	return tls.NewListener(listener, &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if a.now().Sub(readAt) >= rereadCertificate {
			// Halfway through a renewal the two files do not match, and the old pair still serves.
			if renewed, err := load(); err == nil {
				current = &renewed
			}
			readAt = a.now()
		}
		return current, nil
	}}), nil
}
