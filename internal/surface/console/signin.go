package console

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"html/template"
	"image/png"
	"net/http"
	"slices"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/identity"
	"assay/internal/platform/user"
	"assay/internal/platform/verb"
)

const (
	signInCookie = "sign-in"
	noticeCookie = "notice"
)

// secure reports whether the person reaches the console over HTTPS.
func (p *page) secure() bool {
	return strings.HasPrefix(p.Origin(), "https:")
}

func (p *page) cookieName(kind string) string { return "assay-" + p.c.Install + "-" + kind }

// hostOnly begins the name of a cookie that no other host, and no page served without TLS, can set.
const hostOnly = "__Host-"

func (p *page) setCookie(kind, value string, seconds int) {
	// Lax, since links from an agent's replies must arrive signed in. A form is checked by its origin.
	cookie := &http.Cookie{Name: p.cookieName(kind), Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if p.secure() {
		cookie.Name, cookie.Secure = hostOnly+cookie.Name, true
	}
	http.SetCookie(p.w, cookie)
}

func (p *page) cookie(kind string) string {
	name := p.cookieName(kind)
	if p.secure() {
		name = hostOnly + name
	}
	if cookie, err := p.r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// recognise finds who is signed in. A key or a token is never looked at.
func (p *page) recognise() (err error) {
	if p.User, err = p.c.Users.SignedIn(p.ctx, p.cookie(signInCookie)); err != nil {
		return err
	}
	p.Caller, err = p.c.Users.Caller(p.ctx, p.User)
	p.visit.Caller = p.Caller
	return err
}

func (p *page) claim() user.Claim {
	return user.Claim{Name: p.Typed("name"), Password: p.Typed("password"), Code: p.Typed("code"), From: p.visit.Network()}
}

// welcome signs a user in on this browser, and records how they came.
func (p *page) welcome(u user.User, action string) error {
	secret, err := p.c.Users.SignIn(p.ctx, u)
	if err == nil {
		err = p.note(u, action)
	}
	if err == nil {
		p.setCookie(signInCookie, secret, int(user.SignInLifetime.Seconds()))
	}
	return err
}

func (p *page) note(u user.User, action string) error {
	return p.c.Door.Dispatcher.NoteBy(p.ctx, &access.Caller{Org: u.Org, KeyID: u.ID}, verb.Console, action, p.r.Pattern,
		record{"name": u.Name, "role": u.Role, "address": p.visit.Address()})
}

func signInPage(p *page) error {
	hasAdmin, err := p.c.Users.HasAdmin(p.ctx, identity.LocalOrg)
	if err != nil {
		return err
	}
	if p.authorising() {
		p.leavesSite()
	}
	return p.show("sign-in", "Sign in", record{"hasAdmin": hasAdmin})
}

func signIn(p *page) error {
	u, err := p.c.Users.Check(p.ctx, p.claim())
	if err != nil {
		p.recordRefusal("sign_in", &access.Caller{Org: u.Org, KeyID: u.ID}, err)
		return err
	}
	if err := p.welcome(u, "sign_in"); err != nil {
		return err
	}
	// Only the console's own pages are returned to, so the link cannot lead elsewhere.
	if next := p.Query("next"); (strings.HasPrefix(next, "/w/") || p.authorising()) && !strings.ContainsAny(next, "\\\t\r\n") {
		return p.redirect(next)
	}
	return p.redirect("/")
}

// authorising reports whether the person signs in on the way to the consent page.
func (p *page) authorising() bool {
	path, _, _ := strings.Cut(p.Query("next"), "?")
	return slices.Contains(authorizePaths, path)
}

func signOut(p *page) error {
	secret := p.cookie(signInCookie)
	if u, err := p.c.Users.SignedIn(p.ctx, secret); err == nil {
		if err := cmp.Or(p.c.Users.SignOut(p.ctx, secret), p.note(u, "sign_out")); err != nil {
			return err
		}
	}
	p.setCookie(signInCookie, "", -1)
	return p.done("/sign-in", "You have signed out.")
}

// qrPixels is the width of the picture that an authenticator app scans.
const qrPixels = 360

func setUpPage(p *page) error {
	invitation, err := p.c.Users.Invitation(p.ctx, p.r.PathValue("secret"))
	if err != nil {
		return err
	}
	picture, err := invitation.Key.Image(qrPixels, qrPixels)
	var encoded bytes.Buffer
	if err == nil {
		err = png.Encode(&encoded, picture)
	}
	if err != nil {
		return err
	}
	return p.show("set-up", "Set up your account", record{
		"user": invitation.User, "key": invitation.Key.Secret(), "qr": pngURL(encoded.Bytes()), "least": user.MinPassword,
	})
}

func pngURL(picture []byte) template.URL {
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(picture))
}

func setUp(p *page) error {
	u, codes, err := p.c.Users.Accept(p.ctx, p.r.PathValue("secret"), p.claim())
	if err == nil {
		err = p.welcome(u, "set_up_account")
	}
	if err != nil {
		return err
	}
	return p.show("recovery", "Save your recovery codes", record{"codes": codes})
}
