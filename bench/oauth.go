package main

import (
	"context"
	"net/http"
	"net/url"
	"os/exec"
	"strconv"

	"golang.org/x/oauth2"
)

// serveRemotely starts a server that hosted clients can sign in to.
func (in *install) serveRemotely(ctx context.Context) (*server, error) {
	return in.listen(ctx, func(ctx context.Context, port string) *exec.Cmd {
		cmd := in.assay(ctx, "serve", "--addr", "127.0.0.1:"+port)
		cmd.Env = append(cmd.Env, "ASSAY_REMOTE=true", "ASSAY_PUBLIC_URL=http://127.0.0.1:"+port)
		return cmd
	})
}

// register makes a hosted client.
func (c client) register(ctx context.Context) (oauth2.Config, error) {
	registered, err := decode[struct {
		ID string `json:"client_id"`
	}](c.send(ctx, http.MethodPost, "/oauth/register", object{"redirect_uris": []string{"http://127.0.0.1/back"}, "token_endpoint_auth_method": "none"}))
	return oauth2.Config{
		ClientID: registered.ID,
		Endpoint: oauth2.Endpoint{AuthURL: "/oauth/authorize", TokenURL: c.url + "/oauth/token", AuthStyle: oauth2.AuthStyleInParams},
	}, err
}

func consentPage(hosted oauth2.Config, verifier string) string {
	return hosted.AuthCodeURL("", oauth2.S256ChallengeOption(verifier))
}

// consent returns the form that allows a client to read. An admin's also approves the client.
func (v visitor) consent() url.Values {
	return url.Values{"do": {"allow"}, "approve_client": {strconv.FormatBool(v.admin)}, "workspaces": {"default"}, "scopes": {"read:market"}}
}

// grantToken allows a client, and returns its access token.
func (v visitor) grantToken(ctx context.Context, hosted oauth2.Config) (string, error) {
	verifier := oauth2.GenerateVerifier()
	allowed, err := v.open(ctx, consentPage(hosted, verifier), v.consent())
	if err != nil {
		return "", err
	}
	answer, err := url.Parse(allowed.location)
	if err != nil {
		return "", err
	}
	token, err := hosted.Exchange(ctx, answer.Query().Get("code"), oauth2.VerifierOption(verifier))
	if err != nil {
		return "", err
	}
	return token.AccessToken, nil
}
