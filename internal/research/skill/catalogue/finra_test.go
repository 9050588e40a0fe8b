package catalogue_test

import (
	"strings"
	"testing"

	"assay/internal/research/skill/skilltest"
)

func TestShortInterest(t *testing.T) {
	const path = "/name/consolidatedShortInterest"
	w := skilltest.New(t)
	w.Replay(t, path, "finra/short_interest.json")
	w.Run(t, "short.interest", args{"symbol": "nvda"}).Has(t, args{"date": "2026-07-31", "symbol": "NVDA", "short_interest": 324052767, "days_to_cover": 2.47})
	request := w.Expect(t, path)
	wantBodyParts(t, request, `"fieldValue":"NVDA"`)
	if accept := request.Header.Get("Accept"); accept != "application/json" {
		t.Errorf("Accept = %q", accept)
	}
	w.Run(t, "short.interest", args{"symbol": "AAALF"}).Has(t, args{"short_interest": 1000, "days_to_cover": nil})

	w.Answer(path, 204, "")
	w.Fails(t, "short.interest", args{"symbol": "NOPE"}, "not_found", "FINRA")

	// It had settled by then, but was not yet published.
	w.Client.Call(t, "session_context", args{"as_of": "2026-08-05"})
	w.Fails(t, "short.interest", args{"symbol": "NVDA"}, "not_found", "known by")
}

func TestShortVolume(t *testing.T) {
	w := skilltest.New(t)
	w.Answer(".txt", 403, "<Error><Code>AccessDenied</Code></Error>")
	w.Replay(t, "/regsho/daily/CNMSshvol20260730.txt", "finra/short_volume.txt")
	week := w.Run(t, "short.volume", args{"symbols": []string{"BRK-B", "AAPL"}, "end": "2026-07-31"})
	wantRowCount(t, week, 2)
	week.Has(t, args{"date": "2026-07-30", "symbol": "BRK-B", "short_volume": 691476.764953, "short_fraction": 691476.764953 / 1280099.715143})
	if sent := len(w.Sent(".txt")); sent != 6 {
		t.Errorf("%d files were asked for, want those of 6 weekdays", sent)
	}

	cut, _, _ := strings.Cut(skilltest.Recording(t, "finra/short_volume.txt"), "MSFT")
	w.Answer("20260701.txt", 200, cut)
	w.Fails(t, "short.volume", args{"symbols": []string{"AAPL"}, "end": "2026-07-01"}, "provider_reply_unreadable", "cut short")
}

func TestMarketDarkPool(t *testing.T) {
	w := skilltest.New(t)
	w.Replay(t, "/name/weeklyDownloadDetails", "finra/ats_weeks.json")
	w.Replay(t, "/name/weeklySummary", "finra/ats_weekly.json")
	w.Client.Call(t, "session_context", args{"as_of": "2022-01-10"})
	one := w.Run(t, "market.dark_pool", args{"symbol": "SEB", "tier": "T1", "weeks": 1})
	wantBodyParts(t, w.Expect(t, "/weeklySummary"), `"2021-12-20"`, `"ATS_W_SMBL"`, `"T1"`, `"SEB"`)
	wantRowCount(t, one, 1)
	one.Has(t, args{"week": "2021-12-20", "symbol": "SEB", "shares": 112, "trades": 108, "updated": "2022-01-10"})
	w.Run(t, "market.dark_pool", args{"weeks": 1}).Has(t, args{"symbol": "PSCH", "tier": "T2", "week": "2021-12-06"})
}
