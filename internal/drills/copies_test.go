package drills

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"assay/internal/app"
	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/identity"
	"assay/internal/platform/verb"
	"assay/internal/surface/cli"
	"assay/internal/testenv"
)

func inRole(role cli.Role) func(*app.Settings) { return func(s *app.Settings) { s.Role = role } }

// machine returns the settings of one more copy, which shares no folder with the others.
func machine(t *testing.T, env apptest.Env) apptest.Env {
	return env.With("ASSAY_DATA_DIR", t.TempDir())
}

// watchedListener calls a function whenever a connection has brought something.
type watchedListener struct {
	net.Listener
	heard func()
}

func (l watchedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return watchedConn{conn, l.heard}, err
}

type watchedConn struct {
	net.Conn
	heard func()
}

func (c watchedConn) Read(p []byte) (int, error) {
	defer c.heard()
	return c.Conn.Read(p)
}

// behindNginx starts three copies and a worker behind deploy/nginx.conf. It returns the first
// copy, whose clients and people all go through nginx, and the file that lists who answered each request.
func behindNginx(t *testing.T) (front *apptest.App, log string) {
	dir, public := t.TempDir(), "127.0.0.1:"+testenv.Ports(t, 1)[0]
	env := inBucket(apptest.NewEnv(t, testenv.Postgres(t), "ASSAY_REMOTE", "true", "ASSAY_PUBLIC_URL", "http://"+public), testenv.S3(t), "")
	changes := []string{"listen 8000", "listen " + public, "access_log off", "access_log copies.log copy"}
	// A person's next code takes moving the first copy's clock on, and the others follow.
	var copies []*apptest.App
	var mu sync.Mutex
	follow := func() {
		mu.Lock()
		defer mu.Unlock()
		for _, other := range copies[1:] {
			other.Advance(copies[0].Now().Sub(other.Now()))
		}
	}
	for _, name := range []string{"api-1", "api-2", "api-3"} {
		listener := apptest.Listen(t)
		changes = append(changes, name+":8000", listener.Addr().String())
		copies = append(copies, apptest.StartOn(t, watchedListener{listener, follow}, machine(t, env), inRole(cli.API)))
	}
	copies = append(copies, apptest.Start(t, machine(t, env), inRole(cli.Worker)))

	site, err := os.ReadFile(testenv.Repo(t, "deploy/nginx.conf"))
	check(t, err)
	config := "daemon off; master_process off; pid pid; events {} http { access_log off; log_format copy $upstream_addr; "
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += kind + "_temp_path " + kind + "; "
	}
	check(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config+"\n"+strings.NewReplacer(changes...).Replace(string(site))+"}"), 0o600))
	testenv.Daemon(t, exec.Command(testenv.Program(t, "nginx"), "-p", dir, "-c", "nginx.conf", "-e", "stderr"), syscall.SIGTERM, func() error {
		conn, err := net.Dial("tcp", public)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	copies[0].Address = copies[0].URL
	return copies[0], filepath.Join(dir, "copies.log")
}

func TestThreeCopiesServeEverythingInTurn(t *testing.T) {
	t.Parallel()
	front, log := behindNginx(t)
	ada := front.FirstAdmin(t, "local", "ada")
	client := front.Register(t, nil)
	tokens := client.Refresh(t, client.Grant(t, ada, "read:market write:research read:documents write:documents read:account"))
	hosted, agent := front.Bearing(tokens), front.As(t, "local")
	admin := front.WithKey(t, identity.Key{Org: "local", Role: access.Admin}).Over(verb.REST)

	v := stockResearch(t, agent, admin)
	v.stockTrading(t, agent, admin, func(id string) string {
		ada.Follow(t, ada.Post(t, "/w/default/approvals/"+id, "do", "approve", "note", "Seen.")).Says(t, http.StatusOK, "Seen.")
		return admin.Call(t, "get_approval", args{"approval_id": id}).Text("deployment_id")
	})
	link := hosted.Call(t, "get_artifact", args{"run_id": v.Backtests[0]}).Text("download.url")
	for range 3 {
		ada.Get(t, "/w/default/runs/"+v.Backtests[0]).Says(t, http.StatusOK, "cross")
		file := filepath.Join(t.TempDir(), "bundle.zip")
		check(t, os.WriteFile(file, agent.Do(t, http.MethodGet, link, nil).Body, 0o600))
		front.MustRun(t, "verify", file)
	}

	// An upload link works once, and a quota, a revocation and a throttle hold, whichever copy is asked.
	upload := agent.Call(t, "import_bars", nil).Text("upload_url") + "A.csv"
	for _, want := range []int{http.StatusOK, http.StatusGone, http.StatusGone} {
		if got := agent.Do(t, http.MethodPut, upload, apptest.Prices(9, 9)); got.Status != want {
			t.Errorf("upload: %d %s", got.Status, got.Body)
		}
	}
	globex := front.As(t, "globex")
	front.MustRun(t, "orgs", "quota", "globex", "documents=1")
	globex.Call(t, "doc_ingest", args{"name": "a.md", "text": report(1)})
	client.Post(t, "/oauth/revoke", "token", tokens.Text("refresh_token"))
	for range 3 {
		globex.Refused(t, "doc_ingest", args{"name": "b.md", "text": report(2)}, http.StatusPaymentRequired, "quota_exceeded")
	}
	for range 3 {
		if reply := hosted.Try(t, "list_runs", nil); reply.Status != http.StatusUnauthorized {
			t.Errorf("a revoked token: %d", reply.Status)
		}
	}
	tries := 0
	for stranger := front.Stranger(); tries < 7; tries++ {
		if stranger.Post(t, "/sign-in", "do", "sign-in", "name", "ada", "password", "a guess", "code", "000000").Status == http.StatusTooManyRequests {
			break
		}
	}
	if tries > 5 {
		t.Errorf("%d guesses were heard", tries)
	}
	v.record(t, front.Env)
	v.verify(t, machine(t, front.Env))

	logged, err := os.ReadFile(log)
	check(t, err)
	if answered := strings.Fields(string(logged)); len(answered) < 50 || len(slices.Compact(slices.Clone(answered))) != len(answered) {
		t.Errorf("each request should have gone to another copy: %v", answered)
	}
}
