package console

import (
	"cmp"

	"assay/internal/surface/console/view"
)

var approvalRoutes = []route{
	{section: "approvals", path: "approvals", show: approvalsPage},
	{section: "approvals", path: "approvals/{id}", show: approvalPage, actions: actions{"approve": decide("approve"), "deny": decide("deny")}},
}

func approvalsPage(p *page) error {
	arguments := p.paged()
	arguments["state"] = cmp.Or(p.Query("state"), "pending")
	list := p.call("list_approvals", arguments)
	approvals := view.Records(list["approvals"])
	return p.show("approvals", "Approvals", record{
		"approvals": approvals, "state": arguments["state"], "next_cursor": list["next_cursor"], "names": p.names(approvals, "requested_by"),
	})
}

func approvalPage(p *page) error {
	approval := p.call("get_approval", record{"approval_id": p.r.PathValue("id")})
	subject := view.Object(approval["subject"])
	data := record{"approval": approval, "subject": subject}
	data["names"] = p.names([]record{approval, subject}, "requested_by", "decided_by", "owner")
	// The decision can be made without these, which not everyone may read.
	if run := subject["run_id"]; run != nil {
		data["chart"], _ = p.try("chart_run", record{"run_id": run, "points": chartPoints / 3})
	}
	if session := approval["requested_in_session"]; session != nil {
		trace, _ := p.try("get_trace", record{"id": session, "limit": 1})
		data["session"] = trace["session"]
	}
	return p.show("approval", "Approval", data)
}

func decide(decision string) handler {
	return func(p *page) error {
		arguments := p.fields("note")
		arguments["approval_id"], arguments["decision"] = p.r.PathValue("id"), decision
		decided, err := p.submit("decide_approval", arguments)
		if err != nil {
			return err
		}
		return p.done(p.Path(), "This request is now "+view.Text(decided["state"])+".")
	}
}
