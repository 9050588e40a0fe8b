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
