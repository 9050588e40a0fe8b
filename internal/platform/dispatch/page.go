package dispatch

import "assay/internal/platform/link"

// page returns the console's page for a tool's reply: that of the thing it is
// about, else of its session, else of the workspace's calls. It is the same for
// the same reply, whichever surface carried the call.
func (x *exchange) page(out any) string {
	v := x.request.Verb
	if v.Tier == "" || x.call.Workspace == "" || x.call.Origin == nil {
		return ""
	}
	origin, err := x.call.Origin()
	if err != nil {
		return "" // A reply is worth having without its link.
	}
	path := v.Subject(out)
	switch {
	case path != nil:
	case x.session() != "":
		path = []string{"sessions", x.session()}
	default:
		path = []string{"calls"}
	}
	return link.Page(origin, x.call.Workspace, path...)
}
