package console_test

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/user"
)

func signIn(t *testing.T, p *apptest.Person, name, password, code string) apptest.Page {
	t.Helper()
	return p.Post(t, "/sign-in", "do", "sign-in", "name", name, "password", password, "code", code)
}

func signedOut(t *testing.T, p *apptest.Person) bool {
	t.Helper()
	return strings.HasPrefix(p.Get(t, home).Header.Get("Location"), "/sign-in")
}

func TestSigningInTakesThePasswordAndACodeThatWorksOnce(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		ada := app.FirstAdmin(t, "local", "Ada@Example.com")
		const wrong = "The name, password or code is not right."
		signIn(t, app.Stranger(), "nobody", apptest.Password, ada.Code(t)).Says(t, 401, wrong)
		signIn(t, app.Stranger(), ada.Name, "another password", ada.Code(t)).Says(t, 401, wrong)
		signIn(t, app.Stranger(), ada.Name, apptest.Password, "").Says(t, 401, wrong)

		code, laptop := ada.Code(t), app.Stranger()
		back := laptop.Follow(t, laptop.Get(t, home+"runs?kind=sweep")).Says(t, 200, "Sign in")
		signedIn := laptop.Post(t, "/sign-in?next=/w/default/runs%3Fkind=sweep", "do", "sign-in", "name", " ADA@example.com", "password", apptest.Password, "code", code[:3]+" "+code[3:])
		if cookie := signedIn.Header.Get("Set-Cookie"); !strings.Contains(cookie, "HttpOnly") || !strings.Contains(cookie, "SameSite=Lax") {
			t.Errorf("cookie = %s after %s", cookie, back.Words())
		}
		laptop.Follow(t, signedIn).Says(t, 200, "No runs here")
		signIn(t, app.Stranger(), ada.Name, apptest.Password, code).Says(t, 403, "has been used")

		phone := app.Stranger()
		signIn(t, phone, ada.Name, apptest.Password, strings.ToUpper(ada.Recovery[0])).Says(t, 303)
		signIn(t, app.Stranger(), ada.Name, apptest.Password, ada.Recovery[0]).Says(t, 401, wrong)
		ada.Post(t, home+"admin/users", "do", "invite", "name", "bo", "role", "admin", "code", ada.Recovery[1]).Says(t, 403, "That code is not right")

		stolen := app.Stranger()
		for name, value := range phone.Cookies {
			stolen.Cookies[name] = value
		}
		phone.Follow(t, phone.Post(t, "/sign-in", "do", "sign-out")).Says(t, 200, "You have signed out")
		if !signedOut(t, stolen) || signedOut(t, laptop) {
			t.Error("signing out must end that sign-in, and no other")
		}
		ada.Get(t, home+"audit?verb=sign_in").Says(t, 200, "sign_in 401 ada@example.com", "sign_in 200 ada@example.com")
		if app.Advance(user.SignInLifetime); !signedOut(t, laptop) {
			t.Error("a sign-in outlived its lifetime")
		}
	})
}

func TestSigningInNeverLeadsToAnotherSite(t *testing.T) {
	app := apptest.New(t)
	ada := app.FirstAdmin(t, "local", "ada")
	for _, next := range []string{"//example.com", "https://example.com/w/", "/%5Cexample.com", "javascript:1"} {
		page := ada.Post(t, "/sign-in?next="+next, "do", "sign-in", "name", "ada", "password", apptest.Password, "code", ada.Code(t))
		if got := page.Header.Get("Location"); got != "/" {
			t.Errorf("next=%s led to %s", next, got)
		}
	}
}

func TestWrongPasswordsAndCodesAreSlowedInEveryProcess(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		ada, other := app.FirstAdmin(t, "local", "ada"), apptest.Start(t, app.Env)
		code := ada.Code(t)
		other.Advance(app.Now().Sub(other.Now()))
		var checked atomic.Int32
		var guesses sync.WaitGroup
		for i := range 3 * user.FreeTries {
			guesses.Go(func() {
				if signIn(t, []*apptest.App{app, other}[i%2].Stranger(), "ada", "a guess", code).Status == http.StatusUnauthorized {
					checked.Add(1)
				}
			})
		}
		if guesses.Wait(); checked.Load() != user.FreeTries {
			t.Errorf("%d guesses made at once were checked, want %d", checked.Load(), user.FreeTries)
		}
		if page := signIn(t, app.Stranger(), "ada", apptest.Password, code).Says(t, 429, "Too many wrong tries"); page.Header.Get("Retry-After") == "" {
			t.Error("no Retry-After")
		}
		// Each further failure doubles the wait.
		for _, wait := range []time.Duration{5 * time.Second, 10 * time.Second, 20 * time.Second} {
			app.Advance(wait)
			signIn(t, app.Stranger(), "ada", "a guess", code).Says(t, 401)
		}
		signIn(t, app.Stranger(), "ada", apptest.Password, ada.Code(t)).Says(t, 429)
		signIn(t, app.Stranger(), "ada", apptest.Password, ada.Code(t)).Says(t, 303)

		code = ada.Code(t)
		for range user.FreeTries {
			ada.Post(t, home+"account", "do", "recovery", "code", "12345").Says(t, 403, "That code is not right")
		}
		ada.Post(t, home+"account", "do", "recovery", "code", code).Says(t, 429)
	})
}

func TestASetUpLinkWorksOnce(t *testing.T) {
	app := apptest.New(t)
	link := strings.TrimSpace(app.MustRun(t, "console", "--no-browser"))
	spare := strings.TrimSpace(app.MustRun(t, "console", "--no-browser"))
	p := app.Stranger()
	p.Key = p.Get(t, link).Says(t, 200, "Create the first admin").Find(t, `totp-key">(\w+)`)
	p.Post(t, link, "do", "set-up", "name", "ada", "password", "short", "code", p.Code(t)).Says(t, 422, "at least 12 characters", p.Key)
	p.Post(t, link, "do", "set-up", "name", "ada", "password", apptest.Password, "code", "1").Says(t, 403, "That code is not right")
	p.Post(t, link, "do", "set-up", "name", "<b>", "password", apptest.Password, "code", p.Code(t)).Says(t, 422, "A name is")
	ada := app.SetUp(t, link, "ada")
	for _, ended := range []string{link, spare, "/set-up/unknown"} {
		p.Get(t, ended).Says(t, 410, "This link has ended")
	}
	if got := app.MustRun(t, "console", "--no-browser"); got != app.URL+"/\n" {
		t.Errorf("with an admin, assay console printed %s", got)
	}

	ada.Get(t, "/")
	late := ada.Post(t, home+"admin/users", "do", "invite", "name", "bo", "role", "viewer", "code", ada.Code(t)).Find(t, `(/set-up/\w+)`)
	if export := app.MustRun(t, "audit", "export", "--bodies"); strings.Contains(export, late) || strings.Contains(export, apptest.Password) || !strings.Contains(export, "invite_user") {
		t.Errorf("the trail must have the invitation but no secret: %s", export)
	}
	app.Advance(user.InvitationLifetime)
	p.Get(t, late).Says(t, 410)
}

func TestChangesToAUserHoldAtOnceInEveryProcess(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		ada := app.FirstAdmin(t, "local", "ada")
		bo := ada.Invite(t, "bo", access.Admin).At(apptest.Start(t, app.Env))
		change := func(do, name string) apptest.Page {
			return ada.Post(t, home+"admin/users", "do", do, "name", name, "role", "viewer", "code", ada.Code(t))
		}
		bo.Get(t, home+"admin/keys").Says(t, 200)
		ada.Post(t, home+"admin/users", "do", "remove", "name", "bo").Says(t, 403, "fresh code")
		change("role", "bo").Says(t, 303)
		bo.Get(t, home+"admin/keys").Says(t, 403, "Required: admin, role: viewer")
		change("role", "ada").Says(t, 409, "without an admin")
		change("remove", "ada").Says(t, 409, "without an admin")

		link := change("reset", "bo").Find(t, `(/set-up/\w+)`)
		signIn(t, app.Stranger(), "bo", apptest.Password, bo.Recovery[0]).Says(t, 401)
		if !signedOut(t, bo) {
			t.Error("a reset left a sign-in")
		}
		bo = app.SetUp(t, link, "bo")
		rival := app.FirstAdmin(t, "globex", "rival")
		rival.Post(t, home+"admin/users", "do", "remove", "name", "bo", "code", rival.Code(t)).Says(t, 404)
		if change("remove", "bo").Says(t, 303); !signedOut(t, bo) {
			t.Error("a removal left a sign-in")
		}
	})
}

func TestAPersonChangesTheirPasswordAndCodes(t *testing.T) {
	app := apptest.New(t)
	ada := app.FirstAdmin(t, "local", "ada")
	const next = " a new one, with spaces "
	fresh := strings.Fields(ada.Post(t, home+"account", "do", "recovery", "code", ada.Code(t)).Find(t, `class="codes">([^<]+)`))
	ada.Post(t, home+"account", "do", "password", "old_password", "not it", "password", next, "code", ada.Code(t)).Says(t, 403, "not your present password")
	ada.Post(t, home+"account", "do", "password", "old_password", apptest.Password, "password", next, "code", ada.Code(t)).Says(t, 303)
	if !signedOut(t, ada) {
		t.Error("a new password left a sign-in")
	}
	signIn(t, ada, "ada", apptest.Password, fresh[0]).Says(t, 401)
	signIn(t, ada, "ada", next, ada.Recovery[0]).Says(t, 401)
	signIn(t, ada, "ada", next, fresh[0]).Says(t, 303)
	if export := app.MustRun(t, "audit", "export", "--bodies"); strings.Contains(export, next) || strings.Contains(export, apptest.Password) || strings.Contains(export, fresh[1]) {
		t.Errorf("the trail has a secret: %s", export)
	}
}

func TestCommandsThatLoosenAskForAnAdmin(t *testing.T) {
	app := apptest.New(t)
	app.MustRun(t, "keys", "create", "--role", "admin")
	ada := app.SetUp(t, strings.TrimSpace(app.MustRun(t, "users", "add", "ada", "--role", "admin")), "ada")
	ada.Get(t, "/")
	bo := ada.Invite(t, "bo", access.Analyst)
	app.MustRun(t, "orgs", "quota", "local", "runs_per_day=5")
	app.MustRun(t, "orgs", "freeze", "local")
	as := func(p *apptest.Person) string {
		code := p.Recovery[0]
		p.Recovery = p.Recovery[1:]
		return p.Name + "\n" + apptest.Password + "\n" + code + "\n"
	}
	for _, command := range []string{"orgs unfreeze local", "orgs quota local runs_per_day=6", "keys create --role Admin", "users add cy --role admin", "users reset cy", "users role cy viewer", "users remove cy"} {
		for who, input := range map[string]string{"nobody": "", "an analyst": as(bo), "a guesser": "ada\nguess\n123456\n"} {
			if out := app.Pipe(t, input, strings.Fields(command)...); out.Status == 0 {
				t.Errorf("%s could run %s", who, command)
			}
		}
		if out := app.Pipe(t, as(ada), strings.Fields(command)...); out.Status != 0 {
			t.Errorf("an admin could not run %s: %s", command, out.Stderr)
		}
	}
	app.MustRun(t, "keys", "create")
	ada.Get(t, home+"audit?verb=remove_user").Says(t, 200, "remove_user 200 ada cli")
	if list := app.MustRun(t, "users", "list"); !strings.Contains(list, "bo") || strings.Contains(list, "cy") {
		t.Errorf("users list: %s", list)
	}

	if out := app.Pipe(t, "guess\n", "users", "recover", "ada"); out.Status == 0 {
		t.Error("recovered without a code")
	}
	link := strings.TrimSpace(app.Pipe(t, ada.Recovery[0], "users", "recover", "ada").Stdout)
	app.SetUp(t, link, "ada").Get(t, home+"admin/users").Says(t, 200, "ada admin active 10")
}

func TestGuessesFromEverywhereAreSlowedButLockNobodyOut(t *testing.T) {
	app := apptest.New(t, "ASSAY_TRUSTED_PROXIES", "127.0.0.1")
	ada := app.FirstAdmin(t, "local", "ada")
	try := func(from int, password, code string) int {
		header := http.Header{"Origin": {app.URL}, "Content-Type": {"application/x-www-form-urlencoded"}, "X-Forwarded-For": {fmt.Sprint("192.0.2.", from)}}
		return app.Stranger().Send(t, http.MethodPost, "/sign-in", header, apptest.Form("do", "sign-in", "name", "ada", "password", password, "code", code)).Status
	}
	// A typing error before each sign-in never adds up to a wait.
	for i := range 32 {
		if wrong, right := try(200, "a slip", "1"), try(200, apptest.Password, ada.Code(t)); wrong != 401 || right != 303 {
			t.Fatalf("sign-in %d got %d, then %d", i, wrong, right)
		}
	}
	guesses := 0
	for guesses < 100 && try(guesses, "a guess", "123456") == http.StatusUnauthorized {
		guesses++
	}
	if recovered := try(200, apptest.Password, ada.Recovery[0]); guesses > 35 || recovered != http.StatusSeeOther {
		t.Errorf("%d guesses were checked, and a recovery code got %d", guesses, recovered)
	}
}

func TestALostLinkDoesNotShutAnOrganisationOut(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		firstLink := func() string {
			path, err := app.Users().FirstAdmin(t.Context(), "local")
			if err != nil {
				t.Fatal(err)
			}
			return path
		}
		lost := strings.TrimSpace(app.MustRun(t, "users", "add", "ada", "--role", "admin"))
		ada := app.SetUp(t, firstLink(), "Ada")
		app.Stranger().Get(t, access.SetUpPrefix+path.Base(lost)).Says(t, 410)
		if firstLink() != "" {
			t.Fatal("there is a first admin's link while an admin can sign in")
		}

		ada.Get(t, "/")
		ada.Post(t, "/w/default/admin/users", "do", "reset", "name", "ada", "code", ada.Code(t))
		if firstLink() != "" {
			t.Fatal("there is a first admin's link while a reset admin's own link works")
		}
		app.Advance(user.InvitationLifetime + time.Second)
		app.SetUp(t, firstLink(), "ada").Get(t, "/w/default/admin/users").Says(t, 200, "ada")
	})
}
