package outbound

import (
	"net/netip"
	"net/url"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// The rule is tried on addresses alone: nothing is dialled.
func TestAListedNameLeadsInsideOnlyToAListedAddress(t *testing.T) {
	c := &Client{settings: Settings{Hosts: []string{"api.example.com", "10.0.0.5:8080", "localhost"}}}
	for address, want := range map[string]bool{
		"203.0.113.9:443": true, "10.0.0.5:8080": true, "10.0.0.5:22": false, "127.0.0.1:443": false, "[::ffff:192.168.0.1]:443": false,
		"169.254.0.9:80": false, "100.64.0.1:443": false, "[fd00::1]:443": false, "0.0.0.0:80": false,
	} {
		if err := c.reachable("api.example.com", netip.MustParseAddrPort(address)); (err == nil) != want {
			t.Errorf("%s: %v", address, err)
		}
	}
	for target, want := range map[string]bool{
		"https://API.example.com:9/x": true, "https://api.example.com.evil.example": false, "http://10.0.0.5": false, "ftp://localhost": false,
	} {
		if u, _ := url.Parse(target); (c.Listed(u) == nil) != want {
			t.Errorf("%s: %v", target, !want)
		}
	}
}

func TestABaseMayRepeatTheProvidersPath(t *testing.T) {
	target, _ := url.Parse("https://api.example.com/v3/a%2Fb?x=1")
	for base, want := range map[string]string{"": "/v3/a%2Fb?x=1", "/v3": "/v3/a%2Fb?x=1", "/proxy": "/proxy/v3/a%2Fb?x=1"} {
		r := route{Provider: &Provider{Hosts: []string{"api.example.com"}}, base: &url.URL{Scheme: "http", Host: "localhost:1", Path: base}}
		if got := r.place(target).String(); got != "http://localhost:1"+want {
			t.Errorf("%q: %s", base, got)
		}
	}
}

func TestNoPeriodHoldsMoreThanTheRate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rate{count: rapid.IntRange(1, 5000).Draw(t, "count"), period: rapid.SampledFrom([]time.Duration{time.Second, time.Minute, 24 * time.Hour}).Draw(t, "period")}
		// After a burst at once, this is when the request past the count goes.
		if burst, gap := (Rate{Count: r.count, Period: r.period}).spacing(); time.Duration(r.count+1-burst)*gap < r.period-time.Duration(r.count) {
			t.Fatalf("a burst of %d, then every %s", burst, gap)
		}
	})
}
