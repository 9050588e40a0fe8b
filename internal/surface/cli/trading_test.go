package cli_test

import (
	"strings"
	"testing"

	"assay/internal/apptest"
)

func TestTheDemoGoesOnToAReplayedYear(t *testing.T) {
	env := apptest.NewEnv(t, "")
	out := env.MustRun(t, "demo", "--out", t.TempDir())
	for _, want := range []string{"Refused  Insufficient permissions. Required: approve", "Approved by  key_operator", "2024-12-31, after 252 bars", "Prompt       Would following the trend"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in %s", want, out)
		}
	}
}

func TestAnOperatorDecidesAndLimitsFromTheCommandLine(t *testing.T) {
	env := apptest.NewEnv(t, "")
	call := func(verb, arguments string) apptest.Reply { return asReply(env.MustRun(t, "call", verb, arguments)) }
	has := func(out string, wants ...string) {
		t.Helper()
		for _, want := range wants {
			if !strings.Contains(out, want) {
				t.Errorf("no %q in %s", want, out)
			}
		}
	}
	env.Pipe(t, apptest.Prices(200, 100), "import", "-", "--symbol", "AAA")
	has(env.MustRun(t, "accounts", "create", "history", "--start", "2020-02-03", "--cash", "5000", "--limit", "max_order_value=9000"), "5000 USD", "max_order_value 9000")
	has(env.MustRun(t, "accounts", "configure", "history", "--reset", "max_order_value", "--allow", "aaa"), "Limits   max_gross_exposure 1", "allowed_symbols [AAA]")
	run := call("backtest_run", `{"spec": {"universe": "AAA", "signals": {"enter_long": "close > 0"}}}`).Text("run_id")
	id := call("request_promotion", `{"run_id": "`+run+`", "account_id": "history"}`).Text("approval_id")
	if out := env.Run(t, "call", "decide_approval", `{"approval_id": "`+id+`", "decision": "approve"}`); out.Status != 1 {
		t.Fatalf("an analyst's command approved: %+v", out)
	}
	has(env.MustRun(t, "approvals", "--state", "pending"), id, "with 5000 USD on history")
	has(env.MustRun(t, "approvals", "show", id), "close > 0", "1 trial in the organisation", "AAA from stored")
	has(env.MustRun(t, "approvals", "approve", id, "--note", "Fine."), "approved", "dep_")
	has(env.MustRun(t, "halt", "history", "--cancel"), "Trading is halted")
	has(env.MustRun(t, "accounts"), "replay 2020-02-03  halted")
	has(env.MustRun(t, "accounts", "resume", "history"), "Trading is active")
}
