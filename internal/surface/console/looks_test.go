package console_test

import (
	"flag"
	"maps"
	"regexp"
	"slices"
	"testing"

	"assay/internal/apptest"
	"assay/internal/apptest/browser"
	"assay/internal/testenv"
)

var only = flag.String("pages", "", "inspect only the pages whose names match this `pattern`")

// Each page is seen wide in the light theme, and on a phone in the dark one.
func TestEveryPageIsAccessibleAndFitsItsWindow(t *testing.T) {
	t.Parallel()
	for state, prepare := range map[string]func(t *testing.T) *fund{
		"empty":  func(t *testing.T) *fund { return bare(t, apptest.New(t), "") },
		"live":   func(t *testing.T) *fund { f, _ := atBroker(t); return f },
		"remote": func(t *testing.T) *fund { return hosting(t, "") },
		"full": func(t *testing.T) *fund {
			f := stocked(t, apptest.New(t), "")
			f.filePDF(t)
			return f
		},
	} {
		t.Run(state, func(t *testing.T) {
			t.Parallel()
			testenv.Program(t, "chromium")
			f := prepare(t)
			b := browser.Start(t, f.URL)
			b.SetCookies(f.URL, f.admin.Cookies)
			for _, name := range slices.Sorted(maps.Keys(f.pages)) {
				if !regexp.MustCompile(*only).MatchString(state + "-" + name) {
					continue
				}
				b.Look(1360, 860, "light")
				b.Open(f.URL + f.pages[name])
				b.Until(`[...document.querySelectorAll("[data-chart]")].every(chart => chart.querySelector("canvas"))`)
				b.Inspect(state + "-" + name + "-wide")
				b.Look(390, 800, "dark")
				b.Until(`[...document.querySelectorAll("[data-chart]")].every(chart => chart.querySelector("canvas").clientWidth <= chart.clientWidth)`)
				b.Inspect(state + "-" + name + "-narrow")
			}
		})
	}
}
