package apptest

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/pquerna/otp/totp"

	"assay/internal/platform/access"
	"assay/internal/platform/user"
)

// Password is every test person's.
const Password = "correct horse battery"

// Person uses the console over plain HTTP, as a browser without scripts would.
type Person struct {
	Name string
	// Key is the secret in their authenticator app.
	Key      string
	Recovery []string
	// Cookies are those that the console has set, by name.
	Cookies map[string]string

	app *App
}

// Stranger returns someone who has not signed in.
func (a *App) Stranger() *Person { return &Person{Cookies: map[string]string{}, app: a} }

// FirstAdmin sets up the first admin of an organisation, which it creates if need be, and leaves them signed in.
func (a *App) FirstAdmin(t testing.TB, org, name string) *Person {
	t.Helper()
	if _, err := a.Dispatcher().Identity.CreateOrg(t.Context(), org); err != nil {
		t.Fatal(err)
	}
	path, err := a.Users().FirstAdmin(t.Context(), org)
	if err != nil {
		t.Fatal(err)
	}
	p := a.SetUp(t, path, name)
	p.Get(t, "/") // This creates the default workspace.
	return p
}

// SetUp follows a set-up link, and returns the person signed in.
func (a *App) SetUp(t testing.TB, link, name string) *Person {
	t.Helper()
	p := a.Stranger()
	p.Name, p.Key = name, p.Get(t, link).Find(t, `id="totp-key">(\w+)`)
	page := p.Post(t, link, "do", "set-up", "name", name, "password", Password, "code", p.Code(t))
	p.Recovery = strings.Fields(page.Find(t, `class="codes">([^<]+)`))
	return p
}

// Invite has an admin add someone, and returns them signed in.
func (p *Person) Invite(t testing.TB, name string, role access.Role) *Person {
	t.Helper()
	page := p.Post(t, "/w/default/admin/users", "do", "invite", "name", name, "role", string(role), "code", p.Code(t))
	return p.app.SetUp(t, page.Find(t, `(/set-up/\w+)`), name)
}

// At returns the same browser, talking to another server of the install.
func (p Person) At(a *App) *Person {
	p.app = a
	return &p
}

// Code returns a TOTP code that has not been used, by moving the server's clock on to the next.
func (p *Person) Code(t testing.TB) string {
	t.Helper()
	p.app.Advance(user.CodePeriod)
	code, err := totp.GenerateCode(p.Key, p.app.Now())
	if err != nil {
		t.Fatal(err)
	}
	return code
}

// Page is the console's answer. Redirects have not been followed.
type Page struct{ Reply }

// Get asks for a page. The target is a path or a whole URL.
func (p *Person) Get(t testing.TB, target string) Page {
	t.Helper()
	return p.Send(t, http.MethodGet, target, nil, nil)
}

// Post sends a form of one of the console's own pages, given as pairs of a name and a value.
func (p *Person) Post(t testing.TB, target string, pairs ...string) Page {
	t.Helper()
	header := http.Header{"Origin": {p.app.URL}, "Content-Type": {"application/x-www-form-urlencoded"}}
	return p.Send(t, http.MethodPost, target, header, Form(pairs...))
}

// Form encodes pairs of a name and a value.
func Form(pairs ...string) string {
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Add(pairs[i], pairs[i+1])
	}
	return form.Encode()
}

// Send makes any request with the person's cookies.
func (p *Person) Send(t testing.TB, method, target string, header http.Header, body any) Page {
	t.Helper()
	c := &Client{URL: p.app.Address, Header: header}
	var cookies []string
	for name, value := range p.Cookies {
		cookies = append(cookies, name+"="+value)
	}
	reply := c.With("Cookie", strings.Join(cookies, "; ")).Do(t, method, strings.TrimPrefix(target, p.app.URL), body)
	for _, cookie := range (&http.Response{Header: reply.Header}).Cookies() {
		if p.Cookies[cookie.Name] = cookie.Value; cookie.MaxAge < 0 {
			delete(p.Cookies, cookie.Name)
		}
	}
	return Page{reply}
}

// Follow returns the page that a redirect leads to.
func (p *Person) Follow(t testing.TB, page Page) Page {
	t.Helper()
	if page.Status != http.StatusSeeOther {
		t.Fatalf("status %d, want a redirect: %s", page.Status, page.Words())
	}
	return p.Get(t, page.Header.Get("Location"))
}

var tags = regexp.MustCompile(`(?s)<head>.*</head>|<[^>]*>`)

// Words returns what a page says, with single spaces.
func (p Page) Words() string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(string(p.Body), " "))), " ")
}

// Find returns the first group of a pattern in the page's HTML.
func (p Page) Find(t testing.TB, pattern string) string {
	t.Helper()
	found := regexp.MustCompile(pattern).FindSubmatch(p.Body)
	if found == nil {
		t.Fatalf("status %d, and no %s in: %.2000s", p.Status, pattern, p.Words())
	}
	return html.UnescapeString(string(found[1]))
}

// Says requires a status, and each of some texts among the page's words.
func (p Page) Says(t testing.TB, status int, texts ...string) Page {
	t.Helper()
	words := p.Words()
	for _, text := range append(texts, "") {
		if p.Status != status || !strings.Contains(words, text) {
			t.Fatalf("got %d, want %d and %q in: %.3000s", p.Status, status, text, words)
		}
	}
	return p
}
