package sheet

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// valueWriter appends a value that is not null as a cell's text.
type valueWriter func(dst []byte, v parquet.Value) []byte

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
			return bytes.TrimSuffix(appendWall(dst, time.Unix(int64(v.Int32())*daySeconds, 0)), []byte("T00:00:00"))
		}
	case *format.TimestampType:
		if l.IsAdjustedToUTC {
			return timeWriter(l.Unit.Value.Duration(), func(dst []byte, at time.Time) []byte {
				return at.In(zone).AppendFormat(dst, time.RFC3339Nano)
			})
		}
		return timeWriter(l.Unit.Value.Duration(), appendWall)
	case *format.TimeType:
		return timeWriter(l.Unit.Value.Duration(), func(dst []byte, at time.Time) []byte { return at.UTC().AppendFormat(dst, time.TimeOnly) })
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

func timeWriter(unit time.Duration, write func([]byte, time.Time) []byte) valueWriter {
	perSecond := int64(time.Second / unit)
	return func(dst []byte, v parquet.Value) []byte {
		n := whole(v)
		return write(dst, time.Unix(n/perSecond, n%perSecond*int64(unit)))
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
		return appendDouble(dst, v.Double())
	case parquet.Int96:
		// Spark's timestamp is the nanoseconds into a Julian day, then that day.
		const julianDayOf1970 = 2440588
		words := v.Int96()
		day := (int64(words[2]) - julianDayOf1970) * daySeconds
		return appendWall(dst, time.Unix(day, int64(words[1])<<32|int64(words[0])))
	}
	return appendText(dst, v.ByteArray())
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

// appendWall appends a time without an offset. RFC 3339 is the layout that the time package writes fastest.
func appendWall(dst []byte, at time.Time) []byte {
	return bytes.TrimSuffix(at.UTC().AppendFormat(dst, time.RFC3339Nano), []byte("Z"))
}

// appendDouble appends the shortest decimal that reads back as the value. Most
// prices have few places, and those are written faster as whole millionths.
func appendDouble(dst []byte, value float64) []byte {
	const million = 1_000_000
	if !(value >= 1 && value < 1e9) {
		return strconv.AppendFloat(dst, value, 'f', -1, 64)
	}
	millionths := math.RoundToEven(value * million)
	if millionths/million != value {
		return strconv.AppendFloat(dst, value, 'f', -1, 64)
	}
	dst = strconv.AppendInt(dst, int64(millionths), 10)
	point := len(dst) - 6
	dst = append(dst, 0)
	copy(dst[point+1:], dst[point:])
	dst[point] = '.'
	return bytes.TrimSuffix(bytes.TrimRight(dst, "0"), []byte("."))
}
