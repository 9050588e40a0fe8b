package app

import (
	"cmp"
	"context"
	"fmt"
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
	if !toOperator {
		return list
	}
	database := s.Database
	if store.IsPostgres(database) {
		database = "PostgreSQL" // Its URL may hold a password.
	}
	add("ASSAY_DATA_DIR", s.DataDir, "The data directory")
	add("ASSAY_DATABASE_URL", database, "The database")
	add("ASSAY_IMPORT_DIRS", s.ImportDirs, "Folders that a local agent may import from")
	add("ASSAY_SKILL_HOSTS", s.Outbound.Hosts, "Hosts that published skills may reach")
	return list
}
