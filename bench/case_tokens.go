package main

import (
	"context"
	"net/http"
	"net/url"
	"os/exec"

	"golang.org/x/oauth2"
)

// tokenRounds is odd, for a median, and more than other loads have, since the figure is a ratio near one.
const tokenRounds = 5

func timeTokens(ctx context.Context, l *lab) (rows []row, err error) {
	paths, err := l.inputs("sweep")
	if err != nil {
		return nil, err
	}
	for _, db := range l.databases() {
		in, err := l.install(ctx, db)
		if err == nil {
			_, err = in.importFiles(ctx, paths)
		}
		var keyed client
		if err == nil {
			keyed.key, err = in.createKey(ctx, "analyst")
		}
		if err != nil {
			return nil, err
		}
		if keyed.server, err = in.listen(ctx, func(ctx context.Context, port string) *exec.Cmd {
			cmd := in.assay(ctx, "serve", "--addr", "127.0.0.1:"+port)
			cmd.Env = append(cmd.Env, "ASSAY_REMOTE=true", "ASSAY_PUBLIC_URL=http://127.0.0.1:"+port)
			return cmd
		}); err != nil {
			return nil, err
		}
		token, err := in.grantToken(ctx, keyed)
		if err != nil {
			return nil, err
		}
		rates, err := sampleInTurn(tokenRounds,
			l.load(ctx, client{server: keyed.server}, commonVerb, fiveBars, "-H", "Authorization: Bearer "+token), l.load(ctx, keyed, commonVerb, fiveBars))
		if keyed.stop(); err != nil {
			return nil, err
		}
		rows = append(rows, beside("Five bars with a token, "+string(db), perSecond, rates[0], "With a key", rates[1], atLeast(0.9)))
	}
	return rows, nil
}

// grantToken registers a client, has the first admin allow it, and returns its access token.
func (in *install) grantToken(ctx context.Context, c client) (string, error) {
	registered, err := decode[struct {
		ID string `json:"client_id"`
	}](c.send(ctx, http.MethodPost, "/oauth/register", object{"redirect_uris": []string{"http://127.0.0.1/back"}, "token_endpoint_auth_method": "none"}))
	if err != nil {
		return "", err
	}
	admin, err := in.signIn(ctx, c.server)
	if err != nil {
		return "", err
	}
	config := oauth2.Config{ClientID: registered.ID, Endpoint: oauth2.Endpoint{AuthURL: "/oauth/authorize", TokenURL: c.url + "/oauth/token"}}
	verifier := oauth2.GenerateVerifier()
	allowed, err := admin.open(ctx, config.AuthCodeURL("", oauth2.S256ChallengeOption(verifier)),
		url.Values{"do": {"allow"}, "approve_client": {"true"}, "workspaces": {"default"}, "scopes": {"read:market"}})
	if err != nil {
		return "", err
	}
	answer, err := url.Parse(allowed.location)
	if err != nil {
		return "", err
	}
	token, err := config.Exchange(ctx, answer.Query().Get("code"), oauth2.VerifierOption(verifier))
	if err != nil {
		return "", err
	}
	return token.AccessToken, nil
}
