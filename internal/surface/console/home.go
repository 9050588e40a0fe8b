package console

import (
	"slices"

	"assay/internal/surface/console/view"
)

// homeRows is how many of each thing the home page lists.
const homeRows = 6

var homeRoutes = []route{{section: "home", path: "{$}", show: homePage}}

func homePage(p *page) error {
	newest := record{"limit": homeRows}
	trace, runs := p.meanwhile("get_trace", record{"limit": 1}), p.meanwhile("list_runs", newest)
	running := p.meanwhile("list_runs", record{"limit": homeRows, "state": "running"})
	deployments, incidents := p.meanwhile("list_deployments", record{"limit": listRows}), p.meanwhile("list_incidents", newest)
	data := p.sessions(newest)
	data["trace"], data["runs"], data["running"], data["incidents"] = trace(), runs()["runs"], running()["runs"], incidents()["incidents"]
	data["deployments"] = slices.DeleteFunc(view.Records(deployments()["deployments"]), func(d record) bool { return d["state"] == "stopped" })
	p.loading.Wait()
	data["approvals"] = record{"approvals": p.Shell.Pending, "names": p.names(p.Shell.Pending, "requested_by")}
	data["servesMCP"] = p.c.ServesMCP
	return p.show("home", "Home", data)
}
