package pricefile

import (
	"cmp"
	"slices"

	"assay/internal/extract/sheet"
)

// records are a file's bars as columns, in the file's order. A column that the file lacks is nil.
type records struct {
	stamps []sheet.Stamp
	lines  []int32
	// owners index a list of listings, and are nil in a file of one symbol.
	owners []int32
	values [valueRoles][]float64
}

// reshape returns records with the same columns, each made from the old by the function for its type.
func (r *records) reshape(stamps func([]sheet.Stamp) []sheet.Stamp, wholes func([]int32) []int32, floats func([]float64) []float64) records {
	out := records{stamps: stamps(r.stamps), lines: wholes(r.lines)}
	if r.owners != nil {
		out.owners = wholes(r.owners)
	}
	for i, column := range r.values {
		if column != nil {
			out.values[i] = floats(column)
		}
	}
	return out
}

// window returns records from to to-1, sharing their memory.
func (r *records) window(from, to int) records {
	return r.reshape(windowOf[sheet.Stamp](from, to), windowOf[int32](from, to), windowOf[float64](from, to))
}

func windowOf[T any](from, to int) func([]T) []T {
	return func(column []T) []T { return column[from:to:to] }
}

// pick returns a copy of the records at these indexes.
func (r *records) pick(indexes []int32) records {
	return r.reshape(picker[sheet.Stamp](indexes), picker[int32](indexes), picker[float64](indexes))
}

func picker[T any](indexes []int32) func([]T) []T {
	return func(column []T) []T {
		out := make([]T, len(indexes))
		for i, index := range indexes {
			out[i] = column[index]
		}
		return out
	}
}

// put copies other records in from an index on.
func (r *records) put(at int, other records) {
	copy(r.stamps[at:], other.stamps)
	copy(r.lines[at:], other.lines)
	if r.owners != nil {
		copy(r.owners[at:], other.owners)
	}
	for i, column := range r.values {
		if column != nil {
			copy(column[at:], other.values[i])
		}
	}
}

// reverse turns the records of one symbol around.
func (r *records) reverse() {
	slices.Reverse(r.stamps)
	slices.Reverse(r.lines)
	for _, column := range r.values {
		slices.Reverse(column)
	}
}

// same reports whether two records hold the same numbers.
func (r *records) same(i, j int32) bool {
	for _, column := range r.values {
		if column != nil && cmp.Compare(column[i], column[j]) != 0 {
			return false
		}
	}
	return true
}
