package access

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
