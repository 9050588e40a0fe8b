package main

import (
	"fmt"
	"os"
	"strings"
)

// The lines of a page between which its table stands.
const (
	beginMarker = "<!-- bench:begin -->\n"
	endMarker   = "<!-- bench:end -->\n"
)

// section is the rows of one case, and the machine's load when it ended.
type section struct {
	name, load string
	rows       []row
}

// table writes the sections as one Markdown table.
func table(sections []section) string {
	var text strings.Builder
	line := func(cells ...string) { fmt.Fprintf(&text, "| %s |\n", strings.Join(cells, " | ")) }
	line("Case", "Measure", "Assay", "Against", "Its figure", "Ratio", "Target", "Result", "Load")
	text.WriteString("|-|-|-:|-|-:|-:|-:|-|-:|\n")
	for _, s := range sections {
		name, load := "`"+s.name+"`", s.load
		for _, r := range s.rows {
			line(name, r.measure, r.ours, r.against, r.theirs, r.ratio, r.target, r.result, load)
			name, load = "", ""
		}
	}
	return text.String()
}

// withTable returns a file's text with a report in place of what stands between its markers.
func withTable(path, report string) (string, error) {
	page, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	before, rest, _ := strings.Cut(string(page), beginMarker)
	_, after, found := strings.Cut(rest, endMarker)
	if !found {
		return "", fmt.Errorf("%s needs the line %q and, after it, %q", path, beginMarker, endMarker)
	}
	return before + beginMarker + "\n" + report + "\n" + endMarker + after, nil
}
