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
	if err := LacksScope(caller, v); err != nil {
		return err
	}
	if !caller.RoleAllows(v.Permission) {
		return caller.Require(v.Permission)
	}
	if v.PersonOnly && !caller.Person && !caller.Operator {
		return errNotPerson
	}
	if caller.SeesOnlyDocuments() && !v.NarrowsToDocuments {
		return errDocumentScoped
	}
	return nil
}

// LacksScope refuses a token without a verb's scope. A link needs none, as the call that made it had one.
func LacksScope(caller *access.Caller, v *verb.Verb) error {
	switch {
	case !caller.Token || v.ByLink:
		return nil
	case v.TokenScope() == "":
		return fault.Forbidden("token_not_allowed", "No OAuth token may call %s, whatever its scopes. A person can do it in the console.", v.Tool())
	}
	return caller.RequireScope(v.TokenScope())
}
