package console

import (
	"cmp"
	"encoding/json"
	"strings"

	"assay/internal/platform/fault"
	"assay/internal/research/strategy/spec"
	"assay/internal/surface/console/view"
)

var strategyRoutes = []route{
	{section: "strategies", path: "strategies", show: strategiesPage},
	{section: "strategies", path: "strategies/new", show: editorPage, actions: editorActions},
	{section: "strategies", path: "strategies/{id}", show: strategyPage, actions: actions{"backtest": backtestStored, "sweep": sweepStored}},
	{section: "strategies", path: "strategies/{id}/edit", show: editorPage, actions: editorActions},
}

// formWait is how long a form waits for a run before it leads to the run's page, which follows it.
const formWait = 3

func strategiesPage(p *page) error {
	return p.show("strategies", "Strategies", p.call("list_strategies", p.paged()))
}

// specText returns a version of the page's strategy, and its spec as YAML.
func (p *page) specText(version any, rows int) (record, string) {
	detail := p.call("get_strategy", record{"strategy_id": p.r.PathValue("id"), "version": version, "full": true, "limit": rows})
	return detail, view.YAML(view.Member(p.latest, "spec"))
}

func strategyPage(p *page) error {
	detail, text := p.specText(p.Query("version"), listRows)
	data := record{"strategy": detail, "text": text}
	if version := view.Number(detail["version"]); version > 1 || p.Query("against") != "" {
		earlier, before := p.specText(cmp.Or(p.Query("against"), view.Text(version-1)), 1)
		data["against"], data["changes"] = earlier["version"], view.Compare(before, text)
	}
	return p.show("strategy", view.Text(detail["name"]), data)
}

func backtestStored(p *page) error {
	arguments := p.fields("version", "start", "end")
	arguments["strategy_id"] = p.r.PathValue("id")
	return p.startRun("backtest_run", arguments)
}

// sweepStored reads a range for each parameter whose from and to are filled in.
func sweepStored(p *page) error {
	grid := record{}
	for _, name := range p.r.PostForm["param"] {
		axis := record{}
		for _, bound := range []string{"from", "to", "step"} {
			if typed := strings.TrimSpace(p.Typed(bound + "." + name)); json.Valid([]byte(typed)) {
				axis[bound] = json.RawMessage(typed)
			} else if typed != "" {
				axis[bound] = typed // The verb says what is wrong with it.
			}
		}
		if len(axis) > 0 {
			grid[name] = axis
		}
	}
	arguments := p.fields("version", "start", "end", "objective")
	arguments["strategy_id"], arguments["grid"] = p.r.PathValue("id"), grid
	return p.startRun("backtest_sweep", arguments)
}

func (p *page) startRun(name string, arguments record) error {
	arguments["wait_s"] = formWait
	reply, err := p.submit(name, arguments)
	if err != nil {
		return err
	}
	return p.redirect(p.Base() + "runs/" + view.Text(reply["run_id"]))
}

// starter is the spec that a new strategy begins as.
const starter = `name: my-strategy
universe: [AAPL]
params:
  fast: 20
  slow: 50
signals:
  enter_long: cross_above(sma(close, fast), sma(close, slow))
  exit_long: cross_below(sma(close, fast), sma(close, slow))
  stop_loss: 0.05
`

func editorPage(p *page) error {
	title, text := "New strategy", starter
	if p.r.PathValue("id") != "" {
		var detail record
		detail, text = p.specText(p.Query("version"), 1)
		title = "Edit " + view.Text(detail["name"])
	}
	data := record{"text": text}
	if p.Problem != nil {
		data["text"] = p.Typed("spec")
		if len(p.Problem.Faults) > 0 {
			data["marks"] = view.Locate(p.Typed("spec"), p.Problem.Faults)
			p.Problem = fault.Invalid(p.Problem.Type, "Nothing was saved. Each fault is shown at its line.")
		}
	}
	return p.show("editor", title, data)
}

var editorActions = actions{
	"save": withSpec(func(p *page, arguments record) error {
		saved, err := p.submit("propose_strategy", record{"spec": arguments["spec"]})
		if err != nil {
			return err
		}
		notice := "Saved as version "
		if saved["created"] != true {
			notice = "Nothing has changed from version "
		}
		version := view.Text(saved["version"])
		return p.done(p.Base()+"strategies/"+view.Text(saved["strategy_id"])+"?version="+version, notice+version+".")
	}),
	"backtest": withSpec(func(p *page, arguments record) error { return p.startRun("backtest_run", arguments) }),
}

// withSpec reads the editor's text, which may be JSON or YAML, for an action.
func withSpec(act func(p *page, arguments record) error) handler {
	return func(p *page) error {
		content, err := spec.ReadFile("The spec", strings.NewReader(p.Typed("spec")))
		if err != nil {
			return err
		}
		arguments := p.fields("start", "end")
		arguments["spec"] = content
		return act(p, arguments)
	}
}
