package verb

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"assay/internal/platform/access"
)

type sample struct {
	Symbol  string             `json:"symbol" required:"true" max:"10"`
	Start   Day                `json:"start"`
	Mode    string             `json:"mode" enum:"sync,async" default:"sync"`
	Flag    *bool              `json:"flag"`
	Names   []string           `json:"names" max:"3"`
	Weights map[string]float64 `json:"weights"`
	Spec    json.RawMessage    `json:"spec"`
	Nested  struct {
		Size uint8 `json:"size"`
	} `json:"nested"`
	Page
}

var sampleVerb = New(Spec{Name: "sample", Summary: "A sample.", Permission: access.Read},
	func(_ context.Context, _ *Call, in sample) (sample, error) { return in, nil })

func TestArgumentsAreTakenAsClientsSendThem(t *testing.T) {
	want := sampleVerb.Parse([]byte(`{"symbol":"7203","start":"2020-01-02","mode":"async","flag":false,"names":["a"],
		"weights":{"x":0.5},"spec":{"a":1},"nested":{"size":3},"limit":10,"workspace_id":"w"}`))
	got := sampleVerb.Parse([]byte(`{"symbol":7203,"start":" 2020/1/2","mode":"ASYNC","flag":"False","names":"a","weights":"{\"x\":\"0.5\"}",
		"spec":"{\"a\":1}","nested":"{\"size\":3.0}","limit":"1e1","cursor":null,"session_id":"","unused":null,"workspace_id":"w"}`))
	if len(want.Faults) > 0 || want.WorkspaceID != "w" || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v %v\nwant %+v %v", got.Input(), got.Faults, want.Input(), want.Faults)
	}
	if in := sampleVerb.Parse([]byte(`{"symbol":"A","mode":null}`)).Input().(*sample); in.Mode != "sync" || in.Flag != nil {
		t.Errorf("defaults: %+v", in)
	}
}

func TestEveryFaultIsListedWithItsField(t *testing.T) {
	faults := sampleVerb.Parse([]byte(`{"symbl":"A","start":"01/02/2020","mode":"later","flag":1,"names":["a",null,{}],
		"weights":{"x":"NaN"},"nested":{"size":300,"sise":1},"limit":10001,"cursor":[]}`)).Faults
	var fields []string
	for _, item := range faults {
		fields = append(fields, item.Field)
	}
	if got, want := strings.Join(fields, " "), "symbol start mode flag names[1] names[2] weights.x nested.size nested.sise limit cursor symbl"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if last := faults[len(faults)-1]; last.Suggestion != `Did you mean "symbol"?` {
		t.Error(last)
	}
}

func TestTooManyValuesAreRefusedBeforeTheyAreDecoded(t *testing.T) {
	list := func(values int) string { return "[0" + strings.Repeat(",0", values-1) + "]" }
	for text, refused := range map[string]bool{
		`{"symbol":"A","spec":{"a":` + list(maxValues-4) + `}}`:     false,
		`{"symbol":"A","spec":{"a":` + list(maxValues-3) + `}}`:     true,
		`{"symbol":"A","names":"` + list(maxValues) + `"}`:          true,
		`{"symbol":"A","spec":{"a":"` + list(2*maxValues) + `\n"}}`: false,
	} {
		faults := sampleVerb.Parse([]byte(text)).Faults
		if refused != (len(faults) > 0) || refused && faults[0].Message != "This has over 200000 values." {
			t.Errorf("%.40s of %d bytes: %v", text, len(text), faults)
		}
	}
}

func TestTheSchemaFollowsTheTags(t *testing.T) {
	schema, _ := json.Marshal(sampleVerb.InputSchema())
	for _, want := range []string{`"required":["symbol"]`, `"default":"sync"`, `"enum":["sync","async"]`, `"maximum":10000`, `"flag":{"type":"boolean"}`, `"workspace_id"`} {
		if !strings.Contains(string(schema), want) {
			t.Errorf("no %s in %s", want, schema)
		}
	}
}

func TestADefaultPageFitsAndARaisedLimitIsKept(t *testing.T) {
	rows := make([]string, 101)
	for i := range rows {
		rows[i] = strings.Repeat("x", 997)
	}
	key := func(string) string { return "k" }
	if page, next := Cut(Page{}, rows, 100, key); len(page) != PageBytes/1000 || next == nil {
		t.Errorf("default: %d rows", len(page))
	}
	if page, next := Cut(Page{Limit: 101}, rows, 101, key); len(page) != 101 || next != nil {
		t.Errorf("raised: %d rows", len(page))
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"symbol":"A","names":"[1,\"\"]","weights":{"":""},"nested":{"size":-1},"spec":" "}`)
	f.Add(`"{}"`)
	f.Fuzz(func(t *testing.T, text string) {
		args := sampleVerb.Parse([]byte(text))
		if len(args.Faults) > 0 {
			return
		}
		in := args.Input().(*sample)
		if _, err := Marshal(in); err != nil || len(in.Symbol) > 10 || len(in.Names) > 3 || in.Limit < 0 || in.Limit > 10_000 {
			t.Fatalf("accepted %+v, %v", in, err)
		}
	})
}
