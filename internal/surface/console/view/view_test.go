package view_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"assay/internal/platform/fault"
	"assay/internal/research/strategy/spec"
	"assay/internal/surface/console/view"
)

func TestFiguresKeepTheirDigitsOrRoundExactly(t *testing.T) {
	for _, c := range []struct {
		function string
		value    any
		want     string
	}{
		{"decimal", "12345678901234567890.123456789", "12,345,678,901,234,567,890.123456789"}, {"decimal", "-1000", "−1,000"}, {"decimal", nil, "–"},
		{"money", "5", "5.00"}, {"money", "0.000012", "0.000012"}, {"cents", "1.005", "1.01"}, {"cents", "-0.001", "0.00"}, {"cents", "9007199254740993.115", "9,007,199,254,740,993.12"},
		{"price", "0.00001234567", "0.0000123457"}, {"price", "active", "active"}, {"percent", -0.1234, "−12.3%"}, {"percent", nil, "–"},
		{"bytes", 999.0, "999 B"}, {"bytes", 1_500_000.0, "1.5 MB"}, {"duration", 1234.0, "1.2 s"}, {"when", "2024-01-31T23:30:00-05:00", "1 Feb 2024, 04:30"},
	} {
		if got := view.Functions[c.function].(func(any) string)(c.value); got != c.want {
			t.Errorf("%s(%v) = %s, want %s", c.function, c.value, got, c.want)
		}
	}
}

func TestAPreviewNeverShowsPartOfANumber(t *testing.T) {
	for start, want := range map[string]string{
		`{"symbol":"A","quantity":1000}`: "symbol: A, quantity: 1000", `{"symbol":"A","quantity":10`: "symbol: A",
		`{"spec":{"universe":["A","B"],"name":"cu`: "universe: A, B", `{"session_id":"ses_1"}`: "", `not JSON`: "",
	} {
		if got := view.Preview(start); got != want {
			t.Errorf("%s gives %q", start, got)
		}
	}
}

func TestAFigureStaysUnderItsOwnHeading(t *testing.T) {
	page := view.Source(view.Read([]byte(`{"lines": [
		{"text": "Year ended", "table": 1}, {"text": "2023 | 2022", "table": 1}, {"text": "Revenue | $ | ", "mark": "1,250", "rest": " | $ | 1,100", "table": 1},
		{"text": "Loss | (5 | ) | 7", "table": 1}, {"text": "Only one year | 9", "table": 1}, {"text": "After."}]}`)))
	var got []string
	for _, row := range page.Blocks[0].Rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, strings.ReplaceAll(cell.Before+"<"+cell.Mark+">"+cell.After, "<>", ""))
		}
		got = append(got, strings.Join(cells, "|"))
	}
	if want := "[Year ended |2023|2022 Revenue|$<1,250>|$1,100 Loss|(5)|7 Only one year · 9]"; fmt.Sprint(got) != want || len(page.Blocks) != 2 {
		t.Errorf("got %v", got)
	}
}

func TestFaultsAreFoundInJSONAndUnderDottedNames(t *testing.T) {
	const text = "{\n \"universe\": [\"A\",\n  \"é B\"],\n \"allocate\": {\"weights\": {\"BRK\": 1,\n  \"BRK.B\": \"é + smaa(1)\"}}\n}"
	marks := view.Locate(text, fault.List{{Field: "spec.allocate.weights.BRK.B", Column: 5}, {Field: "spec.universe[1]"}, {Field: "spec.name"}})
	if got := fmt.Sprintln(marks[0].Line, marks[1].Line, marks[2].Line, marks[2].At); got != "0 3 5 smaa\n" {
		t.Errorf("got %s", got)
	}
}

// The editor shows a stored spec as YAML, so saving it untouched must not change it.
func TestYAMLReadsBackTheSame(t *testing.T) {
	texts := rapid.OneOf(rapid.StringMatching(`[ -~\né]{0,12}`), rapid.SampledFrom([]string{"NO", "ON", "true", "null", "7203", "1e3", "007", "2024-01-31", "a ? b : c", "-close", "! x", "~"}))
	rapid.Check(t, func(t *rapid.T) {
		want := map[string]any{"name": texts.Draw(t, "name"), "universe": []any{texts.Draw(t, "symbol")}, "params": map[string]any{"p" + texts.Draw(t, "key"): rapid.Float64Range(-1e9, 1e9).Draw(t, "value")}}
		encoded, _ := json.Marshal(want)
		shown := view.YAML(encoded)
		back, err := spec.ReadFile("spec", strings.NewReader(shown))
		if err != nil || !reflect.DeepEqual(view.Read(back), want) {
			t.Fatalf("%s read back as %s: %v", shown, back, err)
		}
	})
}

// Whatever an agent sends is drawn, so nothing in it may stop a page.
func FuzzDrawing(f *testing.F) {
	for _, seed := range []string{
		`{"a":[{"b":1},{"b":null,"c":[1]}],"a":2}`, `"text"`, `{"detail":"no"}`, `{"run_id":"r","result":{"columns":[{"name":"date"}],"rows":[{"date":"2020-01-01"},{"date":"2020-01-02"}]}}`,
		`{"bars":[{"date":1},{"open":"x"}]}`, `{"metrics":{"benchmark":1},"attestation":{},"equity_curve":[1]}`, `{"n":1e999}`, strings.Repeat("[", 50) + strings.Repeat("]", 50),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(_ *testing.T, text string) {
		view.Preview(text)
		view.Locate(text, fault.List{{Field: "spec.a[0].b", Column: 3}, {Field: "spec.a", Column: 90}})
		if body := json.RawMessage(strings.TrimSpace(text)); json.Valid(body) {
			view.Draw(body)
			view.Arguments(body)
			view.CompareReplies(body, json.RawMessage(`{}`))
		}
	})
}
