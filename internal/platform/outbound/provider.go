package outbound

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Provider is an outside service.
type Provider struct {
	Name  string `json:"name" required:"true" pattern:"^[a-z][a-z0-9_]{0,39}$"`
	Title string `json:"title,omitempty" max:"80"`
	// Hosts are the only ones that get its key.
	Hosts []string `json:"hosts,omitempty" max:"10"`
	// Rate is a count and a period, such as 10/s, 120/m, 50/h or 25/d.
	Rate    string            `json:"rate,omitempty" pattern:"^[1-9][0-9]{0,5}/[smhd]$"`
	Headers map[string]string `json:"headers,omitempty"`
	Key     *Key              `json:"key,omitempty"`
}

// Key says how a provider takes its key: in a header, after a prefix; in a query parameter; or in a member of a JSON body.
type Key struct {
	Header   string `json:"header,omitempty" pattern:"^[A-Za-z0-9-]{1,60}$"`
	Prefix   string `json:"prefix,omitempty" max:"60"`
	Query    string `json:"query,omitempty" max:"60"`
	Body     string `json:"body,omitempty" max:"60"`
	Optional bool   `json:"optional,omitempty"`
	// Hint tells a person what the key is and where to get one.
	Hint string `json:"hint,omitempty" max:"300"`
}

// Setting returns the name of one of the provider's settings: URL, KEY or RATE.
func (p *Provider) Setting(suffix string) string {
	return "ASSAY_PROVIDER_" + strings.ToUpper(p.Name) + "_" + suffix
}

func (p *Provider) String() string {
	if p.Title != "" {
		return p.Title
	}
	return p.Name
}

// Owns reports whether a URL is one of the provider's own.
func (p *Provider) Owns(u *url.URL) bool {
	return u.Scheme == "https" && slices.Contains(p.Hosts, strings.ToLower(u.Host))
}

// route is how one process reaches a provider, after its settings.
type route struct {
	*Provider
	key string
	// base, if set, replaces the origin of the provider's own URLs.
	base *url.URL
	rate rate
}

func (c *Client) route(p *Provider) (route, error) {
	r := route{Provider: p, key: strings.TrimSpace(c.settings.Lookup(p.Setting("KEY")))}
	if text := strings.TrimSpace(c.settings.Lookup(p.Setting("URL"))); text != "" {
		base, err := url.Parse(strings.TrimRight(text, "/"))
		if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
			return r, misconfigured("%s must be an http or https URL.", p.Setting("URL"))
		}
		r.base = base
	}
	text := strings.TrimSpace(c.settings.Lookup(p.Setting("RATE")))
	if text == "" {
		text = p.Rate
	}
	var ok bool
	if r.rate, ok = parseRate(text); !ok {
		return r, misconfigured("%s must be a count and a period, such as 10/s, 120/m, 50/h or 25/d.", p.Setting("RATE"))
	}
	return r, nil
}

// lacks returns the setting without which the provider cannot be called, or "".
// A provider with no hosts of its own is one that a manifest describes. Its key
// goes only where the operator says, or another manifest could ask for it.
func (r *route) lacks() string {
	switch {
	case r.Key == nil:
		return ""
	case r.key == "" && !r.Key.Optional:
		return r.Setting("KEY")
	case r.key != "" && r.base == nil && len(r.Hosts) == 0:
		return r.Setting("URL")
	}
	return ""
}

// place moves one of the provider's own URLs to its configured base.
func (r *route) place(u *url.URL) *url.URL {
	if r.base == nil || !r.Owns(u) {
		return u
	}
	moved := *u
	moved.Scheme, moved.Host = r.base.Scheme, r.base.Host
	// A base may repeat the start of the provider's own paths, as in …/api/v3.
	if !strings.HasPrefix(u.Path, r.base.Path+"/") {
		moved.Path, moved.RawPath = r.base.Path+u.Path, r.base.EscapedPath()+u.EscapedPath()
	}
	return &moved
}

// trusted reports whether a URL may be sent the provider's key.
func (r *route) trusted(u *url.URL) bool {
	if r.base != nil {
		return u.Scheme == r.base.Scheme && strings.EqualFold(u.Host, r.base.Host)
	}
	return r.Owns(u)
}

// rate allows a count of requests in any span of a period.
type rate struct {
	count  int
	period time.Duration
	text   string
}

const defaultRate = "5/s"

var (
	ratePattern = regexp.MustCompile(`^([1-9][0-9]{0,5})/([smhd])$`)
	periods     = map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}
)

func parseRate(text string) (rate, bool) {
	if text == "" {
		text = defaultRate
	}
	parts := ratePattern.FindStringSubmatch(text)
	if parts == nil {
		return rate{}, false
	}
	count, _ := strconv.Atoi(parts[1]) // The pattern admits only digits.
	return rate{count: count, period: periods[parts[2]], text: fmt.Sprintf("%d/%s", count, parts[2])}, true
}
