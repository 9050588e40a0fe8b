package market

import (
	"bytes"
	"context"

	"assay/internal/engine/series"
)

// LoadTail returns the end of a series as LoadWhole gives it, and the same bars as Load gives them
// without an as_of. It decodes little more than the tail, however long the history before it.
func (s *Service) LoadTail(ctx context.Context, org string, ref Ref, tail series.Tail) (stored, adjusted *series.Series, err error) {
	v := view{org: org, hash: ref.Hash, tail: true}
	if held := s.cache.get(v); held.bars != nil && (held.bars.Len() == ref.Count || tail.In(held.bars)) {
		return held.bars, held.adjusted, nil
	}
	if stored, err = s.storedTail(ctx, org, ref.Hash, tail); err != nil {
		// The whole read checks the hash, and so can say what is wrong with the blob.
		if stored, err = s.stored(ctx, org, ref.Hash, series.AllColumns); err != nil {
			return nil, nil, err
		}
	}
	adjusted = stored.Adjusted(series.AllColumns, series.Latest)
	s.cache.add(v, entry{bars: stored, adjusted: adjusted, size: stored.Bytes() + adjusted.Bytes()})
	return stored, adjusted, nil
}

// storedTail relies on the series' own checksum, as hashing the blob would take longer than all the rest.
func (s *Service) storedTail(ctx context.Context, org, hash string, tail series.Tail) (*series.Series, error) {
	content, err := s.blobs.Reader(ctx, org, hash)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	buffer := buffers.Get().(*bytes.Buffer)
	defer recycle(buffer)
	if _, err := buffer.ReadFrom(content); err != nil {
		return nil, err
	}
	return s.decoder.DecodeTail(buffer.Bytes(), series.AllColumns, tail)
}
