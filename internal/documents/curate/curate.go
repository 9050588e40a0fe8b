// Package curate serves the verbs with which people look after a workspace's facts:
// its state and history, corrections, conflicts, vocabulary, deletion and access.
package curate

import (
	"assay/internal/documents/library"
	"assay/internal/platform/access"
	"assay/internal/platform/upload"
	"assay/internal/platform/verb"
)

// Service serves the tier documents-admin.
type Service struct {
	Library *library.Library
	Uploads *upload.Service
}

// Verbs returns the service's verbs.
func (s *Service) Verbs() []verb.Verb {
	return []verb.Verb{
		s.stateVerb(), s.generationsVerb(), s.diffVerb(), s.correctVerb(), s.correctionsVerb(),
		s.resolveVerb(), s.packVerb(), s.deleteVerb(), s.reconcileVerb(),
	}
}

func spec(name, title string, permission access.Permission, summary string) verb.Spec {
	s := verb.Spec{
		Name: name, Title: title, Summary: summary, Tier: verb.DocumentsAdmin,
		Permission: permission, Scope: access.ReadDocuments, NarrowsToDocuments: true,
	}
	if permission != access.Read {
		s.Writes, s.Scope = true, access.WriteDocuments
	}
	return s
}

// window returns the part of a list that a page's arguments ask for, shown, and the cursor of the rest.
func window[T, Shown any](page verb.Page, all []T, usual int, show func(T) (Shown, error)) (shown []Shown, next *string, err error) {
	offset, err := page.Offset()
	if err != nil {
		return nil, nil, err
	}
	shown = []Shown{}
	for _, item := range all[min(offset, len(all)):min(offset+page.Size(usual), len(all))] {
		one, err := show(item)
		if err != nil {
			return nil, nil, err
		}
		shown = append(shown, one)
	}
	if page.Limit == 0 && len(shown) > 0 {
		shown = verb.Fit(shown, verb.PageBytes)
	}
	return shown, verb.NextOffset(offset+len(shown), len(all)), nil
}
