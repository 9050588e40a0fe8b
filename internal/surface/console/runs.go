package console

import (
	"cmp"
	"net/url"
	"strings"

	"assay/internal/platform/fault"
	"assay/internal/surface/console/view"
)

const (
	// chartPoints is the points asked for a line across a page: about one to a pixel.
	chartPoints = 900
	// maxCompared is how many backtests one page compares.
	maxCompared = 6
	// orderRows is how many of a backtest's orders its page lists.
	orderRows = 12
)

var runRoutes = []route{
	{section: "runs", path: "runs", show: runsPage},
	{section: "runs", path: "runs/{id}", show: runPage, actions: actions{"cancel": does("cancel_run", "The run was cancelled.", "run_id"), "promote": promote}},
	{section: "runs", path: "runs/{id}/bundle", show: bundlePage},
	{section: "runs", path: "runs/{id}/report.html", show: reportPage},
	{section: "runs", path: "compare", show: comparePage},
}

func runsPage(p *page) error {
	return p.show("runs", "Runs", p.call("list_runs", p.paged("kind", "state")))
}

func runPage(p *page) error {
	id := p.r.PathValue("id")
	run := p.call("get_run", record{"run_id": id})
	result := view.Object(run["result"])
	data := record{"run": run, "result": result, "drawn": view.Draw(view.Member(p.latest, "result"))}
	title := cmp.Or(view.Text(run["subject"]), "Run")
	switch {
	case run["state"] != "succeeded":
	case run["kind"] == "backtest":
		chart := p.asked("symbol")
		chart["run_id"], chart["points"] = id, chartPoints
		data["chart"] = p.call("chart_run", chart)
		last := max(0, int(view.Number(view.Object(result["metrics"])["orders"]))-orderRows)
		data["orders"] = p.call("get_run", record{"run_id": id, "limit": orderRows, "cursor": last})
		return p.show("backtest", title, data)
	case run["kind"] == "sweep":
		chart := p.asked("across", "down")
		chart["run_id"] = id
		data["heat"] = p.call("chart_sweep", chart)
		return p.show("sweep", title, data)
	}
	return p.show("run", title, data)
}

func promote(p *page) error {
	arguments := p.fields("account_id", "capital", "reason")
	arguments["run_id"] = p.r.PathValue("id")
	asked, err := p.submit("request_promotion", arguments)
	if err != nil {
		return err
	}
	return p.redirect(p.Base() + "approvals/" + view.Text(asked["approval_id"]))
}

func bundlePage(p *page) error {
	id := p.r.PathValue("id")
	run := p.call("get_run", record{"run_id": id})
	bundle := p.call("get_artifact", record{"run_id": id})
	if p.Query("download") != "" {
		return p.download(bundle)
	}
	return p.show("bundle", "Signed bundle", record{"run": run, "bundle": bundle})
}

// download leads to the file behind a reply's link. Asked for at the click, the link cannot have expired.
func (p *page) download(reply record) error {
	address, err := url.Parse(view.Text(view.Object(reply["download"])["url"]))
	if err := cmp.Or(p.failure, err); err != nil {
		return err
	}
	return p.redirect(address.RequestURI())
}

// reportPage serves a bundle's own report, in a sandbox that gives it no origin and no script.
func reportPage(p *page) error {
	var report strings.Builder
	for cursor := any(""); cursor != nil; {
		piece := p.call("get_artifact", record{"run_id": p.r.PathValue("id"), "name": "report.html", "limit": maxListed, "cursor": cursor})
		report.WriteString(view.Text(piece["content"]))
		cursor = piece["next_cursor"]
	}
	if p.loading.Wait(); p.failure == nil {
		p.w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'")
		p.write("text/html; charset=utf-8", []byte(report.String()))
	}
	return p.failure
}

func comparePage(p *page) error {
	ids := p.visit.Query["run"]
	if len(ids) < 2 || len(ids) > maxCompared {
		return fault.Invalid("invalid_comparison", "Tick from 2 to %d backtests, on Runs or on a strategy's page, and then choose Compare.", maxCompared)
	}
	var runs []record
	for _, id := range ids {
		run := p.call("get_run", record{"run_id": id})
		chart := p.call("chart_run", record{"run_id": id, "points": chartPoints / 3})
		runs = append(runs, record{"run": run, "result": run["result"], "chart": chart})
	}
	return p.show("compare", "Compare backtests", record{"runs": runs})
}
