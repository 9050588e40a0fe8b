package documents_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/apptest"
)

func TestRestatementsAndConflicts(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		add(t, c, "first.md", revenue("10"), "entity", "AAA", "available_at", "2024-02-01")
		add(t, c, "later.md", revenue("12"), "entity", "AAA", "available_at", "2025-02-01")
		expect(t, "a restatement", values(factsAt(t, c, args{"entity": "AAA"})), "10:original 12:restated")
		expect(t, "before it", values(factsAt(t, c, args{"entity": "AAA"}, "as_of", "2024-12-31")), "10")
		old := c.Call(t, "doc_verify", args{"claims": []args{{"text": "AAA revenue was 10 in FY2023"}}})
		expect(t, "the first figure", fmt.Sprint(old.Get("claims.0.verdict"), " ", old.Get("claims.0.sources_agree")), "supported false")

		add(t, c, "one.md", revenue("20"), "entity", "Bravo Ltd")
		add(t, c, "two.md", revenue("25"), "entity", "BRAVO LIMITED")
		question := args{"question": "Bravo revenue in FY2023"}
		expect(t, "in conflict", c.Call(t, "doc_ask", question).Text("cause"), "conflict")
		expect(t, "prechecked", c.Call(t, "doc_precheck", question).Len("conflicts.0.fact_ids"), 2)
		state := c.Call(t, "doc_state", nil)
		expect(t, "the state", fmt.Sprint(state.Number("documents"), state.Number("entities"), state.Number("facts"), state.Number("restatements"), state.Number("conflicts_total")), "4 2 4 1 1")
		for _, f := range factsAt(t, c, args{"entity": "Bravo"}) {
			c.Call(t, "doc_resolve", args{"fact_id": f.FactID, "reason": "Audited."})
			expect(t, "resolved", c.Call(t, "doc_ask", question).Text("value"), f.Value)
		}
		expect(t, "both are kept", values(factsAt(t, c, args{"entity": "Bravo"})), "20:overruled 25")
		expect(t, "open conflicts", c.Call(t, "doc_state", nil).Number("conflicts_total"), 0)

		add(t, c, "three.md", table("Results", "Item | FY2022", "Revenue | 19"), "entity", "Bravo Lamps Group")
		c.Call(t, "doc_resolve", args{"entities": []string{"Bravo Ltd", "Bravo Lamps Group"}})
		expect(t, "merged", c.Call(t, "doc_ask", args{"question": "Bravo Lamps Group revenue change from 2022 to 2023"}).Text("value"), "6")
		c.Refused(t, "doc_resolve", args{"entities": []string{"Bravo", "Bravo Lamps Group"}}, 409, "same_entity")
	})
}

func TestThousandsOfValuesAtOneAddressAreOneConflict(t *testing.T) {
	c, rows := apptest.New(t).As(t, "acme"), []string{"company,year,revenue"}
	for i := range 5000 {
		rows = append(rows, fmt.Sprint("Bravo,2023,", i))
	}
	c.Call(t, "doc_connect", args{"text": strings.Join(rows, "\n")})
	state := c.Call(t, "doc_state", nil)
	expect(t, "facts and conflicts", fmt.Sprint(state.Number("facts"), state.Number("conflicts_total")), "5000 1")
	expect(t, "those marked", strings.Count(values(factsAt(t, c, args{"attribute": "revenue"})), ":conflicting"), 5000)
}

func TestACorrectionKeepsTheOriginalAndSurvivesANewVersion(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c, at := app.As(t, "acme"), args{"attribute": "revenue"}
		add(t, c, "a.md", revenue("1,520"), "external_id", "a")
		before := c.Call(t, "doc_state", nil).Text("generation")
		c.Call(t, "doc_correct", args{"fact_id": factsAt(t, c, at)[0].FactID, "value": "1,250", "reason": "Digits swapped."})
		expect(t, "the difference", c.Call(t, "doc_diff", args{"from": before}).Text("changed.0.after.value"), "1250")
		add(t, c, "a.md", "A new first line.\n\n"+revenue("1,520"), "external_id", "a")
		f := factsAt(t, c, at)[0]
		expect(t, "corrected", fmt.Sprint(f.Value, " ", f.Basis, " ", f.ByteVerified, " ", f.Correction.OriginalValue), "1250 corrected false 1520")
		expect(t, "listed", c.Call(t, "doc_corrections", nil).Text("corrections.0.reason"), "Digits swapped.")
		expect(t, "earlier", values(factsAt(t, c, at, "generation", before)), "1520")
		add(t, c, "a.md", revenue("1,251"), "external_id", "a")
		expect(t, "once the source has changed", values(factsAt(t, c, at))+fmt.Sprint(" ", c.Call(t, "doc_corrections", nil).Number("total")), "1251 0")
	})
}

func TestAPackAppliesToWhatIsStored(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	add(t, c, "a.md", table("Kennzahlen", "Posten | FY2023", "Umsatz | 200", "Annual recurring revenue | 150"))
	pack := func(attributes ...args) args { return args{"pack": args{"name": "ours", "attributes": attributes}} }
	c.Call(t, "doc_apply_pack", pack(args{"name": "revenue", "aliases": []string{"Umsatz"}},
		args{"name": "arr", "aliases": []string{"annual recurring revenue"}}, args{"name": "arr_share", "formula": "arr / revenue"}))
	expect(t, "an alias", factsAt(t, c, args{"attribute": "net sales"})[0].Attribute, "revenue")
	expect(t, "a formula", values(factsAt(t, c, args{"attribute": "arr_share"}))+" "+c.Call(t, "doc_ask", args{"question": "ARR share in 2023"}).Text("value"), "0.75 0.75")
	c.Refused(t, "doc_apply_pack", pack(args{"name": "a", "formula": "b"}, args{"name": "b", "formula": "a + 1"}), 422, "invalid_pack")
	c.Refused(t, "doc_apply_pack", pack(args{"name": "a", "aliases": []string{"net sales"}}), 422, "invalid_pack")
	c.Call(t, "doc_apply_pack", pack())
	expect(t, "once removed", len(factsAt(t, c, args{"attribute": "revenue"})), 0)
}

func TestAnAttestationVerifiesOffline(t *testing.T) {
	app, dir := apptest.New(t), t.TempDir()
	c := withReport(t, app)
	at := args{"attribute": "return on assets", "period": "FY2023"}
	reply := c.Call(t, "doc_attest", args{
		"fact_ids":    []string{factsAt(t, c, args{"attribute": "capex"})[0].FactID},
		"derivations": []args{{"formula": "100 * r", "inputs": args{"r": at}}}, "claims": []args{{"text": "Revenue was $2 billion in 2023."}},
	})
	write := func(name string, content []byte) string {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	// Another JSON library orders and spaces it in its own way.
	saved, _ := json.MarshalIndent(reply.Get("attestation"), "", "    ")
	file, source := write("a.json", saved), write("report.md", []byte(report))
	if out := app.MustRun(t, "verify", file, source); !strings.Contains(out, "5 of 5") {
		t.Error(out)
	}
	app.MustRun(t, "verify", write("reply.json", reply.Body))
	app.MustRun(t, "verify", write("link.json", c.Do(t, http.MethodGet, reply.Text("download.url"), nil).Body))
	stranger := apptest.NewEnv(t, "")
	refusal := stranger.Run(t, "verify", file).Stderr
	stranger.MustRun(t, "verify", file, "--signer", strings.TrimSpace(refusal[strings.LastIndex(refusal, " "):]))
	for want, run := range map[string]apptest.Output{
		"has been changed":  app.Run(t, "verify", write("b.json", bytes.Replace(saved, []byte("contradicted"), []byte("supported"), 1))),
		"is not a document": app.Run(t, "verify", file, write("other.md", []byte(strings.Replace(report, "1,250", "1,350", 1)))),
	} {
		if run.Status != 1 || !strings.Contains(run.Stderr, want) {
			t.Errorf("want %q: %+v", want, run)
		}
	}
}

func TestADeletedDocumentLeavesNoText(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		const marker = "Xanadu"
		c, text := app.As(t, "acme"), table(marker+" Holdings Inc.", "Item | FY2023", marker+" royalties | 7,654")
		kept := add(t, c, "kept.md", revenue("1"))
		c.Call(t, "doc_ingest", args{"name": "v1.md", "text": text + "\nAn earlier " + marker + " draft.", "external_id": "x", "idempotency_key": "first"})
		id := add(t, c, "v2.md", text, "external_id", "x")
		upload(t, c, "v2.md", []byte(text))
		f := factsAt(t, c, args{"document_id": id})[0]
		c.Call(t, "doc_correct", args{"fact_id": f.FactID, "value": "1", "reason": marker + " is wrong.", "idempotency_key": "second"})
		add(t, c, "other.md", "No figures.", "entity", "Bravo Ltd")
		c.Call(t, "doc_resolve", args{"entities": []string{marker, "Bravo"}, "reason": marker + " was renamed."})
		attested := c.Call(t, "doc_attest", args{"fact_ids": []string{f.FactID}})
		for tool, call := range map[string]args{
			"doc_search": {"query": "royalties"}, "doc_region": {"document_id": id}, "doc_facts": {"question": "royalty payments"}, "doc_documents": nil,
			"doc_ask": {"question": "Why royalties?"}, "doc_corrections": nil, "doc_generations": nil, "session_context": nil,
		} {
			c.Call(t, tool, call)
		}
		generation := c.Call(t, "doc_state", nil).Text("generation")

		expect(t, "versions deleted", c.Call(t, "doc_delete_document", args{"document_id": id}).Len("deleted"), 2)
		expect(t, "in its generation", values(factsAt(t, c, args{}, "generation", generation)), "1")
		expect(t, "search", c.Call(t, "doc_search", args{"query": "royalties", "generation": generation}).Number("total"), 0)
		c.Refused(t, "doc_region", args{"receipt": f.Receipt}, 404, "not_found")
		c.Refused(t, "doc_ingest", args{"name": "v1.md", "text": text + "\nAn earlier " + marker + " draft.", "external_id": "x", "idempotency_key": "first"}, 410, "reply_erased")
		again := c.Call(t, "doc_attest", args{"attestation_id": attested.Text("attestation_id")})
		expect(t, "the attestation", again.Text("state")+" "+again.Text("deleted_documents.0"), "source_deleted "+id)
		expect(t, "its link", c.Do(t, http.MethodGet, attested.Text("download.url"), nil).Status, 410)
		c.Call(t, "doc_region", args{"document_id": kept})

		shown := app.MustRun(t, "audit", "export", "--org", "acme", "--bodies") + string(again.Body) + string(c.Call(t, "doc_generations", nil).Body) + string(c.Call(t, "list_runs", nil).Body)
		if at := strings.Index(shown, marker); at >= 0 || !strings.Contains(shown, "kept.md") {
			t.Errorf("the text is still shown: %s", shown[max(0, at-300):at+100])
		}
		app.MustRun(t, "audit", "verify")
		expect(t, "files with the text", fmt.Sprint(filesWith(t, app.Env["ASSAY_DATA_DIR"], marker[1:])), "[]")
	})
}

func TestADiffPagesThroughWholeDocuments(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	first := c.Call(t, "doc_ingest", args{"text": "Line,FY2022,FY2023\nRevenue,1,2\nGoodwill,3,4\n", "external_id": "a"}).Text("generation")
	add(t, c, "a.csv", "Line,FY2022,FY2023\nRevenue,1,5\nCapex,6,7\n", "external_id", "a")
	add(t, c, "b.csv", "Line,FY2021,FY2022,FY2023\nRevenue,8,9,10\n")
	add(t, c, "c.csv", "Line,FY2020,FY2021\nRevenue,11,12\n")
	var got []string
	for a := (args{"from": first, "limit": 4}); a["cursor"] != ""; {
		reply := c.Call(t, "doc_diff", a)
		for _, path := range []string{"changed.%d.after.value", "removed.%d.value", "added.%d.value"} {
			list, _, _ := strings.Cut(path, ".")
			for i := range reply.Len(list) {
				got = append(got, list[:1]+reply.Text(fmt.Sprintf(path, i)))
			}
		}
		a["cursor"] = reply.Text("next_cursor")
		expect(t, "added", reply.Number("counts.added"), 7)
	}
	expect(t, "the changes", strings.Join(got, " "), "c5 r3 r4 a6 a7 a8 a9 a10 a11 a12")
}

func TestAnEmptyListErasesNothingWithoutAPrefix(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	add(t, c, "a.md", report, "external_id", "drive/a")
	c.Refused(t, "doc_reconcile", args{"documents": []args{}, "apply": true}, 422, "empty_list")
	expect(t, "with one", c.Call(t, "doc_reconcile", args{"documents": []args{}, "prefix": "drive/", "apply": true}).Number("counts.extra"), 1)
}
