package testenv

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// EachDatabase runs a test on SQLite, for which the URL is empty, and on a new PostgreSQL database.
func EachDatabase(t *testing.T, test func(t *testing.T, postgresURL string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, "") })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// Postgres returns the URL of an empty database that lasts as long as the
// test, on the server that ASSAY_TEST_POSTGRES_URL names.
func Postgres(t testing.TB) string {
	t.Helper()
	server := os.Getenv("ASSAY_TEST_POSTGRES_URL")
	if server == "" {
		Absent(t, "needs a PostgreSQL server at ASSAY_TEST_POSTGRES_URL")
	}
	target, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	name := "assay_test_" + strings.ToLower(rand.Text())
	administer(t, "CREATE DATABASE "+name)
	t.Cleanup(func() { administer(t, "DROP DATABASE "+name+" WITH (FORCE)") })
	target.Path = "/" + name
	return target.String()
}

// Shut ends every connection to a database that Postgres made, and refuses new ones until open is called.
func Shut(t testing.TB, postgresURL string) (open func()) {
	t.Helper()
	config, err := pgx.ParseConfig(postgresURL)
	if err != nil {
		t.Fatal(err)
	}
	allow := "ALTER DATABASE " + config.Database + " ALLOW_CONNECTIONS "
	administer(t, allow+"false")
	administer(t, "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = '"+config.Database+"'")
	return func() { administer(t, allow+"true") }
}

func administer(t testing.TB, statement string) {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, os.Getenv("ASSAY_TEST_POSTGRES_URL"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, statement); err != nil {
		t.Fatal(err)
	}
}
