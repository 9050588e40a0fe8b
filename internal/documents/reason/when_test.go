package reason_test

import (
	"testing"

	"assay/internal/documents/reason"
	"assay/internal/platform/fault"
)

var periods = map[string]string{
	"FY2023": "FY2023", "fy23": "FY2023", "fiscal year 2023": "FY2023", "2023": "FY2023", "Q1 2024": "Q1 2024", "Q2 of FY2024": "Q2 2024", "H1 2024": "H1 2024",
	"the first quarter of fiscal 2024": "Q1 2024", "2023-12-31": "2023-12-31", "Dec 31, 2023": "2023-12-31", "2023-01-01/2023-03-31": "2023-01-01/2023-03-31",
	"three months ended March 31, 2024": "3 months ended 2024-03-31", "calendar 2023": "calendar 2023", "latest": "latest",
	"2022 and 2023": "", "Q1": "", "03/04/2023": "", "next 2023": "",
}

func TestParseWhen(t *testing.T) {
	for text, want := range periods {
		if w, err := reason.ParseWhen(text); w.String() != want || (err != nil) != (want == "") {
			t.Errorf("%s is %s, %v; want %q", text, w, err, want)
		}
	}
}

func FuzzParseWhen(f *testing.F) {
	for text := range periods {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		w, err := reason.ParseWhen(text)
		if err != nil && fault.Code(err) != "invalid_period" || w.Back(1).Given() != w.Given() {
			t.Errorf("%q is %+v, %v", text, w, err)
		}
	})
}
