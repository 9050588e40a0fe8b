package documents_test

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"assay/internal/apptest"
)

var (
	figure  = regexp.MustCompile(`-?[\d,]*\d(?:\.\d+)?`)
	numeric = regexp.MustCompile(`^\$?` + figure.String() + `%?(?:\. |$)`)
)

// agrees reports whether a value is a printed answer, to that answer's own rounding, at one of some scales.
func agrees(value float64, printed string, scales ...float64) bool {
	text := strings.ReplaceAll(figure.FindString(strings.NewReplacer("−", "-", `\u2212`, "-").Replace(printed)), ",", "")
	want, err := strconv.ParseFloat(text, 64)
	if strings.Contains(printed, "(") {
		want = -math.Abs(want)
	}
	_, decimals, _ := strings.Cut(strings.TrimRight(text, "0"), ".")
	return err == nil && slices.ContainsFunc(scales, func(scale float64) bool {
		return math.Abs(value/scale-want) <= max(math.Pow10(-len(decimals))*0.51, 0.0101*min(1, float64(len(decimals))))
	})
}

func TestFinanceBench(t *testing.T) {
	t.Parallel()
	c, ids := apptest.New(t).As(t, "acme"), map[string]string{}
	questions := lines[struct {
		File, Question, Answer string
		Type                   string `json:"question_type"`
		Evidence               []struct{ Page float64 }
	}](t, "pdf/questions.jsonl")
	var found, answered, right, settled, settledAnswered int
	for _, q := range questions {
		if ids[q.File] == "" {
			ids[q.File] = addSample(t, c, "pdf/"+q.File)
		}
		reply, pages := c.Call(t, "doc_search", args{"query": q.Question, "document_id": ids[q.File], "limit": 5}), []float64{}
		for i := range reply.Len("matches") {
			pages = append(pages, reply.Number(fmt.Sprintf("matches.%d.page", i)))
		}
		if slices.ContainsFunc(q.Evidence, func(e struct{ Page float64 }) bool { return slices.Contains(pages, e.Page) }) {
			found++
		} else {
			t.Logf("pages %v, not %v: %s", pages, q.Evidence, q.Question)
		}

		reply = c.Call(t, "doc_ask", args{"question": q.Question, "document_id": ids[q.File]})
		// These are the questions that were made from the statements' lines.
		fromStatements := q.Type == "metrics-generated"
		if fromStatements {
			settled++
		}
		if reply.Text("status") != "answered" {
			if fromStatements {
				t.Logf("abstained: %s: %s", q.Question, reply.Text("reason"))
			}
			continue
		}
		if fromStatements {
			settledAnswered++
		}
		if !numeric.MatchString(q.Answer) {
			t.Logf("in words: %s: %s; the label is %s", q.Question, reply.Text("answer"), q.Answer)
			continue
		}
		value, _ := strconv.ParseFloat(reply.Text("value"), 64)
		if answered++; agrees(value, q.Answer, 1, 1e6, 1e9, 0.01) {
			right++
		} else {
			t.Logf("wrong: %s: %s, not %s: %v", q.Question, reply.Text("answer"), q.Answer, reply.Get("working"))
		}
	}
	t.Logf("evidence in the top five for %d of %d; right on %d of %d numeric ones answered; answered %d of %d that statements settle",
		found, len(questions), right, answered, settledAnswered, settled)
	if found*4 < len(questions)*3 || right*100 < answered*95 || settledAnswered*2 < settled {
		t.Error("a target is missed")
	}
	ids["apple"] = addSample(t, c, "pdf/APPLE_2023Q3_10Q.pdf")
	checkReceipts(t, c, ids)
}

func TestTATQA(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	var asked, answered, right int
	for n, record := range lines[struct {
		Table      struct{ Table [][]string }
		Paragraphs []struct{ Text string }
		Questions  []struct {
			Question, Scale, Derivation string
			From                        string `json:"answer_from"`
			Answer                      json.RawMessage
		}
	}](t, "tatqa/dev-first-100.jsonl") {
		var text strings.Builder
		for _, p := range record.Paragraphs {
			text.WriteString(p.Text + "\n\n")
		}
		for i, row := range record.Table.Table {
			if text.WriteString("| " + strings.Join(row, " | ") + " |\n"); i == 0 {
				text.WriteString(strings.Repeat("|---", len(row)) + "|\n")
			}
		}
		id := add(t, c, fmt.Sprint(n, ".md"), text.String())
		for _, q := range record.Questions {
			if q.From == "text" {
				continue
			}
			asked++
			reply := c.Call(t, "doc_ask", args{"question": q.Question, "document_id": id})
			if reply.Text("status") != "answered" {
				continue
			}
			answered++
			value, _ := strconv.ParseFloat(reply.Text("value"), 64)
			// The labels often leave out a scale that the table states, and sometimes give one that it does not.
			scales := []float64{1, 1e3, 1e6, 1e9, 0.01}
			if scale := map[string]float64{"thousand": 1e3, "million": 1e6, "billion": 1e9}[q.Scale]; scale > 0 && reply.Number("facts.0.scale") > 0 {
				scales = []float64{scale}
			} else if q.Scale == "percent" {
				scales = []float64{0.01}
			}
			if answer := string(q.Answer); agrees(value, answer, scales...) && !strings.Contains(answer, `", "`) {
				right++
			} else {
				t.Logf("%d wrong: %s: %s, not %s %s (%s): %v", n, q.Question, reply.Text("answer"), answer, q.Scale, q.Derivation, reply.Get("working"))
			}
		}
	}
	if t.Logf("right on %d of %d answered, of %d asked", right, answered, asked); right*100 < answered*95 || answered*5 < asked {
		t.Error("a target is missed")
	}
}
