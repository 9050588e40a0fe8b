package sheet

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// maxPageValues bounds the values of one page, far above what writers put in one.
const maxPageValues = 1 << 25

var errPageSize = errors.New("a page does not unpack to the size it declares")

// checkPages refuses a file whose pages unpack to more than MaxBytes, or to more
// than they declare. The Parquet library grows its buffer for as long as a page
// goes on, and for a damaged LZ4 page until memory runs out.
func checkPages(data []byte, metadata *format.FileMetaData) error {
	unzstd, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	defer unzstd.Close()
	room := MaxBytes
	for _, group := range metadata.RowGroups {
		for _, column := range group.Columns {
			start := column.MetaData.DataPageOffset
			if column.MetaData.DictionaryPageOffset != 0 {
				start = column.MetaData.DictionaryPageOffset
			}
			// An offset outside the file panics, which openParquet reports as damage.
			for chunk := data[start:][:column.MetaData.TotalCompressedSize]; len(chunk) > 0; {
				var header format.PageHeader
				source := bytes.NewReader(chunk)
				if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(source)).Decode(&header); err != nil {
					return err
				}
				page := chunk[len(chunk)-source.Len():][:header.CompressedPageSize]
				chunk = chunk[len(chunk)-source.Len()+len(page):]
				size, v2 := int(header.UncompressedPageSize), header.DataPageHeaderV2.V
				values := max(header.DataPageHeader.V.NumValues, header.DictionaryPageHeader.V.NumValues, v2.NumValues)
				if room -= max(size, len(page), 1); room < 0 || values > maxPageValues {
					return TooLarge()
				}
				// In the second version of a page, the levels come first and are never compressed.
				page = page[v2.RepetitionLevelsByteLength+v2.DefinitionLevelsByteLength:]
				if len(page) == 0 || (v2.IsCompressed.Valid && !v2.IsCompressed.V) {
					continue
				}
				if err := checkPage(column.MetaData.Codec, page, size, unzstd); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// checkPage refuses a compressed page that is damaged or unpacks to more than size bytes.
func checkPage(codec format.CompressionCodec, page []byte, size int, unzstd *zstd.Decoder) (err error) {
	var stream io.Reader
	var unpacked int
	switch codec {
	case format.Snappy:
		unpacked, err = snappy.DecodedLen(page)
	case format.Lz4Raw:
		unpacked, err = lz4.UncompressBlock(page, make([]byte, size))
	case format.Gzip:
		stream, err = gzip.NewReader(bytes.NewReader(page))
	case format.Brotli:
		stream = brotli.NewReader(bytes.NewReader(page))
	case format.Zstd:
		stream, err = unzstd, unzstd.Reset(bytes.NewReader(page))
	}
	if stream != nil && err == nil {
		var n int64
		n, err = io.Copy(io.Discard, io.LimitReader(stream, int64(size)+1))
		unpacked = int(n)
	}
	if err == nil && unpacked > size {
		return errPageSize
	}
	return err
}
