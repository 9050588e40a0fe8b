package documents_test

import (
	"fmt"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/documents/proof"
	"assay/internal/platform/verb"
)

// withRivals has the report's company, one whose year ends in January, and one whose year ends in June.
func withRivals(t *testing.T) *apptest.Client {
	c := withReport(t, apptest.New(t))
	add(t, c, "a.md", table("Income statement (in millions)", "Year ended January 31, | 2024 | 2023",
		"Revenue | $ 800 | $ 600", "Gross profit | 200 | 120", "Operating income | 80 | 30", "Net income | 40 | 6"), "entity", "Ash & Birch Inc.")
	add(t, c, "b.md", table("Income statement (in millions)", "Year ended June 30, | 2023 | 2022", "Revenue | $ 500 | $ 400", "Gross profit | 300 | 200"), "entity", "LarchCo, Inc.")
	return c
}

func TestAComparisonNamesEachFigureAndPeriod(t *testing.T) {
	c := withRivals(t)
	const harbor, ash = "Harbor Lantern Corp, at 40% in FY2023", "Ash & Birch Inc., at 25% in FY2024"
	for question, want := range map[string]string{
		"Compare the gross margins of Harbor Lantern and A&B in 2023":                     "15 percentage points, between " + harbor + ", and " + ash,
		"How much higher was Harbor Lantern's gross margin than A&B's in 2023?":           "15 percentage points, between " + harbor + ", and " + ash,
		"How much lower was A&B's gross margin than Harbor Lantern's in 2023?":            "15 percentage points, between " + ash + ", and " + harbor,
		"What is the gap in gross margin between A&B and Harbor Lantern for 2023, in bps": "-1,500 basis points, between " + ash + ", and " + harbor,
		"Which had the lower gross margin in 2023, Harbor Lantern or A&B?":                ash + "; then " + harbor,
		"Rank A&B, Harbor Lantern and Larch by gross margin in 2022": "LarchCo, Inc., at 60% in FY2023; then Harbor Lantern Corp, at 38% in FY2022; " +
			"then Ash & Birch Inc., at 20% in FY2023",
	} {
		reply := c.Call(t, "doc_ask", args{"question": question})
		expect(t, question+reply.Text("reason"), reply.Text("answer"), want)
	}
}

func TestAnAbstentionSaysWhatToAsk(t *testing.T) {
	c := withRivals(t)
	add(t, c, "c.md", "FORM 10-K\n\n"+table("Hedged items (in millions)", "As of December 31, | 2023 | 2022", "Debt | $ 7 | $ 5"), "entity", "Harbor Lantern Corp")
	for question, want := range map[string]string{
		"What was Harbor Lantern's total debt in 2023?":         "long_term_debt_noncurrent",
		"How much did Harbor Lantern earn in 2023?":             "net_income, operating_income",
		"What were Harbor Lantern's dividends in 2023?":         "dividends_paid, dividends_per_share",
		"Compare the margins of Harbor Lantern and A&B in 2023": "gross_margin, operating_margin, net_margin",
		"What was Globex's revenue in 2023?":                    `No document is about "Globex's"`,
		"Compare Harbor Lantern and Globex revenue in 2023":     `"Globex" is not an entity`,
		"Compare Harbor Lantern and Larch revenue in 2023":      "calendar year that holds most",
	} {
		if reply := c.Call(t, "doc_ask", args{"question": question}); !strings.Contains(reply.Text("reason"), want) {
			t.Errorf("%s: %s", question, reply.Body)
		}
	}
}

func TestOneCallListsTheMarginsOfTwoCompanies(t *testing.T) {
	c := withRivals(t)
	for _, question := range []string{"Harbor Lantern and A&B margins in 2023", "the gross, operating and net margins of Harbor Lantern vs A&B for 2023"} {
		reply := c.Call(t, "doc_facts", args{"question": question})
		var got []string
		for i := range reply.Len("facts") {
			got = append(got, reply.Text(fmt.Sprintf("facts.%d.value", i)))
		}
		expect(t, question, strings.Join(got, " "), "0.4 0.25 0.2 0.1 0.1536 0.05")
		if reply.Get("enumeration.truncated") != false || !strings.Contains(reply.Text("notes.0"), "FY2024 on 2024-01-31") {
			t.Errorf("%s: %s", question, reply.Body)
		}
	}
	lacking := c.Call(t, "doc_facts", args{"question": "Harbor Lantern and Larch revenue in 2023"})
	if !strings.HasPrefix(lacking.Text("notes.0"), "LarchCo, Inc. has no fact here.") {
		t.Errorf("an entity is left out in silence: %s", lacking.Body)
	}
}

func TestPagesOfSeveralAttributesAreTheWholeList(t *testing.T) {
	c := withRivals(t)
	const question = "Harbor Lantern revenue, gross margin and free cash flow"
	whole, paged := factsAt(t, c, args{}, "question", question), factsAt(t, c, args{}, "question", question, "limit", 2)
	if expect(t, "in pages", values(paged), values(whole)); len(whole) != 13 {
		t.Errorf("got %s", values(whole))
	}
}

func TestAnAnswerIsAttestedByItsQuestion(t *testing.T) {
	c := withRivals(t)
	const question = "Compare the net margins of Harbor Lantern and A&B in 2023"
	attestation, _ := proof.Find(c.Call(t, "doc_attest", args{"questions": []string{question}}).Body)
	statement, err := attestation.Check()
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "the answer", statement.Answers[0].Answer, c.Call(t, "doc_ask", args{"question": question}).Text("answer"))
	expect(t, "its value", statement.Answers[0].Proof.Value, "0.1036")
	expect(t, "its facts", len(statement.Facts), 4)
	c.Refused(t, "doc_attest", args{"questions": []string{"Harbor Lantern revenue"}}, 422, "question_ambiguous")
}

func TestManyVerdictsStayWithinAReply(t *testing.T) {
	c := withReport(t, apptest.New(t))
	var claims []args
	for i := range 200 {
		claims = append(claims, args{"text": fmt.Sprintf("Harbor Lantern's revenue was $%d million in fiscal 2023.", 1250+i%2)})
	}
	hundred := c.Call(t, "doc_verify", args{"claims": claims[:100]})
	if hundred.Len("claims") != 100 || len(hundred.Body) > verb.MaxReplyBytes || hundred.Text("claims.99.found") != "1250000000" {
		t.Errorf("%d verdicts in %d bytes", hundred.Len("claims"), len(hundred.Body))
	}
	first := c.Call(t, "doc_verify", args{"claims": claims})
	rest := c.Call(t, "doc_verify", args{"claims": claims, "cursor": first.Text("next_cursor")})
	if first.Len("claims")+rest.Len("claims") != 200 || len(first.Body) > verb.MaxReplyBytes || first.Number("totals.contradicted") != 100 {
		t.Errorf("%d and %d verdicts, the first in %d bytes", first.Len("claims"), rest.Len("claims"), len(first.Body))
	}
	expect(t, "with a limit", c.Call(t, "doc_verify", args{"claims": claims, "limit": 200}).Text("claims.199.text"), claims[199]["text"].(string))
}
