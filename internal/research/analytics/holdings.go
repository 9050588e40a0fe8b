package analytics

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"assay/internal/platform/dataset"
	"assay/internal/platform/run"
	"assay/internal/research/skill"
)

const holdingsManifest = `
id: sec.holdings_changes
summary: What a fund manager bought and sold between two 13F filings, with new, closed, increased and reduced positions.
description: >-
  Run sec.institutional_holdings for two quarters of one manager, and pass both dataset_ids. Positions are matched by CUSIP,
  with puts and calls apart, largest trade first. Filings are not adjusted, so a new CUSIP shows as a sale and a purchase.
asset_classes: [equity, fund]
intents: [ownership, filings]
keywords: [13F, changes, bought, sold, added, trimmed, exited, dumped, new position, new stake, increased, reduced, quarter over quarter, hedge fund moves,
  whale, guru, superinvestor, smart money, Buffett, Berkshire, portfolio turnover, difference]
questions:
  - What did Buffett buy last quarter?
  - Which stocks did this hedge fund sell out of?
  - Has the manager added to or cut the biggest holding?
  - What is new in the latest 13F compared with the one before?
  - How did the fund's portfolio change?
  - Where is this investor putting fresh money?
latency: milliseconds
columns:
  - {name: cusip}
  - {name: issuer}
  - {name: class}
  - {name: put_call}
  - {name: change, doc: "new, closed, increased, reduced or unchanged; or unclear, with no change or traded value, where a split may explain it."}
  - {name: shares_before, type: number, unit: shares}
  - {name: shares, type: number, unit: shares}
  - {name: shares_change, type: number, unit: fraction, doc: Null for a new position.}
  - {name: value_before, type: number, unit: USD}
  - {name: value, type: number, unit: USD}
  - {name: traded_value, type: number, unit: USD, doc: The change in shares at the latest quarter-end price reported.}
  - {name: weight, type: number, unit: fraction, doc: Of the later filing's value.}
example: {dataset_id: ds_skill_r_later, previous_dataset_id: ds_skill_r_earlier}
`

type holdingsInput struct {
	DatasetID         string `json:"dataset_id" required:"true" max:"300" doc:"From sec.institutional_holdings."`
	PreviousDatasetID string `json:"previous_dataset_id,omitempty" max:"300" doc:"The other quarter's, unless the first holds both."`
}

type security struct{ cusip, putCall string }

type position struct {
	issuer, class string
	shares, value float64
}

// filing is a manager's positions at the end of a period.
type filing struct {
	filed, manager string
	positions      map[security]position
	total          float64
}

// readFilings adds a dataset's filings by period. A filing has a row for each sub-manager of a position.
func readFilings(t table, filings map[string]*filing) error {
	if err := t.require(map[dataset.Type][]string{dataset.Date: {"period"}, dataset.Text: {"cusip", "issuer"}, dataset.Number: {"shares", "value"}}); err != nil {
		return err
	}
	earlier := maps.Clone(filings)
	for row := range t.Rows {
		text := func(name string) string { return t.text(row, t.Index(name)) }
		period, shares, value := text("period"), t.number(row, t.Index("shares")), t.number(row, t.Index("value"))
		if filings[period] == nil {
			filings[period] = &filing{filed: text("filed"), manager: text("cik"), positions: map[security]position{}}
		}
		f, held := filings[period], security{strings.ToUpper(text("cusip")), strings.ToLower(text("put_call"))}
		switch {
		case period == "" || held.cusip == "" || math.IsNaN(shares+value):
			return invalid("dataset_id", "Row %d lacks its period, cusip, shares or value.", row+1)
		case earlier[period] != nil || f.filed != text("filed"):
			return invalid("dataset_id", "There are two filings for %s; give one for each of two periods.", period)
		}
		p := f.positions[held]
		f.positions[held], f.total = position{text("issuer"), text("class"), p.shares + shares, p.value + value}, f.total+value
	}
	return checkSize(t.Rows, 12)
}

func (s *service) holdingsChanges(ctx context.Context, job *run.Job, in holdingsInput) (*skill.Output, error) {
	filings := map[string]*filing{}
	for _, id := range slices.Compact([]string{in.DatasetID, cmp.Or(in.PreviousDatasetID, in.DatasetID)}) {
		t, err := s.open(ctx, job, id)
		if err == nil {
			err = readFilings(t, filings)
		}
		if err != nil {
			return nil, err
		}
	}
	ends := slices.Sorted(maps.Keys(filings))
	if len(ends) < 2 {
		return nil, invalid("previous_dataset_id", "There is only the filing for %s; run sec.institutional_holdings for another quarter, and pass that too.", ends[0])
	}
	ends = ends[len(ends)-2:]
	before, after := filings[ends[0]], filings[ends[1]]
	if before.manager != after.manager {
		return nil, invalid("previous_dataset_id", "The filings are of two managers, with the CIKs %s and %s; give two of one.", before.manager, after.manager)
	}
	latest := maps.Clone(before.positions)
	maps.Copy(latest, after.positions)
	traded := func(held security) float64 {
		p := latest[held]
		if mayHaveSplit(before.positions[held], after.positions[held]) {
			return math.NaN()
		} else if p.shares == 0 {
			p = before.positions[held]
		}
		return (after.positions[held].shares - before.positions[held].shares) * p.value / max(p.shares, 1)
	}
	out := &skill.Output{Meta: map[string]any{"period_before": ends[0], "period": ends[1], "value_before": before.total, "value": after.total}}
	for _, held := range slices.SortedFunc(maps.Keys(latest), func(a, b security) int {
		return cmp.Or(cmp.Compare(math.Abs(traded(b)), math.Abs(traded(a))), cmp.Compare(a.cusip, b.cusip), cmp.Compare(a.putCall, b.putCall))
	}) {
		was, is, p := before.positions[held], after.positions[held], latest[held]
		change, growth := changeOf(was.shares, is.shares), is.shares/was.shares-1
		if mayHaveSplit(was, is) {
			change, growth = "unclear", math.NaN()
			note(out, "%s may have split: its shares and their price moved by a multiple, in opposite ways. Check its corporate actions.", p.issuer)
		}
		out.Rows = append(out.Rows, row(held.cusip, p.issuer, p.class, held.putCall, change,
			was.shares, is.shares, growth, was.value, is.value, traded(held), is.value/after.total))
	}
	return out, nil
}

// mayHaveSplit reports whether a position's shares about doubled or more while their price fell by over a third, or the reverse.
func mayHaveSplit(was, is position) bool {
	shares, price := is.shares/was.shares, is.value/is.shares/(was.value/was.shares)
	return shares >= 1.9 && price <= 0.65 || shares <= 1/1.9 && price >= 1/0.65
}

func changeOf(before, after float64) string {
	switch {
	case before == after:
		return "unchanged"
	case before == 0:
		return "new"
	case after == 0:
		return "closed"
	case after > before:
		return "increased"
	}
	return "reduced"
}
