// Package browser drives Chromium for a test. The test fails on any error in a
// page's console, and on any request to an origin that it did not name.
package browser

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"assay/internal/apptest"
	"assay/internal/testenv"
)

var screenshots = flag.String("screenshots", "", "save a picture of each page that is inspected in this `folder`")

// patience is how long one step may take on a busy machine.
const patience = 3 * time.Minute

// Browser is one tab.
type Browser struct {
	t   *testing.T
	ctx context.Context

	mu       sync.Mutex
	origins  []string
	expected []string
}

// Start opens a browser that may reach some origins, all on loopback.
// Of certificates it also trusts that of apptest.TrustTestServers.
func Start(t *testing.T, origins ...string) *Browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"), chromedp.Flag("hide-scrollbars", true))
	options = append(options, chromedp.Flag("ignore-certificate-errors-spki-list", apptest.CertPin))
	ctx, closeBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := &Browser{t: t, ctx: ctx, origins: origins}
	var listening sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		closeBrowser()
		listening.Wait()
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	messages, requests, dialogs := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent), chromedp.Events(ctx, page.JavascriptDialogOpening)
	listening.Go(func() {
		for message, err := range messages {
			if err == nil && (message.Type == "error" || message.Type == chromedp.ConsoleException) && !b.has(&b.expected, strings.Contains, message.Text) &&
				!strings.HasSuffix(message.URL, "/favicon.ico") {
				t.Errorf("the page's console says: %s", message.Text)
			}
		}
	})
	listening.Go(func() {
		for sent, err := range requests {
			if err == nil && !strings.HasPrefix(sent.Request.URL, "data:") && !b.has(&b.origins, func(url, origin string) bool { return strings.HasPrefix(url, origin+"/") }, sent.Request.URL) {
				t.Errorf("the page asked another origin for %s", sent.Request.URL)
			}
		}
	})
	listening.Go(func() {
		for dialog, err := range dialogs {
			if err != nil {
				return
			}
			if dialog.Type != page.DialogTypeConfirm {
				t.Errorf("the page opened a dialog: %s", dialog.Message)
			}
			_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true}) // The tab may have closed.
		}
	})
	b.Look(1360, 860, "light")
	return b
}

func (b *Browser) has(list *[]string, matches func(text, item string) bool, text string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.ContainsFunc(*list, func(item string) bool { return matches(text, item) })
}

// Allow lets pages reach one more origin.
func (b *Browser) Allow(origin string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.origins = append(b.origins, origin)
}

// ExpectStatus lets pages be answered with a refusal's status, which Chromium logs as an error.
func (b *Browser) ExpectStatus(status int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.expected = append(b.expected, fmt.Sprint("the server responded with a status of ", status))
}

func run[T any](b *Browser, doing string, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatalf("%.200s: %v", doing, err)
	}
	return value
}

// Eval returns the value of a JavaScript expression, waiting for it if it is a promise.
func Eval[T any](b *Browser, expression string) T {
	b.t.Helper()
	return run(b, expression, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Look sets the window's size, and whether the system's theme is "light" or
// "dark". A page hears of either only in its next frame, and may answer in the
// one after, so Look waits for both.
func (b *Browser) Look(width, height int64, theme string) {
	b.t.Helper()
	run(b, "resize", chromedp.EmulateViewport(width, height))
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}, {Name: "prefers-reduced-motion", Value: "reduce"}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		b.t.Fatal(err)
	}
	Eval[bool](b, `new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done, 0, true))))`)
}

// SetCookies gives the browser someone's cookies for an origin.
func (b *Browser) SetCookies(origin string, cookies map[string]string) {
	b.t.Helper()
	for name, value := range cookies {
		if _, err := chromedp.Call(b.ctx, network.SetCookie, network.SetCookieParams{Name: name, Value: value, URL: origin}); err != nil {
			b.t.Fatal(err)
		}
	}
}

// Open goes to a page and waits until it has loaded.
func (b *Browser) Open(url string) {
	b.t.Helper()
	run(b, "open "+url, chromedp.Navigate(url))
}

// Type fills a field, in place of what it held.
func (b *Browser) Type(selector, text string) {
	b.t.Helper()
	b.Until("document.querySelector(" + quote(selector) + ")")
	Eval[bool](b, "(field => (field.value = '', true))(document.querySelector("+quote(selector)+"))")
	run(b, "type in "+selector, chromedp.SendKeys(chromedp.CSS(selector), text))
}

// Press presses keys.
func (b *Browser) Press(keys string) {
	b.t.Helper()
	run(b, "press "+keys, chromedp.KeyEvent(keys))
}

// Attach chooses files in a field.
func (b *Browser) Attach(selector string, paths ...string) {
	b.t.Helper()
	run(b, "attach to "+selector, chromedp.SetUploadFiles(chromedp.CSS(selector), paths))
}

// Click clicks the first link, button or label that begins with a text.
func (b *Browser) Click(text string) {
	b.t.Helper()
	b.Until(`(control => control && (control.click(), true))([...document.querySelectorAll("main :is(a, button, summary, label), a, button, summary")]
		.find(control => control.checkVisibility() && control.innerText.trim().startsWith(` + quote(text) + `)))`)
}

// Sees waits until the page shows each of some texts.
func (b *Browser) Sees(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.Until(`document.body.innerText.replace(/\s+/g, " ").includes(` + quote(text) + `)`)
	}
}

// Until waits until an expression is true of a page that has loaded, across any navigation.
func (b *Browser) Until(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		// Between two pages there is nothing to evaluate in, which is no failure.
		met, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && !!(`+condition+`)`))
		if met {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up waiting for %s (%v) on: %.3000s", condition, err, Eval[string](b, `location.href + "\n" + document.body.innerText`))
		}
	}
}

func quote(text string) string {
	encoded, _ := json.Marshal(text) // A string always encodes.
	return string(encoded)
}

// Inspect fails if axe-core finds a serious violation in the page or the page
// is wider than the window. Under -screenshots it also saves a picture.
func (b *Browser) Inspect(name string) {
	b.t.Helper()
	axe, err := os.ReadFile(testenv.Repo(b.t, "internal/clients/node_modules/axe-core/axe.min.js"))
	if err != nil {
		testenv.Absent(b.t, "needs `npm ci` in internal/clients")
	}
	if *screenshots != "" {
		if err := os.WriteFile(filepath.Join(*screenshots, name+".png"), run(b, "take a screenshot", chromedp.FullScreenshot(100)), 0o600); err != nil {
			b.t.Fatal(err)
		}
	}
	if !Eval[bool](b, `"axe" in window`) {
		Eval[bool](b, string(axe)+";true")
	}
	for _, violation := range Eval[[]string](b, `axe.run({resultTypes: ["violations"], preload: false}).then(({violations}) => violations
		.filter(({impact}) => impact === "serious" || impact === "critical")
		.map(({id, nodes}) => id + ": " + nodes[0].html.slice(0, 200) + " " + nodes[0].failureSummary))`) {
		b.t.Errorf("%s: %s", name, violation)
	}
	if Eval[bool](b, `document.documentElement.scrollWidth > innerWidth`) {
		b.t.Errorf("%s is wider than the window", name)
	}
}
