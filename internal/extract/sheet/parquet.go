package sheet

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// valueWriter appends a value that is not null as a cell's text.
type valueWriter func(dst []byte, v parquet.Value) []byte

// openParquet returns a sheet whose first row names the columns. Lists and maps are left empty.
func openParquet(data []byte) (sheets []*Sheet, err error) {
	defer refuseDamage("Parquet", &err)
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, err
	}
	if file.NumRows() > MaxBytes/2 {
		return nil, TooLarge()
	}
	if err := checkPages(data, file.Metadata()); err != nil {
		return nil, err
	}
	var text []byte
	var writers []valueWriter
	zones := pandasZones(file)
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		name := strings.Join(path, ".")
		var write valueWriter
		if leaf.MaxRepetitionLevel == 0 {
			write = writerOf(leaf.Node.Type(), zones[name])
		}
		text, writers = appendCell(text, name), append(writers, write)
	}
	text = endRow(text)
	for _, group := range file.RowGroups() {
		if text, err = appendRowGroup(text, group, writers); err != nil {
			return nil, err
		}
	}
	return []*Sheet{{Format: Parquet, Separator: ',', Text: text}}, nil
}

func appendRowGroup(text []byte, group parquet.RowGroup, writers []valueWriter) ([]byte, error) {
	rows := group.Rows()
	defer rows.Close()
	batch := make([]parquet.Row, 256)
	var cell []byte
	for {
		n, err := rows.ReadRows(batch)
		for _, row := range batch[:n] {
			row.Range(func(column int, values []parquet.Value) bool {
				if cell = cell[:0]; writers[column] != nil && len(values) == 1 && !values[0].IsNull() {
					cell = writers[column](cell, values[0])
				}
				text = appendCell(text, cell)
				return len(text) <= MaxBytes
			})
			if text = endRow(text); len(text) > MaxBytes {
				return nil, TooLarge()
			}
		}
		if errors.Is(err, io.EOF) || (err == nil && n == 0) {
			return text, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// pandasZones returns the time zone that pandas noted for each column. Parquet
// itself keeps only instants, and the zone says which day each belongs to.
func pandasZones(file *parquet.File) map[string]*time.Location {
	var noted struct {
		Columns []struct {
			Name     string `json:"field_name"`
			Metadata struct{ Timezone string }
		}
	}
	text, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &noted) // Without the note, times are shown in UTC.
	zones := map[string]*time.Location{}
	for _, column := range noted.Columns {
		if fixed, err := time.Parse("-07:00", column.Metadata.Timezone); err == nil {
			_, seconds := fixed.Zone()
			zones[column.Name] = time.FixedZone("", seconds)
		} else if zone, err := time.LoadLocation(column.Metadata.Timezone); err == nil && zone != time.Local {
			zones[column.Name] = zone
		}
	}
	return zones
}

const wallLayout = "2006-01-02T15:04:05.999999999"

func writerOf(t parquet.Type, zone *time.Location) valueWriter {
	if zone == nil {
		zone = time.UTC
	}
	var logical format.LogicalTypeValue
	if l := t.LogicalType(); l != nil {
		logical = l.Value
	}
	switch l := logical.(type) {
	case *format.DateType:
		return func(dst []byte, v parquet.Value) []byte {
			return time.Unix(int64(v.Int32())*daySeconds, 0).UTC().AppendFormat(dst, time.DateOnly)
		}
	case *format.TimestampType:
		if l.IsAdjustedToUTC {
			return timeWriter(l.Unit.Value.Duration(), zone, time.RFC3339Nano)
		}
		return timeWriter(l.Unit.Value.Duration(), time.UTC, wallLayout)
	case *format.TimeType:
		return timeWriter(l.Unit.Value.Duration(), time.UTC, time.TimeOnly)
	case *format.DecimalType:
		return func(dst []byte, v parquet.Value) []byte { return appendDecimal(dst, v, int(l.Scale)) }
	case *format.IntType:
		if !l.IsSigned && l.BitWidth == 64 {
			return func(dst []byte, v parquet.Value) []byte { return strconv.AppendUint(dst, v.Uint64(), 10) }
		} else if !l.IsSigned {
			return func(dst []byte, v parquet.Value) []byte { return strconv.AppendUint(dst, uint64(v.Uint32()), 10) }
		}
	}
	return appendPlain
}

func timeWriter(unit time.Duration, zone *time.Location, layout string) valueWriter {
	perSecond := int64(time.Second / unit)
	return func(dst []byte, v parquet.Value) []byte {
		n := whole(v)
		return time.Unix(n/perSecond, n%perSecond*int64(unit)).In(zone).AppendFormat(dst, layout)
	}
}

func whole(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func appendPlain(dst []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(dst, v.Boolean())
	case parquet.Int32, parquet.Int64:
		return strconv.AppendInt(dst, whole(v), 10)
	case parquet.Float:
		return strconv.AppendFloat(dst, float64(v.Float()), 'f', -1, 32)
	case parquet.Double:
		return strconv.AppendFloat(dst, v.Double(), 'f', -1, 64)
	case parquet.Int96:
		// Spark's timestamp is the nanoseconds into a Julian day, then that day.
		const julianDayOf1970 = 2440588
		words := v.Int96()
		day := (int64(words[2]) - julianDayOf1970) * daySeconds
		return time.Unix(day, int64(words[1])<<32|int64(words[0])).UTC().AppendFormat(dst, wallLayout)
	}
	return append(dst, v.ByteArray()...)
}

// appendDecimal appends a decimal as its digits and an exponent, which loses nothing.
func appendDecimal(dst []byte, v parquet.Value, scale int) []byte {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		dst = strconv.AppendInt(dst, whole(v), 10)
	} else {
		// The bytes are big-endian two's complement.
		raw := v.ByteArray()
		if len(raw) > maxValueBytes {
			return dst
		}
		digits := new(big.Int).SetBytes(raw)
		if len(raw) > 0 && raw[0] >= 0x80 {
			digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		dst = digits.Append(dst, 10)
	}
	return strconv.AppendInt(append(dst, 'e'), int64(-scale), 10)
}
