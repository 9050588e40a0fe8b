package extract_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"assay/internal/extract"
	"assay/internal/testenv"
)

var misses = flag.String("misses", "", "write each filing's missed facts to this folder")

// truth is a number as its filer tagged it.
type truth struct {
	Token, Value, Unit, Concept string
	Offset, Length, Table       int
	Negative                    bool   `json:"printed_negative"`
	Start                       string `json:"period_start"`
	End                         string `json:"period_end"`
	Dimensions                  bool   `json:"has_dimensions"`
	Label                       string `json:"row_label"`
}

func (want truth) valueRight(f extract.Fact) bool {
	magnitude, _ := extract.ParseAmount(strings.TrimPrefix(want.Value, "-"))
	if want.Negative && magnitude.Value != "0" {
		return f.Value == "-"+magnitude.Value
	}
	return f.Value == magnitude.Value
}

// completes reports whether a fact has the value, the end, and the start to within a week.
func (want truth) completes(f extract.Fact) bool {
	a, _ := time.Parse(time.DateOnly, want.Start)
	b, _ := time.Parse(time.DateOnly, f.Start)
	return want.valueRight(f) && f.End == want.End && a.Sub(b).Abs() <= 7*24*time.Hour
}

func readShared(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(testenv.Shared(t, "data/filings"), name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func truthOf(t testing.TB, name string) (rows []truth) {
	t.Helper()
	lines, err := gzip.NewReader(bytes.NewReader(readShared(t, "html/"+name+".truth.jsonl.gz")))
	if err != nil {
		t.Fatal(err)
	}
	for decoder := json.NewDecoder(lines); ; {
		var row truth
		if err := decoder.Decode(&row); err == io.EOF {
			return rows
		} else if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
}

// tally counts the truth's rows by how they were read.
type tally struct{ rows, complete, wrong, unit, qualified, unqualified int }

func (s tally) share(n int) float64 { return 100 * float64(n) / float64(s.rows) }

func (s tally) String() string {
	return fmt.Sprintf("%5d facts: complete %.1f%%, wrong %.1f%%, unit %.1f%%, qualifiers agree %.1f%%, a part without any %.1f%%",
		s.rows, s.share(s.complete), s.share(s.wrong), s.share(s.unit), s.share(s.qualified), s.share(s.unqualified))
}

// score compares facts with the truth at the same offsets. A printed number takes as many facts as it has rows of truth.
func (s *tally) score(doc *extract.Document, rows []truth, report io.Writer) {
	facts, wanted := map[int][]extract.Fact{}, map[int][]truth{}
	for _, want := range rows {
		wanted[want.Offset] = append(wanted[want.Offset], want)
	}
	for _, f := range doc.Facts {
		if len(facts[f.Offset]) < len(wanted[f.Offset]) {
			facts[f.Offset] = append(facts[f.Offset], f)
		}
	}
	for _, want := range rows {
		var got extract.Fact
		right, misstated := false, false
		for _, f := range facts[want.Offset] {
			if !right {
				got, right = f, want.completes(f)
			}
			misstated = misstated || (f.End != "" && !slices.ContainsFunc(wanted[want.Offset], func(other truth) bool { return other.completes(f) }))
		}
		count := func(n *int, yes bool) {
			if yes {
				*n++
			}
		}
		s.rows++
		count(&s.complete, right)
		count(&s.wrong, misstated && !right)
		count(&s.unit, got.Unit == want.Unit)
		count(&s.qualified, want.Dimensions == (len(got.Qualifiers) > 0))
		count(&s.unqualified, want.Dimensions && got.Label != "" && len(got.Qualifiers) == 0)
		for kind, missed := range map[string]bool{
			"wrong": misstated && !right, "missed": !misstated && !right, "unit": got.Label != "" && got.Unit != want.Unit,
			"part": got.Label != "" && want.Dimensions && len(got.Qualifiers) == 0, "whole": !want.Dimensions && len(got.Qualifiers) > 0,
		} {
			if missed {
				fmt.Fprintf(report, "%s\t%d\t%.40s|%s\twant %s %s..%s %s\tgot %s %s..%s %s [%.40s] %.60q\n", kind, want.Table, want.Label, want.Token,
					want.Value, want.Start, want.End, want.Unit, got.Value, got.Start, got.End, got.Unit, got.Section, got.Qualifiers)
			}
		}
	}
}

var filings = []string{
	"apple-10q-2025q2", "apple-10q-2023q3", "nvidia-10k-fy2025", "nvidia-10k-fy2024", "jnj-10k-fy2023", "aeon-10q-2023q3", "marathon-10q-2023q2",
	"homedepot-10k-fy2024", "oracle-10q-2024q1", "riot-10k-fy2023",
}

func TestUntaggedFilingsAgreeWithTheirFilersTags(t *testing.T) {
	var all tally
	for _, name := range filings {
		doc, rows := read(t, name+".html.gz", readShared(t, "html/"+name+".html.gz")), truthOf(t, name)
		var one tally
		var report bytes.Buffer
		one.score(doc, rows, &report)
		all.score(doc, rows, io.Discard)
		t.Logf("%-22s %v", name, one)
		writeMisses(t, name, &report)
	}
	t.Logf("%-22s %v", "all", all)
	if all.share(all.complete) < 95.5 || all.share(all.wrong) > 1.8 || all.share(all.unit) < 98.5 || all.share(all.qualified) < 83 || all.share(all.unqualified) > 6 {
		t.Errorf("all filings: %v", all)
	}
}

// relocate moves each row of truth to the offset of the same number in another form of its filing:
// the first unused one with its token that is wholly right, or else the first unused one with its token.
func relocate(rows []truth, facts []extract.Fact) []truth {
	byToken, moved := map[string][]extract.Fact{}, slices.Clone(rows)
	for _, f := range facts {
		byToken[f.Token] = append(byToken[f.Token], f)
	}
	for _, exact := range []bool{true, false} {
		for i, want := range rows {
			if !exact && moved[i].Offset >= 0 {
				continue
			}
			left := byToken[want.Token]
			at := slices.IndexFunc(left, func(f extract.Fact) bool {
				return !exact || want.completes(f) && (!f.Tagged || f.Concept == want.Concept)
			})
			if moved[i].Offset = -1; at >= 0 {
				moved[i].Offset = left[at].Offset
				byToken[want.Token] = slices.Delete(left, at, at+1)
			}
		}
	}
	return moved
}

func TestOtherFormsOfAFilingGiveItsFacts(t *testing.T) {
	for file, test := range map[string]struct {
		filing string
		floor  float64
	}{
		"tagged/apple-10q-2025q2.htm.gz":                {"apple-10q-2025q2", 100},
		"tagged/oracle-10q-2024q1.htm.gz":               {"oracle-10q-2024q1", 100},
		"tagged/aeon-10q-2023q3.htm.gz":                 {"aeon-10q-2023q3", 100},
		"tagged/marathon-10q-2023q2.htm.gz":             {"marathon-10q-2023q2", 100},
		"pdf/APPLE_2023Q3_10Q.pdf":                      {"apple-10q-2023q3", 99},
		"office/apple-10q-2025q2-financial-report.xlsx": {"apple-10q-2025q2", 90},
	} {
		doc := read(t, file, readShared(t, file))
		facts := slices.DeleteFunc(slices.Clone(doc.Facts), func(f extract.Fact) bool { return test.floor == 100 && !f.Tagged || test.floor < 100 && f.Table == 0 })
		var s tally
		var report bytes.Buffer
		s.score(&extract.Document{Facts: facts}, relocate(truthOf(t, test.filing), facts), &report)
		if t.Logf("%-46s %v", file, s); s.share(s.complete) < test.floor {
			t.Errorf("%s: %v", file, s)
		}
		writeMisses(t, filepath.Base(file), &report)
	}
}

func writeMisses(t *testing.T, name string, report *bytes.Buffer) {
	t.Helper()
	if *misses != "" {
		if err := os.WriteFile(filepath.Join(*misses, name+".tsv"), report.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
