package market

import (
	"context"
	"fmt"
	"slices"

	"assay/internal/engine/series"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// universe names a look-up of many symbols, at one generation of the database.
type universe struct {
	generation         store.Generation
	workspace, symbols string
	interval           series.Interval
}

// rememberedUniverses bounds the look-ups that are kept, each of up to a megabyte.
const rememberedUniverses = 16

// findUniverse is find, remembered while no series changes, since one universe is tested again and again.
func (s *Service) findUniverse(ctx context.Context, call *verb.Call, symbols []string, interval series.Interval) (found Resolved, err error) {
	u := universe{call.Caller.Generation, call.Workspace, fmt.Sprintf("%q", symbols), interval}
	found, known := s.universes.Get(u)
	if !known {
		if found, err = s.find(ctx, call.Workspace, symbols, interval); err == nil && u.generation != 0 {
			s.universes.Add(u, found)
		}
	}
	found.Refs, found.Missing = slices.Clip(found.Refs), slices.Clip(found.Missing)
	return found, err
}
