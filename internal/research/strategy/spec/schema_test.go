package spec

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"assay/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite docs/strategy.schema.json")

func TestThePublishedSchemaIsCurrent(t *testing.T) {
	want, err := json.MarshalIndent(Schema(), "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	want = append(want, '\n')
	path := testenv.Repo(t, "docs/strategy.schema.json")
	if *update {
		if err := os.WriteFile(path, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != string(want) {
		t.Errorf("%s is out of date (%v); run this test with -update", path, err)
	}
}

func TestTheSchemaAgreesWithTheParser(t *testing.T) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(compact(Schema()), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		golden, example,
		`{"name":"a","allocate":{"weights":{"X":0.5,"Y":"1/2"}}}`,
		`{"name":"a","universe":["X"],"rank":{"score":"close","top":1,"weights":"rank"}}`,
		`{"name":"a","universe":["X"],"rank":{"score":"close","top":1,"weights":"heavy"}}`,
		`{"name":"a","universe":["X"],"rank":{"score":"close","top":1},"signals":{"enter_long":"close > open"}}`,
		`{"name":"a","universe":["X"],"signals":{"enter":"close > open"}}`,
		`{"name":"a","signals":{"enter_long":"close > open"}}`,
	} {
		var instance any
		if err := json.Unmarshal([]byte(text), &instance); err != nil {
			t.Fatal(err)
		}
		_, refusal := Parse([]byte(text), Options{})
		if objection := resolved.Validate(instance); (objection == nil) != (refusal == nil) {
			t.Errorf("%s\nthe schema says %v and the parser %v", text, objection, refusal)
		}
	}
}
