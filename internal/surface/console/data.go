package console

import (
	"encoding/json"
	"strconv"
	"strings"

	"assay/internal/platform/fault"
	"assay/internal/surface/console/view"
)

// candles is how many fit across a page and can still be told apart.
const candles = 220

var dataRoutes = []route{
	{section: "prices", path: "prices", show: pricesPage, actions: actions{"import": importPrices}},
	{section: "prices", path: "series", show: seriesPage, actions: actions{"delete": deleteSeries}},
	{section: "skills", path: "skills", show: skillsPage},
	{section: "skills", path: "skills/{id}", show: skillPage, actions: actions{"run": runSkill}},
	{path: "datasets/{id}", show: datasetPage},
}

func pricesPage(p *page) error {
	arguments := p.paged()
	arguments["dataset_id"] = "ds_bars_stored"
	if symbol := strings.ToUpper(strings.TrimSpace(p.Query("symbol"))); symbol != "" {
		arguments["where"] = "symbol >= " + strconv.Quote(symbol) + " and symbol < " + strconv.Quote(symbol+"~")
	}
	return p.show("prices", "Prices", p.call("get_dataset", arguments))
}

func importPrices(p *page) error {
	files, err := p.attachFiles()
	if err != nil {
		return err
	}
	arguments := p.fields("symbol", "currency", "time_zone", "date_order", "decimal_mark", "duplicates", "replace")
	if p.Outcome, err = p.submit("import_bars", arguments, files); err == nil {
		clear(p.r.PostForm)
	}
	return err
}

func seriesPage(p *page) error {
	arguments := p.asked("symbol", "interval", "start", "end", "adjusted")
	arguments["candles"] = candles
	chart := p.call("chart_bars", arguments)
	last := max(0, int(view.Number(chart["count"]))-orderRows)
	bars := p.call("get_dataset", record{"dataset_id": chart["dataset_id"], "limit": orderRows, "cursor": last})
	return p.show("series", view.Text(view.Object(chart["series"])["symbol"]), record{"chart": chart, "bars": bars})
}

func deleteSeries(p *page) error {
	if _, err := p.submit("delete_bars", p.asked("symbol", "interval")); err != nil {
		return err
	}
	return p.done(p.Base()+"prices", "The series was deleted. Backtests that used it keep their copy.")
}

func skillsPage(p *page) error {
	arguments := p.paged("query", "asset_class")
	arguments["limit"] = 200
	return p.show("skills", "Skills", p.call("search_skills", arguments))
}

func skillPage(p *page) error {
	skill := p.call("describe_skill", record{"skill_id": p.r.PathValue("id"), "version": p.Query("version")})
	return p.show("skill", view.Text(skill["skill_id"]), record{
		"skill": skill, "example": view.Indent(view.Member(p.latest, "example")), "reference": view.Draw(view.Member(p.latest, "reference")),
		"inputs": view.Properties(view.Member(p.latest, "input_schema")), "outputs": view.Properties(view.Member(p.latest, "output_schema")),
	})
}

func runSkill(p *page) error {
	input := json.RawMessage(p.Typed("input"))
	if !json.Valid(input) {
		return fault.Invalid("invalid_arguments", `The input is not valid JSON. Write it as {"name": "value"}, with double quotes.`).At("input")
	}
	return p.startRun("run_skill", record{"skill_id": p.r.PathValue("id"), "version": p.Query("version"), "input": input})
}

func datasetPage(p *page) error {
	arguments := p.paged("where", "sort")
	arguments["dataset_id"], arguments["format"] = p.r.PathValue("id"), p.Query("download")
	rows, err := p.try("get_dataset", arguments)
	switch {
	case err != nil && fault.From(err).Status == 422 && p.Query("where")+p.Query("sort") != "":
		// A filter that cannot be read is shown with its form, to be put right.
		p.Problem, p.status = fault.From(err), 422
	case err != nil:
		return err
	case p.Query("download") != "":
		return p.download(rows)
	}
	return p.show("dataset", "Dataset", record{"id": p.r.PathValue("id"), "rows": rows})
}
