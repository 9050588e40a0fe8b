package drills

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/store"
	"assay/internal/platform/user"
	"assay/internal/testenv"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/ledger"
	"assay/internal/trading/tradingtest"
)

// testdata/format-N.zip holds a data directory of format N, a backup of it, and what both must give.
// Once a release has written that format, its file never changes.

var update = flag.Bool("update", false, "make the stored install of this format anew")

type storedInstall struct {
	inventory
	// Key is an analyst's, and Authenticator the TOTP secret of the admin ada.
	Key           string `json:"key"`
	Authenticator string `json:"authenticator"`
	// At is the time at which the install stopped.
	At time.Time `json:"at"`
}

// fleeting are the tables that hold rows only while something is under way.
var fleeting = []string{"series_released", "oauth_assertions", "trading_workers", "provider_turns"}

func makeStoredInstall(t *testing.T, path string) {
	deaf := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer deaf.Close()
	address := "127.0.0.1:" + testenv.Ports(t, 1)[0]
	w := tradingtest.New(t, "ASSAY_WEBHOOK_URL", deaf.URL, "ASSAY_WEBHOOK_SECRET", "whsec_c2lnbnMgbm90aWNlcyBmb3IgdGVzdHMgYWxvbmU=")
	v := stockResearch(t, w.Agent, w.Admin)
	v.stockTrading(t, w.Agent, w.Admin, func(id string) string { return w.Approve(t, id).Text("deployment_id") })
	w.Agent.Call(t, "doc_correct", args{"fact_id": w.Agent.Call(t, "doc_facts", args{"question": "ACME net income FY2018"}).Text("facts.0.fact_id"), "value": "39", "reason": "Restated."})

	b := w.Live(t, "alpaca", nil)
	w.Agent.Call(t, "place_order", tradingtest.Order(b.Account, "BUY", 3, b.Share.Symbol))
	w.Agent.Call(t, "analyzer_toggle", args{"mode": true})
	b.Do(func(s *brokertest.State) { clear(s.Positions) })
	w.Pass(time.Minute)
	w.Admin.Call(t, "reconcile_account", args{"account_id": b.Account})
	w.Admin.Call(t, "halt_trading", args{"organisation": true, "state": ledger.ReduceOnly, "reason": "An example."})
	w.Stop()

	listener, err := net.Listen("tcp", address)
	check(t, err)
	remote := apptest.StartOn(t, listener, w.With("ASSAY_REMOTE", "true", "ASSAY_PUBLIC_URL", "http://"+address))
	remote.Advance(time.Until(w.Now()))
	ada := remote.FirstAdmin(t, "local", "ada")
	remote.Register(t, nil).Grant(t, ada, "read:market")
	ada.Post(t, "/w/default/admin/users", "do", "invite", "name", "grace", "role", string(access.Viewer), "code", ada.Code(t))
	remote.Stranger().Post(t, "/sign-in", "do", "sign-in", "name", "nobody", "password", "a guess", "code", "000000")
	remote.As(t, "globex").Call(t, "import_bars", args{"symbol": "ACME", "text": apptest.Prices(30, 7)})
	remote.MustRun(t, "orgs", "quota", "globex", "documents=5")
	remote.MustRun(t, "remote", "halt", "--org", "globex")
	for _, table := range store.Tables(store.Format()) {
		if !slices.Contains(fleeting, table.Name) && table.Name != "page_words" && count(t, remote.Dispatcher().DB, `SELECT COUNT(*) FROM `+table.Name) == 0 {
			t.Errorf("nothing is stored in %s: store something, or list the table as fleeting", table.Name)
		}
	}
	remote.Stop()
	v.record(t, w.Env)

	dir := t.TempDir()
	w.MustRun(t, "backup", filepath.Join(dir, "backup"))
	check(t, os.CopyFS(filepath.Join(dir, "data"), os.DirFS(w.Env["ASSAY_DATA_DIR"])))
	// The reserve is 16 MiB of noise, and the address is of a server that has gone.
	for _, name := range []string{"assay.db.reserve", "server.url", "cache"} {
		check(t, os.RemoveAll(filepath.Join(dir, "data", name)))
	}
	expected, err := json.MarshalIndent(storedInstall{*v, w.Agent.Key, ada.Key, remote.Now()}, "", " ")
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "expected.json"), expected, 0o600))
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.Create(path)
	check(t, err)
	archive := zip.NewWriter(file)
	check(t, archive.AddFS(os.DirFS(dir)))
	check(t, archive.Close())
	check(t, file.Close())
}

func TestEveryStoredFormatOpens(t *testing.T) {
	t.Parallel()
	current := fmt.Sprintf("testdata/format-%d.zip", store.Format())
	if *update {
		makeStoredInstall(t, current)
	}
	paths, _ := filepath.Glob("testdata/format-*.zip") // The pattern is sound.
	if !slices.Contains(paths, filepath.FromSlash(current)) {
		t.Errorf("%s is missing: run `go test ./internal/drills -run StoredFormat -update`", current)
	}
	for _, path := range paths {
		archive, err := zip.OpenReader(path)
		check(t, err)
		dir := t.TempDir()
		check(t, os.CopyFS(dir, archive))
		expected, err := fs.ReadFile(archive, "expected.json")
		check(t, errors.Join(err, archive.Close()))
		var stored storedInstall
		check(t, json.Unmarshal(expected, &stored))
		secret, err := os.ReadFile(filepath.Join(dir, "data", "secret.key"))
		check(t, err)

		t.Run(filepath.Base(path), func(t *testing.T) {
			stored.check(t, apptest.NewEnv(t, "", "ASSAY_DATA_DIR", filepath.Join(dir, "data")))
		})
		t.Run(filepath.Base(path)+" restored", func(t *testing.T) {
			testenv.EachDatabase(t, func(t *testing.T, postgresURL string) {
				env := apptest.NewEnv(t, postgresURL, "ASSAY_SECRET_KEY", string(secret))
				env.MustRun(t, "restore", filepath.Join(dir, "backup"))
				stored.check(t, env)
			})
		})
	}
}

// check also signs in, which takes the stored hashes and what is encrypted with the secret.
func (s *storedInstall) check(t *testing.T, env apptest.Env) {
	s.verify(t, env)
	at := s.At.Add(time.Hour)
	install := openAt(t, env, func() time.Time { return at })
	code, err := totp.GenerateCode(s.Authenticator, at)
	check(t, err)
	_, err = install.Users().Check(t.Context(), user.Claim{Name: "ada", Password: apptest.Password, Code: code, From: "terminal"})
	check(t, err)
	_, err = install.Dispatcher().Identity.Authenticate(t.Context(), s.Key)
	check(t, err)
	live, err := ledger.Select(t.Context(), install.Dispatcher().DB, `a.secrets IS NOT NULL`)
	check(t, err)
	if connection, err := install.Desk().Connection(live[0]); err != nil || connection.APIKey != brokertest.Key {
		t.Errorf("the broker's credentials: %v", err)
	}
}
