package extract_test

import "testing"

func TestAColumnOfWordsThatSplitsAFigureQualifiesIt(t *testing.T) {
	for text, want := range map[string]string{
		"company,year,country,revenue\nAcme,2023,France,5\nAcme,2023,Spain,6\nAcme,2023,Total,11\n": `
			Acme: revenue [France] = 5 @ FY2023
			Acme: revenue [Spain] = 6 @ FY2023
			Acme: revenue = 11 @ FY2023`,
		"company,sector,metric,channel,FY2023\nAcme,Retail,Revenue,Web,5\nAcme,Retail,Revenue,Shops,6\n": `
			Acme: Revenue [Web] = 5 @ FY2023
			Acme: Revenue [Shops] = 6 @ FY2023`,
		"company,year,country,revenue\nAcme,2023,France,5\nAcme,2022,France,6\nBeta,2023,Spain,7\n": `
			Acme: revenue = 5 @ FY2023
			Acme: revenue = 6 @ FY2022
			Beta: revenue = 7 @ FY2023`,
		"company,year,source,revenue\nAcme,2023,Report,5\nAcme,2023,Release,6\n": "Acme: revenue = 5 @ FY2023\nAcme: revenue = 6 @ FY2023",
		"year,country,revenue\n2023,France,5\n":                                  "revenue [France] = 5 @ FY2023",
		"company,year,business segment,revenue\nAcme,2023,Cloud,5\n":             "Acme: revenue [Cloud] = 5 @ FY2023",
		"metric,market,FY2023\nRevenue,US,5\nRevenue,Ads,6\nRevenue,n/a,7\n":     "Revenue [US] = 5 @ FY2023\nRevenue [Ads] = 6 @ FY2023\nRevenue = 7 @ FY2023",
	} {
		wantFacts(t, read(t, "a.csv", []byte(text)), want)
	}
}
