package console_test

import (
	"path"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/money"
	"assay/internal/trading/tradingtest"
)

// atBroker returns an install with a live account at a stand-in for Kite, which an
// admin has set up through the pages. One order waits.
func atBroker(t *testing.T) (*fund, *tradingtest.Broker) {
	w := tradingtest.New(t)
	f := &fund{App: w.App, admin: w.FirstAdmin(t, "local", "ada@example.com"), agent: w.Agent, pages: map[string]string{"home": home, "trading": home + "trading"}}
	b, ada := w.Live(t, "kite", nil), f.admin
	signIn(t, ada, ada.Name, apptest.Password, ada.Recovery[0])
	account := ada.Post(t, home+"accounts/new", "do", "create", "broker", "kite", "name", "Zerodha", "url", b.URL,
		"api_key", brokertest.Key, "api_secret", brokertest.Secret, "max_order_value", "50000", "max_daily_loss", "10000").Says(t, 303).Header.Get("Location")
	f.pages["account"], b.Account = account, path.Base(account)
	ada.Post(t, account, "do", "login", "account_id", b.Account).Says(t, 200, "Sign in at Kite")
	ada.Post(t, account, "do", "login", "account_id", b.Account, "token", "https://example.com/?request_token="+brokertest.RequestToken).Says(t, 303)
	ada.Follow(t, ada.Post(t, account, "do", "grant", "account_id", b.Account, "grant", f.agent.KeyID)).Says(t, 200, "The key "+f.agent.KeyID+" Revoke")

	held := f.link(t, "approval", f.agent.Call(t, "place_order", args{"account_id": b.Account, "symbol": b.Share.Symbol, "action": "BUY", "quantity": 5}))
	f.pages["order"] = home + "orders/" + held.Text("order_id")
	return f, b
}

func TestALiveOrderTakesAFreshCodeAndIsUnmistakable(t *testing.T) {
	f, b := atBroker(t)
	ada := f.admin
	for name, address := range f.pages {
		if page := ada.Get(t, address).Says(t, 200); !strings.Contains(string(page.Body), `class="badge live"`) || strings.Contains(string(page.Body), brokertest.Secret) {
			t.Errorf("%s must mark the account live, and show no secret", name)
		}
	}
	ada.Post(t, f.pages["approval"], "do", "approve").Says(t, 403, "code")
	ada.Post(t, f.pages["approval"], "do", "approve", "code", "12345").Says(t, 403, "That code is not right")
	if b.Count() != 0 {
		t.Fatal("the order was sent without a code")
	}
	ada.Follow(t, ada.Post(t, f.pages["approval"], "do", "approve", "code", ada.Code(t))).Says(t, 200, "now approved")
	apptest.Eventually(t, "the order is sent", func() bool { return b.Count() == 1 })

	b.Do(func(s *brokertest.State) {
		outside := s.Last().Order
		outside.ID, outside.Quantity = "", money.Int(3)
		s.Accept(outside, f.Now())
	})
	ada.Post(t, f.pages["account"], "do", "reconcile", "account_id", b.Account).Says(t, 303)
	incident := ada.Get(t, home).Says(t, 200, "books differ from ours", "outside order").Find(t, `name="incident_id" value="(\w+)`)
	ada.Follow(t, ada.Post(t, f.pages["account"], "do", "resolve", "incident_id", incident, "note", "Placed by hand.")).Says(t, 200, "was resolved")

	// With the broker's session over, the page still has the switch, and it works.
	b.SignOut(true)
	ada.Follow(t, ada.Post(t, f.pages["account"], "do", "halt", "account_id", b.Account, "state", "halted")).Says(t, 200, "this account is halted")
	ada.Invite(t, "bo", access.Analyst).Get(t, f.pages["account"]).Says(t, 404, "must be granted")
	if export := f.MustRun(t, "audit", "export", "--bodies"); strings.Contains(export, `"`+brokertest.Secret+`"`) || strings.Contains(export, brokertest.RequestToken) {
		t.Error("the trail has a broker's secret")
	}
}

func TestAStaleFormUndoesNoLimit(t *testing.T) {
	f := bare(t, apptest.New(t), "agent")
	f.agent.Call(t, "import_bars", args{"symbol": "ACME", "text": walk(3, 1500)})
	f.replay(t, "Replay")
	save := func(pairs ...string) apptest.Page {
		return f.admin.Post(t, f.pages["trading-account"], append(pairs, "do", "limits")...)
	}
	save("max_daily_loss", "100", "max_order_value", "900", "allowed_symbols", "acme, bolt").Says(t, 303)
	// This form was opened when the loss limit was 500, and changes only the order limit.
	save("max_daily_loss", "500", "was.max_daily_loss", "500", "max_order_value", "", "was.max_order_value", "900").Says(t, 303)
	save("max_daily_turnover", "lots").Says(t, 422, "max_daily_turnover")
	limits := f.agent.Call(t, "list_accounts", nil)
	for i := range 2 {
		at := []string{"accounts.0.", "accounts.1."}[i]
		if limits.Text(at+"name") == "Replay" && (limits.Text(at+"limits.max_daily_loss") != "100" || limits.Get(at+"limits.max_order_value") != nil || limits.Len(at+"limits.allowed_symbols") != 2) {
			t.Errorf("the limits are %v", limits.Get(at+"limits"))
		}
	}
}
