package backtest_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/identity"
	"assay/internal/platform/verb"
)

var (
	// laterDay matches the days that the test hides: the bars end in 2021, and no clock reads that year.
	laterDay = regexp.MustCompile(`2021-\d\d-\d\d`)
	linkURL  = regexp.MustCompile(`http://[^"]+/v1/links/[\w-]+`)
	auditID  = regexp.MustCompile(`"id":"([^"]+)"`)
)

// A verb that is added to the registry is tried here with each stored thing that it can name.
func TestNoVerbShowsLaterHistory(t *testing.T) {
	t.Parallel()
	for _, cut := range []string{"as_of", "holdout"} {
		t.Run(cut, func(t *testing.T) {
			app := apptest.New(t)
			c, admin := app.WithKey(t, identity.Key{Org: "acme", Role: access.Analyst}), app.WithKey(t, identity.Key{Org: "acme", Role: access.Admin})
			closes := trending(7, 700, 0)
			store(t, c, "A", closes...)
			spec, grid := apptest.Cross("A", 3, 8), args{"fast": []int{3, 4}}
			full, early := succeed(t, c, args{"spec": spec}), succeed(t, c, args{"spec": spec, "end": "2020-10-01"})
			sweep := swept(t, c, args{"spec": spec, "grid": grid, "walk_forward": 2})
			bars := c.Call(t, "market_get_ohlcv", args{"symbol": "A"}).Text("dataset_id")
			events := auditID.FindAllStringSubmatch(string(c.Do(t, http.MethodGet, "/v1/audit/events", nil).Body), -1)

			secrets := []string{full.ResultHash, sweep.ResultHash}
			for _, value := range append(closes[366:], full.Metrics.FinalEquity, *full.Metrics.Sharpe, *sweep.Best[0].Metrics["sharpe"], *sweep.Best[1].Metrics["sharpe"]) {
				secrets = append(secrets, strconv.FormatFloat(value, 'f', -1, 64)[:12])
			}
			values := map[string][]any{
				"symbol": {"A"}, "symbols": {[]string{"A"}}, "strategy_id": {full.StrategyID}, "grid": {grid}, "run_id": {full.RunID, early.RunID, sweep.RunID},
				"dataset_id": {bars, sweep.DatasetID, sweep.Overfitting.WalkForward.DatasetID, full.Datasets.Equity, full.Datasets.Orders, full.Datasets.Positions, early.Datasets.Equity},
			}
			for _, event := range events {
				values["id"] = append(values["id"], event[1])
			}
			if cut == "as_of" {
				c.Call(t, "session_context", args{"as_of": "2020-12-31"})
			} else {
				admin.Call(t, "configure_workspace", args{"holdout_from": "2021-01-01"})
			}

			shown := 0
			inspect := func(what string, reply apptest.Reply) {
				t.Helper()
				// The cut itself may be named.
				text := strings.ReplaceAll(string(reply.Body), `"holdout_from":"2021-01-01"`, "")
				if i := slices.IndexFunc(secrets, func(secret string) bool { return strings.Contains(text, secret) }); i >= 0 || laterDay.MatchString(text) {
					t.Errorf("%s shows later history (%s): %.700s", what, laterDay.FindString(text), text)
				}
				if reply.Status == http.StatusOK {
					shown++
				}
			}
			session := c.Call(t, "list_runs", nil).Text("session_id")
			for _, v := range app.Dispatcher().Verbs() {
				// A session's as_of does not reach the bodies of the caller's own earlier calls; a holdout does.
				if v.ByLink || v.Destructive || cut == "as_of" && v.Name == "get_audit_event" {
					continue
				}
				calls := []args{{"session_id": session}}
				for name := range v.InputSchema().Properties {
					calls = withEach(calls, name, values[name])
				}
				switch {
				case v.Name == "get_artifact":
					calls = withEach(calls, "name", []any{nil, "data.json", "metrics.json", "equity.csv", "orders.csv", "report.html", "attestation.json"})
				case v.Name == "session_context" && cut == "as_of":
					calls = []args{{"as_of": "2020-12-31"}}
				}
				if v.InputSchema().Properties["limit"] != nil {
					calls = withEach(calls, "limit", []any{1000})
				}
				for _, a := range calls {
					reply := c.Over(verb.REST).Try(t, v.Name, a)
					inspect(fmt.Sprint(v.Name, a), reply)
					for _, url := range linkURL.FindAllString(string(reply.Body), -1) {
						inspect(fmt.Sprint("a link from ", v.Name, a), c.Do(t, http.MethodGet, url, nil))
					}
				}
			}
			for _, id := range values["run_id"] {
				inspect("events", c.Do(t, http.MethodGet, fmt.Sprint("/v1/runs/", id, "/events"), nil))
				for _, name := range []string{"metrics.json", "equity.csv"} {
					inspect("a resource", c.RPC(t, "resources/read", args{"uri": fmt.Sprint("assay://runs/", id, "/", name)}))
				}
			}
			inspect("resources", c.RPC(t, "resources/list", nil))
			if shown < 30 {
				t.Errorf("only %d calls were answered", shown)
			}
		})
	}
}

// withEach returns each call with each value of one more argument.
func withEach(calls []args, name string, values []any) (all []args) {
	if len(values) == 0 {
		return calls
	}
	for _, call := range calls {
		for _, value := range values {
			next := args{name: value}
			for known, held := range call {
				next[known] = held
			}
			all = append(all, next)
		}
	}
	return all
}
