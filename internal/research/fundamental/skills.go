package fundamental

import (
	"context"
	"math"
	"slices"

	"assay/internal/documents/exact"
	"assay/internal/documents/history"
	"assay/internal/documents/library"
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/run"
	"assay/internal/research/skill"
)

// Connector fetches a company's statements into the workspace's documents, and returns its ticker.
type Connector func(ctx context.Context, job *run.Job, company string) (ticker string, err error)

type skills struct {
	*Service
	connect Connector
}

// Skills returns the skills that work on facts, for skill.Service.Add.
func (s *Service) Skills(connect Connector) []func() *skill.Skill {
	k := skills{s, connect}
	return []func() *skill.Skill{skill.Computed(ratiosManifest, k.ratios), skill.Computed(scoresManifest, k.scores), skill.Computed(dcfManifest, k.dcf)}
}

// subject is the input that names a company.
type subject struct {
	Company string `json:"company" required:"true" max:"300" doc:"A ticker, CIK or name. If no document is about it, its statements are fetched from the SEC and connected."`
}

// books reads one company's figures for a skill. Whatever is not filed is NaN, and the first failure is kept in err.
type books struct {
	ctx   context.Context
	filed *history.Company
	out   *skill.Output
	err   error
	// used holds the ids of the facts read since it was last emptied.
	used []string
	// currency is that of the first amount read.
	currency string
}

func (k skills) books(ctx context.Context, job *run.Job, company string) (*books, error) {
	view, err := k.open(ctx, job.Call)
	if err != nil {
		return nil, err
	}
	b, found := &books{ctx: ctx, out: &skill.Output{Meta: map[string]any{}}}, view.Resolve(company)
	if caller := job.Call.Caller; found == nil && caller.Can(access.Write) && !caller.Frozen && caller.Has(access.WriteDocuments) {
		ticker, err := k.connect(ctx, job, company)
		if err != nil {
			return nil, err
		}
		if view, err = k.library.Open(ctx, job.Call, library.Moment{}); err != nil {
			return nil, err
		}
		found, b.out.Notes = view.Resolve(ticker), []string{"The company's annual statements from the SEC are among the workspace's documents."}
	}
	if len(found) != 1 {
		return nil, fault.Invalid("no_facts", "%s is not one company of the workspace's documents. Give its ticker; ingest its filings, "+
			"or give the dataset of company.statements to doc_connect.", fault.Quote(company)).At("input.company")
	}
	b.filed, b.out.Meta["generation"] = history.Of(view, found[0]), view.Generation
	return b, nil
}

// periods returns the latest periods that have a revenue or a net income, oldest first.
func (b *books) periods(frequency history.Frequency, count int) ([]history.Period, error) {
	for _, line := range []string{"revenue", "net_income"} {
		periods, err := b.filed.Periods(b.ctx, line, frequency)
		if err != nil || len(periods) > 0 {
			periods = periods[:min(len(periods), count)]
			slices.Reverse(periods)
			return periods, err
		}
	}
	return nil, fault.Invalid("no_facts", "The company's documents give no revenue or net income for such a period.").At("input.company")
}

// get returns the first of some attributes that has a figure in a period.
func (b *books) get(p history.Period, attributes ...string) float64 {
	for _, attribute := range attributes {
		figure, err := b.filed.Figure(b.ctx, attribute, p)
		if b.err == nil {
			b.err = err
		}
		if figure == nil {
			continue
		}
		for _, term := range figure.Terms {
			if !slices.Contains(b.used, term.ID()) {
				b.used = append(b.used, term.ID())
			}
		}
		if unit := figure.Unit.String(); exact.IsCurrency(unit) && b.currency == "" {
			b.currency = unit
		} else if exact.IsCurrency(unit) && unit != b.currency && b.err == nil {
			b.err = fault.Invalid("mixed_currencies", "The company's facts are in both %s and %s, and nothing is converted.", b.currency, unit)
		}
		value, _ := figure.Value.Float64()
		return value
	}
	return math.NaN()
}

// debt returns the sum of the borrowings that the balance sheet lists, or NaN if it lists none.
func (b *books) debt(p history.Period) float64 {
	total := math.NaN()
	// Commercial paper is part of short-term borrowings where both are given.
	parts := [][]string{{"long_term_debt_noncurrent"}, {"long_term_debt_current"}, {"short_term_borrowings", "commercial_paper"}}
	if !math.IsNaN(b.get(p, "debt_current")) {
		parts = [][]string{{"long_term_debt_noncurrent"}, {"debt_current"}}
	}
	for _, lines := range parts {
		if amount := b.get(p, lines...); !math.IsNaN(amount) {
			total = orZero(total) + amount
		}
	}
	return total
}

// debtOrNone is debt, or 0 for a balance sheet without borrowings. A company that pays interest has some, on a line that the vocabulary does not know.
func (b *books) debtOrNone(p history.Period) float64 {
	debt := b.debt(p)
	if math.IsNaN(debt) && !math.IsNaN(b.get(p, "total_assets")) && orZero(b.get(p, "interest_expense")) <= 0 {
		return 0
	}
	return debt
}

func orZero(value float64) float64 {
	if math.IsNaN(value) {
		return 0
	}
	return value
}

// over returns a ratio, which means nothing over a base that is not positive.
func over(a, base float64) float64 {
	if base <= 0 {
		return math.NaN()
	}
	return a / base
}
