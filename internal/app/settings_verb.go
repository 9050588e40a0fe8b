package app

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/identity"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

type setting struct {
	Name    string `json:"name"`
	Value   string `json:"value"`
	Meaning string `json:"meaning"`
}

type settingsInForce struct {
	Version  string    `json:"version"`
	Settings []setting `json:"settings"`
}

func (a *App) settingsVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "get_settings", Title: "Read the settings", Permission: access.Administer, OrgWide: true, PersonOnly: true,
		Summary: "Show the settings in force in this process, without secrets. Only the organisation local is shown paths and hosts.",
	}, func(_ context.Context, call *verb.Call, _ struct{}) (settingsInForce, error) {
		return settingsInForce{Version: Version, Settings: a.settings.shown(call.Org == identity.LocalOrg)}, nil
	})
}

func (s *Settings) shown(toOperator bool) (list []setting) {
	add := func(name string, value any, meaning string) {
		text := fmt.Sprint(value)
		if items, ok := value.([]string); ok {
			text = strings.Join(items, ", ")
		} else if _, ok := value.([]netip.Prefix); ok {
			text = strings.Trim(text, "[]")
		}
		list = append(list, setting{name, cmp.Or(text, "none"), meaning})
	}
	public := ""
	if s.PublicURL != nil {
		public = s.PublicURL.String()
	}
	add("ASSAY_PUBLIC_URL", public, "The origin used in links and by OAuth")
	add("ASSAY_MCP_TOOLS", s.Menu, "The tools that agents are offered")
	add("ASSAY_RATE_LIMIT", s.RateLimit, "Calls a minute for each credential; 0 is no limit")
	add("ASSAY_MAX_BODY_BYTES", s.MaxBodyBytes, "The largest request, uploads aside")
	add("ASSAY_RUN_TIMEOUT", s.Runs.Timeout, "How long a run may work")
	add("ASSAY_AUDIT_BODY_DAYS", s.Bodies.Days, "How long arguments and results are kept")
	add("ASSAY_AUDIT_BODY_BYTES", s.Bodies.Bytes, "How much of them is kept")
	add("ASSAY_OFFLINE", s.Outbound.Offline, "Whether fetching from providers is forbidden")
	add("ASSAY_REMOTE", s.Remote, "Whether hosted clients can sign in with OAuth")
	add("ASSAY_OAUTH_WRITE_ORDERS", s.WriteOrders, "Whether they can be allowed to place orders")
	add("ASSAY_OAUTH_REQUIRE_APPROVAL", s.RequireApproval, "Whether a new client waits for an admin")
	add("ASSAY_CORS_ORIGINS", s.SharedWith, "Other sites whose pages may call the API")
	if !toOperator {
		return list
	}
	database := s.Database
	if store.IsPostgres(database) {
		database = "PostgreSQL" // Its URL may hold a password.
	}
	add("ASSAY_DATA_DIR", s.DataDir, "The data directory")
	add("ASSAY_DATABASE_URL", database, "The database")
	add("ASSAY_TRUSTED_PROXIES", s.Proxies, "Proxies whose X-Forwarded-For is believed")
	add("ASSAY_IP_ALLOWLIST", s.Allowed, "The only addresses served, if any are listed")
	add("ASSAY_TLS_CERT", s.CertFile, "The certificate, where no proxy speaks TLS")
	add("ASSAY_IMPORT_DIRS", s.ImportDirs, "Folders that a local agent may import from")
	// A webhook's address is itself a secret.
	add("ASSAY_WEBHOOK_URL", map[bool]string{true: "set"}[s.Getenv("ASSAY_WEBHOOK_URL") != ""], "Where approvals, fills and halts are announced")
	add("ASSAY_TELEGRAM_CHAT_ID", s.Getenv("ASSAY_TELEGRAM_CHAT_ID"), "The Telegram chat that is told of them")
	add("ASSAY_NOTIFY_ORGS", s.Getenv("ASSAY_NOTIFY_ORGS"), "The organisations that notices are sent for")
	add("ASSAY_BROKER_HOSTS", s.Getenv("ASSAY_BROKER_HOSTS"), "Further hosts that live accounts may reach")
	add("ASSAY_SKILL_HOSTS", s.Outbound.Hosts, "Hosts that published skills may reach")
	return list
}
