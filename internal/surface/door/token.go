package door

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/grant"
	"assay/internal/platform/identity"
)

var errBadToken = fault.New(http.StatusUnauthorized, "invalid_token", "The bearer token is not valid, has expired or was revoked. Refresh it, or sign in again.")

// bearer finds the caller of a bearer token while the gate is open. It may be an access token, or a key as before.
func (v *Visit) bearer(token string) (caller *access.Caller, err error) {
	err = identity.ErrInvalidKey
	if strings.Count(token, ".") == 2 {
		caller, err = v.door.Grants.Recognise(v.r.Context(), token)
	}
	if caller == nil && errors.Is(err, identity.ErrInvalidKey) {
		caller, err = v.door.Dispatcher.Identity.Authenticate(v.r.Context(), token)
	}
	if errors.Is(err, identity.ErrInvalidKey) {
		err = errBadToken
	}
	return caller, err
}

// challenge tells a client that was refused how to get a credential that would do (RFC 6750, RFC 9728).
func (v *Visit) challenge(refusal *fault.Error) {
	lacking, _ := refusal.Extra["scope"].(access.Scope)
	if refusal.Status != http.StatusUnauthorized && lacking == "" {
		return
	}
	challenge := `Bearer realm="assay"`
	if grants := v.door.Grants; grants != nil {
		scopes, resource := grants.Scopes(), ""
		if lacking != "" {
			// A client that steps up replaces its token, so it is told to ask for what it has as well.
			scopes = slices.DeleteFunc(scopes, func(scope access.Scope) bool { return scope != lacking && !v.Caller.Has(scope) })
		}
		if slices.Contains(grant.Resources, v.r.URL.Path) {
			resource = v.r.URL.Path
		}
		if refusal == errBadToken || lacking != "" {
			challenge += fmt.Sprintf(`, error=%q`, refusal.Type)
		}
		challenge += fmt.Sprintf(`, resource_metadata="%s/.well-known/oauth-protected-resource%s", scope=%q`, grants.Issuer, resource, grant.Join(scopes))
	}
	v.w.Header().Set("WWW-Authenticate", challenge)
}

// Current returns the visit's caller as its credential stands now. It never has more than it came with.
func (v *Visit) Current(ctx context.Context) (*access.Caller, error) {
	return v.door.current(ctx, v.Caller)
}

func (d *Door) current(ctx context.Context, came *access.Caller) (*access.Caller, error) {
	caller, err := d.Dispatcher.Identity.ByKeyID(ctx, came.Org, came.KeyID)
	if err != nil {
		return nil, err
	}
	caller.Principals = came.Principals
	caller.Scopes = slices.DeleteFunc(caller.Scopes, func(scope access.Scope) bool { return !came.Has(scope) })
	return caller, nil
}

// recheckEvery is the longest that a stream or a waiting call outlives its credential.
const recheckEvery = 250 * time.Millisecond

// WhileValid returns the request's context, which also ends when its credential
// does or its role changes. A call that is quick is never checked again.
func (v *Visit) WhileValid() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(v.r.Context())
	came := v.Caller
	timer := time.AfterFunc(recheckEvery, func() {
		defer cancel()
		for ; ctx.Err() == nil; time.Sleep(recheckEvery) {
			// A database that cannot answer has revoked nothing.
			if now, err := v.door.current(ctx, came); errors.Is(err, identity.ErrInvalidKey) || err == nil && now.Role != came.Role {
				return
			}
		}
	})
	return ctx, func() {
		timer.Stop()
		cancel()
	}
}

// Context is WhileValid for a token, whose grant can be cut off in the middle of a call, and else the request's context.
func (v *Visit) Context() (context.Context, context.CancelFunc) {
	if v.Caller.Token {
		return v.WhileValid()
	}
	return v.r.Context(), func() {}
}
