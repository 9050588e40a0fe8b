package search

import (
	"assay/internal/extract"
	"assay/internal/platform/lazy"
)

// sense is a topic as people ask about it, the words in which filings write of it, and the statements that bear on it.
type sense struct {
	asked      lazy.Pattern
	written    string
	statements []extract.Statement
}

func topic(asked, written string, statements ...extract.Statement) sense {
	return sense{lazy.Regexp(`(?i)\b(?:` + asked + `)`), written, statements}
}

var thesaurus = []sense{
	topic(`legal|lawsuit|litigat|sued|court case`, "legal proceedings litigation lawsuits claims court filed"),
	topic(`geograph|regions?\b|countries|where does`, "geographic regions countries united states international europe asia america operations"),
	topic(`acqui|takeover|bought|m&a`, "acquisitions acquired completed purchase consideration business combination"),
	topic(`divest|spin.?off|spinning|sold off|dispos`, "divestitures sale discontinued operations separation spin"),
	topic(`what industry|which industry|line of business|what does \w+ do\b|business model`, "business overview leader global founded incorporated item"),
	topic(`products? (?:and|or) services?|what does \w+ sell`, "business overview products services offer item"),
	topic(`(?:primary|main|major|key|largest|biggest) (?:customers|clients)|customer concentration`, "customers accounted portion revenues significant derive"),
	topic(`cyclic|seasonal`, "cyclical seasonal seasonality fluctuations"),
	topic(`retain|retention|churn|loyal`, "retention"),
	topic(`wages?\b|salar|staff cost|labou?r`, "payroll wages compensation benefits"),
	topic(`employees|headcount|workforce|staff\b`, "employees human capital employed"),
	topic(`registered|listed on|trade on|traded on`, "registered pursuant section exchange title class symbol"),
	topic(`dividend`, "dividends declared paid per share"),
	topic(`buy ?backs?|repurchas`, "repurchased repurchase program shares"),
	topic(`top.?line|sales\b|revenues?\b`, "revenue sales"),
	topic(`drove|driver|driven|why\b|reasons?\b`, "primarily due driven increased decreased compared"),
	topic(`forecast|guidance|outlook|expect|plans? to`, "expect outlook guidance plan anticipate"),
	topic(`layoffs?|job cuts|restructur`, "restructuring severance charges"),
	topic(`(?:product|service) categor|segments?\b|divisions?\b`, "segment revenue category"),
	topic(`number of (?:\w+ ){0,3}(?:stores|locations|branches)|store count`, "stores opened closed total"),
	topic(`ceo\b|chief executive`, "chief executive officer appointed"),
	topic(`credit (?:line|facilit)|revolv|borrowing capacity`, "revolving credit facility agreement"),
	topic(`hedg|derivativ|swap`, "derivative instruments notional hedges"),
	topic(`pension|retire`, "pension postretirement benefit plans"),
	topic(`auditor|audit firm`, "independent registered public accounting firm"),
	topic(`capital.?intensi`, "property plant equipment capital expenditures", extract.Income, extract.Balance, extract.CashFlow),
	topic(`high.?growth|growth company|growing`, "revenue sales", extract.Income),
	topic(`profitab`, "income", extract.Income),
	topic(`liquidity (?:profile|position)|largest (?:asset|liabilit)|(?:in|de)creased (?:its|their) debt|leverage\b|solven`, "assets liabilities debt", extract.Balance),
	topic(`investing,? and financing|cash ?flow conversion|cash burn`, "cash operating investing financing activities", extract.CashFlow),
}
