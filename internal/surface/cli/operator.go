package cli

import (
	"context"

	"assay/internal/platform/access"
	"assay/internal/platform/dispatch"
)

// becomeOperator makes a local call an admin's.
func (p *program) becomeOperator(_ context.Context, local *dispatch.Request, _ bool) error {
	local.Caller.Role, local.Caller.KeyID = access.Admin, "key_operator"
	return nil
}
