package mcp

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func FuzzLinesAnswerOnlyWithJSON(f *testing.F) {
	f.Add("{}\nnot json\n")
	f.Add(`{"id":"x","params":"` + strings.Repeat("y", 600) + `"}` + "\n[]")
	f.Fuzz(func(t *testing.T, input string) {
		var out bytes.Buffer
		l := newLines(strings.NewReader(input), &out, 10)
		for line, err := l.next(); err == nil; line, err = l.next() {
			if !json.Valid(line) {
				t.Fatalf("passed on %q", line)
			}
		}
		for line := range bytes.Lines(out.Bytes()) {
			if !json.Valid(line) {
				t.Fatalf("answered %q", line)
			}
		}
	})
}
