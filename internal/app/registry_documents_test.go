package app_test

import (
	"fmt"
	"testing"
)

func (h *holdings) stockDocuments(t *testing.T) {
	// The owner acts in its own workspace, whatever is being tried.
	ingest := func(t *testing.T, entity, amount string) string {
		text := "| Item | FY2023 |\n|---|---|\n| Revenue | " + amount + " |\n"
		return h.owner.Call(t, "doc_ingest", args{"workspace_id": h.workspace, "name": "a.md", "text": text, "entity": entity}).Text("document_id")
	}
	factOf := func(t *testing.T, document string) string {
		return h.owner.Call(t, "doc_facts", args{"workspace_id": h.workspace, "coordinate": args{"document_id": document}}).Text("facts.0.fact_id")
	}
	document := ingest(t, "HELD", "10")
	fact := factOf(t, document)
	fixed := func(a args) func(*testing.T) args { return func(*testing.T) args { return a } }
	claims := []args{{"text": "HELD revenue was 10 in FY2023."}}
	for name, a := range map[string]args{
		"search": {"query": "revenue", "document_id": document}, "region": {"fact_id": fact}, "get_source_page": {"fact_id": fact},
		"facts": {"question": "HELD revenue"}, "ask": {"question": "HELD revenue"}, "plan": {"question": "HELD revenue"}, "precheck": {"question": "HELD revenue"},
		"derive": {"formula": "a", "inputs": args{"a": fact}}, "verify": {"claims": claims}, "correct": {"fact_id": fact, "value": "11", "reason": "A test."},
		"apply_pack": {"pack": args{"name": "desk"}}, "reconcile": {"documents": []args{}},
		"diff":   {"from": h.owner.Call(t, "doc_state", args{"workspace_id": h.workspace}).Text("generation")},
		"attest": {"attestation_id": h.owner.Call(t, "doc_attest", args{"workspace_id": h.workspace, "fact_ids": []string{fact}}).Text("attestation_id")},
	} {
		h.prepared[name] = fixed(a)
	}
	ingest(t, "RIVAL", "1")
	h.prepared["resolve"] = fixed(args{"fact_id": factOf(t, ingest(t, "RIVAL", "5"))})
	h.prepared["delete_document"] = func(t *testing.T) args { return args{"document_id": ingest(t, "GONE", fmt.Sprint(7))} }
}
