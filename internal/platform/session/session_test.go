package session_test

import (
	"strings"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/identity"
	"assay/internal/platform/session"
)

type args = apptest.Args

func TestWhichSessionACallJoins(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		joins := func(why, want string, a args) {
			t.Helper()
			if got := c.Call(t, "list_runs", a).Text("session_id"); got != want {
				t.Errorf("%s: joined %q, want %q", why, got, want)
			}
		}
		start := func(a args) string { return c.Call(t, "session_context", a).Text("session_id") }
		joins("before any", "", nil)
		first, second := start(nil), start(nil)
		joins("the latest", second, nil)
		joins("one named", first, args{"session_id": first})
		app.As(t, "acme").Refused(t, "list_runs", args{"session_id": first}, 404, "not_found")

		for range 3 {
			app.Advance(session.IdleLimit / 2)
			joins("while in use", second, nil)
		}
		app.Advance(session.IdleLimit + time.Second)
		joins("after an idle hour", "", nil)

		past := start(args{"as_of": "2020-06-30"})
		app.Advance(100 * session.IdleLimit)
		joins("an idle one with as_of", past, nil)
		c.Refused(t, "session_context", args{"session_id": past, "as_of": "2021-01-01"}, 409, "as_of_fixed")
		present := start(nil)
		c.Refused(t, "list_runs", nil, 422, "session_id_required")
		if asOf := c.Call(t, "list_runs", args{"session_id": past}).Text("as_of"); asOf != "2020-06-30" {
			t.Errorf("as_of = %q", asOf)
		}
		app.Advance(session.IdleLimit + time.Minute)
		joins("one named again", present, args{"session_id": present})
		joins("once the other is idle", present, nil)
	})
}

func TestPromptsAreTheirOwnersAndTheAdmins(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c, colleague := app.As(t, "acme"), app.As(t, "acme")
		id := c.Call(t, "session_context", args{"prompt": "my key is " + c.Key}).Text("session_id")
		c.Call(t, "session_context", args{"session_id": id, "prompt": strings.Repeat("é", 40_000)})
		if reply := c.Call(t, "session_context", args{"session_id": id}); reply.Text("recent_prompts.1.prompt") != "my key is [redacted]" || len(reply.Body) > 4000 {
			t.Errorf("%s", reply.Body)
		}
		if reply := colleague.Call(t, "session_context", nil); reply.Len("recent_prompts") != 0 || colleague.Call(t, "list_sessions", nil).Len("sessions") != 1 {
			t.Errorf("a colleague sees %s", reply.Body)
		}
		admin := app.WithKey(t, identity.Key{Org: "acme", Role: access.Admin})
		cursor := admin.Call(t, "list_sessions", args{"limit": 1}).Text("next_cursor")
		if page := admin.Call(t, "list_sessions", args{"cursor": cursor}); page.Text("sessions.0.session_id") != id || page.Get("next_cursor") != nil {
			t.Errorf("%s", page.Body)
		}
	})
}
