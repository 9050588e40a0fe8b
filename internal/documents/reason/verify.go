package reason

import (
	"context"
	"fmt"
	"slices"

	"assay/internal/documents/exact"
	"assay/internal/documents/library"
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

type verifyInput struct {
	Claims     []Claim `json:"claims" required:"true" min:"1" max:"200"`
	Entity     string  `json:"entity" max:"300" doc:"Whom they are about, if they do not say."`
	DocumentID string  `json:"document_id" max:"300" doc:"Read only this document."`
	library.Moment
	verb.Page
}

// Verdict is a claim with what the facts say of it.
type Verdict struct {
	Claim
	Verdict string `json:"verdict" enum:"supported,contradicted,unverifiable"`
	Reason  string `json:"reason,omitempty"`
	// Found is the documents' own figure.
	Found        *string         `json:"found,omitempty"`
	SourcesAgree *bool           `json:"sources_agree" doc:"False after a restatement or in a conflict, and null without facts."`
	FactIDs      []string        `json:"fact_ids"`
	Facts        []library.Shown `json:"facts,omitempty" doc:"Left out where the reply has no room; fact_ids has them all."`
}

type verifyOutput struct {
	Claims []Verdict `json:"claims" doc:"In the order given. Where room is short, facts are left out, and then the words of the claims."`
	// Totals counts all the claims by verdict, on this page or not.
	Totals     map[string]int `json:"totals"`
	NextCursor *string        `json:"next_cursor"`
	Generation string         `json:"generation,omitempty"`
	Notice     string         `json:"notice"`
}

func (s *Service) verifyVerb() verb.Verb {
	return verb.New(advanced("verify", "Check claims", access.Verify,
		"Check claims about figures against the documents, allowing for each claim's own rounding. "+
			"Give each as text, or as a coordinate and a value."), s.verify)
}

func (s *Service) verify(ctx context.Context, call *verb.Call, in verifyInput) (out verifyOutput, err error) {
	offset, err := in.Offset()
	if err != nil {
		return out, err
	}
	r, err := Open(ctx, s.Library, call, in.Moment, in.DocumentID)
	if err != nil {
		return out, err
	}
	reader := r.View.Reader(call)
	defer reader.Close()
	out = verifyOutput{Totals: map[string]int{supported: 0, contradicted: 0, unverifiable: 0}, Generation: r.View.Generation, Notice: library.Notice}
	if out.Claims, err = r.verdicts(ctx, reader, in.Claims, in.Entity); err != nil {
		return out, err
	}
	for _, v := range out.Claims {
		out.Totals[v.Verdict]++
	}
	page := out.Claims[min(offset, len(out.Claims)):]
	out.Claims = fitVerdicts(page[:min(len(page), in.Size(len(page)))], in.Limit == 0)
	out.NextCursor = verb.NextOffset(offset+len(out.Claims), len(in.Claims))
	return out, nil
}

// fitVerdicts leaves out the facts of verdicts that pass a reply's size. If they must be kept within it, it then leaves out
// what the caller knows already, and last of all verdicts, since to get those the caller must send every claim again.
func fitVerdicts(verdicts []Verdict, bounded bool) []Verdict {
	const room = verb.MaxReplyBytes - 1000
	fit := func() bool { return len(verb.Fit(verdicts, room)) == len(verdicts) }
	if !fit() {
		for i := range verdicts {
			verdicts[i].Facts = nil
		}
	}
	if !bounded || fit() {
		return verdicts
	}
	for i := range verdicts {
		v := &verdicts[i]
		if v.Claim = (Claim{}); v.Verdict != unverifiable && v.SourcesAgree != nil && *v.SourcesAgree {
			v.Reason = ""
		}
	}
	return verb.Fit(verdicts, room)
}

func (r *Reasoner) verdicts(ctx context.Context, reader *library.Reader, claims []Claim, entity string) ([]Verdict, error) {
	verdicts := make([]Verdict, len(claims))
	for i, c := range claims {
		if (c.Text == "") == (c.Coordinate == nil) || (c.Coordinate == nil) != (c.Value == "") {
			return nil, fault.Invalid("invalid_arguments", "Give a claim as text, or as a coordinate with a value.").At(fmt.Sprintf("claims[%d]", i))
		}
		ruled, err := r.judge(ctx, c, entity)
		if err != nil {
			return nil, err
		}
		v := Verdict{Claim: c, Verdict: ruled.verdict, Reason: ruled.reason, FactIDs: []string{}}
		all := new(Figure)
		for _, figure := range ruled.figures {
			all.Inputs, v.Found = append(all.Inputs, Input{Figure: figure}), new(exact.String(figure.Value))
		}
		v.Facts = cited(ctx, reader, all.Addresses())
		for _, f := range ruled.rivals {
			v.Facts = append(v.Facts, reader.Show(ctx, f, "", true))
		}
		for _, f := range v.Facts {
			v.FactIDs = append(v.FactIDs, f.FactID)
		}
		if len(v.Facts) > 0 {
			v.SourcesAgree = new(len(ruled.rivals) < 2 && !slices.ContainsFunc(all.Addresses(), func(a *library.Address) bool { return a.Earlier != nil }))
		}
		verdicts[i] = v
	}
	return verdicts, nil
}
