package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"assay/internal/platform/audit"
	"assay/internal/platform/sign"
	"assay/internal/platform/store"
)

const (
	// trailAge is the time that a trail covers. It is too short for retention to erase anything.
	trailAge = 30 * 24 * time.Hour
	// trailGroup is the events stored in one transaction.
	trailGroup = 20_000
	// rareEvents is the events of the quiet team. Every trail has as many, evenly spread.
	rareEvents = 20
	// commonVerb is the verb called most, and rareVerb one that only the quiet team calls.
	commonVerb = "market_get_ohlcv"
	rareVerb   = "delete_bars"
)

// trailVerbs holds each verb as often as it is called.
var trailVerbs = []string{
	commonVerb, commonVerb, commonVerb, commonVerb, "backtest_run", "backtest_run", "get_run", "get_dataset",
	"session_context", "propose_strategy", "get_strategy", "get_artifact", "import_bars",
}

// trail is an install with a made-up history: fifty busy keys of three
// organisations, and a quiet team with one key, workspace and session.
type trail struct {
	in                                 *install
	events                             int
	admin, quiet                       client
	workspace, quietWorkspace, session string
	// middle is the event of the quiet team halfway through.
	middle *audit.Event
}

// newTrail returns a trail that is ready to be filled with so many events.
func (l *lab) newTrail(ctx context.Context, db database, events int) (*trail, error) {
	paths, err := l.inputs("sweep")
	if err != nil {
		return nil, err
	}
	in, err := l.install(ctx, db)
	if err != nil {
		return nil, err
	}
	stored, err := in.importFiles(ctx, paths)
	if err != nil {
		return nil, err
	}
	t := &trail{in: in, events: events, workspace: stored.Workspace}
	return t, t.addQuietTeam(ctx)
}

// serve starts the server that is timed.
func (t *trail) serve(ctx context.Context) (err error) {
	t.admin, err = t.in.serve(ctx, "admin")
	t.quiet.server = t.admin.server
	return err
}

// addQuietTeam creates what the queries name, on a server that has stopped before the trail is filled.
func (t *trail) addQuietTeam(ctx context.Context) (err error) {
	if t.quiet, err = t.in.serve(ctx, "analyst"); err != nil {
		return err
	}
	defer t.quiet.stop()
	type ids struct {
		Workspace string `json:"workspace_id"`
		Session   string `json:"session_id"`
	}
	made, err := decode[ids](t.quiet.send(ctx, http.MethodPost, "/v1/workspaces", object{"name": "quiet"}))
	if err != nil {
		return err
	}
	made, err = decode[ids](t.quiet.rest(ctx, "session_context", object{"workspace_id": made.Workspace, "prompt": "Look around."}))
	t.quietWorkspace, t.session = made.Workspace, made.Session
	return err
}

// fill stores and seals the events through the product's own code.
func (t *trail) fill(ctx context.Context) (err error) {
	in, secret := t.in, t.in.secret
	if secret == "" {
		if secret, err = sign.SecretFile(filepath.Join(in.dir, "secret.key")); err != nil {
			return err
		}
	}
	db, err := store.Open(ctx, cmp.Or(in.postgresURL, filepath.Join(in.dir, "assay.db")))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	signer, err := sign.New(db, secret)
	if err != nil {
		return err
	}

	// The next group is made while the last is stored.
	groups := make(chan []*audit.Event)
	go func() {
		defer close(groups)
		random, began := rand.New(rand.NewPCG(uint64(in.seed), 0)), time.Now().Add(-trailAge)
		for first := 0; first < t.events; first += trailGroup {
			group := make([]*audit.Event, min(trailGroup, t.events-first))
			for i := range group {
				group[i] = t.event(random, began, first+i)
			}
			groups <- group
		}
	}()
	for group := range groups {
		if err == nil {
			err = db.Write(ctx, func(tx *store.Tx) error { return audit.Insert(ctx, tx, group...) })
		}
	}
	if err == nil {
		// Sealing shows no event to a caller, so it needs no cut.
		err = audit.New(db, nil).Seal(ctx, signer, time.Now())
	}
	if err == nil && db.Postgres() {
		// A table that grew over a month would have been vacuumed. Left alone, this one would be while it is timed.
		_, err = db.Pool().ExecContext(ctx, "VACUUM ANALYZE audit_events")
	}
	return err
}

// trailBar is one bar of a made-up reply.
const trailBar = `{"date":"2024-03-01","open":162.61,"high":165.97,"low":161.68,"close":165.47,"volume":394731},`

// event makes up event number n of a trail.
func (t *trail) event(random *rand.Rand, began time.Time, n int) *audit.Event {
	e := audit.NewEvent(began.Add(trailAge / time.Duration(t.events) * time.Duration(n)))
	caller := random.IntN(50)
	e.Org, e.WorkspaceID, e.CallerKeyID = "local", audit.Optional(t.workspace), audit.Optional(fmt.Sprintf("key_%024d", caller))
	if caller >= 20 {
		e.WorkspaceID = audit.Optional(fmt.Sprintf("ws_%024d", caller/5))
	}
	if caller >= 40 {
		e.Org = fmt.Sprint("firm-", caller/5)
	}
	e.Verb, e.Surface = trailVerbs[random.IntN(len(trailVerbs))], [...]string{"mcp", "mcp", "rest", "cli"}[caller%4]
	e.Duration = audit.Micros(200 + 3000*random.ExpFloat64())
	// Agents leave the request's id to the server. Programs send their own, in no order.
	if e.RequestID = store.NewID("req", e.At.Time()); e.Surface == "rest" {
		e.RequestID = fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
	} else {
		e.SessionID = audit.Optional(fmt.Sprintf("ses_%012d%012d", n/2000, caller))
	}
	if gap := t.events / rareEvents; n%gap == 0 {
		e.Org, e.WorkspaceID, e.CallerKeyID = "local", audit.Optional(t.quietWorkspace), audit.Optional(t.quiet.key.ID)
		e.SessionID, e.Verb = audit.Optional(t.session), [...]string{commonVerb, rareVerb}[n/gap%2]
		if n/gap == rareEvents/2 {
			t.middle = e
		}
	}
	e.Path = "/v1/public/" + e.Verb
	e.SetArguments(fmt.Appendf(nil, `{"symbol":"S%03d","start":"2024-02-26"}`, random.IntN(500)))
	if random.IntN(25) == 0 {
		e.SetResult(http.StatusNotFound, []byte(`{"detail":{"type":"not_found","message":"No such symbol is stored."}}`))
	} else {
		e.SetResult(http.StatusOK, []byte(`{"bars":[`+strings.Repeat(trailBar, random.IntN(6))+`{}]}`))
	}
	return e
}
