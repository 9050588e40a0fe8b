package access

import (
	"slices"

	"assay/internal/platform/fault"
)

// Scope is what a person lets an OAuth client do.
type Scope string

// The scopes.
const (
	ReadMarket     Scope = "read:market"
	ReadAccount    Scope = "read:account"
	WriteOrders    Scope = "write:orders"
	WriteResearch  Scope = "write:research"
	ReadDocuments  Scope = "read:documents"
	WriteDocuments Scope = "write:documents"
)

// Scopes lists every scope, in the order in which a person is asked about them.
var Scopes = []Scope{ReadMarket, WriteResearch, ReadDocuments, WriteDocuments, ReadAccount, WriteOrders}

// Has reports whether the caller may act under a scope. Only a token is ever without one.
func (c *Caller) Has(scope Scope) bool { return !c.Token || slices.Contains(c.Scopes, scope) }

// RequireScope refuses a token that lacks a scope.
func (c *Caller) RequireScope(scope Scope) error {
	if c.Has(scope) {
		return nil
	}
	return fault.Forbidden(InsufficientScope, "This connection was not granted %s. The person can connect again and allow it, if the server offers it.", scope).
		With("scope", scope)
}

// InsufficientScope is the type of RequireScope's refusal.
const InsufficientScope = "insufficient_scope"

// scopesAllow reports whether a token's scopes leave it a permission. None lets it approve or administer.
func (c *Caller) scopesAllow(p Permission) bool {
	switch p {
	case Read, Verify:
		return true
	case Write:
		return c.Has(WriteResearch) || c.Has(WriteDocuments) || c.Has(WriteOrders)
	case Trade:
		return c.Has(WriteOrders)
	}
	return !c.Token
}
