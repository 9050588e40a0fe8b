package trial

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// idsPerStatement keeps a statement within both databases' limits on arguments.
const idsPerStatement = 1000

// pool is a row of trial_pools, under the workspace's lock.
type pool struct {
	workspace string
	id        int64
	tally
	segments []segment
	// neighbours holds the ids of the other pools that share a mark with this one,
	// among those whose marks have a revision up to checked.
	neighbours set
	checked    int64
}

// open returns the entry's pool, with the entry's symbols among its marks and its neighbours up to date.
func (e *Entry) open(ctx context.Context, tx *store.Tx) (*pool, error) {
	p := &pool{workspace: e.workspace}
	var (
		segments, neighbours, stored []byte
		latest                       int64
	)
	err := tx.QueryRow(ctx, `SELECT COALESCE(MAX(revision), 0) FROM trial_marks WHERE workspace_id = $1`, e.workspace).Scan(&latest)
	if err != nil {
		return nil, err
	}
	err = tx.QueryRow(ctx, `SELECT p.id, variants, measured, mean, squares, segments, neighbours, checked, marks
		FROM trial_pools p JOIN trial_marks m ON m.workspace_id = p.workspace_id AND m.pool = p.id WHERE p.workspace_id = $1 AND name = $2`,
		e.workspace, e.pool).Scan(&p.id, &p.count, &p.measured, &p.mean, &p.squares, &segments, &neighbours, &p.checked, &stored)
	held := loadSet(stored)
	marks := held.union(e.symbols)
	switch {
	case err == nil:
		p.neighbours, err = loadSet(neighbours), json.Unmarshal(segments, &p.segments)
	case store.IsNoRows(err):
		var families set
		if families, err = e.families(ctx, tx); err == nil {
			p.id, marks = latest+1, marks.union(families)
			_, err = tx.Exec(ctx, `INSERT INTO trial_pools (workspace_id, id, name, through) VALUES ($1, $2, $3, $4)`, e.workspace, p.id, e.pool, e.through)
		}
	}
	if err == nil && len(marks) > len(held) {
		// New marks make this pool news to the others, and all of them news to it.
		latest, p.checked = latest+1, 0
		_, err = tx.Exec(ctx, `INSERT INTO trial_marks (workspace_id, pool, revision, marks) VALUES ($1, $2, $3, $4)
			ON CONFLICT (workspace_id, pool) DO UPDATE SET revision = excluded.revision, marks = excluded.marks`, e.workspace, p.id, latest, marks.stored())
	}
	if err != nil || p.checked == latest {
		return p, err
	}

	var theirs set
	err = each(ctx, tx, `SELECT pool, marks FROM trial_marks WHERE workspace_id = $1 AND revision > $2`, []any{e.workspace, p.checked}, func(rows *sql.Rows) error {
		var id int64
		err := rows.Scan(&id, &stored)
		if theirs = theirs[:0].appendStored(stored); id != p.id && slices.ContainsFunc(theirs, marks.has) {
			p.neighbours = append(p.neighbours, uint64(id))
		}
		return err
	})
	p.neighbours, p.checked = newSet(p.neighbours), latest
	return p, err
}

func (p *pool) save(ctx context.Context, tx *store.Tx) error {
	segments, err := json.Marshal(p.segments)
	if err == nil {
		_, err = tx.Exec(ctx, `UPDATE trial_pools SET variants = $3, measured = $4, mean = $5, squares = $6, segments = $7, neighbours = $8, checked = $9
			WHERE workspace_id = $1 AND id = $2`, p.workspace, p.id, p.count, p.measured, p.mean, p.squares, segments, p.neighbours.stored(), p.checked)
	}
	return err
}

// withNeighbours adds up the pool and its neighbours. No variant is in two pools.
func (p *pool) withNeighbours(ctx context.Context, tx *store.Tx, asOf verb.Day) (tally, error) {
	all := p.tally
	for ids := range slices.Chunk(p.neighbours, idsPerStatement) {
		args := store.Args{p.workspace}
		list := args.List(arguments(ids, func(id uint64) any { return int64(id) })...)
		err := each(ctx, tx, `SELECT through, variants, measured, mean, squares FROM trial_pools WHERE workspace_id = $1 AND id IN `+list+` ORDER BY id`, args,
			func(rows *sql.Rows) error {
				var (
					through verb.Day
					t       tally
				)
				err := rows.Scan(&through, &t.count, &t.measured, &t.mean, &t.squares)
				if asOf.Hides(through) {
					t.measured = 0
				}
				all.merge(t)
				return err
			})
		if err != nil {
			return all, err
		}
	}
	return all, nil
}

func arguments[T any](values []T, convert func(T) any) []any {
	all := make([]any, len(values))
	for i, value := range values {
		all[i] = convert(value)
	}
	return all
}

// each visits the rows of a query.
func each(ctx context.Context, r store.Reader, query string, args []any, visit func(*sql.Rows) error) error {
	rows, err := r.Query(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
