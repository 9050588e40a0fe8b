package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/pquerna/otp/totp"
)

// visitor is a person who is signed in to a server's console. It follows no redirect.
type visitor struct {
	*http.Client
	origin string
	admin  bool
	// nextCode is the TOTP code of the period after the sign-in, which the server already accepts.
	nextCode string
}

// visit is the console's answer, and the seconds from asking to its last byte.
type visit struct {
	body, location string
	seconds        float64
}

const password = "a password for timing"

// signIn makes the install's first admin.
func (in *install) signIn(ctx context.Context, s *server) (visitor, error) {
	link, err := output(in.assay(ctx, "console", "--no-browser"))
	if err != nil {
		return visitor{}, err
	}
	v, err := s.setUp(ctx, string(link))
	v.admin = true
	return v, err
}

// setUp accepts the invitation that a command printed.
func (s *server) setUp(ctx context.Context, printed string) (visitor, error) {
	jar, _ := cookiejar.New(nil) // It has no options to refuse.
	v := visitor{Client: &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}, origin: s.url}
	link, err := url.Parse(strings.TrimSpace(printed))
	if err != nil {
		return v, err
	}
	page, err := v.open(ctx, link.Path, nil)
	if err != nil {
		return v, err
	}
	key, now := after(`totp-key">`, page.body), time.Now()
	code, err := totp.GenerateCode(key, now)
	if err == nil {
		v.nextCode, err = totp.GenerateCode(key, now.Add(30*time.Second))
	}
	if err == nil {
		_, err = v.open(ctx, link.Path, url.Values{"do": {"set-up"}, "name": {"ada"}, "password": {password}, "code": {code}})
	}
	return v, err
}

// open gets a page, or posts a form to it. A refusal is an error.
func (v visitor) open(ctx context.Context, path string, form url.Values) (visit, error) {
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, v.origin+path, strings.NewReader(form.Encode()))
	if err != nil {
		return visit{}, err
	}
	request.Header = http.Header{"Origin": {v.origin}, "Content-Type": {"application/x-www-form-urlencoded"}}
	began := time.Now()
	response, err := v.Do(request)
	if err != nil {
		return visit{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK && (form == nil || response.StatusCode != http.StatusSeeOther) {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, regexp.MustCompile(`(?s)<main.*`).Find(body))
	}
	return visit{string(body), response.Header.Get("Location"), time.Since(began).Seconds()}, err
}
