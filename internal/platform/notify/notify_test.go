package notify_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/notify"
	"assay/internal/trading/tradingtest"
)

// receiver fails until it is told to work, and then keeps what it is sent.
type receiver struct {
	mu       sync.Mutex
	works    bool
	attempts int
	got      []string
}

func (r *receiver) serve(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		defer r.mu.Unlock()
		body, _ := io.ReadAll(request.Body)
		if r.attempts++; !r.works {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		reply, h := apptest.Reply{Body: body}, request.Header
		if request.URL.Path == "/botT0KEN/sendMessage" {
			r.got = append(r.got, reply.Text("chat_id")+" "+reply.Text("text"))
			return
		}
		mac := hmac.New(sha256.New, []byte("a secret"))
		mac.Write([]byte(h.Get("Webhook-Id") + "." + h.Get("Webhook-Timestamp") + "." + string(body)))
		if h.Get("Webhook-Signature") != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) {
			t.Errorf("the signature of %s is wrong", body)
		}
		r.got = append(r.got, reply.Text("type"))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func (r *receiver) with(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func TestNoticesAreSignedRetriedAndHoldNoOrderUp(t *testing.T) {
	r := new(receiver)
	url := r.serve(t)
	w := tradingtest.New(t, "ASSAY_WEBHOOK_URL", url+"/hook", "ASSAY_WEBHOOK_SECRET", "whsec_"+base64.StdEncoding.EncodeToString([]byte("a secret")),
		"ASSAY_TELEGRAM_URL", url, "ASSAY_TELEGRAM_TOKEN", "T0KEN", "ASSAY_TELEGRAM_CHAT_ID", "42")
	w.Quote("AAA", tradingtest.Quote{Last: 10, Ask: 10})
	w.Admin.Call(t, "configure_account", tradingtest.Args{"limits": tradingtest.Args{"approval_threshold": 50}})
	w.Agent.Call(t, "place_order", tradingtest.Order("", "BUY", 1, "AAA"))
	w.Agent.Call(t, "place_order", tradingtest.Order("", "BUY", 9, "AAA"))
	w.Agent.Call(t, "halt_trading", nil)
	w.As(t, "another").Call(t, "halt_trading", nil)
	if err := w.Desk().Notices.Deliver(t.Context(), w.Now()); err != nil && strings.Contains(err.Error(), "T0KEN") {
		t.Errorf("the token is in %v", err)
	}
	apptest.Eventually(t, "a delivery has failed", func() (failed bool) { r.with(func() { failed = r.attempts > 0 }); return failed })

	w.Restart(t, 3*time.Minute)
	r.with(func() { r.works = true })
	apptest.Eventually(t, "all are delivered", func() (done bool) {
		w.Pass(5 * time.Second)
		_ = w.Desk().Notices.Deliver(t.Context(), w.Now())
		r.with(func() { done = len(r.got) >= 6 })
		return done
	})
	r.with(func() {
		slices.Sort(r.got)
		want := []string{
			"42 PAPER account paper: BUY 1 AAA at 10.", "42 PAPER account paper: trading is halted, by " + w.Agent.KeyID + ".",
			"42 PAPER: approval needed. BUY 9 AAA MARKET on paper, worth 90 USD.", "approval.requested", "order.filled", "trading.halted",
		}
		if !slices.Equal(r.got, want) {
			t.Errorf("got %q", r.got)
		}
	})
}

func TestMalformedSettingsAreRefused(t *testing.T) {
	for name, value := range map[string]string{"ASSAY_WEBHOOK_URL": "example.com", "ASSAY_WEBHOOK_SECRET": "whsec_!", "ASSAY_TELEGRAM_TOKEN": "alone"} {
		if _, err := notify.ReadSettings(func(asked string) string { return map[string]string{name: value}[asked] }); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
