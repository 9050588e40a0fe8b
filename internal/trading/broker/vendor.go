package broker

import (
	"net/url"
	"time"

	"assay/internal/platform/outbound"
)

// Vendor is a live broker that accounts can be held at.
type Vendor struct {
	// Currency is that of its accounts, and Exchange serves their orders unless an admin names another.
	Currency, Exchange string
	// HasSandbox says that it has a paper endpoint of its own, which is used unless an admin asks for real money.
	HasSandbox bool
	// Lacks returns the argument of create_account without which a connection cannot work, or "".
	Lacks func(c Connection) string
	// Connect makes no request.
	Connect func(c Connection) Broker
}

// Connection is how one account's broker is reached.
type Connection struct {
	Secrets
	// URL replaces the broker's usual address.
	URL string
	// Sandbox chooses the broker's own paper endpoint.
	Sandbox bool
	// Tenants marks an organisation whose addresses must lie outside the network.
	Tenants bool
	Now     func() time.Time
	Client  *outbound.Client
}

// Secrets are encrypted at rest, and never returned or logged.
type Secrets struct {
	APIKey        string `json:"api_key,omitempty" max:"500"`
	APISecret     string `json:"api_secret,omitempty" max:"500"`
	AccessToken   string `json:"access_token,omitempty" max:"500" doc:"Kite's, for the day. broker_login gets one."`
	Proxy         string `json:"proxy,omitempty" max:"500" doc:"An http, https or socks5 URL, for a broker that accepts only a registered address. It may name a user."`
	ProxyPassword string `json:"proxy_password,omitempty" max:"500"`
}

// ProxyURL returns the proxy's URL with its password, or "".
func (s Secrets) ProxyURL() string {
	u, err := url.Parse(s.Proxy)
	if err != nil || s.ProxyPassword == "" {
		return s.Proxy
	}
	u.User = url.UserPassword(u.User.Username(), s.ProxyPassword)
	return u.String()
}

// LacksKeyOrSecret is the Lacks of a vendor that needs both.
func LacksKeyOrSecret(c Connection) string {
	if c.APIKey == "" {
		return "credentials.api_key"
	} else if c.APISecret == "" {
		return "credentials.api_secret"
	}
	return ""
}
