package series

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// A column is stored in blocks of up to blockLen whole numbers. A block holds
// its first number and its least step as varints, a width in bytes, and then by
// how much each further step exceeds the least, little-endian in that width.
// Arithmetic wraps, so every int64 survives.
//
// A block of floats starts with one more byte: a count of decimal places, if
// each float is exactly a whole number over that power of ten, or else rawBits,
// and the whole numbers are the floats' own bits.
const (
	blockLen = 256
	rawBits  = 255
	// maxExact keeps a scaled float within the range where adding roundingShift rounds it.
	maxExact      = 1 << 51
	roundingShift = 3 << 51
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12}

func appendBlock(dst []byte, values []int64) []byte {
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for i := 1; i < len(values); i++ {
		step := values[i] - values[i-1]
		least, most = min(least, step), max(most, step)
	}
	width := (bits.Len64(uint64(most-least)) + 7) / 8
	dst = append(binary.AppendVarint(binary.AppendVarint(dst, values[0]), least), byte(width))
	at := len(dst)
	// Each step is written as eight bytes, of which the next overwrites the unused.
	room := width*len(values) + 8
	dst = slices.Grow(dst, room)[:at+room]
	for i := 1; i < len(values); i++ {
		binary.LittleEndian.PutUint64(dst[at:], uint64(values[i]-values[i-1]-least))
		at += width
	}
	return dst[:at]
}

func (r *reader) block(values []int64) {
	value, least, width := r.varint(), r.varint(), int(r.byte())
	packed := r.take(width * (len(values) - 1))
	if r.bad = r.bad || width > 8; r.bad {
		return
	}
	mask := uint64(1)<<(8*width) - 1
	values[0] = value
	// Eight bytes are read at a time. The blob's checksum trails every block, so there is room.
	packed = packed[:cap(packed)]
	for i, at := 1, 0; i < len(values); i, at = i+1, at+width {
		value += least + int64(binary.LittleEndian.Uint64(packed[at:])&mask)
		values[i] = value
	}
}

// appendWholes appends a column of whole numbers, as days if daily is set.
func appendWholes[T int32 | int64](dst []byte, column []T, daily bool) []byte {
	var scratch [blockLen]int64
	for block := range slices.Chunk(column, blockLen) {
		for i, v := range block {
			if scratch[i] = int64(v); daily {
				scratch[i] /= DaySeconds
			}
		}
		dst = appendBlock(dst, scratch[:len(block)])
	}
	return dst
}

func readWholes[T int32 | int64](r *reader, n int, unit int64) []T {
	var scratch [blockLen]int64
	column := make([]T, n)
	for block := range slices.Chunk(column, blockLen) {
		r.block(scratch[:len(block)])
		for i := range block {
			block[i] = T(scratch[i] * unit)
		}
	}
	return column
}

func appendFloats(dst []byte, column []float64) []byte {
	var scratch [blockLen]int64
	for block := range slices.Chunk(column, blockLen) {
		wholes := scratch[:len(block)]
		places := 0
		for places < len(powersOfTen) && !scale(wholes, block, powersOfTen[places]) {
			places++
		}
		if places == len(powersOfTen) {
			places = rawBits
			for i, v := range block {
				wholes[i] = int64(math.Float64bits(v))
			}
		}
		dst = appendBlock(append(dst, byte(places)), wholes)
	}
	return dst
}

// scale multiplies floats by a power of ten, and reports whether dividing gives each back to the bit.
func scale(wholes []int64, floats []float64, power float64) bool {
	wholes = wholes[:len(floats)]
	for i, v := range floats {
		// The conversion rounds the product, so that no processor fuses it with the sum.
		whole := float64(v*power) + roundingShift - roundingShift
		if !(math.Abs(whole) < maxExact) || math.Float64bits(whole/power) != math.Float64bits(v) {
			return false
		}
		wholes[i] = int64(whole)
	}
	return true
}

func (r *reader) floats(n int) []float64 {
	var scratch [blockLen]int64
	column := make([]float64, n)
	for block := range slices.Chunk(column, blockLen) {
		places, wholes := int(r.byte()), scratch[:len(block)]
		r.block(wholes)
		switch {
		case places == rawBits:
			for i, whole := range wholes {
				block[i] = math.Float64frombits(uint64(whole))
			}
		case places < len(powersOfTen):
			power := powersOfTen[places]
			for i, whole := range wholes {
				block[i] = float64(whole) / power
			}
		default:
			r.bad = true
		}
	}
	return column
}

// reader consumes bytes. Past their end it returns zeros and is bad.
type reader struct {
	rest []byte
	bad  bool
}

func (r *reader) take(n int) []byte {
	if r.bad = r.bad || n < 0 || n > len(r.rest); r.bad {
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) byte() byte {
	if b := r.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *reader) uint32() int {
	if b := r.take(4); b != nil {
		return int(binary.LittleEndian.Uint32(b))
	}
	return 0
}

func (r *reader) varint() int64 {
	value, n := binary.Varint(r.rest)
	r.bad = r.bad || n <= 0
	r.take(n)
	return value
}
