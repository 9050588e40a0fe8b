package app

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"assay/internal/platform/audit"
	"assay/internal/platform/blob"
	"assay/internal/platform/outbound"
	"assay/internal/platform/run"
	"assay/internal/platform/store"
	"assay/internal/surface/cli"
	"assay/internal/surface/mcp"
)

// Settings configure an install. docs/operating.md describes each.
type Settings struct {
	DataDir string
	// Database is a PostgreSQL URL or the path of a SQLite file.
	Database     string
	Blobs        blob.Location
	SecretKey    string
	ImportDirs   []string
	APIKeys      string
	Menu         string
	MaxBodyBytes int64
	RateLimit    int
	PublicURL    *url.URL
	LogLevel     slog.Level
	Bodies       audit.Retention
	Runs         run.Timing
	Outbound     outbound.Settings

	// Role is what a server does. The zero value is everything.
	Role cli.Role
	// TracesURL is empty unless traces are on.
	TracesURL string

	// Getenv reads the settings that a part keeps to itself.
	Getenv func(name string) string

	Gate
	// RemoteURL and RemoteKey name a server that commands call in place of the data directory.
	RemoteURL *url.URL
	RemoteKey string
}

// ReadSettings reads the settings from an environment, and reports all that are wrong.
func ReadSettings(getenv func(string) string) (Settings, error) {
	r := settingsReader{getenv: getenv}
	s := Settings{
		DataDir: r.path(r.text("ASSAY_DATA_DIR")), SecretKey: r.text("ASSAY_SECRET_KEY"),
		APIKeys: r.text("ASSAY_API_KEYS"), Menu: cmp.Or(r.text("ASSAY_MCP_TOOLS"), mcp.DefaultMenu),
		MaxBodyBytes: r.number("ASSAY_MAX_BODY_BYTES", 4<<20, 1), RateLimit: int(r.number("ASSAY_RATE_LIMIT", 1200, 0)),
		PublicURL: r.origin("ASSAY_PUBLIC_URL"), RemoteURL: r.origin("ASSAY_URL"), RemoteKey: r.text("ASSAY_API_KEY"),
		Bodies: audit.Retention{
			Days: int(r.number("ASSAY_AUDIT_BODY_DAYS", 90, 0)), Bytes: r.number("ASSAY_AUDIT_BODY_BYTES", 5_000_000_000, 0),
		},
		Gate: r.gate(), Runs: run.DefaultTiming, Getenv: getenv, TracesURL: r.tracesURL(),
		Outbound: outbound.Settings{
			Lookup: getenv, Offline: r.flag("ASSAY_OFFLINE"), Hosts: r.hosts("ASSAY_SKILL_HOSTS"),
			Timeout: r.length("ASSAY_FETCH_TIMEOUT", 20*time.Second), Backoff: 500 * time.Millisecond, UserAgent: "Assay/" + Version,
		},
	}
	if s.DataDir == "" {
		s.DataDir = r.defaultDataDir()
	}
	for _, dir := range strings.FieldsFunc(r.text("ASSAY_IMPORT_DIRS"), func(c rune) bool { return c == ',' || c == os.PathListSeparator }) {
		s.ImportDirs = append(s.ImportDirs, r.path(strings.TrimSpace(dir)))
	}
	switch s.Database = r.text("ASSAY_DATABASE_URL"); {
	case s.Database == "":
		s.Database = filepath.Join(s.DataDir, "assay.db")
	case !store.IsPostgres(s.Database):
		r.fail("ASSAY_DATABASE_URL", "must begin with postgres://; leave it unset for SQLite in the data directory")
	case s.SecretKey == "":
		r.fail("ASSAY_SECRET_KEY", "is required with PostgreSQL, and must be the same in every process; `openssl rand -hex 32` makes one")
	}
	if folder := strings.TrimPrefix(r.text("ASSAY_BLOB_URL"), "file://"); strings.Contains(folder, "://") {
		var err error
		if s.Blobs, err = blob.ParseBucket(folder, r.text); err != nil {
			r.fail("ASSAY_BLOB_URL", err.Error())
		}
	} else {
		s.Blobs.Folder = cmp.Or(r.path(folder), filepath.Join(s.DataDir, "blobs"))
	}
	if s.Debug {
		s.LogLevel = slog.LevelDebug
	}
	if level := r.text("ASSAY_LOG_LEVEL"); level != "" && s.LogLevel.UnmarshalText([]byte(level)) != nil {
		r.fail("ASSAY_LOG_LEVEL", "must be debug, info, warn or error")
	}
	s.Runs.Timeout = r.length("ASSAY_RUN_TIMEOUT", s.Runs.Timeout)
	return s, errors.Join(r.problems...)
}

type settingsReader struct {
	getenv   func(string) string
	problems []error
}

func (r *settingsReader) fail(name, problem string) {
	r.problems = append(r.problems, fmt.Errorf("%s %s", name, problem))
}

func (r *settingsReader) text(name string) string { return strings.TrimSpace(r.getenv(name)) }

func (r *settingsReader) number(name string, fallback, least int64) int64 {
	if r.text(name) == "" {
		return fallback
	}
	n, err := strconv.ParseInt(r.text(name), 10, 62)
	if err != nil || n < least {
		r.fail(name, fmt.Sprintf("must be a whole number, %d or more", least))
	}
	return n
}

func (r *settingsReader) length(name string, fallback time.Duration) time.Duration {
	length, err := time.ParseDuration(cmp.Or(r.text(name), fallback.String()))
	if err != nil || length <= 0 {
		r.fail(name, "must be a length such as 90s or 2h")
	}
	return length
}

func (r *settingsReader) flag(name string) bool {
	on, err := strconv.ParseBool(cmp.Or(r.text(name), "false"))
	if err != nil {
		r.fail(name, "must be true or false")
	}
	return on
}

func (r *settingsReader) list(name string) []string {
	return strings.FieldsFunc(r.text(name), func(c rune) bool { return c == ',' || c == ' ' })
}

func (r *settingsReader) hosts(name string) []string {
	if strings.ContainsAny(r.text(name), "/*@") {
		r.fail(name, "must list hosts such as api.example.com or 10.0.0.5:8080, with no scheme, path or wildcard")
	}
	return r.list(name)
}

// path makes a path absolute. A client's configuration file has no shell to expand "~", so that is done here.
func (r *settingsReader) path(text string) string {
	if text == "" {
		return ""
	}
	if rest, ok := strings.CutPrefix(text, "~/"); ok {
		text = filepath.Join(r.home(), rest)
	}
	path, err := filepath.Abs(text)
	if err != nil {
		r.problems = append(r.problems, err)
	}
	return path
}

func (r *settingsReader) origin(name string) *url.URL {
	if r.text(name) == "" {
		return nil
	}
	return r.parseOrigin(name, r.text(name))
}

func (r *settingsReader) parseOrigin(name, text string) *url.URL {
	u, err := url.Parse(strings.TrimSuffix(strings.TrimRight(text, "/"), "/mcp"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.Contains(u.Host, "*") || *u != (url.URL{Scheme: u.Scheme, Host: u.Host}) {
		r.fail(name, "must be an origin such as https://assay.example.com, with no path")
		return nil
	}
	// Browsers leave the usual port out of an Origin header.
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u
}

func (r *settingsReader) home() string {
	home := cmp.Or(r.text("HOME"), r.text("USERPROFILE"))
	if home == "" {
		r.fail("ASSAY_DATA_DIR", "must be set to a full path, since there is no home folder")
	}
	return home
}

func (r *settingsReader) defaultDataDir() string {
	switch {
	case runtime.GOOS == "darwin":
		return filepath.Join(r.home(), "Library", "Application Support", "assay")
	case runtime.GOOS == "windows" && r.text("LOCALAPPDATA") != "":
		return filepath.Join(r.text("LOCALAPPDATA"), "assay")
	case filepath.IsAbs(r.text("XDG_DATA_HOME")):
		return filepath.Join(r.text("XDG_DATA_HOME"), "assay")
	}
	return filepath.Join(r.home(), ".local", "share", "assay")
}
