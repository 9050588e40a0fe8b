package trial

import (
	"encoding/binary"
	"slices"
)

// set is numbers in rising order, without repeats. It is stored as 8 little-endian bytes each.
type set []uint64

// newSet takes its argument over.
func newSet(members []uint64) set {
	slices.Sort(members)
	return slices.Compact(members)
}

// appendStored appends the numbers of a stored set.
func (s set) appendStored(data []byte) set {
	s = slices.Grow(s, len(data)/8)
	for ; len(data) >= 8; data = data[8:] {
		s = append(s, binary.LittleEndian.Uint64(data))
	}
	return s
}

func loadSet(data []byte) set { return set(nil).appendStored(data) }

// stored is never nil, which a database would take for NULL.
func (s set) stored() []byte {
	data := make([]byte, 8*len(s))
	for i, member := range s {
		binary.LittleEndian.PutUint64(data[8*i:], member)
	}
	return data
}

func (s set) union(other set) set {
	all := make(set, 0, len(s)+len(other))
	for len(s) > 0 && len(other) > 0 {
		least := min(s[0], other[0])
		if all = append(all, least); s[0] == least {
			s = s[1:]
		}
		if other[0] == least {
			other = other[1:]
		}
	}
	return append(append(all, s...), other...)
}

func (s set) has(member uint64) bool {
	_, found := slices.BinarySearch(s, member)
	return found
}
