package sheet

import (
	"encoding/binary"
	"errors"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// The Parquet library allocates whatever a count in the file asks for, and
// running out of memory or stack cannot be recovered from. The functions here
// check each count before the library sees it. An offset outside the file
// panics, which is reported as damage.

const (
	// maxNesting bounds the depth of a schema, and of the structures that describe a file.
	maxNesting = 32
	// maxListItems bounds the items of all the lists in a footer or a page's header.
	maxListItems = 1 << 20
)

var errCount = errors.New("a count is larger than what it counts")

// decodeThrift reads the structure at the start of data, and returns its length.
func decodeThrift(data []byte, into any) (int, error) {
	protocol := new(thrift.CompactProtocol)
	walk := thriftWalk{Reader: protocol.NewReaderFromBytes(data), room: maxListItems}
	if err := walk.value(thrift.STRUCT, 0); err != nil {
		return 0, err
	}
	return walk.BytesRead(), thrift.Unmarshal(protocol, data[:walk.BytesRead()], into)
}

// thriftWalk steps over a value without keeping any of it, which shows that its lists are as long as they say.
type thriftWalk struct {
	thrift.Reader
	room int
}

func (w *thriftWalk) value(kind thrift.Type, depth int) (err error) {
	if depth > maxNesting {
		return errCount
	}
	switch kind {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = w.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = w.ReadInt64()
	case thrift.DOUBLE:
		_, err = w.ReadFloat64()
	case thrift.BINARY:
		_, err = w.ReadBytes()
	case thrift.LIST:
		var list thrift.List
		if list, err = w.ReadList(); int(list.Size) > w.room {
			return errCount
		}
		for w.room -= int(list.Size); list.Size > 0 && err == nil; list.Size-- {
			err = w.value(list.Type, depth+1)
		}
	case thrift.STRUCT:
		for err == nil {
			var field thrift.Field
			if field, err = w.ReadField(); err != nil || field.Type == thrift.STOP {
				break
			}
			// A field's type is all there is of a boolean.
			if field.Type != thrift.TRUE && field.Type != thrift.FALSE {
				err = w.value(field.Type, depth+1)
			}
		}
	default:
		err = errors.New("a structure has a type that Parquet does not use")
	}
	return err
}

// checkFooter refuses a schema that is too deep or too wide, or that the row groups do not follow.
func checkFooter(data []byte) error {
	end := len(data) - 8
	var footer format.FileMetaData
	if _, err := decodeThrift(data[end-int(binary.LittleEndian.Uint32(data[end:])):end], &footer); err != nil {
		return err
	}
	// open holds the children still to come at each level.
	open, leaves := []int32{1}, 0
	for _, element := range footer.Schema {
		open[len(open)-1]--
		if children := element.NumChildren.V; children > 0 {
			open = append(open, children)
		} else {
			leaves++
		}
		if len(open) > maxNesting || leaves > MaxColumns || len(element.Name) > maxNameBytes {
			return errCount
		}
		for len(open) > 0 && open[len(open)-1] == 0 {
			open = open[:len(open)-1]
		}
	}
	for _, group := range footer.RowGroups {
		if len(group.Columns) != leaves {
			return errCount
		}
	}
	return nil
}

// checkRuns refuses run-length encoded data, of values this many bits wide, that holds more than most of them.
func checkRuns(data []byte, width, most int) error {
	// Writers pad their last run, some to a block of 256 values.
	const padding = 512
	for room := uint64(most + padding); len(data) > 0; {
		header := uvarint(&data)
		count, size := header>>1, (width+7)/8
		if header&1 != 0 {
			count = min(count, room) * 8
			size = int(count/8) * width
		} else if count == 0 {
			size = 0
		}
		if count > room {
			return errCount
		}
		room, data = room-count, data[min(size, len(data)):]
	}
	return nil
}

// skipDeltas returns what follows delta-encoded integers, and refuses more than most of them.
func skipDeltas(data []byte, most int) ([]byte, error) {
	const maxBlock = 1 << 16
	block, parts, left := uvarint(&data), uvarint(&data), uvarint(&data)
	if uvarint(&data); left > uint64(most) || block > maxBlock || parts == 0 || parts > block {
		return nil, errCount
	}
	// The first value is in the header. Each block has its least delta, its parts' widths, and the parts in use.
	for left > 1 {
		uvarint(&data)
		widths := data[:parts]
		data = data[parts:]
		for i := 0; i < len(widths) && left > 1; i++ {
			data = data[min(int(block/parts)*int(widths[i])/8, len(data)):]
			left -= min(block/parts, left)
		}
	}
	return data, nil
}

// uvarint takes a number from the start of data.
func uvarint(data *[]byte) uint64 {
	value, n := binary.Uvarint(*data)
	if n <= 0 {
		panic(errCount)
	}
	*data = (*data)[n:]
	return value
}

// checkValues refuses encoded data that holds more than count values, or that would outgrow the budget.
func checkValues(encoding format.Encoding, data []byte, count int, room *budget) error {
	switch encoding {
	case format.Plain, format.ByteStreamSplit:
		return nil
	case format.RLEDictionary:
		return checkRuns(data[1:], int(data[0]), count)
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray:
		_, err := skipDeltas(data, count)
		return err
	case format.DeltaByteArray:
		// Each value repeats a prefix of the one before, so a few bytes can stand for very many.
		suffixes, err := skipDeltas(data, count)
		if err == nil {
			_, err = skipDeltas(suffixes, count)
		}
		if err != nil {
			return err
		}
		prefixes, err := parquet.DeltaBinaryPacked.DecodeInt32(nil, data[:len(data)-len(suffixes)])
		for i := 0; i < len(prefixes) && err == nil; i++ {
			err = room.spend(int(prefixes[i]))
		}
		return err
	case format.RLE:
		return checkRuns(data[4:][:binary.LittleEndian.Uint32(data)], 1, count)
	}
	return errors.New("a page has an unknown encoding")
}
