package sheet

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/gzip"
)

func isGzipped(data []byte) bool { return bytes.HasPrefix(data, []byte("\x1f\x8b")) }

// Gunzip returns what a gzipped file holds, up to most bytes, and any other file as it is.
// It measures before it keeps anything, so that a file that expands without end takes no memory.
func Gunzip(data []byte, most int) (_ []byte, err error) {
	if !isGzipped(data) {
		return data, nil
	}
	defer refuseDamage("gzip", &err)
	limit := newBudget(data, most).limit
	unpack := func(to io.Writer) (int64, error) {
		packed, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			return 0, err
		}
		return io.Copy(to, io.LimitReader(packed, int64(limit)+1))
	}
	size, err := unpack(io.Discard)
	if size > int64(limit) {
		return nil, tooLarge(limit)
	} else if err != nil {
		return nil, err
	}
	unpacked := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = unpack(unpacked)
	return unpacked.Bytes(), err
}
