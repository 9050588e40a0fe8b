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
	data := p.sessions(newest)
	data["trace"] = p.call("get_trace", record{"limit": 1})
	data["runs"] = view.Records(p.call("list_runs", newest)["runs"])
	data["running"] = p.call("list_runs", record{"limit": homeRows, "state": "running"})["runs"]
	deployments, _ := p.try("list_deployments", record{"limit": listRows}) // Trading's own page says what is wrong.
	data["deployments"] = slices.DeleteFunc(view.Records(deployments["deployments"]), func(d record) bool { return d["state"] == "stopped" })
	data["incidents"] = p.call("list_incidents", record{"limit": homeRows})["incidents"]
	p.loading.Wait()
	data["approvals"] = record{"approvals": p.Shell.Pending, "names": p.names(p.Shell.Pending, "requested_by")}
	data["servesMCP"] = p.c.ServesMCP
	return p.show("home", "Home", data)
}
