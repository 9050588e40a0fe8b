package dispatch

import (
	"context"

	"assay/internal/platform/fault"
)

// OpenLink returns the call inside a link, by the key that was given it as that
// key stands now. The caller is set, where it is known, even with an error.
func (d *Dispatcher) OpenLink(ctx context.Context, token string) (Request, error) {
	grant, err := d.Links.Open(token, d.Now())
	if err != nil {
		return Request{}, err
	}
	request := Request{Verb: d.byName[grant.Verb], Arguments: grant.Arguments, Workspace: grant.Workspace, AsOf: grant.AsOf}
	if request.Caller, err = d.Identity.ByKeyID(ctx, grant.Org, grant.KeyID); err != nil {
		return request, err
	}
	request.Caller.Principals = grant.Principals
	if request.Verb == nil || !request.Verb.ByLink {
		return request, fault.NotFound("This link is from another version of the server. Ask for a new one.")
	}
	return request, nil
}
