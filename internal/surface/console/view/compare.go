package view

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"assay/internal/platform/verb"
)

// maxChangedLines bounds the lines shown of a difference.
const maxChangedLines = 400

// Change is a line of a difference. Its Kind is "added", "removed", "same" or "gap".
type Change struct{ Kind, Text string }

// Compare returns the lines in which two texts differ, with a few around them. Equal texts give none.
func Compare(before, after string) (changes []Change) {
	lines := strings.Split(strings.TrimSuffix(udiff.Unified("a", "b", before, after), "\n"), "\n")
	if len(lines) < 3 {
		return nil
	}
	for _, line := range lines[3:] {
		kind := map[byte]string{'+': "added", '-': "removed", ' ': "same", '@': "gap"}[line[0]]
		switch {
		case len(changes) == maxChangedLines:
			return append(changes, Change{"gap", "More differs than is shown."})
		case kind == "gap":
			changes = append(changes, Change{kind, "⋯"})
		case kind != "":
			changes = append(changes, Change{kind, clip(line[1:], maxText)})
		}
	}
	return changes
}

// incidental are the members of a reply that differ from call to call, whatever the answer.
var incidental = []string{"workspace_id", "session_id", verb.PageMember, "download"}

// ofTheRun are those that differ too where each call makes a run of its own.
var ofTheRun = []string{"run_id", "created_at", "finished_at", "dataset_id", "fetched_at"}

// CompareReplies returns how two replies to one call differ in substance.
func CompareReplies(then, now json.RawMessage) []Change {
	ignored := incidental
	if Read(then)["run_id"] != Read(now)["run_id"] {
		ignored = slices.Concat(incidental, ofTheRun)
	}
	return Compare(YAML(then, ignored...), YAML(now, ignored...))
}
