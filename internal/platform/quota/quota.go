// Package quota limits what an organisation stores and runs, and how fast a key calls.
package quota

import (
	"context"
	"fmt"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// The quotas. Each is per organisation, and unlimited until the operator sets it.
const (
	Documents      = "documents"
	StoredBytes    = "stored_bytes"
	RunsPerDay     = "runs_per_day"
	ConcurrentRuns = "concurrent_runs"
)

// Names lists the quotas.
var Names = []string{Documents, StoredBytes, RunsPerDay, ConcurrentRuns}

// Meter measures one domain's use of a quota by an organisation.
type Meter func(ctx context.Context, r store.Reader, org string, now time.Time) (int64, error)

// Service measures and enforces quotas. Use is always counted from the rows
// themselves, so it cannot drift from what is stored.
type Service struct {
	db     *store.DB
	meters map[string][]Meter
}

// New returns the service.
func New(db *store.DB) *Service { return &Service{db: db, meters: map[string][]Meter{}} }

// Measure adds a meter to a quota. Call it before serving.
func (s *Service) Measure(name string, meter Meter) { s.meters[name] = append(s.meters[name], meter) }

// Check refuses a call that would take a quota past its limit by adding to it.
// Inside a transaction it also holds other writers off until that ends, so that
// two calls cannot share the last of a quota.
func (s *Service) Check(ctx context.Context, r store.Reader, call *verb.Call, name string, adding int64) error {
	allowed, limited := call.Caller.Quotas[name]
	if !limited {
		return nil
	}
	if tx, ok := r.(*store.Tx); ok {
		if err := tx.Lock(ctx, "quota "+call.Org); err != nil {
			return err
		}
	}
	count, err := s.count(ctx, r, call, name)
	if err != nil || count+adding <= allowed {
		return err
	}
	return fault.New(402, "quota_exceeded",
		"The organisation's %s quota is %d; it has used %d and this call needs %d. The operator can raise it with `assay orgs quota %s %s=N`.",
		name, allowed, count, adding, call.Org, name).With("limit", name).With("count", count).With("allowed", allowed)
}

func (s *Service) count(ctx context.Context, r store.Reader, call *verb.Call, name string) (int64, error) {
	var total int64
	for _, meter := range s.meters[name] {
		count, err := meter(ctx, r, call.Org, call.Now)
		if err != nil {
			return 0, fmt.Errorf("measure %s: %w", name, err)
		}
		total += count
	}
	return total, nil
}

type usage struct {
	Org      string         `json:"org"`
	ReadOnly bool           `json:"read_only" doc:"True while the operator has frozen the organisation."`
	Quotas   map[string]use `json:"quotas"`
}

type use struct {
	Count   int64  `json:"count"`
	Allowed *int64 `json:"allowed" doc:"Null for no limit."`
}

// Verbs returns the verb that reads usage.
func (s *Service) Verbs() []verb.Verb {
	return []verb.Verb{verb.New(verb.Spec{
		Name: "get_usage", Title: "Read usage", Route: "GET /v1/usage",
		Summary:    "Show the organisation's use of each quota, and its limit.",
		Permission: access.Read, OrgWide: true,
	}, s.usage)}
}

func (s *Service) usage(ctx context.Context, call *verb.Call, _ struct{}) (usage, error) {
	out := usage{Org: call.Org, ReadOnly: call.Caller.Frozen, Quotas: map[string]use{}}
	for _, name := range Names {
		count, err := s.count(ctx, s.db, call, name)
		if err != nil {
			return out, err
		}
		entry := use{Count: count}
		if allowed, limited := call.Caller.Quotas[name]; limited {
			entry.Allowed = &allowed
		}
		out.Quotas[name] = entry
	}
	return out, nil
}
