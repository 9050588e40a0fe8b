// Package oauth serves the OAuth 2.1 endpoints that programs call: discovery,
// registration, tokens and revocation. The console serves the one that people see.
package oauth

import (
	"cmp"
	"encoding/json"
	"mime"
	"net/http"
	"net/url"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/platform/grant"
	"assay/internal/platform/verb"
	"assay/internal/surface/door"
)

// The limits of each address, in each process. A hosted client's users share a few addresses.
const (
	RegistrationsPerHour = 60
	TokensPerMinute      = 300
	// maxBodyBytes bounds a registration or a form.
	maxBodyBytes = 16 << 10
)

type object = map[string]any

type server struct {
	door   *door.Door
	grants *grant.Service
}

// exchange is one request to an endpoint.
type exchange struct {
	*door.Visit
	r *http.Request
}

// endpoint returns the status and the JSON of its answer.
type endpoint func(x exchange) (int, any, error)

// Mount adds the endpoints. Call it only while the gate is open.
func Mount(mux *http.ServeMux, d *door.Door) {
	s := &server{door: d, grants: d.Grants}
	for _, path := range grant.Resources {
		mux.Handle("/.well-known/oauth-protected-resource"+path, s.serve("", http.MethodGet, nil, s.resourceMetadata(path)))
		mux.Handle("/.well-known/oauth-authorization-server"+path, s.serve("", http.MethodGet, nil, s.serverMetadata))
	}
	registrations, tokens := door.NewPace(RegistrationsPerHour, time.Hour), door.NewPace(TokensPerMinute, time.Minute)
	// Some clients ignore the metadata and try the root.
	for _, prefix := range []string{"/oauth", ""} {
		mux.Handle(prefix+"/register", s.serve("oauth.register", http.MethodPost, registrations, s.register))
		mux.Handle(prefix+"/token", s.serve("oauth.token", http.MethodPost, tokens, s.token))
	}
	mux.Handle("/oauth/revoke", s.serve("oauth.revoke", http.MethodPost, tokens, s.revoke))
	mux.Handle("/oauth/jwks.json", s.serve("", http.MethodGet, nil, func(x exchange) (int, any, error) {
		keys, err := s.grants.PublicKeys(x.r.Context())
		return http.StatusOK, keys, err
	}))
}

func (s *server) serve(action, method string, pace *door.Pace, answer endpoint) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		x := exchange{s.door.Visit(w, r, verb.OAuth, action, r.Pattern), r}
		r.Body = http.MaxBytesReader(w, door.PatientBody{ReadCloser: r.Body, W: w}, maxBodyBytes)
		err := cmp.Or(x.URL(), x.Site(), x.Open(), x.Method(method))
		if err == nil && pace != nil {
			err = pace.Take(x.Network(), s.door.Dispatcher.Now())
		}
		var status int
		var value any
		if err == nil {
			status, value, err = answer(x)
		}
		if err != nil {
			status, value = refuse(w, x.Record(err).Refusal)
		}
		body, _ := verb.Marshal(value) // It is an endpoint's own plain value.
		x.Write(status, "application/json", body)
	})
}

// refuse returns a refusal in the form of RFC 6749, 5.2.
func refuse(w http.ResponseWriter, refusal *fault.Error) (int, any) {
	code := refusal.Type
	switch refusal.Status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Basic realm="assay"`)
	case http.StatusServiceUnavailable:
		code = "temporarily_unavailable"
	case http.StatusInternalServerError:
		code = "server_error"
	}
	return refusal.Status, object{"error": code, "error_description": grant.Describe(refusal)}
}

func (s *server) resourceMetadata(path string) endpoint {
	return func(exchange) (int, any, error) {
		return http.StatusOK, object{
			"resource": s.grants.Issuer + path, "resource_name": "Assay", "authorization_servers": []string{s.grants.Issuer},
			"scopes_supported": s.grants.Scopes(), "bearer_methods_supported": []string{"header"},
		}, nil
	}
}

func (s *server) serverMetadata(exchange) (int, any, error) {
	at := s.grants.Issuer + "/oauth/"
	metadata := object{
		"issuer": s.grants.Issuer, "authorization_endpoint": at + "authorize", "registration_endpoint": at + "register", "jwks_uri": at + "jwks.json",
		"token_endpoint": at + "token", "revocation_endpoint": at + "revoke", "scopes_supported": s.grants.Scopes(),
		"response_types_supported": []string{"code"}, "response_modes_supported": []string{"query"},
		"grant_types_supported": []string{"authorization_code", "refresh_token"}, "code_challenge_methods_supported": []string{"S256"},
		"authorization_response_iss_parameter_supported": true, "client_id_metadata_document_supported": true,
	}
	for _, name := range []string{"token", "revocation"} {
		metadata[name+"_endpoint_auth_methods_supported"] = grant.AuthMethods
		metadata[name+"_endpoint_auth_signing_alg_values_supported"] = grant.AssertionAlgorithms
	}
	return http.StatusOK, metadata, nil
}

// registered is the answer of RFC 7591, 3.2.1.
type registered struct {
	grant.Client
	IssuedAt int64  `json:"client_id_issued_at"`
	Secret   string `json:"client_secret,omitempty"`
	// SecretExpiresAt is zero, for never, where there is a secret.
	SecretExpiresAt *int `json:"client_secret_expires_at,omitempty"`
}

func (s *server) register(x exchange) (int, any, error) {
	var metadata grant.Metadata
	if err := json.NewDecoder(x.r.Body).Decode(&metadata); err != nil {
		return 0, nil, fault.New(http.StatusBadRequest, "invalid_client_metadata", "Send the client's metadata as a JSON object of up to %d bytes.", maxBodyBytes)
	}
	client, secret, err := s.grants.Register(x.r.Context(), metadata)
	if err != nil {
		return 0, nil, err
	}
	out := registered{Client: client, IssuedAt: s.door.Dispatcher.Now().Unix(), Secret: secret}
	if secret != "" {
		out.SecretExpiresAt = new(0)
	}
	return http.StatusCreated, out, s.note(x, "oauth.register", object{"client_id": client.ID, "client_name": client.Name})
}

func (s *server) note(x exchange, action string, result object) error {
	result["address"] = x.Address()
	return s.door.Dispatcher.NoteBy(x.r.Context(), x.Caller, verb.OAuth, action, x.r.Pattern, result)
}

const assertionType = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"

// client reads a form, and authenticates the client that sent it. Nothing is taken from the URL, which ends up in logs.
func (s *server) client(x exchange) (grant.Client, url.Values, error) {
	invalid := func(message string) error { return fault.New(http.StatusBadRequest, "invalid_request", "%s", message) }
	if mediaType, _, _ := mime.ParseMediaType(x.r.Header.Get("Content-Type")); mediaType != "application/x-www-form-urlencoded" || x.r.ParseForm() != nil {
		return grant.Client{}, nil, invalid("Send a short form, as application/x-www-form-urlencoded.")
	}
	form := x.r.PostForm
	if err := grant.Single(form); err != nil {
		return grant.Client{}, nil, err
	}
	proof := grant.Proof{ID: form.Get("client_id"), Secret: form.Get("client_secret"), Assertion: form.Get("client_assertion")}
	if proof.Assertion != "" && form.Get("client_assertion_type") != assertionType {
		return grant.Client{}, nil, invalid("The client_assertion_type must be " + assertionType + ".")
	}
	if id, secret, basic := x.r.BasicAuth(); basic {
		// An id that cannot be unescaped is empty, and so unknown.
		id, _ = url.QueryUnescape(id)
		if proof.ID != "" && proof.ID != id || proof.Secret != "" && proof.Secret != secret {
			return grant.Client{}, nil, invalid("The form and the Authorization header name different credentials.")
		}
		proof.ID, proof.Secret = id, secret
	}
	client, err := s.grants.Authenticate(x.r.Context(), proof)
	return client, form, err
}

func (s *server) token(x exchange) (int, any, error) {
	client, form, err := s.client(x)
	if err != nil {
		return 0, nil, err
	}
	var tokens grant.Tokens
	if tokens, x.Caller, err = s.grants.Exchange(x.r.Context(), client, form); err != nil {
		return 0, nil, err
	}
	return http.StatusOK, tokens, s.note(x, "oauth.token", object{"client_id": client.ID, "grant_type": form.Get("grant_type"), "scope": tokens.Scope})
}

func (s *server) revoke(x exchange) (int, any, error) {
	client, form, err := s.client(x)
	if err == nil && form.Get("token") == "" {
		err = fault.New(http.StatusBadRequest, "invalid_request", "The token is missing.")
	}
	if err == nil {
		x.Caller, err = s.grants.Revoke(x.r.Context(), client, form.Get("token"))
	}
	if err == nil && x.Caller != nil {
		err = s.note(x, "oauth.revoke", object{"client_id": client.ID})
	}
	return http.StatusOK, object{}, err
}
