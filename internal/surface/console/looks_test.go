package console_test

import (
	"flag"
	"maps"
	"regexp"
	"slices"
	"testing"

	"assay/internal/apptest"
	"assay/internal/apptest/browser"
)

var only = flag.String("pages", "", "inspect only the pages whose names match this `pattern`")

// Each page is seen wide in the light theme, and on a phone in the dark one.
func TestEveryPageIsAccessibleAndFitsItsWindow(t *testing.T) {
	for state, prepare := range map[string]func(*testing.T, *apptest.App, string) *fund{"empty": bare, "full": stocked} {
		t.Run(state, func(t *testing.T) {
			t.Parallel()
			app := apptest.New(t)
			b := browser.Start(t, app.URL)
			f := prepare(t, app, "")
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
				b.Open(f.URL + f.pages[name])
				b.Inspect(state + "-" + name + "-narrow")
			}
		})
	}
}
