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

// visitor is an admin who is signed in to a server's console. It follows no redirect.
type visitor struct {
	*http.Client
	origin string
}

// visit is the console's answer, and the seconds from asking to its last byte.
type visit struct {
	body, location string
	seconds        float64
}

// signIn makes the install's first admin.
func (in *install) signIn(ctx context.Context, s *server) (visitor, error) {
	jar, _ := cookiejar.New(nil) // It has no options to refuse.
	v := visitor{&http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}, s.url}
	link, err := output(in.assay(ctx, "console", "--no-browser"))
	if err != nil {
		return v, err
	}
	path := strings.TrimPrefix(strings.TrimSpace(string(link)), s.url)
	page, err := v.open(ctx, path, nil)
	if err != nil {
		return v, err
	}
	code, err := totp.GenerateCode(strings.TrimPrefix(regexp.MustCompile(`totp-key">\w+`).FindString(page.body), `totp-key">`), time.Now())
	if err == nil {
		_, err = v.open(ctx, path, url.Values{"do": {"set-up"}, "name": {"ada"}, "password": {"a password for timing"}, "code": {code}})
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
