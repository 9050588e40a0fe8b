package series

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"sync"
)

// A stored series is, with numbers little-endian:
//
//	"ASSAYBAR", the version, the clock, the applied set    11 bytes
//	the interval                                           a length byte and text
//	the number of bars                                     4 bytes
//	sections, in the order of their tags                   a tag byte, a 4-byte length, a column
//	a zero, as 4 bytes, and the CRC-32C of all before it   8 bytes
//
// pack.go describes a column. Times on the Day clock are stored as days. The
// actions section holds each action's day as a varint, its type, and the bits
// of its value as a varint.
//
// Old runs name their series by the hash of these bytes, so every version stays
// readable, and equal series must keep giving equal bytes.
const (
	magic       = "ASSAYBAR"
	version     = 1
	trailerSize = 8
)

// The tags of the sections. The six from tagValues on are open, high, low,
// close, volume and adjusted close.
const (
	tagTime = iota
	tagOffset
	tagActions
	tagValues
	tagAdjClose = tagValues + 5
	tagCount    = tagValues + 6
)

// MaxBars bounds a series: 95 years of minutes around the clock.
const MaxBars = 50_000_000

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// errDamaged reports bytes that Encode did not write.
var errDamaged = errors.New("the stored series is damaged")

// Encode returns a series as stored, without loss. It must have every column but RawClose.
func (s *Series) Encode() []byte {
	blob := make([]byte, 0, 4096+18*s.Len())
	blob = append(append(blob, magic...), version, byte(s.Clock), byte(s.Applied), byte(len(s.Interval)))
	blob = binary.LittleEndian.AppendUint32(append(blob, s.Interval...), uint32(s.Len()))
	section := func(tag int, body func([]byte) []byte) {
		start := len(blob) + 5
		blob = body(append(blob, byte(tag), 0, 0, 0, 0))
		binary.LittleEndian.PutUint32(blob[start-4:], uint32(len(blob)-start))
	}
	section(tagTime, func(b []byte) []byte { return appendWholes(b, s.Time, s.Clock == Day) })
	if slices.ContainsFunc(s.Offset, func(offset int32) bool { return offset != 0 }) {
		section(tagOffset, func(b []byte) []byte { return appendWholes(b, s.Offset, false) })
	}
	section(tagActions, func(b []byte) []byte {
		for _, a := range s.Actions {
			b = append(binary.AppendVarint(b, a.Day), byte(a.Type))
			b = binary.AppendVarint(b, int64(math.Float64bits(a.Value)))
		}
		return b
	})
	for c, column := range s.values() {
		if tag := tagValues + c; tag < tagCount && *column != nil {
			section(tag, func(b []byte) []byte { return appendFloats(b, *column) })
		}
	}
	return seal(blob)
}

func seal(blob []byte) []byte {
	blob = append(blob, 0, 0, 0, 0)
	return binary.LittleEndian.AppendUint32(blob, crc32.Checksum(blob, castagnoli))
}

// Decoder reads stored series. Series with equal times that it reads in
// succession share one Time column. The zero value is ready, and safe for
// concurrent use.
type Decoder struct {
	mu     sync.Mutex
	recent []timeColumn
}

type timeColumn struct {
	packed []byte
	clock  Clock
	times  []int64
}

// A Decoder remembers a few time columns of ordinary length, which bounds what it holds.
const (
	sharedColumns = 8
	maxSharedBars = 1 << 18
)

// Decode returns a stored series with the wanted columns and those that
// adjusting them needs. It keeps no reference to blob.
func (d *Decoder) Decode(blob []byte, want Columns) (*Series, error) {
	s, n, sections, err := split(blob)
	if err != nil {
		return nil, err
	}
	for r := &sections[tagActions]; len(r.rest) > 0 && !r.bad; {
		s.Actions = append(s.Actions, Action{r.varint(), ActionType(r.byte()), math.Float64frombits(uint64(r.varint()))})
	}
	s.Time = d.times(&sections[tagTime], n, s.Clock)
	if r := &sections[tagOffset]; r.rest != nil {
		s.Offset = readWholes[int32](r, n, 1)
	}
	hasAdjClose := sections[tagAdjClose].rest != nil
	if want&RawClose != 0 || hasAdjClose || len(s.Actions) > 0 {
		want |= Close
	}
	for c, column := range s.values() {
		tag := tagValues + c
		if (tag < tagAdjClose && want&(1<<c) != 0) || (tag == tagAdjClose && hasAdjClose) {
			*column = sections[tag].floats(n)
		}
	}
	if slices.ContainsFunc(sections[:], func(r reader) bool { return r.bad }) {
		return nil, errDamaged
	}
	return s, nil
}

// split checks a blob and returns its header, its number of bars and its sections.
func split(blob []byte) (s *Series, n int, sections [tagCount]reader, err error) {
	end := len(blob) - trailerSize
	if end <= len(magic) || string(blob[:len(magic)]) != magic ||
		crc32.Checksum(blob[:end+4], castagnoli) != binary.LittleEndian.Uint32(blob[end+4:]) {
		return nil, 0, sections, errDamaged
	}
	r := reader{rest: blob[len(magic):end]}
	if v := r.byte(); v != version {
		return nil, 0, sections, fmt.Errorf("the stored series has format %d, which needs a later Assay", v)
	}
	s = &Series{Clock: Clock(r.byte()), Applied: Applied(r.byte())}
	s.Interval = Interval(r.take(int(r.byte())))
	n = r.uint32()
	for len(r.rest) > 0 && !r.bad {
		tag := r.byte()
		if r.bad = tag >= tagCount; !r.bad {
			sections[tag].rest = r.take(r.uint32())
		}
	}
	// Every block takes some bytes, so a small blob cannot claim a vast series.
	if r.bad || s.Clock > Instant || s.Interval.Seconds() == 0 || n > MaxBars || n > blockLen*len(sections[tagTime].rest) {
		return nil, 0, sections, errDamaged
	}
	return s, n, sections, nil
}

func (d *Decoder) times(r *reader, n int, clock Clock) []int64 {
	unit, packed := int64(1), r.rest
	if clock == Day {
		unit = DaySeconds
	}
	if n > maxSharedBars {
		return readWholes[int64](r, n, unit)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, known := range d.recent {
		if known.clock == clock && len(known.times) == n && bytes.Equal(known.packed, packed) {
			return known.times
		}
	}
	times := readWholes[int64](r, n, unit)
	if !r.bad {
		d.recent = slices.Insert(d.recent[:min(len(d.recent), sharedColumns-1)], 0, timeColumn{bytes.Clone(packed), clock, times})
	}
	return times
}
