package sheet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

var errPage = errors.New("a page does not hold what its header declares")

// columnReader turns one column's pages into cells. It stands in for the
// library's page reader, which unpacks and decodes without any bound.
type columnReader struct {
	kind parquet.Type
	out  *column
	// present is the definition level of a value that is not null.
	present int
	// unpacked bounds the pages, and text the cells made of them.
	unpacked, text *budget

	dictionary, decoded column
	indexes             []int32
	buffer, values      []byte
}

// readChunk appends the cells of a row group.
func (c *columnReader) readChunk(data []byte, chunk *format.ColumnMetaData, rows int) error {
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		start = chunk.DictionaryPageOffset
	}
	for rows > 0 {
		var header format.PageHeader
		n, err := decodeThrift(data[start:], &header)
		if err != nil {
			return err
		}
		page := data[start+int64(n):][:header.CompressedPageSize]
		start += int64(n + len(page))
		count := int(header.DataPageHeader.V.NumValues) + int(header.DataPageHeaderV2.V.NumValues)
		if count < 0 || count > rows || (header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(page)) {
			return errPage
		}
		if err := c.unpacked.spend(n + max(int(header.UncompressedPageSize), len(page))); err != nil {
			return err
		}
		if err := c.readPage(&header, chunk.Codec, page, count); err != nil {
			return err
		}
		rows -= count
	}
	return nil
}

func (c *columnReader) readPage(header *format.PageHeader, codec format.CompressionCodec, page []byte, count int) (err error) {
	var levels []byte
	size, encoding := int(header.UncompressedPageSize), header.DataPageHeader.V.Encoding
	if v2 := header.DataPageHeaderV2.V; header.Type == format.DataPageV2 {
		// In the second version of a page, the levels come first and are never compressed.
		end := int(v2.RepetitionLevelsByteLength) + int(v2.DefinitionLevelsByteLength)
		levels, page, size, encoding = page[v2.RepetitionLevelsByteLength:end], page[end:], size-end, v2.Encoding
		if v2.IsCompressed.Valid && !v2.IsCompressed.V {
			codec = format.Uncompressed
		}
	}
	if c.buffer, err = unpack(c.buffer, codec, page, size); err != nil {
		return err
	}
	page = c.buffer
	switch {
	case header.Type == format.DictionaryPage:
		return c.decode(&c.dictionary, format.Plain, page, int(header.DictionaryPageHeader.V.NumValues))
	case header.Type == format.DataPage && c.present > 0:
		end := 4 + int(binary.LittleEndian.Uint32(page))
		levels, page = page[4:end], page[end:]
	}
	values := count
	if c.present > 0 {
		runs := rle.Encoding{BitWidth: bits.Len(uint(c.present))}
		if err = checkRuns(levels, runs.BitWidth, count); err == nil {
			levels, err = runs.DecodeLevels(nil, levels)
		}
		if err != nil || len(levels) < count {
			return errors.Join(errPage, err)
		}
		values = bytes.Count(levels[:count], []byte{byte(c.present)})
	}
	return c.appendValues(encoding, page, levels, count, values)
}

// appendValues appends count cells, of which those that the levels do not mark as null are the page's values.
func (c *columnReader) appendValues(encoding format.Encoding, page, levels []byte, count, values int) (err error) {
	if encoding == format.PlainDictionary { //nolint:staticcheck // Files of Parquet 1.0 call the same encoding by this name.
		encoding = format.RLEDictionary
	}
	source := &c.decoded
	var indexes []int32
	if values > 0 {
		if err := checkValues(encoding, page, values, c.unpacked); err != nil {
			return err
		}
		if encoding == format.RLEDictionary {
			source = &c.dictionary
			if c.indexes, err = parquet.RLEDictionary.DecodeInt32(c.indexes, page); len(c.indexes) < values {
				return errPage
			}
			indexes = c.indexes
		} else {
			err = c.decode(source, encoding, page, values)
		}
	}
	if err != nil {
		return err
	}
	if c.out.inWords && indexes == nil && values == count && count > 0 {
		c.out.words = append(c.out.words, source.words...)
		return nil
	}
	// The size is known before anything is copied, as one long value can fill any number of cells.
	for k := 0; k < values && !c.out.inWords && err == nil; k++ {
		err = c.text.spend(len(source.text.at(pick(indexes, k))))
	}
	for i, k := 0, 0; i < count && err == nil; i++ {
		if values < count && levels[i] != byte(c.present) {
			c.out.addNull()
		} else {
			c.out.addFrom(source, pick(indexes, k))
			k++
		}
	}
	return err
}

func pick(indexes []int32, k int) int {
	if indexes == nil {
		return k
	}
	return int(indexes[k])
}

// decode replaces a column's values with the first count of a page.
func (c *columnReader) decode(into *column, encoding format.Encoding, page []byte, count int) error {
	values, err := c.kind.Decode(c.kind.NewValues(c.values[:0], nil), page, parquet.LookupEncoding(encoding))
	if err != nil {
		return err
	}
	c.values, _ = values.Data()
	into.words, into.text.text, into.text.ends = into.words[:0], into.text.text[:0], into.text.ends[:0]
	if c.out.inWords {
		size := c.kind.Length() / 8
		if count < 0 || len(c.values) < count*size {
			return errPage
		}
		into.words = slices.Grow(into.words, count)[:count]
		for i := range into.words {
			if size == wordBytes {
				into.words[i] = binary.NativeEndian.Uint64(c.values[i*size:])
			} else {
				into.words[i] = uint64(int32(binary.NativeEndian.Uint32(c.values[i*size:])))
			}
		}
		return nil
	}
	reader := c.kind.NewPage(0, count, values).Values()
	var batch [256]parquet.Value
	for into.len() < count {
		n, err := reader.ReadValues(batch[:min(len(batch), count-into.len())])
		if n == 0 {
			return errors.Join(errPage, err)
		}
		for _, value := range batch[:n] {
			into.text.text = c.out.write(into.text.text, value)
			into.text.end()
		}
		if len(into.text.text)+wordBytes*into.len() > c.text.limit {
			return tooLarge(c.text.limit)
		}
	}
	return nil
}

// unpack decompresses a page into dst, and refuses one that is not of the size declared.
func unpack(dst []byte, codec format.CompressionCodec, page []byte, size int) (_ []byte, err error) {
	if codec == format.Uncompressed || len(page) == 0 {
		return append(dst[:0], page...), nil
	}
	dst = slices.Grow(dst[:0], size)[:size]
	var stream io.Reader
	var n int
	switch codec {
	case format.Snappy:
		if n, err = snappy.DecodedLen(page); n == size {
			dst, err = snappy.Decode(dst, page)
		}
	case format.Lz4Raw:
		n, err = lz4.UncompressBlock(page, dst)
	case format.Gzip:
		stream, err = gzip.NewReader(bytes.NewReader(page))
	case format.Brotli:
		stream = brotli.NewReader(bytes.NewReader(page))
	case format.Zstd:
		dst, err = unzstd().DecodeAll(page, dst[:0:size])
		n = len(dst)
	default:
		return nil, unreadable("The Parquet file is compressed with %s; write it with Snappy or Zstandard.", codec)
	}
	if stream != nil && err == nil {
		// Reading on to the end checks the stream's own checksum.
		if n, err = io.ReadFull(stream, dst); err == nil {
			var more int64
			more, err = io.Copy(io.Discard, io.LimitReader(stream, 1))
			n += int(more)
		}
	}
	if err == nil && n != size {
		err = errPage
	}
	return dst, err
}

// unzstd never decodes more than its destination has room for.
var unzstd = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)) // Only a bad option is refused.
	return decoder
})
