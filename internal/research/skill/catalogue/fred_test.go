package catalogue_test

import (
	"testing"

	"assay/internal/research/skill/skilltest"
)

func TestMacroSeries(t *testing.T) {
	w := skilltest.New(t)
	w.Replay(t, "/fred/series", "fred/series_GDP.json")
	w.Replay(t, "/fred/series/observations", "fred/observations_GDP.json")
	result := w.Run(t, "macro.series", args{"series_id": "gdp", "start": "1940-01-01"})
	w.Expect(t, "/fred/series/observations", "series_id", "GDP", "file_type", "json", "api_key", skilltest.Key, "observation_start", "1940-01-01", "realtime_end", "")
	result.Has(t, args{"date": "1946-01-01", "value": nil})
	result.Has(t, args{"date": "1947-01-01", "value": 243.164})
	if units := result.Text("meta.units"); units != "Billions of Dollars" {
		t.Errorf("units = %q", units)
	}

	w.Client.Call(t, "session_context", args{"as_of": "2020-06-30"})
	w.Run(t, "macro.series", args{"series_id": "GDP"})
	w.Expect(t, "/fred/series/observations", "realtime_start", "2020-06-30", "realtime_end", "2020-06-30")

	w.Answer("/fred/series", 400, skilltest.Recording(t, "fred/error_400_bad_key.xml"))
	w.Fails(t, "macro.series", args{"series_id": "UNRATE"}, "provider_denied", "FRED", "api_key", "ASSAY_PROVIDER_FRED_KEY")
}

func TestMacroSearch(t *testing.T) {
	w := skilltest.New(t)
	w.Replay(t, "/fred/series/search", "fred/search.json.gz")
	result := w.Run(t, "macro.search", args{"query": "monetary service index"})
	w.Expect(t, "/fred/series/search", "search_text", "monetary service index", "file_type", "json", "limit", "25")
	result.Has(t, args{"series_id": "MSIM2", "units": "Billions of Dollars", "start": "1967-01-01", "popularity": 19})
}

func TestMacroVintages(t *testing.T) {
	w := skilltest.New(t)
	w.Replay(t, "/fred/series", "fred/series_GDP.json")
	w.Replay(t, "/observations", "fred/observations_GDP_first_release.json")
	w.Run(t, "macro.vintages", args{"series_id": "GDP"}).Has(t, args{"date": "1991-10-01", "value": 5736.6, "published": "1992-01-29", "superseded": "1992-02-28"})
	w.Expect(t, "/observations", "output_type", "4", "realtime_start", "1776-07-04", "realtime_end", "9999-12-31")

	w.Replay(t, "/observations", "fred/observations_GDP_all_vintages.json.gz")
	w.Client.Call(t, "session_context", args{"as_of": "2020-08-01"})
	known := w.Run(t, "macro.vintages", args{"series_id": "GDP", "release": "all"})
	w.Expect(t, "/observations", "output_type", "1", "realtime_end", "2020-08-01")
	if last := known.Rows[len(known.Rows)-1]; last["value"] != 19408.759 || last["superseded"] != nil {
		t.Errorf("the last row is %v", last)
	}
}
