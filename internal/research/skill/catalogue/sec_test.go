package catalogue_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"assay/internal/research/skill/skilltest"
)

// edgar starts a world that knows a few tickers.
func edgar(t *testing.T) *skilltest.World {
	t.Helper()
	w := skilltest.New(t)
	w.Answer("/company_tickers_exchange.json", 200, `{"fields": ["cik", "name", "ticker", "exchange"], "data": [
		[320193, "Apple Inc.", "AAPL", "Nasdaq"], [1318605, "Tesla, Inc.", "TSLA", "Nasdaq"], [1045810, "NVIDIA CORP", "NVDA", "Nasdaq"],
		[1640147, "Snowflake Inc.", "SNOW", "NYSE"], [1236275, "QXO, Inc.", "QXO", "NYSE"]]}`)
	w.Answer("/company_tickers_mf.json", 200, `{"fields": ["cik", "seriesId", "classId", "symbol"],
		"data": [[311101, "S000012000", "C000032728", "KYSMX"], [311101, "S000000001", "C000000001", "OTHRX"]]}`)
	return w
}

type edgarFiling struct{ form, filed, period, body string }

// fileWithEdgar gives a filer a history, newest first. The accession numbers count from 0-0-0.
func fileWithEdgar(t *testing.T, w *skilltest.World, cik int, filings ...edgarFiling) {
	t.Helper()
	recent := map[string][]string{}
	for i, f := range filings {
		accession := fmt.Sprintf("0-0-%d", i)
		for name, value := range map[string]string{
			"form": f.form, "filingDate": f.filed, "reportDate": f.period, "accessionNumber": accession, "primaryDocument": "xslX01/primary_doc.xml",
		} {
			recent[name] = append(recent[name], value)
		}
		for _, file := range []string{"primary_doc.xml", accession + ".txt"} {
			w.Answer(fmt.Sprintf("/Archives/edgar/data/%d/00%d/%s", cik, i, file), 200, f.body)
		}
	}
	history, err := json.Marshal(args{"name": "Filer", "filings": args{"recent": recent}})
	if err != nil {
		t.Fatal(err)
	}
	w.Answer(fmt.Sprintf("/submissions/CIK%010d.json", cik), 200, string(history))
}

func wantRowCount(t *testing.T, result skilltest.Result, want int) {
	t.Helper()
	if len(result.Rows) != want {
		t.Fatalf("%s has %d rows, want %d: %.1500s", result.Text("skill_id"), len(result.Rows), want, fmt.Sprint(result.Rows))
	}
}

func TestSECCompanyLookup(t *testing.T) {
	w := skilltest.New(t)
	w.Replay(t, "/files/company_tickers_exchange.json", "sec/company_tickers_exchange.json.gz")
	w.Replay(t, "/files/company_tickers_mf.json", "sec/company_tickers_mf.json.gz")
	for company, want := range map[string]args{
		"brk.b":  {"cik": "0001067983", "symbol": "BRK-B", "exchange": "NYSE"},
		"320193": {"cik": "0000320193", "symbol": "AAPL"},
		"Apple":  {"cik": "0000320193", "match": "name"},
		"KYSMX":  {"cik": "0000311101", "series_id": "S000012000"},
	} {
		w.Run(t, "sec.company_lookup", args{"company": company, "exact": true}).Has(t, want)
	}
	w.Fails(t, "sec.company_lookup", args{"company": "Ford", "exact": true}, "invalid_input", "FORD MOTOR")
	if agent := w.Expect(t, "_exchange.json").Header.Get("User-Agent"); agent != "Assay "+skilltest.Key {
		t.Errorf("User-Agent = %q", agent)
	}
}

func TestSECErrorsAreToldApart(t *testing.T) {
	for _, c := range []struct {
		status          int
		recording, code string
	}{
		{403, "error_403_missing_file.xml", "not_found"}, {404, "error_404.xml", "not_found"},
		{403, "error_rate_limit.html", "provider_rate_limited"}, {503, "error_503.html", "provider_unavailable"},
	} {
		w := edgar(t)
		w.Answer("/CIK0000320193.json", c.status, skilltest.Recording(t, "sec/"+c.recording))
		w.Fails(t, "sec.filings", args{"company": "AAPL"}, c.code, "SEC")
	}
}

func TestSECFilingsReadsOlderPagesOnlyWhenNeeded(t *testing.T) {
	w := edgar(t)
	w.Replay(t, "/submissions/CIK0001318605.json", "sec/submissions_TSLA.json")
	w.Replay(t, "/submissions/CIK0001318605-submissions-001.json", "sec/submissions_TSLA_page1.json")
	w.Run(t, "sec.filings", args{"company": "TSLA", "limit": 1}).Has(t, args{
		"filed": "2026-02-27", "form": "4", "symbol": "TSLA", "document": "tm267481-1_4seq1.xml",
		"url": "https://www.sec.gov/Archives/edgar/data/1318605/000110465926021746/xslF345X05/tm267481-1_4seq1.xml",
	})
	if len(w.Sent("-001.json")) != 0 {
		t.Error("an older page was read for the newest filing")
	}
	w.Run(t, "sec.material_events", args{"company": "TSLA", "limit": 1}).Has(t, args{"filed": "2026-01-28", "item": "2.02", "event": "Results of operations"})
	w.Run(t, "sec.filings", args{"company": "TSLA", "forms": []string{"10-k"}}).Has(t, args{"filed": "2011-03-03", "accession": "0001193125-11-054847"})

	w.Client.Call(t, "session_context", args{"as_of": "2016-06-30"})
	w.Run(t, "sec.filings", args{"company": "TSLA", "forms": []string{"10-K"}, "limit": 1}).Has(t, args{"filed": "2016-02-24"})
}

func TestSECFeedsAndSearch(t *testing.T) {
	w := edgar(t)
	w.Replay(t, "/cgi-bin/browse-edgar", "sec/latest_filings.xml")
	latest := w.Run(t, "sec.latest_filings", args{"form": "4"})
	w.Expect(t, "/browse-edgar", "action", "getcurrent", "type", "4", "start", "0", "output", "atom")
	latest.Has(t, args{"accepted": "2025-12-12T23:02:43Z", "company": "Hinge Health, Inc.", "cik": "0001673743", "role": "Issuer", "accession": "0002063236-25-000004"})
	for _, row := range latest.Rows {
		if row["form"] != "4" && row["form"] != "4/A" {
			t.Errorf("form = %v", row["form"])
		}
	}

	w.Replay(t, "/LATEST/search-index", "sec/fulltext_search.json")
	found := w.Run(t, "sec.fulltext_search", args{"query": `"maqc"`, "company": "AAPL", "end": "2025-01-30", "limit": 120})
	w.Expect(t, "/search-index", "q", `"maqc"`, "ciks", "0000320193", "enddt", "2025-01-30", "from", "100")
	wantRowCount(t, found, 120)
	found.Has(t, args{"filed": "2021-06-04", "form": "8-K", "url": "https://www.sec.gov/Archives/edgar/data/1844419/000110465921077166/tm2118859d1_8k.htm"})

	w.Replay(t, "/news/pressreleases.rss", "sec/press_releases.rss")
	w.Run(t, "news.regulator", args{"query": "UYEDA"}).Has(t, args{"published": "2025-01-24T16:00:00Z", "title": "Acting Chairman Mark T. Uyeda Names Acting Senior Staff"})
}

func TestSECConceptsAndFrames(t *testing.T) {
	w := edgar(t)
	w.Replay(t, "/companyconcept/CIK0000320193/dei/EntityCommonStockSharesOutstanding.json", "sec/companyconcept.json")
	input := args{"company": "AAPL", "concept": "EntityCommonStockSharesOutstanding"}
	w.Run(t, "sec.concept_history", input).Has(t, args{"period": "2009-06-27", "value": 895816758, "unit": "shares", "filed": "2009-07-22"})

	w.Replay(t, "/frames/us-gaap/AccountsPayableCurrent/USD/CY2019Q1I.json", "sec/frames.json.gz")
	frame := w.Run(t, "sec.frames", args{"concept": "AccountsPayableCurrent", "period": "CY2019Q1I"})
	wantRowCount(t, frame, 3390)
	frame.Has(t, args{"cik": "0000001750", "period": "2019-02-28", "value": 218600000})

	w.Answer("/us-gaap/Assets.json", 200, `{"units": {"USD": [{"end": "2020-12-31", "val": 2, "accn": "b", "filed": "2022-02-01"},
		{"end": "2020-12-31", "val": 1, "accn": "a", "filed": "2021-02-01"}]}}`)
	input["concept"] = "Assets"
	w.Run(t, "sec.concept_history", input).Has(t, args{"value": 2})
	w.Client.Call(t, "session_context", args{"as_of": "2021-06-30"})
	w.Run(t, "sec.concept_history", input).Has(t, args{"value": 1})
}

func TestCompanyStatements(t *testing.T) {
	w := edgar(t)
	w.Replay(t, "/companyfacts/CIK0000320193.json", "sec/companyfacts_AAPL.json.gz")
	w.Replay(t, "/companyfacts/CIK0001045810.json", "sec/companyfacts_NVDA.json.gz")
	years := w.Run(t, "company.statements", args{"company": "AAPL", "periods": 30})
	years.Has(t, args{"period": "2024-09-28", "symbol": "AAPL", "line": "revenue", "value": 391035e6, "unit": "USD", "form": "10-K"})
	years.Has(t, args{"period": "2024-09-28", "line": "total_assets", "value": 364980e6})
	years.Has(t, args{"period": "2024-09-28", "line": "eps_diluted", "value": 6.08, "unit": "USD/shares"})
	years.Has(t, args{"period": "2009-09-26", "line": "net_income", "value": 8235e6})

	quarters := w.Run(t, "company.statements", args{"company": "AAPL", "frequency": "quarterly", "periods": 12})
	quarters.Has(t, args{"period": "2024-09-28", "start": "2024-06-30", "line": "revenue", "value": 94930e6, "derived": "yes"})
	quarters.Has(t, args{"period": "2024-06-29", "line": "revenue", "value": 85777e6, "derived": "no"})
	quarters.Has(t, args{"period": "2024-06-29", "line": "operating_cash_flow", "value": 28858e6, "derived": "yes"})
	w.Run(t, "company.statements", args{"company": "NVDA", "statement": "cash_flow"}).Has(t, args{"period": "2025-01-26", "line": "capex", "value": 3236e6})

	// Apple restated 2009 in January 2010.
	w.Client.Call(t, "session_context", args{"as_of": "2009-12-31"})
	w.Run(t, "company.statements", args{"company": "AAPL"}).Has(t, args{"period": "2009-09-26", "line": "net_income", "value": 5704e6, "filed": "2009-10-27"})
}

func TestSECOwnershipForms(t *testing.T) {
	w := edgar(t)
	filing := func(form, recording string) edgarFiling {
		return edgarFiling{form: form, filed: "2025-05-06", body: skilltest.Recording(t, "sec/"+recording)}
	}
	fileWithEdgar(t, w, 1640147, filing("4", "form4_snow.xml"), filing("4", "form4_10b5-1.xml"))
	trades := w.Run(t, "sec.insider_trades", args{"company": "SNOW"})
	wantRowCount(t, trades, 7)
	trades.Has(t, args{
		"date": "2022-12-13", "insider": "Scarpelli Michael", "title": "Chief Financial Officer", "code": "S", "direction": "disposed",
		"shares": 73170, "price": 150.841, "value": 11037035.97, "shares_after": 227927, "planned": "no",
	})
	w.Run(t, "sec.insider_trades", args{"company": "SNOW", "role": "owner"}).Has(t, args{"symbol": "BROS", "shares": 177098, "ownership": "indirect", "planned": "yes"})

	// Before 2023 only a footnote told of a plan.
	footnoted := filing("4", "form4_submission.txt")
	_, footnoted.body, _ = strings.Cut(footnoted.body, "<XML>\n")
	fileWithEdgar(t, w, 320193, filing("144", "form144.xml"), footnoted)
	w.Run(t, "sec.insider_trades", args{"company": "AAPL"}).Has(t, args{"symbol": "AAPL", "code": "S", "planned": "yes"})
	w.Run(t, "sec.planned_sales", args{"company": "AAPL"}).Has(t, args{
		"seller": "Luca Maestri", "shares": 69996, "value": 11588537.76, "sale_date": "2023-04-13", "plan_adopted": "2022-11-15",
	})

	fileWithEdgar(t, w, 1236275, filing("SCHEDULE 13D", "schedule13d.xml"), filing("SCHEDULE 13G/A", "schedule13g.xml"))
	w.Run(t, "sec.large_stakes", args{"company": "QXO"}).Has(t, args{"symbol": "QXO", "date": "2025-04-29", "owner": "Jared Kushner", "shares": 32671542, "stake": 0.063})
	w.Run(t, "sec.large_stakes", args{"company": "QXO", "role": "owner"}).Has(t, args{"symbol": nil, "owner": "Citadel Advisors LLC", "shares": 1624818, "stake": 0.099})

	fileWithEdgar(t, w, 1544190, filing("D/A", "formd.xml"))
	w.Run(t, "sec.private_offerings", args{"company": "1544190"}).Has(t, args{
		"first_sale": "2017-03-16", "offered": 8000000, "sold": 5725051, "investors": 13, "amends": "0001544190-19-000002",
	})
}

func TestSECFundHoldings(t *testing.T) {
	w := edgar(t)
	fileWithEdgar(t, w, 311101, edgarFiling{"NPORT-P", "2023-02-20", "2022-12-31", skilltest.Recording(t, "sec/nport.xml")})
	w.Answer("/search-index", 200, `{"hits": {"total": {"value": 1}, "hits": [{"_id": "0-0-0:primary_doc.xml",
			"_source": {"ciks": ["0000311101"], "display_names": [], "form": "NPORT-P", "file_date": "2023-02-20", "adsh": "0-0-0"}}]}}`)
	for _, fund := range []string{"KYSMX", "311101"} {
		w.Run(t, "sec.fund_holdings", args{"fund": fund}).Has(t, args{
			"period": "2022-12-31", "cusip": "49151FGH7", "quantity": 755000, "value": 794207.15, "weight": 0.019206978745, "coupon": 0.05,
		})
	}
	w.Expect(t, "/search-index", "q", `"S000012000"`, "forms", "NPORT-P", "ciks", "0000311101")
	w.Fails(t, "sec.fund_holdings", args{"fund": "OTHRX"}, "provider_reply_unreadable", "another fund")
}

func TestSECInstitutionalHoldingsAreInDollars(t *testing.T) {
	w := edgar(t)
	fileWithEdgar(t, w, 7,
		edgarFiling{"13F-HR", "2023-03-23", "2021-12-31", skilltest.Recording(t, "sec/13f_submission.txt")},
		edgarFiling{"13F-HR", "2023-02-28", "2022-12-31", skilltest.Recording(t, "sec/13f_submission_thousands.txt")})
	w.Run(t, "sec.institutional_holdings", args{"company": "7"}).Has(t, args{
		"period": "2022-12-31", "filed": "2023-02-28", "issuer": "3M Company", "class": "COM", "cusip": "88579Y101", "put_call": nil, "shares": 2397, "value": 287000,
	})
	w.Run(t, "sec.institutional_holdings", args{"company": "7", "period": "2021-11-01"}).Has(t, args{"cusip": "78462F103", "shares": 9866, "value": 4245201})
}

// form13F writes a filing with a line of 100 shares, worth 5000, for each CUSIP.
func form13F(amendment string, cusips ...string) string {
	var table strings.Builder
	for _, cusip := range cusips {
		fmt.Fprintf(&table, `<infoTable><nameOfIssuer>Issuer</nameOfIssuer><cusip>%s</cusip><value>5000</value>
			<shrsOrPrnAmt><sshPrnamt>100</sshPrnamt><sshPrnamtType>SH</sshPrnamtType></shrsOrPrnAmt></infoTable>`, cusip)
	}
	return fmt.Sprintf(`<SEC-DOCUMENT><XML><edgarSubmission><formData><coverPage><amendmentInfo><amendmentType>%s</amendmentType></amendmentInfo>
		</coverPage></formData></edgarSubmission></XML><XML><informationTable>%s</informationTable></XML>`, amendment, &table)
}

func TestSECInstitutionalHoldingsApplyAmendments(t *testing.T) {
	w := edgar(t)
	fileWithEdgar(t, w, 7,
		edgarFiling{"13F-HR/A", "2024-08-01", "2024-03-31", form13F("NEW HOLDINGS", "C")},
		edgarFiling{"13F-HR/A", "2024-06-01", "2024-03-31", form13F("RESTATEMENT", "B", "B")},
		edgarFiling{"13F-HR", "2024-05-01", "2024-03-31", form13F("", "A")},
		edgarFiling{"13F-HR", "2020-05-01", "2020-03-31", form13F("", "A")})
	amended := w.Run(t, "sec.institutional_holdings", args{"company": "7"})
	wantRowCount(t, amended, 2)
	amended.Has(t, args{"cusip": "B", "shares": 200, "value": 10000, "weight": 2.0 / 3})
	amended.Has(t, args{"cusip": "C", "filed": "2024-08-01"})

	w.Fails(t, "sec.institutional_holdings", args{"company": "7", "period": "2020-03-31"}, "invalid_input", "values_in")
	w.Run(t, "sec.institutional_holdings", args{"company": "7", "period": "2020-03-31", "values_in": "thousands"}).Has(t, args{"value": 5e6})

	w.Client.Call(t, "session_context", args{"as_of": "2024-05-15"})
	w.Run(t, "sec.institutional_holdings", args{"company": "7"}).Has(t, args{"cusip": "A", "weight": 1})
}

func TestSECInstitutionalHoldingsJudgeTheUnitByDistinctSecurities(t *testing.T) {
	var many []string
	for i := range 20 {
		many = append(many, fmt.Sprint("C", i))
	}
	cheap := func(value string, cusips ...string) string {
		return strings.ReplaceAll(form13F("", cusips...), "5000", value)
	}
	w := edgar(t)
	fileWithEdgar(t, w, 7,
		edgarFiling{"13F-HR", "2024-05-01", "2024-03-31", cheap("50", "A", "A", "A", "A", "A")},
		edgarFiling{"13F-HR", "2020-05-01", "2020-03-31", cheap("300", many...)})
	// One share at 50 cents in five accounts is no evidence of thousands.
	w.Fails(t, "sec.institutional_holdings", args{"company": "7"}, "invalid_input", "values_in")
	// Twenty shares cost $3, and not $3,000.
	w.Run(t, "sec.institutional_holdings", args{"company": "7", "period": "2020-03-31"}).Has(t, args{"cusip": "C0", "value": 300})
}
