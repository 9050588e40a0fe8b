package market

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"assay/internal/platform/access"
	"assay/internal/platform/blob"
	"assay/internal/platform/fault"
	"assay/internal/platform/identity"
	"assay/internal/platform/quota"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// mayStore refuses a frozen organisation, and one without room for more bytes.
// It reads both anew, as a long fetch outlasts what its caller's credential said.
func (s *Service) mayStore(ctx context.Context, r store.Reader, call *verb.Call, bytes int) error {
	var org identity.Org
	if err := r.QueryRow(ctx, `SELECT frozen, quotas FROM organisations WHERE name = $1`, call.Org).Scan(&org.Frozen, &org.Quotas); err != nil {
		return fmt.Errorf("read an organisation: %w", err)
	}
	if org.Frozen {
		return fault.New(http.StatusPaymentRequired, "account_read_only",
			"The operator has frozen this organisation, so no bars can be fetched and stored. Stored ones can be read; ask the operator to lift it.")
	}
	return s.quotas.Check(ctx, r, &verb.Call{Caller: &access.Caller{Quotas: org.Quotas}, Org: call.Org, Now: call.Now}, quota.StoredBytes, int64(bytes))
}

// keep stores a fetched series in a transaction of its own, unless an import has taken its name meanwhile.
func (s *Service) keep(ctx context.Context, call *verb.Call, next version, o origin) error {
	fetched, err := json.Marshal(o)
	if err != nil {
		return fmt.Errorf("encode a series' origin: %w", err)
	}
	c := &change{key: key{next.Symbol, next.Interval}, after: next.Ref, data: next.bars.Encode()}
	c.after.Hash = blob.Hash(c.data)
	j := &job{Service: s, call: call, fetched: string(fetched), changes: []*change{c}}
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		if err := lock(ctx, tx, call.Org); err != nil {
			return err
		}
		stored, err := selectRefs(ctx, tx, call.Workspace, []string{c.symbol})
		if c.before = stored[c.key]; err != nil || c.before.Hash != "" && c.before.fetched == "" {
			return err
		}
		adding := len(c.data)
		if c.before.Hash == c.after.Hash {
			adding = 0
		}
		if err := s.mayStore(ctx, tx, call, adding); err != nil {
			return err
		}
		return j.write(ctx, tx)
	})
	if err == nil && j.displaces() {
		s.sweep(ctx, call.Org)
	}
	return err
}
