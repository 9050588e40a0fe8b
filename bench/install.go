package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
)

// database names what an install stores its rows in.
type database string

const (
	sqlite   database = "SQLite"
	postgres database = "PostgreSQL"
)

// databases lists those that this run can time.
func (l *lab) databases() []database {
	if l.postgres == "" {
		return []database{sqlite}
	}
	return []database{sqlite, postgres}
}

// install is a data directory of Assay that lasts as long as the case.
type install struct {
	*lab
	dir string
	// postgresURL and secret are empty on SQLite, which runs on the defaults.
	postgresURL, secret string
	// settings are given to each of its processes, and win over the usual ones.
	settings []string
}

// install returns an install that nothing has opened yet.
func (l *lab) install(ctx context.Context, db database) (*install, error) {
	parent, err := l.folder()
	if err != nil {
		return nil, err
	}
	in := &install{lab: l, dir: filepath.Join(parent, "assay")}
	if db == postgres {
		in.secret = rand.Text()
		in.postgresURL, err = l.createDatabase(ctx)
	}
	return in, err
}

// createDatabase returns the URL of a new database, which is dropped when the case ends.
func (l *lab) createDatabase(ctx context.Context) (string, error) {
	address, err := url.Parse(l.postgres)
	if err != nil {
		return "", fmt.Errorf("-postgres: %w", err)
	}
	admin, err := pgx.Connect(ctx, l.postgres)
	if err != nil {
		return "", err
	}
	// An interrupted run still drops its database.
	ctx = context.WithoutCancel(ctx)
	l.later(func() error { return admin.Close(ctx) })
	name := "assay_bench_" + strings.ToLower(rand.Text())
	if _, err := admin.Exec(ctx, "CREATE DATABASE "+name); err != nil {
		return "", err
	}
	l.later(func() error {
		_, err := admin.Exec(ctx, "DROP DATABASE "+name+" WITH (FORCE)")
		return err
	})
	// A dbname in the query would win over the path.
	query := address.Query()
	query.Del("dbname")
	address.Path, address.RawQuery = "/"+name, query.Encode()
	return address.String(), nil
}

// assay prepares a command of the binary on this install.
func (in *install) assay(ctx context.Context, args ...string) *exec.Cmd {
	return command(ctx, append([]string{
		"ASSAY_DATA_DIR=" + in.dir, "ASSAY_DATABASE_URL=" + in.postgresURL, "ASSAY_SECRET_KEY=" + in.secret,
		"ASSAY_RATE_LIMIT=0", "ASSAY_OFFLINE=true",
	}, in.settings...), in.binary, args...)
}

// imported is the reply of import_bars.
type imported struct {
	Series    int    `json:"series_count"`
	Bars      int    `json:"bar_count"`
	Workspace string `json:"workspace_id"`
	peakMB    float64
}

// importFiles runs `assay import`.
func (in *install) importFiles(ctx context.Context, paths []string) (reply imported, err error) {
	cmd := in.assay(ctx, append([]string{"import", "--json"}, paths...)...)
	if err = outputJSON(cmd, &reply); err == nil {
		reply.peakMB = peakOf(cmd)
	}
	return reply, err
}

// key is a stored API key.
type key struct {
	Secret string `json:"key"`
	ID     string `json:"key_id"`
}

func (in *install) createKey(ctx context.Context, role string) (k key, err error) {
	err = outputJSON(in.assay(ctx, "keys", "create", "--json", "--role", role), &k)
	return k, err
}

// serve starts `assay serve` with further settings, and returns a client with a stored key of a role.
func (in *install) serve(ctx context.Context, role string, settings ...string) (c client, err error) {
	if c.key, err = in.createKey(ctx, role); err != nil {
		return c, err
	}
	c.server, err = in.listen(ctx, func(ctx context.Context, port string) *exec.Cmd {
		cmd := in.assay(ctx, "serve", "--addr", "127.0.0.1:"+port)
		cmd.Env = append(cmd.Env, settings...)
		return cmd
	})
	return c, err
}

// serveFiles serves a new install to an analyst, once another process has imported some files into it.
func (l *lab) serveFiles(ctx context.Context, db database, paths []string) (client, imported, error) {
	in, err := l.install(ctx, db)
	if err != nil {
		return client{}, imported{}, err
	}
	stored, err := in.importFiles(ctx, paths)
	if err != nil {
		return client{}, stored, err
	}
	c, err := in.serve(ctx, "analyst")
	return c, stored, err
}
