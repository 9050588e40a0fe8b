package manifest

import (
	"strings"
	"testing"

	"assay/internal/platform/verb"
)

const sound = `
id: a.b
summary: S.
asset_classes: [Equity]
intents: prices
inputs:
  - {name: code, default: 0700}
  - {name: start, type: date, default: 2020-01-02}
  - {name: symbols, type: symbols, default: [a]}
columns: [{name: x}]
sources: [{steps: [{map: .}]}]
`

func TestDefaultsStayAsTyped(t *testing.T) {
	m, faults := Read([]byte(sound))
	if len(faults) > 0 {
		t.Fatal(faults)
	}
	input, faults := m.Form().Read(nil, "input")
	if got, _ := verb.Marshal(input); string(got) != `{"code":"0700","start":"2020-01-02","symbols":["A"]}` || len(faults) > 0 {
		t.Errorf("%s %v", got, faults)
	}
}

func TestEveryFaultIsListed(t *testing.T) {
	_, faults := Read([]byte(strings.NewReplacer("a.b", "ab", "summary", "headline", "prices", "fun", "name: start", "name: code").Replace(sound) + "as_of: {column: y}"))
	var fields []string
	for _, item := range faults {
		fields = append(fields, strings.TrimPrefix(item.Field, "manifest."))
	}
	if got := strings.Join(fields, " "); got != "id summary headline intents[0] as_of.column inputs[1].name" {
		t.Error(got)
	}
	if _, faults := Read([]byte(strings.Replace(sound, "{name: x}", "{name: x, doc: one, two}", 1))); len(faults) != 1 || !strings.Contains(faults[0].Message, "comma") {
		t.Error(faults)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sound)
	f.Fuzz(func(t *testing.T, text string) {
		if m, faults := Read([]byte(text)); len(faults) == 0 {
			if _, err := verb.Marshal(m.Form().Schema()); err != nil {
				t.Fatal(err)
			}
		}
	})
}
