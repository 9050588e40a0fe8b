package link

import (
	"strings"
	"testing"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/sign"
	"assay/internal/platform/verb"
)

func maker(secret string) *Maker {
	signer, _ := sign.New(nil, strings.Repeat(secret, 16))
	m, _ := New(signer)
	return m
}

func TestALinkCarriesItsCallersLimitsAndOpensOnlyInItsInstall(t *testing.T) {
	call := &verb.Call{
		Transport: verb.Transport{Origin: func() (string, error) { return "http://localhost:1", nil }},
		Caller:    &access.Caller{KeyID: "key_1", Principals: []string{"user:a"}}, Org: "acme", Workspace: "ws_1", AsOf: "2020-01-31", Now: time.Now(),
	}
	made, err := maker("a").Make(call, "download", map[string]int{"n": 1})
	if err != nil {
		t.Fatal(err)
	}
	token := Token(made.URL + "/name.csv")
	grant, err := maker("a").Open(token, call.Now)
	if err != nil || grant.AsOf != call.AsOf || grant.Principals[0] != "user:a" || string(grant.Arguments) != `{"n":1}` || strings.Contains(string(access.WithoutKeys([]byte(made.URL))), token) {
		t.Errorf("%+v, %v", grant, err)
	}
	if _, err := maker("b").Open(token, call.Now); fault.Code(err) != "not_found" {
		t.Errorf("another install: %v", err)
	}
	if _, err := maker("a").Open(token, call.Now.Add(Lifetime+time.Second)); fault.Code(err) != "link_expired" {
		t.Errorf("later: %v", err)
	}
}
