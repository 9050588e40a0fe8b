package door

import (
	"net/http"
	"slices"
	"strings"
	"unicode"

	"assay/internal/platform/fault"
)

const (
	// MaxPrincipals bounds the principals that one call asserts.
	MaxPrincipals     = 200
	maxPrincipalBytes = 1500
)

var (
	errNoKey = fault.Plain(401, "api_key_required", "API key required. Provide via X-API-Key header.")
	errInURL = fault.Plain(401, "api_key_in_url", "An API key in the query string (?api_key=) is not accepted: "+
		"URLs end up in logs. Send it in the X-API-Key header, and revoke this one if the URL was shared.")
)

// URL refuses a key in the query string.
func (v *Visit) URL() error {
	for name := range v.Query {
		if strings.EqualFold(name, "api_key") {
			return errInURL
		}
	}
	return nil
}

// Key finds the caller from the request's key or token, and its principals.
func (v *Visit) Key() (err error) {
	key := presentedKey(v.r.Header)
	if key == "" {
		return errNoKey
	}
	if v.door.Grants != nil && v.r.Header.Get("X-Api-Key") == "" {
		v.Caller, err = v.bearer(key)
	} else {
		v.Caller, err = v.door.Dispatcher.Identity.Authenticate(v.r.Context(), key)
	}
	if err != nil {
		return err
	}
	asserted := v.r.Header.Values("X-Assay-Principals")
	if asserted == nil {
		return nil
	}
	if !v.Caller.Platform {
		return fault.Forbidden("platform_key_required",
			"Only a platform key may send X-Assay-Principals; `assay keys create --platform` makes one.")
	}
	v.Caller.Principals, err = parsePrincipals(strings.Join(asserted, ","))
	return err
}

func presentedKey(header http.Header) string {
	if key := header.Get("X-Api-Key"); key != "" {
		return key
	}
	values := header.Values("Authorization")
	if len(values) != 1 {
		return ""
	}
	// An access token is long, and IndexByte is far quicker over it than Fields.
	scheme, token, _ := strings.Cut(values[0], " ")
	if token = strings.TrimSpace(token); strings.EqualFold(scheme, "Bearer") && strings.IndexByte(token, ' ') < 0 && strings.IndexByte(token, '\t') < 0 {
		return token
	}
	return ""
}

// parsePrincipals refuses an empty list: a platform that failed to name its
// user must not get the key's whole reach.
func parsePrincipals(header string) ([]string, error) {
	var principals []string
	for item := range strings.SplitSeq(header, ",") {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		if kind, name, _ := strings.Cut(item, ":"); kind == "" || name == "" || strings.ContainsFunc(item, unicode.IsControl) {
			principals = nil
			break
		}
		principals = append(principals, item)
	}
	if len(principals) == 0 || len(principals) > MaxPrincipals || len(header) > maxPrincipalBytes {
		return nil, fault.Invalid("invalid_principals",
			"X-Assay-Principals takes 1 to %d names in %d bytes, such as user:a@example.com,group:finance.", MaxPrincipals, maxPrincipalBytes)
	}
	slices.Sort(principals)
	return slices.Compact(principals), nil
}
