package strategy_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/verb"
	"assay/internal/research/strategy"
	"assay/internal/research/strategy/spec"
)

type args = apptest.Args

func holding(name string, top int, universe any) args {
	return args{"spec": args{"name": name, "universe": universe, "rank": args{"score": "roc(close, 2)", "top": top}}}
}

func TestContentDecidesTheVersion(t *testing.T) {
	t.Parallel()
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		var got []strategy.Proposal
		for _, arguments := range []args{holding("a", 1, "X,Y"), holding("a", 2, "X,Y"), holding("a", 1, []string{"y", "x"}), holding("b", 1, "X,Y")} {
			var p strategy.Proposal
			if c.Call(t, "propose_strategy", arguments).Into(t, &p); p.SpecHash != spec.Hash(p.Spec) {
				t.Errorf("%s is not the hash of %s", p.SpecHash, p.Spec)
			}
			got = append(got, p)
		}
		first, second, again, other := got[0], got[1], got[2], got[3]
		if !first.Created || second.Version != 2 || second.StrategyID != first.StrategyID || again.Ref != first.Ref || again.Created ||
			other.Version != 1 || other.StrategyID == first.StrategyID {
			t.Errorf("proposals = %+v", got)
		}

		var newest, oldest strategy.Detail
		c.Call(t, "get_strategy", args{"name": "a"}).Into(t, &newest)
		c.Call(t, "get_strategy", args{"strategy_id": first.StrategyID, "version": 1, "limit": 1}).Into(t, &oldest)
		if newest.Ref != second.Ref || len(newest.Versions) != 2 || string(oldest.Spec) != string(first.Spec) || len(oldest.Versions) != 1 || oldest.VersionCount != 2 {
			t.Errorf("newest = %+v\noldest = %+v", newest, oldest)
		}
		_ = c.Refused(t, "get_strategy", args{"name": "a", "version": 3}, 404, "not_found")
		_ = c.Refused(t, "get_strategy", args{"name": "b", "strategy_id": first.StrategyID}, 422, "invalid_arguments")
		_ = c.Refused(t, "get_strategy", nil, 422, "invalid_arguments")
		_ = app.As(t, "globex").Refused(t, "get_strategy", args{"strategy_id": first.StrategyID}, 404, "not_found")
	})
}

func TestNamesThatLookTheSameAreTheSame(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	const composed, decomposed = "caf\u00e9 trend", "cafe\u0301\u00a0trend "
	hash := c.Call(t, "propose_strategy", holding(composed, 1, "X")).Text("spec_hash")
	for _, reply := range []apptest.Reply{c.Call(t, "propose_strategy", holding(decomposed, 1, "X")), c.Call(t, "get_strategy", args{"name": decomposed})} {
		if reply.Text("spec_hash") != hash {
			t.Errorf("reply = %s", reply.Body)
		}
	}
}

func TestRacingProposalsNumberEachContentOnce(t *testing.T) {
	t.Parallel()
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		const contents = 6
		clients := []*apptest.Client{app.As(t, "acme"), apptest.Start(t, app.Env).As(t, "acme")}
		versions := make([]float64, 2*contents)
		var racers sync.WaitGroup
		for i := range versions {
			racers.Go(func() {
				versions[i] = clients[i%2].Try(t, "propose_strategy", holding("raced", 1+i/2, "X")).Number("version")
			})
		}
		racers.Wait()
		pairs := slices.Compact(slices.Clone(versions))
		if slices.Sort(pairs); !slices.Equal(pairs, []float64{1, 2, 3, 4, 5, 6}) {
			t.Errorf("versions = %v", versions)
		}
	})
}

func TestListsArePagedAndBounded(t *testing.T) {
	t.Parallel()
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		for i := range 12 {
			c.Call(t, "propose_strategy", holding(fmt.Sprint("idea-", i), 1, "A,B,C,D,E,F"))
		}
		first := c.Call(t, "list_strategies", args{"limit": 7})
		rest := c.Call(t, "list_strategies", args{"cursor": first.Text("next_cursor")})
		if first.Text("strategies.0.name") != "idea-11" || rest.Len("strategies") != 5 || rest.Get("next_cursor") != nil ||
			rest.Text("strategies.4.universe") != "A, B, C, D and 2 more" {
			t.Errorf("pages:\n%s\n%s", first.Body, rest.Body)
		}
		if context := c.Call(t, "session_context", nil); context.Len("strategies") != 10 || context.Number("strategy_count") != 12 {
			t.Errorf("session_context = %s", context.Body)
		}
		if refusal := c.Refused(t, "get_strategy", args{"name": "Idea-11"}, 404, "not_found"); !strings.Contains(refusal.Message, `"idea-11"`) {
			t.Errorf("a near miss: %s", refusal.Message)
		}
	})
}

func TestALongSpecIsShortenedOnlyInTheReply(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	weights := args{}
	for i := range spec.MaxSymbols {
		weights[fmt.Sprintf("S%04d", i)] = 0.0002
	}
	long := "close > 0" + strings.Repeat(" and close   >   open", 90) + strings.Repeat(" ", 2000) + "and close > low"
	for name, content := range map[string]args{
		"wide":  {"allocate": args{"weights": weights}},
		"wordy": {"universe": "X", "signals": args{"enter_long": long, "exit_long": long, "enter_short": long, "exit_short": long}},
	} {
		content["name"] = name
		for _, reply := range []apptest.Reply{c.Call(t, "propose_strategy", args{"spec": content}), c.Call(t, "get_strategy", args{"name": name})} {
			if len(reply.Body) > verb.MaxReplyBytes || !strings.Contains(reply.Text("note"), "full") {
				t.Errorf("%s: %d bytes, note %q", name, len(reply.Body), reply.Text("note"))
			}
		}
		var full strategy.Detail
		if c.Call(t, "get_strategy", args{"name": name, "full": true}).Into(t, &full); spec.Hash(full.Spec) != full.SpecHash {
			t.Errorf("%s is not whole", name)
		}
	}
}

func TestAUniverseIsFrozenFromADataset(t *testing.T) {
	t.Parallel()
	app := apptest.New(t)
	c := app.As(t, "acme")
	c.Call(t, "import_bars", args{"text": "symbol,date,open,high,low,close\n" +
		"X,2020-01-02,1,1,1,1\nX,2020-01-03,1,1,1,1\nY,2020-01-02,1,1,1,1\nY,2020-01-03,1,1,1,1\nZ,2020-01-02,1,1,1,1\nZ,2020-01-03,1,1,1,1\n"})
	run := c.Call(t, "backtest_run", args{"spec": args{"universe": "X,Y,Z", "allocate": args{"weights": args{"X": 0.5, "Z": 0.5}}}})
	traded := holding("traded", 1, args{"dataset_id": run.Text("datasets.orders")})
	if got := c.Call(t, "propose_strategy", traded); fmt.Sprint(got.Get("spec.universe")) != "[X Z]" {
		t.Errorf("proposal = %s", got.Body)
	}
	_ = c.Refused(t, "propose_strategy", holding("no symbols", 1, run.Text("datasets.equity")), 422, "invalid_spec")
	_ = app.As(t, "globex").Refused(t, "propose_strategy", traded, 422, "invalid_spec")
}

func TestTheSpecReachesTheParserAsItWasSent(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	const twice = `{"name":"a","universe":["X"],"signals":{"enter_long":"close > 1","enter_long":"close > 2"}}`
	for _, surface := range []verb.Surface{verb.MCP, verb.REST} {
		for _, content := range []any{json.RawMessage(twice), twice} {
			if refusal := c.Over(surface).Refused(t, "propose_strategy", args{"spec": content}, 422, "invalid_spec"); refusal.Field != "spec.signals.enter_long" {
				t.Errorf("%s: %v", surface, refusal)
			}
		}
	}
}

func TestTheToolsGuideNamesEveryFieldAndItsExampleIsValid(t *testing.T) {
	t.Parallel()
	app := apptest.New(t)
	tool, err := app.Dispatcher().Find("propose_strategy")
	if err != nil {
		t.Fatal(err)
	}
	guide := tool.InputSchema().Properties["spec"].Description
	app.As(t, "acme").Call(t, "propose_strategy", args{"spec": regexp.MustCompile(`\{".*?\}\}`).FindString(guide)})

	var visit func(schema map[string]any)
	visit = func(schema map[string]any) {
		properties, _ := schema["properties"].(map[string]any)
		for name, property := range properties {
			if visit(property.(map[string]any)); !strings.Contains(guide, name) && name != "$schema" && name != "spec_version" {
				t.Errorf("the guide leaves out %s", name)
			}
		}
	}
	visit(spec.Schema())
}
