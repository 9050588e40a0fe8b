package documents_test

import (
	"fmt"
	"math/big"
	"os"
	"slices"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/documents/exact"
	"assay/internal/testenv"
)

type filing struct {
	Name, Entity string
	Year         int    `json:"fiscal_year"`
	Period       string `json:"fiscal_period"`
}

type truth struct {
	Value, Concept, Unit string
	Start                string `json:"period_start"`
	End                  string `json:"period_end"`
	Dimensions           bool   `json:"has_dimensions"`
}

// headlines holds the figures that claims are made of, by the filers' own tags.
var headlines = map[string]string{
	"Revenues": "revenue", "RevenueFromContractWithCustomerExcludingAssessedTax": "revenue", "GrossProfit": "gross profit",
	"OperatingIncomeLoss": "operating income", "NetIncomeLoss": "net income", "EarningsPerShareDiluted": "diluted EPS",
	"Assets": "total assets", "Liabilities": "total liabilities", "StockholdersEquity": "total stockholders' equity",
	"CashAndCashEquivalentsAtCarryingValue": "cash and cash equivalents", "NetCashProvidedByUsedInOperatingActivities": "operating cash flow",
}

// headlinesOf returns a filing's headline figures, leaving out any that it tags with two values.
func headlinesOf(t *testing.T, name string) (all []truth) {
	seen := map[truth][]string{}
	for _, row := range lines[truth](t, "html/"+name+".truth.jsonl.gz") {
		value := row.Value
		if row.Concept, row.Value = headlines[strings.TrimPrefix(row.Concept, "us-gaap:")], ""; row.Concept != "" && !row.Dimensions && value != "0" {
			if seen[row] == nil {
				all = append(all, row)
			}
			seen[row] = append(seen[row], value)
		}
	}
	all = slices.DeleteFunc(all, func(row truth) bool { return len(slices.Compact(seen[row])) > 1 })
	for i := range all {
		all[i].Value = seen[all[i]][0]
	}
	return all
}

func sentence(entity string, row truth, value *big.Rat) string {
	amount := "$" + exact.String(new(big.Rat).Abs(value))
	for _, scale := range []struct {
		name  string
		power int
	}{{" million", 6}, {" billion", 9}} {
		if size := exact.Shift(new(big.Rat).Abs(value), -scale.power); size.Cmp(big.NewRat(1, 1)) >= 0 {
			amount = "$" + size.FloatString(2) + scale.name
		}
	}
	if value.Sign() < 0 {
		amount = "-" + amount
	}
	when := "as of " + row.End
	if row.Start != "" {
		when = "for the period " + row.Start + " to " + row.End
	}
	return fmt.Sprintf("%s's %s was %s %s.", entity, row.Concept, amount, when)
}

func TestSampleFilings(t *testing.T) {
	t.Parallel()
	c, ids := apptest.New(t).As(t, "acme"), map[string]string{}
	filings := lines[filing](t, "html/documents.jsonl")
	for _, f := range filings {
		ids[f.Name] = addSample(t, c, "html/"+f.Name+".html.gz")
	}

	t.Run("claims", func(t *testing.T) {
		var made, upheld int
		for i, f := range filings {
			other := filings[(i+3)%len(filings)].Entity
			rows := headlinesOf(t, f.Name)
			for _, row := range rows {
				value, _ := exact.Parse(row.Value)
				both := func(entity string, row truth, value *big.Rat) []args {
					coordinate := args{"entity": entity, "attribute": row.Concept, "period": strings.TrimPrefix(row.Start+"/"+row.End, "/")}
					return []args{{"text": sentence(entity, row, value)}, {"coordinate": coordinate, "value": exact.String(value)}}
				}
				claims := both(f.Entity, row, value)
				for _, factor := range []*big.Rat{big.NewRat(1000, 1), big.NewRat(1, 1000), big.NewRat(-1, 1), big.NewRat(13, 10)} {
					claims = append(claims, both(f.Entity, row, new(big.Rat).Mul(value, factor))...)
				}
				claims = append(claims, both(other, row, value)...)
				for _, moved := range rows {
					if theirs, _ := exact.Parse(moved.Value); moved.Concept == row.Concept && !exact.Within(new(big.Rat).Quo(theirs, value), big.NewRat(1, 1), -1) {
						claims = append(claims, both(f.Entity, moved, value)...)
					}
				}
				reply := c.Call(t, "doc_verify", args{"claims": claims})
				for n := range claims {
					claim := reply.Get(fmt.Sprint("claims.", n)).(map[string]any)
					switch supported := claim["verdict"] == "supported"; {
					case n >= 2 && supported:
						t.Errorf("a false claim is supported: %v: %s", claims[n], claim["reason"])
					case n < 2 && supported:
						made, upheld = made+1, upheld+1
					case n < 2:
						if made++; n == 0 {
							t.Logf("%s: %v %s", claim["verdict"], claims[n]["text"], claim["reason"])
						}
					}
				}
			}
		}
		if t.Logf("supported %d of %d true claims", upheld, made); upheld*10 < made*9 {
			t.Errorf("supported %d of %d true claims", upheld, made)
		}
	})

	t.Run("restatement", func(t *testing.T) {
		const question = "What was NVIDIA's diluted EPS in fiscal 2024?"
		then, now := c.Call(t, "doc_ask", args{"question": question, "as_of": "2024-07-01"}), c.Call(t, "doc_ask", args{"question": question, "as_of": "2025-07-01"})
		expect(t, "mid-2024", then.Text("value")+" "+fmt.Sprint(then.Len("facts"), then.Get("facts.0.byte_verified")), "11.93 1 true")
		expect(t, "mid-2025", now.Text("value")+" "+now.Text("facts.0.status")+" "+now.Text("facts.1.value")+" "+now.Text("facts.1.status"), "1.19 restated 11.93 original")
		if note := now.Text("notes.0"); !strings.Contains(note, "restated") || !strings.Contains(note, "10-for-1") || now.Get("facts.1.receipt.offset") == nil {
			t.Errorf("the restatement is not explained: %s", now.Body)
		}
	})

	t.Run("fiscal years", func(t *testing.T) {
		best := factsAt(t, c, args{"entity": "HD", "attribute": "revenue", "period": "fiscal 2024"}, "mode", "best")
		expect(t, "Home Depot's fiscal 2024", fmt.Sprint(values(best), " ", *best[0].PeriodEnd, " ", *best[0].CalendarYear), "159514000000 2025-02-02 2024")
		compared := c.Call(t, "doc_ask", args{"question": "Which had higher revenue in 2023, NVIDIA or Johnson & Johnson?"})
		expect(t, "the comparison", compared.Text("value")+" "+compared.Text("facts.0.period"), "Johnson & Johnson FY2024")
	})

	t.Run("receipts", func(t *testing.T) {
		for _, folder := range []string{"tagged", "office"} {
			entries, err := os.ReadDir(testenv.Shared(t, "data/filings/"+folder))
			if err != nil {
				t.Fatal(err)
			}
			for _, entry := range entries {
				ids[entry.Name()] = addSample(t, c, folder+"/"+entry.Name())
			}
		}
		checkReceipts(t, c, ids)
	})
}

func checkReceipts(t *testing.T, c *apptest.Client, ids map[string]string) {
	total := 0
	for name, id := range ids {
		facts := factsAt(t, c, args{"document_id": id})
		if total += len(facts); len(facts) == 0 {
			t.Errorf("%s has no facts", name)
		}
		for i, f := range facts {
			if !f.ByteVerified {
				t.Fatalf("%s: the receipt of %+v does not spell it", name, f)
			}
			if i%400 == 0 {
				expect(t, name+": the region of "+f.FactID, c.Call(t, "doc_region", args{"receipt": f.Receipt}).Text("text"), f.ValueToken)
			}
		}
	}
	t.Logf("%d receipts read again", total)
}
