// Package access says who is calling and what they may do.
package access

import (
	"slices"
	"strings"

	"assay/internal/platform/fault"
	"assay/internal/platform/store"
)

// Permission is what a verb requires.
type Permission string

// The permissions.
const (
	Read            Permission = "read"
	Write           Permission = "write"
	Verify          Permission = "verify"
	ManageCatalogue Permission = "manage_catalogue"
	Trade           Permission = "trade"
	Approve         Permission = "approve"
	Administer      Permission = "admin"
)

// Role is a named set of permissions.
type Role string

// The roles.
const (
	Viewer  Role = "viewer"
	Service Role = "service"
	Analyst Role = "analyst"
	Admin   Role = "admin"
)

var grants = map[Role][]Permission{
	Viewer:  {Read},
	Service: {Read, Write, Verify},
	Analyst: {Read, Write, Verify, ManageCatalogue, Trade},
	Admin:   {Read, Write, Verify, ManageCatalogue, Trade, Approve, Administer},
}

// RoleNames lists the roles, least first.
var RoleNames = []string{string(Viewer), string(Service), string(Analyst), string(Admin)}

// ParseRole reads a role's name.
func ParseRole(name string) (Role, error) {
	role := Role(strings.ToLower(strings.TrimSpace(name)))
	if grants[role] == nil {
		return "", fault.Invalid("unknown_role", "There is no role %s. %s", fault.Quote(name), fault.Suggest(name, RoleNames))
	}
	return role, nil
}

// Caller is a credential that has been checked, and the end user it acts for.
type Caller struct {
	// KeyID names the credential in the audit trail. It is never the key.
	KeyID string
	Org   string
	Role  Role
	// Workspaces and Documents confine the caller when they are not empty.
	// A workspace is given by its id or its name.
	Workspaces, Documents []string
	// Trade lets a service key trade.
	Trade bool
	// Platform lets the key assert Principals, which are sorted.
	Platform   bool
	Principals []string
	// Person is true for someone signed in at the console or the terminal, and
	// FreshCode if this very call came with a TOTP code that has just been checked.
	Person, FreshCode bool
	// Operator is true for a command that acts with the authority of whoever can open the database.
	Operator bool
	// Token is true for an OAuth grant, which has only its Scopes and reaches only its trading Accounts.
	Token    bool
	Scopes   []Scope
	Accounts []string
	// Frozen and Quotas are the organisation's, read with the credential.
	Frozen bool
	Quotas map[string]int64
	// Generation is the database's when the credential was checked.
	Generation store.Generation
}

// Can reports whether the caller holds a permission.
func (c *Caller) Can(p Permission) bool { return c.RoleAllows(p) && c.scopesAllow(p) }

// RoleAllows is Can whatever a token's scopes, for a verb whose own scope has been checked.
func (c *Caller) RoleAllows(p Permission) bool {
	return slices.Contains(grants[c.Role], p) || p == Trade && c.Role == Service && c.Trade
}

// Require refuses a caller who lacks a permission.
func (c *Caller) Require(p Permission) error {
	if c.Can(p) {
		return nil
	}
	return fault.Plain(403, "insufficient_permissions", "Insufficient permissions. Required: %s, role: %s", p, c.Role)
}

// Reaches reports whether the key's scope covers a workspace of its organisation.
func (c *Caller) Reaches(id, name string) bool {
	return len(c.Workspaces) == 0 || slices.Contains(c.Workspaces, id) || slices.Contains(c.Workspaces, name)
}

// SeesOnlyDocuments reports whether the caller is confined to some documents,
// by its key or by the principals it asserts.
func (c *Caller) SeesOnlyDocuments() bool { return len(c.Documents) > 0 || len(c.Principals) > 0 }

// Owner identifies the credential with its principals, within the organisation.
// Sessions, uploads and idempotency keys belong to an owner.
func (c *Caller) Owner() string {
	if len(c.Principals) == 0 {
		return c.KeyID
	}
	return c.KeyID + " " + c.PrincipalList()
}

// PrincipalList returns the principals as one text, as they are stored.
func (c *Caller) PrincipalList() string { return strings.Join(c.Principals, ",") }

// OwnedBy returns the caller that an Owner stands for. It has no role: it names
// whose work is being done, and authorises nothing.
func OwnedBy(org, owner string) *Caller {
	keyID, principals, asserted := strings.Cut(owner, " ")
	caller := &Caller{Org: org, KeyID: keyID}
	if asserted {
		caller.Principals = strings.Split(principals, ",")
	}
	return caller
}
