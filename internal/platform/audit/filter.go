package audit

import (
	"context"

	"assay/internal/platform/access"
	"assay/internal/platform/store"
)

// filter builds the conditions of a query of events.
type filter struct {
	where string
	args  store.Args
	// equals are the conditions on columns that have an index.
	equals []equality
}

type equality struct {
	column, value, placeholder string
	// indexed marks the one whose index the query walks.
	indexed bool
}

func (e equality) sql(placeholder string) string {
	switch {
	case !e.indexed:
		// Written so, no planner can prefer this column's index.
		return ` AND ` + e.column + ` || '' = ` + placeholder
	case e.column == "session_id":
		return ` AND session_id <> '' AND session_id = ` + placeholder // The index is partial.
	}
	return ` AND ` + e.column + ` = ` + placeholder
}

func (f *filter) equal(column, value string) {
	if value != "" {
		f.equals = append(f.equals, equality{column: column, value: value, placeholder: f.args.Add(value)})
	}
}

func (f *filter) sql() string {
	where := f.where
	for _, e := range f.equals {
		where += e.sql(e.placeholder)
	}
	return where
}

// sampleSize is how many of a condition's newest events show how common it is.
const sampleSize = 200

// chooseIndex picks the condition whose events are the sparsest. A planner
// knows a column only on average, and a busy key and a quiet one differ a millionfold.
func (f *filter) chooseIndex(ctx context.Context, db *store.DB, org, before string) error {
	best, furthest := 0, before
	for i := 0; len(f.equals) > 1 && i < len(f.equals) && furthest != ""; i++ {
		e := f.equals[i]
		e.indexed = true
		var reach string
		err := db.QueryRow(ctx, `SELECT id FROM audit_events WHERE org = $1 AND id < $2`+e.sql("$3")+` ORDER BY id DESC LIMIT 1 OFFSET $4`,
			org, before, e.value, sampleSize).Scan(&reach)
		if err != nil && !store.IsNoRows(err) {
			return err
		}
		if reach < furthest {
			best, furthest = i, reach
		}
	}
	if len(f.equals) > 0 {
		f.equals[best].indexed = true
	}
	return nil
}

// visible confines a query to the events that a caller may read.
func (f *filter) visible(caller *access.Caller) {
	org := f.args.Add(caller.Org)
	f.where += ` AND org = ` + org
	switch {
	case !caller.Can(access.Administer) || caller.SeesOnlyDocuments():
		f.equal("caller_key_id", caller.KeyID)
		f.where += ` AND principals = ` + f.args.Add(caller.PrincipalList())
	case len(caller.Workspaces) > 0:
		scope := make([]any, len(caller.Workspaces))
		for i, name := range caller.Workspaces {
			scope[i] = name
		}
		list := f.args.List(scope...)
		f.where += ` AND (caller_key_id = ` + f.args.Add(caller.KeyID) + ` OR workspace_id IN (SELECT w.id FROM workspaces w
			WHERE w.org = ` + org + ` AND (w.id IN ` + list + ` OR w.name IN ` + list + `)))`
	}
}
