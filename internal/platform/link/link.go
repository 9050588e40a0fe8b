// Package link makes short-lived URLs that need no key.
//
// A link is a call, sealed for later: it names a verb declared ByLink, its
// arguments and the caller. Following it runs that call through the dispatcher,
// so it is authorised and audited like any other, and dies with its key.
package link

import (
	"crypto/cipher"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/sign"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

const (
	// Lifetime is how long a link works.
	Lifetime = 15 * time.Minute
	// Prefix is the path under which links are served.
	Prefix = access.LinkPrefix
)

// Link is a URL as replies show it.
type Link struct {
	URL       string     `json:"url"`
	ExpiresAt store.Time `json:"expires_at"`
}

// Grant is the call inside a link. The names are short because models copy links token by token.
type Grant struct {
	Verb       string          `json:"v"`
	Arguments  json.RawMessage `json:"a"`
	Org        string          `json:"o"`
	KeyID      string          `json:"k"`
	Principals []string        `json:"p,omitempty"`
	Workspace  string          `json:"w"`
	AsOf       verb.Day        `json:"d,omitempty"`
	Expires    int64           `json:"e"`
}

// Maker makes and opens links.
type Maker struct{ cipher cipher.AEAD }

// New returns a maker whose links every process of the install can open.
func New(signer *sign.Signer) (*Maker, error) {
	aead, err := signer.Cipher("link")
	return &Maker{cipher: aead}, err
}

// Make returns a link that calls a ByLink verb with arguments, as this caller.
// It writes nothing.
func (m *Maker) Make(call *verb.Call, verbName string, arguments any) (Link, error) {
	origin, err := call.Origin()
	if err != nil {
		return Link{}, err
	}
	encoded, err := verb.Marshal(arguments)
	if err != nil {
		return Link{}, fmt.Errorf("encode a link's arguments: %w", err)
	}
	expires := call.Now.Add(Lifetime).Truncate(time.Second)
	grant, err := verb.Marshal(Grant{
		Verb: verbName, Arguments: encoded, Org: call.Org, KeyID: call.Caller.KeyID, Principals: call.Caller.Principals,
		Workspace: call.Workspace, AsOf: call.AsOf, Expires: expires.Unix(),
	})
	if err != nil {
		return Link{}, fmt.Errorf("encode a link: %w", err)
	}
	token := base64.RawURLEncoding.EncodeToString(m.cipher.Seal(nil, nil, grant, nil))
	return Link{URL: origin + Prefix + token, ExpiresAt: store.At(expires)}, nil
}

// Open returns the call inside a link's token.
func (m *Maker) Open(token string, now time.Time) (Grant, error) {
	var grant Grant
	sealed, err := base64.RawURLEncoding.DecodeString(token)
	if err == nil {
		sealed, err = m.cipher.Open(nil, nil, sealed, nil)
	}
	if err != nil || json.Unmarshal(sealed, &grant) != nil {
		return grant, fault.NotFound("This link is not one of this server's. Check that it was copied whole.")
	}
	if now.Unix() > grant.Expires {
		return grant, fault.New(410, "link_expired", "This link has expired: links last %.0f minutes. Ask for a new one.", Lifetime.Minutes())
	}
	return grant, nil
}

// Token returns the token of a link's URL.
func Token(url string) string {
	_, rest, _ := strings.Cut(url, Prefix)
	token, _, _ := strings.Cut(rest, "/")
	return token
}
