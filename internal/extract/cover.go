package extract

import (
	"cmp"
	"slices"
	"strings"

	"assay/internal/extract/period"
	"assay/internal/platform/lazy"
)

// coverLines is how many passages at the start of a document can be its cover.
const coverLines = 120

var (
	formPattern    = lazy.Regexp(`(?i)^(?:.{0,120}commission.{0,40}\s)?form\s+(10-?[KQ]T?|20-F|40-F|[68]-K|S-[14]|F-1)(/A)?\b`)
	reportPattern  = lazy.Regexp(`(?i)for the (?:fiscal |quarterly |financial )?(?:year|period|quarter) ended:?`)
	companyPattern = lazy.Regexp(`^((?:[A-Z0-9][\w&.'’-]*,? (?:(?:&|and|of|de) )?){1,6}?(?i:incorporated|inc\b\.?|corporation|corp\b\.?|company|co\.|limited|ltd\b\.?|plc|llc|l\.p\.|n\.v\.|s\.a\.|ag|se|gmbh))(?:$|[\s,:(—–-])`)
	listingPattern = lazy.Regexp(`((?:[A-Z0-9][\w&.'’-]*,? (?:& )?){0,6})\((?i:nasdaq|nyse|lse|tsx|asx|nse|amex|otc)[\w ]{0,20}: ?([A-Z][A-Z.]{0,6})\)`)
	tickerPattern  = lazy.Regexp(`(?i:common|ordinary|capital stock|depositary).*?\s(?:\| )?[“"]?([A-Z]{1,5}(?:\.[A-Z])?)[”"]?\s(?:[^|]{0,60}\| )?(?:The |THE )?(?i:new york|nasdaq|nyse|cboe)`)
	symbolPattern  = lazy.Regexp(`(?i:(?:under the|ticker|trading|stock) (?:ticker |trading )?symbol(?: is)?):? [“"]?([A-Z]{1,5}(?:\.[A-Z])?)\b`)
	cikPattern     = lazy.Regexp(`(?i)(?:\bCIK|central index key)\W{0,5}(\d{1,10})\b`)
	releasePattern = lazy.Regexp(`(?i)business wire|prnewswire|globe newswire|today (?:announced|reported)|(?:announced|reported) today|for immediate release`)
	// detailNames are the labels under which a rendered report lists its cover, by the element's name.
	detailNames = map[string]string{
		"Entity Registrant Name": "EntityRegistrantName", "Trading Symbol": "TradingSymbol", "Entity Central Index Key": "EntityCentralIndexKey",
		"Document Type": "DocumentType", "Document Period End Date": "DocumentPeriodEndDate", "Document Fiscal Year Focus": "DocumentFiscalYearFocus",
	}
)

// readCover works out who a document is about, its fiscal calendar, and when it was signed.
func (in *inference) readCover() {
	var lines []string
	for _, page := range in.doc.Pages {
		for _, p := range page.Passages {
			lines = append(lines, p.Text)
		}
	}
	first := lines[:min(len(lines), coverLines)]
	details := in.laid.Details
	if details == nil {
		details = map[string]string{}
	}
	for _, line := range first {
		if name, value, ok := strings.Cut(line, " | "); ok && detailNames[name] != "" && details[detailNames[name]] == "" {
			details[detailNames[name]], _, _ = strings.Cut(value, " | ")
		}
	}
	c := &in.doc.Cover
	c.Form = cmp.Or(details["DocumentType"], strings.ToUpper(firstMatch(formPattern, first[:min(len(first), 30)], 1)))
	c.Entity = cmp.Or(details["EntityRegistrantName"], entityOf(first))
	c.Ticker = cmp.Or(details["TradingSymbol"], firstMatch(listingPattern, holding(first, exchanges...), 2), tickerOf(lines))
	c.CIK = strings.TrimLeft(cmp.Or(details["EntityCentralIndexKey"], firstMatch(cikPattern, holding(first, "CIK", "ndex Key", "ndex key", "INDEX KEY"), 1)), "0")
	in.annual = strings.HasPrefix(c.Form, "10-K") || strings.HasSuffix(c.Form, "0-F")
	in.interim = strings.HasPrefix(c.Form, "10-Q")
	in.settleCalendar(first, details)
	c.FiledOn = in.iso(in.signedOn(lines))
}

// holding returns the lines that hold any of some texts, which is far quicker to tell than whether they match a pattern.
func holding(lines []string, texts ...string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(line, text) })
	})
}

func firstMatch(pattern lazy.Pattern, lines []string, group int) string {
	for _, line := range lines {
		if found := pattern().FindStringSubmatch(line[:min(len(line), 400)]); found != nil {
			return strings.TrimSpace(found[group])
		}
	}
	return ""
}

var exchanges = []string{"(N", "(LSE", "(TSX", "(ASX", "(AMEX", "(OTC"}

var commonNames = lazy.Words("the our this a total parent holding company corporation about")

// entityOf returns the name above "exact name of registrant", before a listing, or at the start of one of the first lines.
func entityOf(lines []string) string {
	for i, line := range lines {
		if at := strings.Index(strings.ToLower(line), "(exact name of"); at > 0 && at < 100 {
			return strings.Trim(line[:at], " |_")
		} else if at == 0 && i > 0 && len(lines[i-1]) < 100 && !strings.Contains(strings.ToLower(lines[i-1]), "file n") {
			return strings.Trim(lines[i-1], " |_")
		}
	}
	if name := strings.TrimRight(firstMatch(listingPattern, holding(lines, exchanges...), 1), ","); name != "" {
		return name
	}
	for i, line := range lines[:min(len(lines), 40)] {
		first, rest, _ := strings.Cut(line, " | ")
		name := firstMatch(companyPattern, []string{first}, 1)
		// Further down, and in a row, only a line that is the name alone counts.
		if name != "" && !only(wordsOf(name), commonNames) && !strings.ContainsAny(rest, "0123456789") && (name == first || (i < 8 && rest == "")) {
			return name
		}
	}
	return ""
}

func tickerOf(lines []string) string {
	for i, line := range lines {
		if i < coverLines && (strings.Contains(line, "ymbol") || strings.Contains(line, "YMBOL")) {
			if found := firstMatch(tickerPattern, lines[i:min(len(lines), i+8)], 1); found != "" {
				return found
			}
		}
		if at := strings.Index(line, " symbol"); at >= 0 {
			if found := symbolPattern().FindStringSubmatch(line[max(0, at-30):]); found != nil {
				return found[1]
			}
		}
	}
	return ""
}

// signedOn returns the latest date beside a signature, or that of a release's dateline.
func (in *inference) signedOn(lines []string) (latest period.Day) {
	consider := func(line string) {
		for _, part := range period.Scan(line) {
			if day := part.Day(); day > in.periodEnd && (in.periodEnd == 0 || day < in.periodEnd+2*365) && part.Numeric != '?' {
				latest = max(latest, day)
			}
		}
	}
	for i, line := range lines {
		if strings.Contains(line, "/s/") || strings.Contains(line, "/S/") || strings.Contains(line, "duly caused this") {
			for _, near := range lines[max(0, i-3):min(len(lines), i+6)] {
				if len(near) < maxTitleBytes || strings.Contains(near, "/s/") || strings.Contains(near, "duly") {
					consider(near)
				}
			}
		}
	}
	for i := 0; i < min(len(lines), 30) && latest == 0; i++ {
		if at := releasePattern().FindStringIndex(lines[i]); at != nil {
			consider(lines[i][:min(len(lines[i]), at[1]+30)])
		} else if p := in.phrase(lines[i][:min(len(lines[i]), maxTitleBytes)]); releaseTerms.of(p.words) != 0 && !p.when.HasLength() && len(lines[i]) < 60 {
			consider(lines[i])
		}
	}
	return latest
}

var releaseTerms = newLexicon(map[traits]string{1: "^filed, ^filing date, ^date filed, ^published, ^released, ^release date, ^dated, ^signed"})
