package dispatch

import (
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

var errDocumentScoped = fault.Forbidden("document_scoped_key_refused",
	"This caller is confined to certain documents, and this verb cannot narrow its answer to them. Use a key without that scope.")

// Allowed refuses a caller who may not call a verb in any workspace. Menus show only what it allows.
func Allowed(caller *access.Caller, v *verb.Verb) error {
	if err := caller.Require(v.Permission); err != nil {
		return err
	}
	if caller.SeesOnlyDocuments() && !v.NarrowsToDocuments {
		return errDocumentScoped
	}
	return nil
}
