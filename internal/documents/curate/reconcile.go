package curate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"assay/internal/documents/ingest"
	"assay/internal/documents/library"
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

type listed struct {
	ExternalID string    `json:"external_id" required:"true" max:"300"`
	SHA256     string    `json:"sha256" pattern:"^[0-9a-fA-F]{64}$" doc:"Of the file. Without it no document is stale."`
	Principals *[]string `json:"principals" max:"200" doc:"Left out, access stays as it is."`
}

type reconcileInput struct {
	Documents []listed `json:"documents" required:"true" max:"50000" doc:"All that the connector has."`
	Prefix    string   `json:"prefix" max:"300" doc:"Only external ids that begin with it are this connector's."`
	Apply     bool     `json:"apply" doc:"Update access, and erase the extra documents for good."`
	Limit     int      `json:"limit" min:"1" max:"50000" default:"40" doc:"How many of each list to name."`
}

type reconcileOutput struct {
	// Each list holds external ids, up to the limit, and Counts their whole lengths.
	Missing       []string       `json:"missing"`
	Stale         []string       `json:"stale"`
	Extra         []string       `json:"extra"`
	AccessChanged []string       `json:"access_changed"`
	Counts        map[string]int `json:"counts"`
	Applied       bool           `json:"applied"`
	Generation    string         `json:"generation,omitempty"`
}

func (s *Service) reconcileVerb() verb.Verb {
	about := spec("reconcile", "Reconcile with a connector", access.Write,
		"Compare a connector's full list with the documents that have an external_id, and report which are missing, stale, extra or shared differently. "+
			"With apply it updates access and erases the extra ones.")
	// It rewrites who may read what, which is not for a caller who sees only a part.
	about.Destructive, about.Idempotent, about.AllowedWhenFrozen, about.NarrowsToDocuments = true, true, true, false
	return verb.New(about, s.reconcile)
}

func (s *Service) reconcile(ctx context.Context, call *verb.Call, in reconcileInput) (out reconcileOutput, err error) {
	if in.Apply && len(in.Documents) == 0 && in.Prefix == "" {
		// A connector whose own listing has failed sends just this, and erasing cannot be undone.
		return out, fault.Invalid("empty_list", "An empty list would erase every document that has an external_id; give the connector's prefix if that is meant.").At("documents")
	}
	// A document that an as_of hides is still there, and its access must still be kept in step.
	unbounded := *call
	unbounded.AsOf = ""
	view, err := s.Library.Open(ctx, &unbounded, library.Moment{})
	if err != nil {
		return out, err
	}
	stored := map[string][]*library.Document{}
	for _, d := range view.Documents {
		if d.ExternalID != "" && strings.HasPrefix(d.ExternalID, in.Prefix) {
			stored[d.ExternalID] = append(stored[d.ExternalID], d)
		}
	}
	out = reconcileOutput{Counts: map[string]int{"missing": 0, "stale": 0, "extra": 0, "access_changed": 0, "unchanged": 0}, Generation: view.Generation}
	out.Missing, out.Stale, out.Extra, out.AccessChanged = []string{}, []string{}, []string{}, []string{}
	note := func(list *[]string, name, id string) {
		if out.Counts[name]++; len(*list) < in.Limit {
			*list = append(*list, id)
		}
	}
	seen, reshare := map[string]bool{}, map[*library.Document][]string{}
	for i, item := range in.Documents {
		if seen[item.ExternalID] || !strings.HasPrefix(item.ExternalID, in.Prefix) {
			return out, fault.Invalid("invalid_arguments", "%s is listed twice, or lacks the prefix.", fault.Quote(item.ExternalID)).At(fmt.Sprintf("documents[%d]", i))
		}
		if seen[item.ExternalID] = true; stored[item.ExternalID] == nil {
			note(&out.Missing, "missing", item.ExternalID)
			continue
		}
		d, changes := stored[item.ExternalID][len(stored[item.ExternalID])-1], len(reshare)
		if item.Principals != nil {
			principals, err := ingest.Principals(call.Caller, *item.Principals)
			if err != nil {
				return out, err
			}
			// Today's access governs every generation, and so every version.
			for _, version := range view.Versions(d) {
				if !slices.Equal(version.Principals, principals) {
					reshare[version] = principals
				}
			}
		}
		hash := strings.ToLower(item.SHA256)
		stale := hash != "" && hash != d.SHA256 && hash != d.Sent
		if stale {
			note(&out.Stale, "stale", item.ExternalID)
		}
		if len(reshare) > changes {
			note(&out.AccessChanged, "access_changed", item.ExternalID)
		} else if !stale {
			out.Counts["unchanged"]++
		}
	}
	var extra []*library.Document
	for _, d := range view.Documents {
		if stored[d.ExternalID] != nil && !seen[d.ExternalID] {
			seen[d.ExternalID], extra = true, append(extra, view.Versions(d)...)
			note(&out.Extra, "extra", d.ExternalID)
		}
	}
	if !in.Apply {
		return out, nil
	}
	return erasing(ctx, s, call, extra, func(tx *store.Tx, generation string) (reconcileOutput, error) {
		out.Applied, out.Generation = true, cmp.Or(generation, out.Generation)
		for d, principals := range reshare {
			g, err := library.SetPrincipals(ctx, tx, call, d, principals)
			if err != nil {
				return out, err
			}
			out.Generation = g.ID
		}
		return out, nil
	})
}
