package store

import (
	"bufio"
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
)

// A dumped table is a line of JSON that lists its columns, and then its values, row by row.
// Each is a varint that is 0 for NULL, and otherwise 1 more than the length of the bytes that
// follow. A number, or a truth value, is 8 big-endian bytes. Nothing is rounded or re-encoded.

type kind string

const (
	textKind  kind = "text"
	bytesKind kind = "bytes"
	intKind   kind = "integer"
	floatKind kind = "float"
	boolKind  kind = "boolean"
)

type column struct {
	Name string `json:"name"`
	Kind kind   `json:"kind"`
}

// maxValueBytes is the most that either database stores in one value.
const maxValueBytes = 1 << 30

type rowWriter struct {
	w       io.Writer
	targets []any
	row     []byte
}

func newRowWriter(w io.Writer, columns []column) (*rowWriter, error) {
	out := &rowWriter{w: w}
	for _, c := range columns {
		var target any
		switch c.Kind {
		case textKind, bytesKind:
			target = new(sql.Null[string])
		case intKind:
			target = new(sql.Null[int64])
		case floatKind:
			target = new(sql.Null[float64])
		case boolKind:
			target = new(sql.Null[bool])
		}
		out.targets = append(out.targets, target)
	}
	return out, json.NewEncoder(w).Encode(columns)
}

// copy writes the row at which rows stands.
func (out *rowWriter) copy(rows *sql.Rows) error {
	if err := rows.Scan(out.targets...); err != nil {
		return err
	}
	row := out.row[:0]
	number := func(valid bool, bits uint64) []byte {
		if !valid {
			return append(row, 0)
		}
		return binary.BigEndian.AppendUint64(append(row, 8+1), bits)
	}
	for _, target := range out.targets {
		switch v := target.(type) {
		case *sql.Null[string]:
			if v.Valid {
				row = append(binary.AppendUvarint(row, uint64(len(v.V))+1), v.V...)
			} else {
				row = append(row, 0)
			}
		case *sql.Null[int64]:
			row = number(v.Valid, uint64(v.V))
		case *sql.Null[float64]:
			row = number(v.Valid, math.Float64bits(v.V))
		case *sql.Null[bool]:
			if v.V {
				row = number(v.Valid, 1)
			} else {
				row = number(v.Valid, 0)
			}
		}
	}
	out.row = row
	_, err := out.w.Write(row)
	return err
}

type rowReader struct {
	r       *bufio.Reader
	columns []column
}

var (
	errMalformed = errors.New("its rows are malformed")
	columnName   = regexp.MustCompile(`^\w+$`)
)

func newRowReader(r io.Reader) (*rowReader, error) {
	in := &rowReader{r: bufio.NewReaderSize(r, 64<<10)}
	header, err := in.r.ReadSlice('\n')
	if err != nil {
		return nil, fmt.Errorf("read its columns: %w", err)
	}
	if json.Unmarshal(header, &in.columns) != nil || len(in.columns) == 0 {
		return nil, errMalformed
	}
	for _, c := range in.columns {
		if !columnName.MatchString(c.Name) {
			return nil, errMalformed
		}
	}
	return in, nil
}

// next returns a row and its size, or nil after the last.
func (in *rowReader) next() (row []any, size int, err error) {
	if _, err := in.r.Peek(1); errors.Is(err, io.EOF) {
		return nil, 0, nil
	}
	row = make([]any, len(in.columns))
	for i, c := range in.columns {
		length, err := binary.ReadUvarint(in.r)
		switch {
		case err != nil:
			return nil, 0, err
		case length == 0:
			continue
		case length-1 > maxValueBytes, c.Kind != textKind && c.Kind != bytesKind && length-1 != 8:
			return nil, 0, errMalformed
		}
		value, err := in.read(int(length - 1))
		if err != nil {
			return nil, 0, err
		}
		switch size += len(value); c.Kind {
		case textKind:
			row[i] = string(value)
		case bytesKind:
			row[i] = value
		case intKind:
			row[i] = int64(binary.BigEndian.Uint64(value))
		case floatKind:
			row[i] = math.Float64frombits(binary.BigEndian.Uint64(value))
		case boolKind:
			row[i] = value[7] != 0
		default:
			return nil, 0, errMalformed
		}
	}
	return row, size, nil
}

// read takes memory only as the bytes come, since a damaged length may be vast.
func (in *rowReader) read(length int) ([]byte, error) {
	value := []byte{}
	for len(value) < length {
		had := len(value)
		value = append(value, make([]byte, min(length-had, max(had, 1<<20)))...)
		if _, err := io.ReadFull(in.r, value[had:]); err != nil {
			return nil, err
		}
	}
	return value, nil
}
