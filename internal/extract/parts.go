package extract

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"

	"assay/internal/platform/lazy"
)

// remarks head the columns of words that tell where a figure is from, and not what it is of.
var remarks = lazy.Words("source sources form statement derived note notes comment comments url file document")

// findParts makes a qualifier of each column of words that tells apart records of one entity, label and period.
// A country that splits a company's revenue does, and one that gives the company's seat does not.
func (in *inference) findParts(rec *records) {
	columns := map[int32]*parting{}
	for left, name := range rec.names {
		if rec.roles[left] == 0 && !rec.figures[left] && !name.when.HasYear() && !only(name.words, remarks) {
			columns[left] = &parting{words: map[uint64]uint64{}}
		}
	}
	if len(columns) == 0 || in.mapping.Qualifier != "" {
		return
	}
	seed := maphash.MakeSeed()
	for r := range in.body(rec) {
		var address uint64
		for _, cell := range r.Cells {
			if rec.roles[cell.Left]&^(roleValue|roleFirstValue|roleKey) != 0 {
				address = 31*address + maphash.String(seed, cell.S)
			}
		}
		for _, cell := range r.Cells {
			if p := columns[cell.Left]; p != nil {
				if _, isAmount := in.mark.Parse(cell.S); !isAmount {
					p.observe(address, maphash.String(seed, cell.S))
				}
			}
		}
	}
	for _, left := range slices.Sorted(maps.Keys(columns)) {
		if p := columns[left]; 2*p.parted >= max(len(p.words), 1) {
			rec.roles[left], rec.mapping.Qualifier = roleQualifier, cmp.Or(rec.mapping.Qualifier, rec.names[left].text)
		}
	}
}

// maxAddresses bounds the entities, labels and periods by which a column is judged.
const maxAddresses = 10_000

// parting counts the addresses at which a column has more than one text.
type parting struct {
	// words holds the hash of the first text at each address, or zero once there was another.
	words  map[uint64]uint64
	parted int
}

func (p *parting) observe(address, text uint64) {
	switch first, seen := p.words[address]; {
	case !seen && len(p.words) < maxAddresses:
		p.words[address] = text
	case first != 0 && first != text:
		p.words[address] = 0
		p.parted++
	}
}
