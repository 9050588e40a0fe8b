package clients_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"assay/internal/apptest"
	"assay/internal/apptest/browser"
	"assay/internal/platform/grant"
	"assay/internal/testenv"
)

func TestMain(m *testing.M) { apptest.TrustTestServers(m) }

// behindNginx starts a server behind the proxy that docs/oauth.md configures, with the test certificate and on free ports.
func behindNginx(t *testing.T, overrides ...string) *apptest.App {
	nginx, dir := testenv.Program(t, "nginx"), t.TempDir()
	manual, err := os.ReadFile(testenv.Repo(t, "docs/oauth.md"))
	if err != nil {
		t.Fatal(err)
	}
	front, back := apptest.Listen(t), apptest.Listen(t)
	public := front.Addr().String()
	site := strings.NewReplacer(
		"listen 443", "listen "+public, "127.0.0.1:8000", back.Addr().String(),
		"/etc/ssl/assay/fullchain.pem", apptest.CertFile, "/etc/ssl/assay/privkey.pem", apptest.KeyFile,
	).Replace(string(regexp.MustCompile("(?s)```nginx\n(.*?)```").FindSubmatch(manual)[1]))
	config := "daemon off; master_process off; pid pid; events {} http { access_log off; "
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += kind + "_temp_path " + kind + "; "
	}
	if err := cmp.Or(os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config+site+"}"), 0o600), front.Close()); err != nil {
		t.Fatal(err)
	}
	proxy := exec.CommandContext(t.Context(), nginx, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	proxy.Stderr, proxy.Cancel = t.Output(), func() error { return proxy.Process.Signal(syscall.SIGTERM) }
	if err := proxy.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = proxy.Wait() }) // The end of the test has stopped it.
	apptest.Eventually(t, "nginx listens", func() bool {
		conn, err := net.Dial("tcp", public)
		return err == nil && conn.Close() == nil
	})
	env := apptest.NewEnv(t, "", "ASSAY_REMOTE", "true", "ASSAY_PUBLIC_URL", "https://"+public, "ASSAY_TRUSTED_PROXIES", "127.0.0.1")
	app := apptest.StartOn(t, back, env.With(overrides...))
	app.Address = app.URL
	return app
}

// kept returns the content of the file in a client's folder whose name ends so, or nothing.
func kept(folder, suffix string) (content apptest.Reply) {
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, suffix) {
			content.Body, _ = os.ReadFile(path)
		}
		return nil
	})
	return content
}

// Each client is given only the URL, and reaches it over TLS through nginx.
func TestHostedClientsSignIn(t *testing.T) {
	remote := nodeProgram(t, "mcp-remote")
	site := apptest.HTTPS(t, func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(args{"client_id": "https://" + r.Host + r.URL.Path, "client_name": "Published client", "redirect_uris": []string{"http://127.0.0.1/callback"}})
	})
	app := behindNginx(t, "ASSAY_OFFLINE", "false", "ASSAY_SKILL_HOSTS", strings.TrimPrefix(site, "https://"), "ASSAY_OAUTH_WRITE_ORDERS", "true")
	ada := app.FirstAdmin(t, "local", "ada")
	for name, start := range map[string]func(t *testing.T, folder string) tools{
		"sdk": func(t *testing.T, folder string) tools {
			return bridge(t, "node", "bridge.mjs", args{"generation": 1, "url": app.URL + "/mcp", "folder": folder})
		},
		"sdk over sse": func(t *testing.T, folder string) tools {
			return bridge(t, "node", "bridge.mjs", args{"generation": 1, "url": app.URL + "/sse", "folder": folder})
		},
		"client with a document": func(t *testing.T, folder string) tools {
			return bridge(t, "node", "bridge.mjs", args{"generation": 2, "url": app.URL + "/mcp", "folder": folder, "document": site + "/client.json"})
		},
		"python": func(t *testing.T, folder string) tools {
			return bridge(t, python(t), "bridge.py", args{"url": app.URL + "/mcp", "folder": folder})
		},
		"mcp-remote": func(t *testing.T, folder string) tools {
			opener := filepath.Join(folder, "browser")
			if err := os.WriteFile(opener, fmt.Appendf(nil, "#!/bin/sh\necho \"$1\" > '%s/authorize'\n", folder), 0o700); err != nil {
				t.Fatal(err)
			}
			env := args{"PATH": os.Getenv("PATH"), "MCP_REMOTE_CONFIG_DIR": folder, "BROWSER": opener, "NODE_EXTRA_CA_CERTS": apptest.CertFile}
			return bridge(t, "node", "bridge.mjs", args{"generation": 1, "command": remote, "args": []string{app.URL + "/mcp"}, "env": env})
		},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			call := start(t, folder)
			consent(t, app, ada, folder)
			works := func(more args) {
				t.Helper()
				arguments := args{"limit": 1}
				maps.Copy(arguments, more)
				if reply := call("list_accounts", arguments); reply.Text("structuredContent.accounts.0.mode") != "paper" {
					t.Fatalf("list_accounts: %s", reply.Body)
				}
			}
			works(nil)
			if halted := call("halt_trading", args{}); halted.Text("structuredContent.state") != "halted" {
				t.Errorf("halt_trading: %s", halted.Body)
			}

			first := kept(folder, "tokens.json")
			app.Advance(grant.AccessLifetime)
			works(map[bool]args{true: {"token_has_expired": true}}[name == "python"])
			tokens, client := kept(folder, "tokens.json"), kept(folder, "client_info.json")
			if tokens.Text("refresh_token") == first.Text("refresh_token") || strings.HasPrefix(client.Text("client_id"), site) != strings.Contains(name, "document") {
				t.Errorf("the client %s has not refreshed", client.Text("client_id"))
			}

			// None of these clients has a call that revokes, so the test does with what the client has stored.
			app.Bearing(tokens).Call(t, "list_runs", nil)
			(&apptest.OAuthClient{ID: client.Text("client_id"), Secret: client.Text("client_secret"), App: app}).Post(t, "/oauth/revoke", "token", tokens.Text("refresh_token"))
			if reply := app.Bearing(tokens).Try(t, "list_runs", nil); reply.Status != http.StatusUnauthorized {
				t.Errorf("after revoking: %d", reply.Status)
			}
		})
	}
}

// consent signs in and allows everything, in a browser, at the address that a client opens.
func consent(t *testing.T, app *apptest.App, ada *apptest.Person, folder string) {
	b := browser.Start(t, app.URL)
	apptest.Eventually(t, "the client opens a browser", func() bool { return strings.HasSuffix(string(kept(folder, "authorize").Body), "\n") })
	address, err := url.Parse(strings.TrimSpace(string(kept(folder, "authorize").Body)))
	if err != nil {
		t.Fatal(err)
	}
	callback, _ := url.Parse(address.Query().Get("redirect_uri"))
	b.Allow("http://" + callback.Host)
	b.Look(430, 900, "light")
	b.Open(address.String())
	b.Type("[name=name]", ada.Name)
	b.Type("[name=password]", apptest.Password)
	b.Type("[name=code]", ada.Code(t)+"\r")
	b.Sees("asks for access", callback.Host)
	b.Inspect("consent")
	b.Click("Place, change and cancel orders")
	b.Click("This client is new")
	b.Type("[name=code]", ada.Code(t))
	b.Click("Allow")
	b.Sees("Authorization successful")
}

func TestTheProxyRecipeCarriesUploadsAddressesAndSecureCookies(t *testing.T) {
	app := behindNginx(t)
	ada := app.FirstAdmin(t, "local", "ada")
	signedIn := ada.Send(t, http.MethodPost, "/sign-in", http.Header{
		"Origin": {app.URL}, "Content-Type": {"application/x-www-form-urlencoded"}, "X-Forwarded-For": {"192.0.2.1"},
	}, apptest.Form("do", "sign-in", "name", "ada", "password", apptest.Password, "code", ada.Code(t)))
	if cookie := signedIn.Header.Get("Set-Cookie"); !strings.HasPrefix(cookie, "__Host-") || !strings.Contains(cookie, "Secure") || signedIn.Header.Get("Strict-Transport-Security") == "" {
		t.Errorf("signed in with %v", signedIn.Header)
	}
	ada.Get(t, "/w/default/"+ada.Get(t, "/w/default/audit?verb=sign_in").Find(t, `(audit/evt_\w+)`)).Says(t, 200, "address 127.0.0.1")

	agent := app.As(t, "local")
	ticket := agent.Call(t, "import_bars", nil)
	if sent := agent.Do(t, http.MethodPut, ticket.Text("upload_url")+"big.csv", strings.Repeat("x", 8<<20)); sent.Number("bytes") != 8<<20 {
		t.Errorf("an upload got %d %s", sent.Status, sent.Body)
	}
}

func TestTheServerCanSpeakTLSItself(t *testing.T) {
	apptest.HTTPS(t, http.NotFound) // It skips the test where the certificate cannot be trusted.
	listener := apptest.Listen(t)
	app := apptest.StartOn(t, listener, apptest.NewEnv(t, "", "ASSAY_REMOTE", "true", "ASSAY_PUBLIC_URL", "https://"+listener.Addr().String(),
		"ASSAY_TLS_CERT", apptest.CertFile, "ASSAY_TLS_KEY", apptest.KeyFile))
	app.Address = app.URL
	app.Bearing(app.Register(t, nil).Grant(t, app.FirstAdmin(t, "local", "ada"), "read:market")).Call(t, "list_runs", nil)
}
