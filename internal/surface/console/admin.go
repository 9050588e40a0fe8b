package console

import (
	"assay/internal/platform/dispatch"
	"assay/internal/surface/console/view"
)

var adminRoutes = []route{
	{section: "admin", path: "admin/users", show: lists("users", "Users", "list_users"), actions: actions{
		"invite": reveals("invite_user", "name", "role"), "reset": reveals("reset_user", "name"),
		"role":   does("set_user_role", "The role has changed.", "name", "role"),
		"remove": does("remove_user", "The user was removed.", "name"),
	}},
	{section: "admin", path: "admin/keys", show: lists("keys", "Keys", "list_keys"), actions: actions{
		"create": reveals("create_key", "name", "role", "workspaces[]", "expires_in_days", "trade"),
		"revoke": does("revoke_key", "The key was revoked.", "key_id"),
	}},
	{section: "admin", path: "admin/workspaces", show: lists("workspaces", "Workspaces and quotas", "get_usage"), actions: actions{
		"create": does("create_workspace", "The workspace was created.", "name"), "holdout": setHoldout,
	}},
	{section: "admin", path: "admin/settings", show: lists("settings", "Settings in force", "get_settings")},
	remoteRoute,
	{section: "audit", path: "audit", show: auditPage},
	{section: "audit", path: "audit/{id}", show: eventPage, actions: actions{"again": runAgain}},
	{section: "account", path: "account", show: accountPage, actions: actions{
		"password": changePassword, "recovery": reveals("renew_recovery_codes"), "revoke": revokeGrant,
	}},
}

// lists returns the page that shows the reply of one verb without arguments.
func lists(template, title, name string) handler {
	return func(p *page) error { return p.show(template, title, p.call(name, nil)) }
}

func setHoldout(p *page) error {
	arguments := p.fields("workspace_id", "holdout_from")
	arguments["clear_holdout"] = arguments["holdout_from"] == nil
	if _, err := p.submit("configure_workspace", arguments); err != nil {
		return err
	}
	return p.done(p.With(), "The holdout was saved.")
}

func auditPage(p *page) error {
	arguments := p.paged("verb", "request_id", "caller_key_id", "since", "until")
	arguments["without_views"] = p.Query("views") == ""
	list := p.call("list_audit_events", arguments, func(r *dispatch.Request) {
		if p.Query("here") != "" {
			p.thisWorkspace(r)
		}
	})
	events := view.Records(list["events"])
	return p.show("audit", "Audit trail", record{"events": events, "next_cursor": list["next_cursor"], "names": p.names(events, "caller_key_id")})
}

func eventPage(p *page) error {
	call, err := p.readCall(p.r.PathValue("id"))
	if err != nil {
		return err
	}
	return p.show("event", "Audit event", record{"call": call, "names": p.names([]record{call.Event}, "caller_key_id")})
}

func accountPage(p *page) error {
	return p.show("account", "Your account", p.call("list_grants", record{"own": true, "limit": maxListed}))
}

func changePassword(p *page) error {
	// A password is taken as typed, spaces and all.
	if _, err := p.submit("change_password", record{"old_password": p.Typed("old_password"), "password": p.Typed("password")}); err != nil {
		return err
	}
	return p.done("/sign-in", "Your password has changed. Sign in with the new one.")
}
