package console_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"assay/internal/apptest"
	"assay/internal/apptest/browser"
)

// The journey runs against a real process, with nothing but what its first start prints.
func TestFromTheFirstRunLinkToAHalt(t *testing.T) {
	t.Parallel()
	env := apptest.NewEnv(t, "")
	server := env.Spawn(t)
	b := browser.Start(t, server.URL)
	agent := &apptest.Client{URL: server.URL, Key: regexp.MustCompile(`assay_sk_\w+`).FindString(server.Banner)}
	saved := func(name, content string) string {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}

	b.Open(regexp.MustCompile(`\S+/set-up/\w+`).FindString(server.Banner))
	b.Inspect("set-up")
	code, _ := totp.GenerateCode(browser.Eval[string](b, `document.getElementById("totp-key").innerText`), time.Now())
	b.Type("[name=name]", "ada@example.com")
	b.Type("[name=password]", apptest.Password)
	b.Type("[name=code]", code+"\r")
	b.Sees("Save your recovery codes")
	b.Inspect("recovery")
	recovery := strings.Fields(browser.Eval[string](b, `document.querySelector(".codes").innerText`))
	b.Click("I have saved them")
	b.Sees("Waiting for the first call")

	// The calls arrive in pages that are already open, and markup in them stays text.
	const prompt = "Is a cross on ACME any good? <img src=x onerror=alert(1)>"
	agent.Call(t, "session_context", args{"prompt": prompt})
	b.Click("Is a cross on ACME")
	b.Sees("1 call, 0 refused", prompt)
	browser.Eval[bool](b, "window.unreloaded = true")
	agent.Call(t, "import_bars", args{"symbol": "ACME", "text": walk(3, 1500), "currency": "USD"})
	agent.Call(t, "market_get_ohlcv", args{"symbol": "ACME", "start": "2024-08-01"})
	b.Sees("3 calls")
	b.Until(`document.querySelector("#call canvas")`)
	agent.Try(t, "get_run", args{"run_id": "run_none"})
	run := agent.Call(t, "backtest_run", args{"spec": apptest.Cross("ACME", 10, 40)})
	b.Sees("5 calls, 1 refused", "Open the full report")

	opened := func(verb string) { b.Until(`document.querySelector("#call h2").innerText.startsWith("` + verb + `")`) }
	b.Click("Replay")
	opened("session_context")
	opened("import_bars")
	b.Press("x")
	b.Click("get_run")
	b.Sees("There is no run")
	b.Press("k")
	opened("market_get_ohlcv")
	b.Until("window.unreloaded && location.search.includes('call=evt_')")
	b.Click("Run again and compare")
	b.Sees("the answer is the same")
	b.Click("Follow the newest")
	opened("backtest_run")
	b.Click("Run again and compare")
	b.Sees("the same to the last bit")

	b.Click("Open the full report")
	b.Sees("How far to trust it", "Monthly returns", "Trades in ACME")
	b.Until(`document.querySelectorAll("canvas").length === 3`)
	b.Click("Report")
	b.Until(`location.pathname.endsWith("report.html") && document.querySelector("svg")`)

	for name, content := range map[string]string{"acme.html": htmlFiling("Acme Corporation", ""), "bolt.pdf": pdfFiling("Bolt Industries")} {
		b.Open(server.URL + home + "documents")
		b.Attach("[type=file]", saved(name, content))
		b.Click("Add")
		b.Click("1,250,000,000")
		b.Sees("Printed as 1,250", "read again just now, and match")
		if name == "acme.html" {
			b.Until(`document.querySelector("mark").innerText === "1,250" && document.querySelector("mark").closest("tr").innerText.includes("Revenue")`)
		} else if !browser.Eval[bool](b, framesTheFigure) {
			t.Error("the frame is not around the figure")
		}
	}

	b.Click("Trading")
	b.Click("New account")
	b.Type("[name=name]", "Replay")
	browser.Eval[string](b, `document.querySelector("[name=start]").value = "2023-10-02"`)
	b.Click("Create a paper account")
	b.Sees("The account was created")
	b.Look(390, 800, "dark")
	b.Open(agent.Call(t, "request_promotion", args{"run_id": run.Text("run_id"), "account_id": "Replay", "capital": 50_000}).Text("console_url"))
	b.Sees("50,000 USD", "Trials, counted today", "Enter long", "Gross exposure", prompt)
	b.Click("Approve")
	b.Sees("now approved")
	b.Look(1360, 860, "light")

	agent.Call(t, "advance_clock", args{"account_id": "Replay", "bars": 200})
	b.Click("Open the deployment")
	b.Click("BUY")
	b.Sees("What the guards measured", "sma(close, fast)", "by ada@example.com", "The backtest behind it", prompt)

	b.Click("Trading")
	b.Type("[name=reason]", "Enough for today")
	b.Click("Halt all trading")
	b.Sees("whole organisation is halted: Enough for today")
	b.Inspect("halted")
	if refusal := agent.Try(t, "place_order", args{"account_id": "Replay", "symbol": "ACME", "action": "BUY", "quantity": 1}).Refusal(t); refusal == nil || !strings.Contains(refusal.Message, "halted") {
		t.Errorf("an order after the halt: %v", refusal)
	}

	b.ExpectStatus(422)
	b.Open(server.URL + home + "strategies/new")
	b.Type("#spec", "name: mine\runiverse: [ACME]\rsignals:\r  enter_long: close > smaa(close, 5)\r  stop_los: 0.1")
	b.Click("Save")
	b.Sees("2 faults")
	b.Click("4")
	b.Until(`(({value, selectionStart, selectionEnd}) => value.slice(selectionStart, selectionEnd).includes("smaa"))(document.getElementById("spec"))`)
	b.Inspect("editor-faults")

	b.Click("admin")
	b.Click("Switch light and dark")
	b.Click("Sign out")
	b.Sees("You have signed out")
	b.Inspect("sign-in")
	b.Type("[name=name]", "ada@example.com")
	b.Type("[name=password]", apptest.Password)
	b.Type("[name=code]", recovery[0]+"\r")
	b.Sees("Recent sessions")
	b.Open(run.Text("console_url"))
	b.Until(`getComputedStyle(document.documentElement).colorScheme === "dark"`)
	b.Inspect("backtest-dark")
}

// framesTheFigure is true if the page's picture has ink inside the frame and none along it, and the frame is where the fixture drew 1,250.
const framesTheFigure = `(async () => {
	const picture = new Image(), box = document.querySelector(".sheet rect").getBBox();
	picture.src = document.querySelector(".sheet image").href.baseVal;
	await picture.decode();
	const canvas = new OffscreenCanvas(picture.width, picture.height).getContext("2d"), scale = picture.width / 612;
	canvas.drawImage(picture, 0, 0);
	const inked = (...area) => canvas.getImageData(...area.map(n => n * scale)).data.some(level => level < 128);
	return inked(box.x, box.y, box.width, box.height) && !inked(box.x, box.y, 1, box.height) && !inked(box.x, box.y, box.width, 1) &&
		Math.abs(box.x + box.width - 422) < 3 && box.y < 182 && box.y + box.height > 182;
})()`
