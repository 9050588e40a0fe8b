package library

import (
	"cmp"
	"slices"

	"assay/internal/documents/vocabulary"
)

// Address is one entity's one attribute in one period, with all the facts there.
type Address struct {
	Facts []*Fact
	// Best is the fact that holds. Where there are Rivals it is only the likeliest.
	Best *Fact
	// Rivals give other values with as much right as Best.
	Rivals []*Fact
	// Earlier holds one fact for each value that was published before and has been restated, oldest first.
	Earlier []*Fact
}

// maxValues bounds the Rivals of an address, and its Earlier. Each fact is compared with all of them, and a table can have thousands at one.
const maxValues = 32

// Addresses groups facts by address and settles each, in the order of their first facts.
func Addresses(facts []*Fact) []*Address {
	type key struct {
		entity                *Entity
		attribute, parts, end string
		months                int
		label                 string
	}
	keyOf := func(f *Fact) key {
		parts := slices.DeleteFunc(slices.Clone(f.Qualifiers), func(q string) bool { return !vocabulary.Narrowed([]string{q}) })
		slices.Sort(parts)
		return key{entity: f.Entity, attribute: f.Attribute, parts: qualifierText(parts...)}
	}
	// A fact with only a label joins the dated ones that have it, if they are of one period.
	keys, dated := make([]key, len(facts)), map[key][]key{}
	for i, f := range facts {
		labelled := keyOf(f)
		keys[i], labelled.label = labelled, f.Period.Label
		if keys[i].end, keys[i].months = f.Period.End, f.Period.Months(); f.Period.End == "" {
			keys[i] = labelled
		} else if labelled.label != "" && !slices.Contains(dated[labelled], keys[i]) {
			dated[labelled] = append(dated[labelled], keys[i])
		}
	}
	var all []*Address
	byKey := map[key]*Address{}
	for i, f := range facts {
		if same := dated[keys[i]]; len(same) == 1 {
			keys[i] = same[0]
		}
		if byKey[keys[i]] == nil {
			byKey[keys[i]] = new(Address)
			all = append(all, byKey[keys[i]])
		}
		byKey[keys[i]].Facts = append(byKey[keys[i]].Facts, f)
	}
	for _, a := range all {
		a.settle()
	}
	return all
}

// Settle returns the address of facts that are known to be at one.
func Settle(facts []*Fact) *Address {
	a := &Address{Facts: facts}
	a.settle()
	return a
}

// weight orders the facts of one document: a person's correction, then the statements, then other tables, then sentences.
func (f *Fact) weight() int {
	weight := 2 * int(f.Standing)
	if f.Correction != nil {
		weight = 2 * int(vocabulary.AtHome+1)
	}
	if !vocabulary.Superseded(f.Qualifiers) {
		weight++
	}
	return weight
}

// settle lets each filing speak through its weightiest facts. A later filing restates
// an earlier one; filings of one day, or of unknown days, that differ are in conflict.
func (a *Address) settle() {
	voices := a.Voices()
	// A later filing's passing mention restates nothing that the statements gave.
	least := min(vocabulary.InStatement, slices.MaxFunc(voices, func(x, y *Fact) int { return int(x.Standing - y.Standing) }).Standing)
	voices = slices.DeleteFunc(voices, func(f *Fact) bool { return f.Standing < least && f.Correction == nil })
	slices.SortFunc(voices, func(x, y *Fact) int {
		return cmp.Or(cmp.Compare(y.AvailableOn, x.AvailableOn), y.weight()-x.weight(), x.LastDigit()-y.LastDigit(), cmp.Compare(x.Key, y.Key))
	})
	a.Best = voices[0]
	for _, f := range voices[1:] {
		switch {
		case f.Agrees(a.Best):
			if f.LastDigit() < a.Best.LastDigit() && a.Earlier == nil || f.Correction != nil {
				a.Best = f
			}
		case f.AvailableOn < voices[0].AvailableOn && f.Document.Dated && voices[0].Document.Dated:
			a.Earlier = slices.Insert(slices.DeleteFunc(a.Earlier, f.Agrees), 0, f)
			a.Earlier = a.Earlier[:min(len(a.Earlier), maxValues)]
		case len(a.Rivals) < maxValues && !slices.ContainsFunc(a.Rivals, f.Agrees):
			a.Rivals = append(a.Rivals, f)
		}
	}
	for _, f := range a.Facts {
		if len(a.Earlier) < maxValues && vocabulary.Superseded(f.Qualifiers) && !f.Agrees(a.Best) && !slices.ContainsFunc(slices.Concat(a.Earlier, a.Rivals), f.Agrees) {
			a.Earlier = append(a.Earlier, f)
		}
	}
}

// Voices returns each filing's weightiest facts at the address, less any that a person has overruled.
func (a *Address) Voices() []*Fact {
	facts := slices.DeleteFunc(slices.Clone(a.Facts), func(f *Fact) bool { return f.Overruled != nil })
	if len(facts) == 0 {
		facts = slices.Clone(a.Facts)
	}
	type filing struct {
		document *Document
		day      string
	}
	heaviest := map[filing]int{}
	for _, f := range facts {
		key := filing{f.Document, string(f.AvailableOn)}
		heaviest[key] = max(heaviest[key], f.weight())
	}
	return slices.DeleteFunc(facts, func(f *Fact) bool { return f.weight() < heaviest[filing{f.Document, string(f.AvailableOn)}] })
}

// AcrossDocuments reports whether the address's conflict is one between documents that each give one value.
func (a *Address) AcrossDocuments() bool {
	first := map[*Document]*Fact{}
	for _, f := range a.Voices() {
		if first[f.Document] == nil {
			first[f.Document] = f
		} else if !f.Agrees(first[f.Document]) {
			return false
		}
	}
	return len(first) > 1
}

// Mark says how a fact stands to the others at its address.
type Mark string

// The marks. A fact that nothing contradicts has none.
const (
	OriginalMark    Mark = "original"
	RestatedMark    Mark = "restated"
	ConflictingMark Mark = "conflicting"
	OverruledMark   Mark = "overruled"
)

// Mark returns the mark of one of the address's facts.
func (a *Address) Mark(f *Fact) Mark {
	switch best := f.Agrees(a.Best); {
	case f.Overruled != nil && f.Key != a.Best.Key:
		return OverruledMark
	case a.Rivals != nil && (best || slices.ContainsFunc(a.Rivals, f.Agrees)):
		return ConflictingMark
	case a.Earlier != nil && best:
		return RestatedMark
	case slices.ContainsFunc(a.Earlier, f.Agrees):
		return OriginalMark
	case len(a.Rivals) == maxValues:
		return ConflictingMark
	case len(a.Earlier) == maxValues:
		return OriginalMark
	}
	return ""
}
