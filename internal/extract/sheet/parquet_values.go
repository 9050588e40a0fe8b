package sheet

import (
	"cmp"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// valueWriter appends a value that is not null as a cell's text.
type valueWriter func(dst []byte, v parquet.Value) []byte

// valueFormat says what a column's values are. The zero value is that of a column left empty.
type valueFormat struct {
	kind  parquet.Kind
	write valueWriter
	// inWords is true if a value fits 64 bits, and isWhole if those are a plain signed number.
	inWords, isWhole bool
	// stamp reads the bits of a date or a time, and is nil for other values.
	stamp func(value int64) Stamp
}

func formatOf(t parquet.Type, zone *time.Location) valueFormat {
	kind := t.Kind()
	isInteger := kind == parquet.Int32 || kind == parquet.Int64
	f := valueFormat{kind: kind, write: appendPlain, inWords: isInteger || kind == parquet.Float || kind == parquet.Double}
	var logical format.LogicalTypeValue
	if l := t.LogicalType(); l != nil {
		logical = l.Value
	}
	if l, ok := logical.(*format.DecimalType); ok {
		f.write = func(dst []byte, v parquet.Value) []byte { return appendDecimal(dst, v, int(l.Scale)) }
		return f
	}
	if !isInteger {
		return f
	}
	switch l := logical.(type) {
	case *format.DateType:
		f.setTime(func(days int64) time.Time { return time.Unix(days*daySeconds, 0).UTC() }, DayOnly)
	case *format.TimestampType:
		if l.IsAdjustedToUTC {
			f.setTime(timeIn(l.Unit.Value.Duration(), cmp.Or(zone, time.UTC)), ZonedTime)
		} else {
			f.setTime(timeIn(l.Unit.Value.Duration(), time.UTC), WallTime)
		}
	case *format.TimeType:
		at := timeIn(l.Unit.Value.Duration(), time.UTC)
		f.write = func(dst []byte, v parquet.Value) []byte { return at(whole(v)).AppendFormat(dst, time.TimeOnly) }
	case *format.IntType:
		if f.isWhole = l.IsSigned; !l.IsSigned && kind == parquet.Int64 {
			f.write = func(dst []byte, v parquet.Value) []byte { return strconv.AppendUint(dst, v.Uint64(), 10) }
		} else if !l.IsSigned {
			f.write = func(dst []byte, v parquet.Value) []byte { return strconv.AppendUint(dst, uint64(v.Uint32()), 10) }
		}
	default:
		f.isWhole = true
	}
	return f
}

var layouts = [...]string{DayOnly: time.DateOnly, WallTime: "2006-01-02T15:04:05.999999999", ZonedTime: time.RFC3339Nano}

func (f *valueFormat) setTime(at func(int64) time.Time, kind StampKind) {
	f.write = func(dst []byte, v parquet.Value) []byte { return at(whole(v)).AppendFormat(dst, layouts[kind]) }
	f.stamp = func(value int64) Stamp {
		moment := at(value)
		_, offset := moment.Zone()
		// A written offset has whole minutes only.
		return Stamp{Local: moment.Unix() + int64(offset), Offset: int32(offset / 60 * 60), Kind: kind}
	}
}

// timeIn returns what reads a count of some unit since 1970.
func timeIn(unit time.Duration, zone *time.Location) func(int64) time.Time {
	perSecond := int64(time.Second / unit)
	return func(n int64) time.Time { return time.Unix(n/perSecond, n%perSecond*int64(unit)).In(zone) }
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
		return time.Unix(day, int64(words[1])<<32|int64(words[0])).UTC().AppendFormat(dst, layouts[WallTime])
	}
	return append(dst, asCell(v.ByteArray())...)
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
