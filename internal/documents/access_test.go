package documents_test

import (
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/identity"
)

func TestARestrictedCallerLearnsNothingOfHiddenDocuments(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		owner := app.As(t, "acme")
		open := []any{"principals", []string{"group:finance"}, "entity", "Harbor Lantern Corp"}
		own := add(t, owner, "report.md", report, append(open, "available_at", "2024-02-15")...)
		note := add(t, owner, "note.txt", "Signal lamps, lamps and more lamps for every harbour.", open...)
		callers := map[string]*apptest.Client{
			"a key":      app.WithKey(t, identity.Key{Org: "acme", Role: access.Analyst, Documents: identity.List{own, note}}),
			"principals": app.WithKey(t, identity.Key{Org: "acme", Role: access.Analyst, Platform: true}).With("X-Assay-Principals", "user:a@example.com,group:finance"),
		}
		first, at := owner.Call(t, "doc_generations", nil).Text("generations.1.generation"), args{"attribute": "revenue", "period": "FY2023"}
		calls := []struct {
			tool string
			args args
		}{
			{"doc_documents", nil}, {"doc_documents", args{"entity": "HLC"}}, {"doc_state", nil}, {"doc_generations", nil}, {"doc_corrections", nil}, {"doc_diff", args{"from": first}},
			{"doc_search", args{"query": "signal lamps harbour customer"}}, {"doc_search", args{"query": "Globex zeppelins"}}, {"doc_search", args{"criteria": "revenue > 1"}},
			{"doc_facts", args{"coordinate": at, "output_mode": "full"}}, {"doc_facts", args{"question": "zeppelin costs"}}, {"doc_facts", args{"coordinate": args{"entity": "Globex"}}},
			{"doc_facts", args{"coordinate": args{"entity": "HLC"}}}, {"doc_facts", args{"coordinate": args{"document_id": "secret:1"}}}, {"doc_facts", args{"question": "gross margin"}},
			{"doc_ask", args{"question": "revenue in 2023"}}, {"doc_ask", args{"question": "Globex revenue in 2023"}}, {"doc_plan", args{"question": "zeppelin costs in 2023"}},
			{"doc_precheck", args{"question": "revenue in 2023"}}, {"doc_verify", args{"claims": []args{{"text": "Revenue was $1.25 billion in 2023."}}}},
			{"doc_derive", args{"formula": "a", "inputs": args{"a": at}}}, {"doc_region", args{"document_id": "secret:1"}}, {"doc_delete_document", args{"document_id": "secret:1"}},
		}
		replies := func(c *apptest.Client) (all []string) {
			for _, call := range calls {
				all = append(all, string(c.Try(t, call.tool, call.args).Body))
			}
			return all
		}
		before := map[string][]string{}
		for name, c := range callers {
			before[name] = replies(c)
		}

		// The hidden ones restate, rename, overrule and outnumber what the caller sees.
		hidden := add(t, owner, "later.md", "Ticker: HLC\n\n"+table("Consolidated Statements of Income (in millions)", "Year ended December 31, | 2023", "Net sales | $ 999"),
			"entity", "Harbor Lantern Corp", "external_id", "secret:1", "principals", []string{"group:board"})
		add(t, owner, "globex.md", table("Globex zeppelins: signal lamps lamps lamps", "Item | FY2023", "Zeppelin costs | 5", "Revenue | 6"), "entity", "Globex")
		secret := factsAt(t, owner, args{"document_id": hidden})[0]
		owner.Call(t, "doc_resolve", args{"fact_id": secret.FactID})
		owner.Call(t, "doc_correct", args{"fact_id": secret.FactID, "value": "1", "reason": "A test."})
		latest := owner.Call(t, "doc_resolve", args{"entities": []string{"Globex", "Harbor Lantern"}}).Text("generation")
		attested := owner.Call(t, "doc_attest", args{"fact_ids": []string{secret.FactID}}).Text("attestation_id")
		for name, c := range callers {
			for i, after := range replies(c) {
				if after != before[name][i] {
					t.Errorf("%s: %s %v\nbefore %s\n after %s", name, calls[i].tool, calls[i].args, before[name][i], after)
				}
			}
			c.Refused(t, "doc_region", args{"fact_id": secret.FactID}, 404, "not_found")
			c.Refused(t, "doc_region", args{"receipt": secret.Receipt}, 404, "not_found")
			c.Refused(t, "doc_correct", args{"fact_id": secret.FactID, "value": "2", "reason": "x"}, 404, "not_found")
			c.Refused(t, "doc_facts", args{"generation": latest}, 404, "not_found")
			c.Refused(t, "doc_attest", args{"attestation_id": attested}, 404, "not_found")
			c.Refused(t, "doc_connect", args{"dataset_id": "ds_doc_x"}, 403, "document_scoped_key_refused")
		}

		user := callers["principals"]
		callers["a key"].Refused(t, "doc_ingest", args{"text": "x"}, 403, "document_scoped_key_refused")
		user.Refused(t, "doc_ingest", args{"text": "x", "principals": []string{"group:board"}}, 403, "principal_not_held")
		mine := user.Call(t, "doc_ingest", args{"text": "Mine alone.", "external_id": "secret:1"})
		expect(t, "what it replaced", mine.Text("replaced"), "")
		expect(t, "who shares it", owner.Call(t, "doc_documents", nil).Text("documents.0.principals.0"), "user:a@example.com")
		expect(t, "the hidden document", owner.Call(t, "doc_documents", nil).Number("total"), 5)
	})
}

func TestReconcileKeepsAccessInStepInEveryGeneration(t *testing.T) {
	app := apptest.New(t)
	c := app.As(t, "acme")
	finance := []string{"group:finance"}
	old := add(t, c, "a.md", revenue("1"), "external_id", "drive:a", "principals", finance)
	for id, amount := range map[string]string{"drive:a": "2", "drive:b": "3", "drive:gone": "4", "wiki:x": "5"} {
		add(t, c, "x.md", revenue(amount), "external_id", id, "principals", finance)
	}
	add(t, c, "loose.md", revenue("6"))
	user := app.WithKey(t, identity.Key{Org: "acme", Role: access.Analyst, Platform: true}).With("X-Assay-Principals", "group:finance")
	user.Call(t, "doc_region", args{"document_id": old})
	list := args{"prefix": "drive:", "documents": []args{
		{"external_id": "drive:a", "principals": []string{"group:board"}, "sha256": factsAt(t, c, args{"document_id": "drive:a"})[0].Receipt.SHA256},
		{"external_id": "drive:b", "sha256": factsAt(t, c, args{"document_id": old})[0].Receipt.SHA256}, {"external_id": "drive:new"},
	}}
	for _, apply := range []bool{false, true} {
		expect(t, "documents before", c.Call(t, "doc_documents", nil).Number("total"), 5)
		list["apply"] = apply
		r := c.Call(t, "doc_reconcile", list)
		expect(t, "the report", r.Text("missing.0")+r.Text("stale.0")+r.Text("extra.0")+r.Text("access_changed.0")+r.Text("extra.1"), "drive:newdrive:bdrive:gonedrive:a")
	}
	expect(t, "documents after", c.Call(t, "doc_documents", nil).Number("total"), 4)
	user.Refused(t, "doc_region", args{"document_id": old}, 404, "not_found")
	expect(t, "the user's", user.Call(t, "doc_documents", nil).Number("total"), 2)
}
