package dispatch

import (
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

var errDocumentScoped = fault.Forbidden("document_scoped_key_refused",
	"This caller is confined to certain documents, and this verb cannot narrow its answer to them. Use a key without that scope.")

var errNotPerson = fault.Forbidden("person_required", "Only a person can do this, in the console or with the assay command; no key or token may.")

// Allowed refuses a caller who may not call a verb in any workspace. Menus show only what it allows.
func Allowed(caller *access.Caller, v *verb.Verb) error {
	if err := caller.Require(v.Permission); err != nil {
		return err
	}
	if v.PersonOnly && !caller.Person && !caller.Operator {
		return errNotPerson
	}
	if caller.SeesOnlyDocuments() && !v.NarrowsToDocuments {
		return errDocumentScoped
	}
	return nil
}
