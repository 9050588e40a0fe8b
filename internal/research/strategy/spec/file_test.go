package spec

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const goldenYAML = `# A comment.
spec_version: 1.0
name: cross
universe:
  - MSFT
  - AAPL
params: {fast: 20}
signals:
  enter_long: >
    close >
    sma(close, fast)
  exit_long:
  stop_loss: 7%
  max_bars: fast
execution: {fractional: yes, cash: 100_000}
`

func TestAFileGivesTheSameSpecHoweverItIsSaved(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(golden)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"plain.json": golden, "marked.json": "\ufeff" + golden, "wide.json": wide, "json.yaml": golden,
		"pasted.yaml": strings.ReplaceAll(goldenYAML, " ", "\u00a0"),
		"plain.yaml":  goldenYAML, "windows.yml": strings.ReplaceAll(goldenYAML, "\n", "\r\n"), "-": "---\n" + goldenYAML + "---\n",
	} {
		converted, err := ReadFile(name, strings.NewReader(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got := string(mustParse(t, string(converted)).Canonical()); got != golden {
			t.Errorf("%s became %s", name, got)
		}
	}
}

func TestYAMLLeavesSymbolsAsTyped(t *testing.T) {
	converted, err := ReadFile("a.yaml", strings.NewReader("name: 2024-01-01\nuniverse: [ON, NO, TRUE, 0700, 7203, 1E5, 0x1]\nrank: {score: close, top: 010}"))
	if err != nil {
		t.Fatal(err)
	}
	s := mustParse(t, string(converted))
	if want := []string{"0700", "0X1", "1E5", "7203", "NO", "ON", "TRUE"}; !slices.Equal(s.Universe, want) || s.Name != "2024-01-01" || s.Rank.Top.Value != 10 {
		t.Errorf("spec = %s", s.Canonical())
	}
}

func TestAFileThatCouldBeMisreadIsRefused(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.yaml", "signals:\n  exit_long: ! (close > open)", "line 2: YAML reads a leading !"},
		{"a.yaml", "signals:\n  exit_long: !(close > open)", "line 2"},
		{"a.yaml", "signals:\r  exit_long: ! (close > open)", "line 2: YAML reads a leading !"},
		{"a.yaml", "signals: {enter_long: close > open, stop_loss: 0,05}", `"05" has no value`},
		{"a.yaml", "name: a\n---\nname: b", "second document"},
		{"a.yaml", "rank:\n  score: close > open ? 1 : 0", "quote a formula"},
		{"a.yaml", "a: &a [*a]", "limit"},
		{"a.yaml", "# nothing", "holds no spec"},
		{"a.yaml", "name: caf\xe9", "save it as UTF-8"},
		{"a.json", "{\"name\": \"a\",\n}", "line 1, column 13"},
		{"a.json", " \n", "is empty"},
	} {
		if _, err := ReadFile(c.name, strings.NewReader(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: error %v lacks %q", c.text, err, c.want)
		}
	}
}
