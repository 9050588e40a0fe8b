package identity

import (
	"context"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// keyVerbs are for people alone: a key that could make keys would outlive its own revocation.
func (s *Service) keyVerbs() []verb.Verb {
	return []verb.Verb{
		verb.New(verb.Spec{
			Name: "list_keys", Title: "List keys", Summary: "List the organisation's stored keys, without their secrets.",
			Permission: access.Administer, OrgWide: true, PersonOnly: true,
		}, s.listKeys),
		verb.New(verb.Spec{
			Name: "create_key", Title: "Create a key", Summary: "Create a key and return it, once. An admin's key takes a fresh code.",
			Permission: access.Administer, OrgWide: true, PersonOnly: true, Writes: true,
		}, s.createKey),
		verb.New(verb.Spec{
			Name: "revoke_key", Title: "Revoke a key", Summary: "End a key, from its next call in every process.",
			Permission: access.Administer, OrgWide: true, PersonOnly: true, Writes: true, AllowedWhenFrozen: true, Urgent: true,
		}, s.revokeKey),
	}
}

type keyList struct {
	Keys []Key `json:"keys"`
}

func (s *Service) listKeys(ctx context.Context, call *verb.Call, _ struct{}) (out keyList, err error) {
	out.Keys, err = s.Keys(ctx, call.Org)
	return out, err
}

type createKeyInput struct {
	Name       string      `json:"name" required:"true" max:"200" doc:"A note of whose key it is."`
	Role       access.Role `json:"role" default:"analyst" enum:"viewer,service,analyst,admin"`
	Workspaces []string    `json:"workspaces" max:"100" doc:"Confines it to these."`
	Days       int         `json:"expires_in_days" min:"1" max:"36500"`
	Trade      bool        `json:"trade" doc:"Lets a service key trade."`
}

type createdKey struct {
	Secret string `json:"key"`
	Key
}

func (s *Service) createKey(ctx context.Context, call *verb.Call, in createKeyInput) (out createdKey, err error) {
	out.Key = Key{Org: call.Org, Name: in.Name, Role: in.Role, Workspaces: in.Workspaces, Trade: in.Trade}
	if in.Days > 0 {
		out.ExpiresAt = store.At(call.Now.AddDate(0, 0, in.Days))
	}
	if err := call.RequireCode(); err != nil && in.Role == access.Admin {
		return out, err
	}
	if err := s.checkScope(ctx, &out.Key); err != nil {
		return out, err
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (createdKey, error) {
		out.Secret, err = s.insertKey(ctx, tx, &out.Key)
		return out, err
	})
}

type keyRef struct {
	KeyID string `json:"key_id" required:"true" max:"200"`
}

func (s *Service) revokeKey(ctx context.Context, call *verb.Call, in keyRef) (keyRef, error) {
	return verb.Commit(ctx, call, func(tx *store.Tx) (keyRef, error) {
		found, err := tx.Exec(ctx, revokeKeys+`id = $2 AND org = $3`, store.At(call.Now), in.KeyID, call.Org)
		if err == nil && found == 0 {
			err = fault.NotFound("There is no key %s.", fault.Quote(in.KeyID)).At("key_id")
		}
		return in, err
	})
}
