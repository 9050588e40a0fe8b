package main

import (
	"cmp"
	"context"
	"net/url"
	"regexp"

	"golang.org/x/oauth2"
)

const (
	accountPage = "/w/default/account"
	remotePage  = "/w/default/admin/remote"
)

// page is where a person calls a verb.
type page struct {
	// byAdmin says that an analyst may not.
	byAdmin bool
	// request returns the address, and the form to post there, if any.
	request func(*desk, visitor) (path string, form url.Values)
}

func at(path string, form url.Values) func(*desk, visitor) (string, url.Values) {
	return func(*desk, visitor) (string, url.Values) { return path, form }
}

func (d *desk) newConsentPage() string { return consentPage(d.staff.client, oauth2.GenerateVerifier()) }

// pages holds the page of each verb that only the console calls.
var pages = map[string]page{
	"get_settings":      {true, at("/w/default/admin/settings", nil)},
	"get_remote_access": {true, at(remotePage, nil)},
	"rotate_token_key":  {true, at(remotePage, url.Values{"do": {"rotate"}})},
	"review_client": {true, func(d *desk, _ visitor) (string, url.Values) {
		return remotePage, url.Values{"do": {"review"}, "client_id": {d.staff.client.ClientID}, "state": {"approved"}}
	}},
	"review_request": {request: func(d *desk, _ visitor) (string, url.Values) { return d.newConsentPage(), nil }},
	"grant_access":   {request: func(d *desk, v visitor) (string, url.Values) { return d.newConsentPage(), v.consent() }},
	"list_grants":    {request: at(accountPage, nil)},
	"change_password": {request: func(_ *desk, v visitor) (string, url.Values) {
		return accountPage, url.Values{"do": {"password"}, "old_password": {password}, "password": {password + " again"}, "code": {v.nextCode}}
	}},
	"renew_recovery_codes": {request: func(_ *desk, v visitor) (string, url.Values) {
		return accountPage, url.Values{"do": {"recovery"}, "code": {v.nextCode}}
	}},
	"revoke_grant": {request: func(d *desk, v visitor) (string, url.Values) {
		_, grantErr := v.grantToken(d.ctx, d.staff.client)
		own, err := v.open(d.ctx, accountPage, nil)
		d.err = cmp.Or(d.err, grantErr, err)
		return accountPage, url.Values{"do": {"revoke"}, "grant_id": {after(`name="grant_id" value="`, own.body)}}
	}},
}

// after returns the word that follows some text in a page.
func after(text, body string) string {
	word := regexp.MustCompile(regexp.QuoteMeta(text) + `\w+`).FindString(body)
	return word[min(len(text), len(word)):]
}

// staff are the people of a desk. Each analyst makes one timed call, since a TOTP code works only once.
type staff struct {
	server *server
	client oauth2.Config
	admin  visitor
	// invitations are the set-up links of the analysts who have not yet signed in.
	invitations []string
}

// hire gives a desk its people, and a grant for each item. From then on an operator's command asks for a code.
func (d *desk) hire() (s *staff, err error) {
	s = new(staff)
	for range d.times + len(pages)*(verbRounds+1) {
		link, err := output(d.install.assay(d.ctx, "users", "add", d.newName()))
		if err != nil {
			return nil, err
		}
		s.invitations = append(s.invitations, string(link))
	}
	if s.server, err = d.install.serveRemotely(d.ctx); err != nil {
		return nil, err
	}
	if s.client, err = (client{server: s.server}).register(d.ctx); err != nil {
		return nil, err
	}
	if s.admin, err = d.install.signIn(d.ctx, s.server); err != nil {
		return nil, err
	}
	if _, err := s.admin.grantToken(d.ctx, s.client); err != nil {
		return nil, err
	}
	for range d.times {
		analyst, err := s.newAnalyst(d.ctx)
		for i := 0; i < usualItems && err == nil; i++ {
			_, err = analyst.grantToken(d.ctx, s.client)
		}
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *staff) newAnalyst(ctx context.Context) (visitor, error) {
	link := s.invitations[0]
	s.invitations = s.invitations[1:]
	return s.server.setUp(ctx, link)
}

func (v listedVerb) inConsole() bool { return pages[v.name].request != nil }

func (d *desk) byPage(v listedVerb) (seconds, _ float64, err error) {
	if d.staff == nil {
		if d.staff, err = d.hire(); err != nil {
			return 0, 0, err
		}
	}
	person := d.staff.admin
	if !pages[v.name].byAdmin {
		if person, err = d.staff.newAnalyst(d.ctx); err != nil {
			return 0, 0, err
		}
	}
	path, form := pages[v.name].request(d, person)
	answer, err := person.open(d.ctx, path, form)
	return answer.seconds, 0, err
}
