package reason

import (
	"context"
	"strings"

	"assay/internal/documents/library"
	"assay/internal/platform/access"
	"assay/internal/platform/link"
	"assay/internal/platform/sign"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// Passages returns the passages that best match a question, as a reply shows them.
type Passages func(ctx context.Context, call *verb.Call, r *Reasoner, question string) (any, error)

// Service serves the verbs that look facts up and reason over them.
type Service struct {
	DB       *store.DB
	Library  *library.Library
	Signer   *sign.Signer
	Links    *link.Maker
	Passages Passages
}

// Verbs returns the service's verbs.
func (s *Service) Verbs() []verb.Verb {
	return []verb.Verb{s.factsVerb(), s.askVerb(), s.planVerb(), s.precheckVerb(), s.deriveVerb(), s.verifyVerb(), s.attestVerb(), s.downloadVerb()}
}

// advanced returns the spec of a verb of the advanced tier.
func advanced(name, title string, permission access.Permission, summary string) verb.Spec {
	return verb.Spec{
		Name: name, Title: title, Summary: summary,
		Tier: verb.DocumentsAdvanced, Permission: permission, Scope: access.ReadDocuments, NarrowsToDocuments: true,
	}
}

// Open returns a reasoner on the caller's view, confined to one document if an id is given.
func Open(ctx context.Context, l *library.Library, call *verb.Call, at library.Moment, documentID string) (*Reasoner, error) {
	view, err := l.Open(ctx, call, at)
	if err != nil {
		return nil, err
	}
	return New(call, view, nil).in(documentID)
}

// in returns a reasoner confined to a document, or this one for no id.
func (r *Reasoner) in(documentID string) (*Reasoner, error) {
	if documentID == "" {
		return r, nil
	}
	document, err := r.View.Document(documentID)
	return New(r.call, r.View, document), err
}

// Coordinate is an address, or some of one.
type Coordinate struct {
	Entity     string `json:"entity,omitempty" max:"300" doc:"A name, ticker or CIK."`
	Attribute  string `json:"attribute,omitempty" max:"300" doc:"Such as revenue, or a label as printed."`
	Period     string `json:"period,omitempty" max:"100" doc:"FY2023, Q1 2024, an ISO date, or start/end."`
	Qualifier  string `json:"qualifier,omitempty" max:"300" doc:"A segment or class; none for the whole entity only."`
	DocumentID string `json:"document_id,omitempty" max:"300"`
}

// wholeOnly is the qualifier that asks for facts without any.
const wholeOnly = "none"

// slot returns the one figure that a coordinate names, and the reasoner that finds it.
func (r *Reasoner) slot(c Coordinate) (*Reasoner, Slot, error) {
	within, err := r.in(c.DocumentID)
	if err != nil {
		return nil, Slot{}, err
	}
	if c.Qualifier == wholeOnly {
		c.Qualifier = ""
	}
	slot := Slot{Metric: r.metricOf(c.Attribute, c.Qualifier)}
	if slot.When, err = ParseWhen(c.Period); err != nil {
		return nil, slot, err
	}
	if c.Attribute == "" {
		return nil, slot, gap(notUnderstood, "The coordinate needs an attribute.")
	}
	slot.Entity, err = within.Entity(c.Entity)
	return within, slot, err
}

func coordinateOf(s Slot) Coordinate {
	return Coordinate{Entity: s.Entity.String(), Attribute: s.Metric.Name, Period: s.When.String(), Qualifier: strings.Join(s.Metric.Within, " ")}
}

// cited returns the facts that a figure rests on, in full, each followed by any that it restates or conflicts with.
func cited(ctx context.Context, reader *library.Reader, addresses []*library.Address) []library.Shown {
	shown := []library.Shown{}
	for _, a := range addresses {
		shown = append(shown, reader.Show(ctx, a.Best, a.Mark(a.Best), true))
		for _, others := range [][]*library.Fact{a.Earlier, a.Rivals} {
			for _, f := range others[:min(len(others), maxCited)] {
				shown = append(shown, reader.Show(ctx, f, a.Mark(f), true))
			}
		}
	}
	return shown
}
