package grant

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
)

// Request is a client's request for access.
type Request struct {
	Client Client
	// RedirectURI is set only once it is known to be the client's.
	RedirectURI string
	Scopes      []access.Scope

	issuer, state, challenge string
}

func isS256(challenge string) bool {
	sum, err := base64.RawURLEncoding.DecodeString(challenge)
	return err == nil && len(sum) == sha256.Size
}

// ReadRequest checks the query of an authorization request. With a refusal it
// returns as much as is known, so that the client can be told where that is safe.
func (s *Service) ReadRequest(ctx context.Context, query url.Values) (r Request, err error) {
	if err := Single(query); err != nil {
		return r, err
	}
	if r.Client, err = s.stored(ctx, query.Get("client_id")); fault.Code(err) == errUnknownClient.Type {
		return r, refuse(errUnknownClient.Type, "%s", errUnknownClient.Message)
	} else if err != nil {
		return r, err
	}
	uri := query.Get("redirect_uri")
	if uri == "" && len(r.Client.RedirectURIs) == 1 {
		uri = r.Client.RedirectURIs[0]
	}
	if !r.Client.redirectsTo(uri) {
		return r, refuse("invalid_request", "The redirect_uri %s is not one that this client registered.", fault.Quote(uri))
	}
	r.RedirectURI, r.issuer, r.state, r.challenge = uri, s.Issuer, query.Get("state"), query.Get("code_challenge")
	switch {
	case query.Get("response_type") != "code":
		return r, refuse("unsupported_response_type", "The response_type must be code.")
	case query.Get("code_challenge_method") != "S256" || !isS256(r.challenge):
		return r, refuse("invalid_request", "PKCE is required: send a code_challenge, with code_challenge_method S256.")
	}
	if err := s.checkResources(query["resource"]); err != nil {
		return r, err
	}
	r.Scopes, err = narrow(s.Scopes(), query.Get("scope"))
	return r, err
}

// Single refuses parameters that are given twice, since two readers might take different ones. Only resource may be.
func Single(parameters url.Values) error {
	for name, values := range parameters {
		if len(values) > 1 && name != "resource" {
			return refuse("invalid_request", "The parameter %s is given twice.", fault.Quote(name))
		}
	}
	return nil
}

// Resources are the paths under the issuer by which a client may name this server (RFC 8707).
var Resources = []string{"", "/mcp", "/sse"}

func (s *Service) checkResources(resources []string) error {
	for _, resource := range resources {
		u, err := url.Parse(resource)
		if resource != "" && (err != nil || u.Fragment != "" || u.User != nil || !strings.EqualFold(u.Scheme+"://"+u.Host, s.Issuer) ||
			!slices.Contains(Resources, strings.TrimSuffix(u.Path, "/"))) {
			return refuse("invalid_target", "This server issues tokens only for %s.", s.Audience())
		}
	}
	return nil
}

// narrow returns the scopes that a parameter asks for among some, or all of them if it names none.
func narrow(offered []access.Scope, parameter string) ([]access.Scope, error) {
	// Some clients always ask for offline_access. Every grant here has a refresh token.
	asked := slices.DeleteFunc(strings.Fields(parameter), func(name string) bool { return name == "offline_access" })
	for _, name := range asked {
		if !slices.Contains(offered, access.Scope(name)) {
			return nil, refuse("invalid_scope", "The scope %s is not on offer. These are: %s.", fault.Quote(name), Join(offered))
		}
	}
	if len(asked) == 0 {
		return offered, nil
	}
	return among(offered, asked), nil
}

// Answer returns the address that gives the client a code, or tells it of a refusal.
func (r Request) Answer(code string, refusal *fault.Error) string {
	answer := url.Values{"iss": {r.issuer}, "code": {code}}
	if refusal != nil {
		answer = url.Values{"iss": {r.issuer}, "error": {refusal.Type}, "error_description": {Describe(refusal)}}
	}
	if r.state != "" {
		answer.Set("state", r.state)
	}
	if strings.Contains(r.RedirectURI, "?") {
		return r.RedirectURI + "&" + answer.Encode()
	}
	return r.RedirectURI + "?" + answer.Encode()
}

// Describe returns a refusal's message in the characters that an error_description may have.
func Describe(refusal *fault.Error) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '"':
			return '\''
		case r < ' ' || r > '~' || r == '\\':
			return -1
		}
		return r
	}, refusal.Message)
}
