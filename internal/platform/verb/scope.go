package verb

import "assay/internal/platform/access"

// TokenScope returns the scope that an OAuth token needs for the verb, or "" if no token may call it.
// A verb that names none takes its tier's, and one that has no tier either is closed to tokens.
func (v *Verb) TokenScope() access.Scope {
	reads := !v.Writes && v.Permission != access.Write
	pick := func(read, write access.Scope) access.Scope {
		if reads {
			return read
		}
		return write
	}
	switch {
	case v.PersonOnly || v.Permission == access.Approve || v.Permission == access.Administer || v.Permission == access.ManageCatalogue:
		return ""
	case v.Permission == access.Trade:
		return access.WriteOrders
	case v.Scope != "":
		return v.Scope
	case v.Tool() != v.Name:
		return pick(access.ReadDocuments, access.WriteDocuments)
	case v.Tier == Research || v.Tier == ResearchAdmin:
		return pick(access.ReadMarket, access.WriteResearch)
	}
	return ""
}
