package grant

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
)

const (
	// MaxRedirects bounds a client's redirect URIs, and maxURI the bytes of any address.
	MaxRedirects, maxURI = 10, 2000
	maxName              = 100
	// MaxUnmetClients bounds the registrations that no organisation has met. Past it the oldest are dropped.
	MaxUnmetClients = 10_000
)

// AuthMethods are the ways in which a client may authenticate at the token endpoint.
var AuthMethods = []string{"none", "client_secret_basic", "client_secret_post", "private_key_jwt"}

// Metadata is what a client says about itself (RFC 7591), as far as it matters here.
type Metadata struct {
	Name          string          `json:"client_name"`
	RedirectURIs  []string        `json:"redirect_uris"`
	AuthMethod    string          `json:"token_endpoint_auth_method"`
	GrantTypes    []string        `json:"grant_types"`
	ResponseTypes []string        `json:"response_types"`
	Keys          json.RawMessage `json:"jwks,omitempty"`
	KeysURI       string          `json:"jwks_uri,omitempty"`
}

// Scan implements sql.Scanner.
func (m *Metadata) Scan(value any) error {
	text, _ := value.(string)
	return json.Unmarshal([]byte(text), m)
}

// Client is a program that asks people for access.
type Client struct {
	ID string `json:"client_id"`
	Metadata
	secretHash string
}

// Publisher returns the host of a client's metadata document, which alone vouches for its name, or "" for one that registered.
func (c Client) Publisher() string {
	if u, err := url.Parse(c.ID); err == nil {
		return u.Host
	}
	return ""
}

func (m *Metadata) hasSecret() bool { return strings.HasPrefix(m.AuthMethod, "client_secret") }

// check fills in defaults, and keeps of the grant types only those that are served.
func (m *Metadata) check(defaultMethod string) error {
	m.AuthMethod = cmp.Or(m.AuthMethod, defaultMethod)
	// Characters that reorder or hide text could make one name look like another.
	m.Name = strings.Join(strings.FieldsFunc(m.Name, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }), " ")
	if name := []rune(cmp.Or(m.Name, "An unnamed client")); len(name) > maxName {
		m.Name = string(name[:maxName]) + "…"
	} else {
		m.Name = string(name)
	}
	switch {
	case len(m.RedirectURIs) == 0 || len(m.RedirectURIs) > MaxRedirects:
		return refuse("invalid_redirect_uri", "Give 1 to %d redirect_uris.", MaxRedirects)
	case !slices.Contains(AuthMethods, m.AuthMethod):
		return refuse("invalid_client_metadata", "token_endpoint_auth_method must be one of %s.", strings.Join(AuthMethods, ", "))
	case m.AuthMethod == "private_key_jwt" && (len(m.Keys) == 0) == (m.KeysURI == ""):
		return refuse("invalid_client_metadata", "private_key_jwt needs one of jwks and jwks_uri.")
	case len(m.GrantTypes) > 0 && !slices.Contains(m.GrantTypes, "authorization_code"), len(m.ResponseTypes) > 0 && !slices.Contains(m.ResponseTypes, "code"):
		return refuse("invalid_client_metadata", "Only the authorization code flow is served.")
	}
	m.GrantTypes, m.ResponseTypes = []string{"authorization_code", "refresh_token"}, []string{"code"}
	for _, uri := range m.RedirectURIs {
		if !safeRedirect(uri) {
			return refuse("invalid_redirect_uri", "%s cannot be a redirect URI. Use HTTPS, HTTP on loopback, or an app's own scheme, "+
				"in ASCII and with no wildcard, user or fragment.", fault.Quote(uri))
		}
	}
	return nil
}

// browserSchemes are those that a browser acts on itself, or that travel unencrypted.
var browserSchemes = []string{"javascript", "vbscript", "data", "blob", "file", "filesystem", "about", "view-source", "ftp", "ws", "wss", "mailto", "intent"}

func safeRedirect(uri string) bool {
	u, err := url.Parse(uri)
	switch {
	case err != nil || len(uri) > maxURI || u.Scheme == "" || u.User != nil || u.Opaque != "":
		return false
	case strings.ContainsFunc(uri, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`#*\`, r) }):
		return false
	case u.Scheme == "http":
		return IsLoopback(u.Hostname())
	case u.Scheme == "https":
		return u.Hostname() != ""
	}
	return !slices.Contains(browserSchemes, u.Scheme)
}

// IsLoopback reports whether a host is this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// redirectsTo reports whether a URI is one of the client's to the letter, but for a loopback port (RFC 8252, 7.3).
func (c Client) redirectsTo(uri string) bool {
	portless := func(uri string) string {
		if u, err := url.Parse(uri); err == nil && u.Scheme == "http" && IsLoopback(u.Hostname()) && u.Port() != "" {
			return strings.Replace(uri, u.Host, strings.TrimSuffix(u.Host, ":"+u.Port()), 1)
		}
		return uri
	}
	return safeRedirect(uri) && slices.ContainsFunc(c.RedirectURIs, func(known string) bool { return portless(known) == portless(uri) })
}

// unmet selects the clients that no organisation has met. A grant always follows a review.
const unmet = `NOT EXISTS (SELECT 1 FROM oauth_reviews r WHERE r.client_id = oauth_clients.id)`

// Register stores a new client, and returns it with its secret if it has one.
func (s *Service) Register(ctx context.Context, m Metadata) (c Client, secret string, err error) {
	if err := m.check("client_secret_basic"); err != nil {
		return c, "", err
	}
	c = Client{ID: store.NewID("cli", s.parts.Now()), Metadata: m}
	if m.hasSecret() {
		secret, c.secretHash = access.NewSecret("")
	}
	return c, secret, s.save(ctx, c)
}

func (s *Service) save(ctx context.Context, c Client) error {
	encoded, err := json.Marshal(c.Metadata)
	if err != nil {
		return fmt.Errorf("encode a client: %w", err)
	}
	return s.parts.DB.Write(ctx, func(tx *store.Tx) error {
		_, err := tx.Exec(ctx, `INSERT INTO oauth_clients (id, metadata, secret_hash, created_at) VALUES ($1, $2, $3, $4)
			ON CONFLICT (id) DO UPDATE SET metadata = $2`, c.ID, string(encoded), c.secretHash, store.At(s.parts.Now()))
		if err == nil {
			// Dropping the oldest, where refusing the newest would let a flood shut everyone out.
			_, err = tx.Exec(ctx, `DELETE FROM oauth_clients WHERE `+unmet+` AND created_at <= (
				SELECT created_at FROM oauth_clients WHERE `+unmet+` ORDER BY created_at DESC LIMIT 1 OFFSET $1)`, MaxUnmetClients)
		}
		return err
	})
}

var errUnknownClient = fault.New(http.StatusUnauthorized, "invalid_client", "This client is not known here, or did not prove who it is. Remove the connection in the app, and add it again.")

func (s *Service) stored(ctx context.Context, id string) (Client, error) {
	c := Client{ID: id}
	err := s.parts.DB.QueryRow(ctx, `SELECT metadata, secret_hash FROM oauth_clients WHERE id = $1`, id).Scan(&c.Metadata, &c.secretHash)
	if store.IsNoRows(err) {
		return c, errUnknownClient
	}
	return c, err
}

// IsDocument reports whether a client's id is the address of its metadata document.
func IsDocument(id string) bool { return strings.HasPrefix(id, "https://") }

// Learn fetches and stores the metadata document of a client whose id is its address.
func (s *Service) Learn(ctx context.Context, id string) error {
	u, err := url.Parse(id)
	if err != nil || !safeRedirect(id) || len(u.Path) < 2 || path.Clean(u.Path) != strings.TrimSuffix(u.Path, "/") {
		return refuse("invalid_client", "A client's id must be an HTTPS address with a plain path, and no user or fragment.")
	}
	body, err := s.parts.Fetch(ctx, id)
	if err != nil {
		return refuse("invalid_client", "The client's metadata document could not be read: %s", fault.From(err).Message).Because(err)
	}
	var c Client
	switch {
	case json.Unmarshal(body, &c) != nil:
		return refuse("invalid_client", "The client's metadata document is not the JSON of RFC 7591.")
	case c.ID != id:
		return refuse("invalid_client", "The client's metadata document names another client_id than its own address.")
	case c.Name == "":
		return refuse("invalid_client", "The client's metadata document has no client_name.")
	case c.hasSecret():
		return refuse("invalid_client", "A client with a metadata document cannot have a shared secret.")
	}
	if err := c.check("none"); err != nil {
		return err
	}
	return s.save(ctx, c)
}
