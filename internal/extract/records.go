package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"assay/internal/extract/layout"
	"assay/internal/extract/period"
	"assay/internal/extract/sheet"
)

// The roles of the columns of a table that has one record to a row.
const (
	roleEntity traits = 1 << iota
	roleLabel
	roleValue
	roleUnit
	roleScale
	roleStart
	roleEnd
	rolePeriod
	roleQuarter
	roleQualifier
	roleKey
)

var roleTerms = newLexicon(map[traits]string{
	roleEntity:    `^symbol!, ^ticker!, ^ticker symbol!, ^company!, ^company name!, ^entity!, ^entity name!, ^issuer!, ^registrant!`,
	roleLabel:     `^fact!, ^concept!, ^tag!, ^attribute!, ^metric!, ^label!, ^line item!, ^item!, ^account!, ^measure!, ^element!, ^indicator!, ^field!, ^variable!`,
	roleValue:     `^value!, ^val!, ^amount!, ^numeric value!`,
	roleUnit:      `^unit!, ^units!, ^uom!, ^currency!`,
	roleScale:     `^scale!`,
	roleStart:     `^start!, ^start date!, ^period start!, ^from!, ^startdate!`,
	roleEnd:       `^end!, ^end date!, ^period end!, ^to!, ^date!, ^as of!, ^instant!, ^enddate!, ^report date!, ^period ending!`,
	rolePeriod:    `^period!, ^year!, ^fiscal year!, ^fy!, ^fiscal period!`,
	roleQuarter:   `^quarter!, ^fp!, ^fiscal quarter!, ^qtr!`,
	roleQualifier: `^segment!, ^segments!, ^region!, ^dimension!, ^dimensions!, ^member!, ^scenario!, ^product!, ^division!, ^geography!`,
	roleKey:       `^cik!, ^id!, id!, ^zip, ^sic, ^accn!, code!, ^rank!, ^founded!`,
})

// records describes a table with one record to a row: a company with its figures, or one figure with its label.
type records struct {
	// names and roles are by column, and all is every role.
	names map[int32]*phrase
	roles map[int32]traits
	all   traits
	// first is the first row of records.
	first int
}

// recordsOf returns how to read a table as records, if it is such.
func (in *inference) recordsOf(t *table) *records {
	for i := range t.rows[:min(len(t.rows), maxHeaderRows)] {
		if len(t.rows[i].figures) > 0 {
			break
		}
		rec := &records{names: map[int32]*phrase{}, roles: map[int32]traits{}, first: i + 1}
		dated := false
		for _, cell := range t.rows[i].source.Cells {
			dated = dated || !in.phrase(cell.S).when.Empty() && roleTerms.of(wordsOf(cell.S)) == 0
			role := roleTerms.of(wordsOf(cell.S))
			rec.names[cell.Left], rec.roles[cell.Left], rec.all = in.phrase(cell.S), role&^rec.all|role&(roleQualifier|roleKey), rec.all|role
		}
		long := rec.all.any(roleLabel) && rec.all.any(roleValue) && rec.all.any(roleEnd|rolePeriod|roleEntity|roleUnit)
		if t.loose && len(rec.names) > 1 && (long || rec.all.any(roleEntity) || (rec.all.any(rolePeriod|roleEnd) && (rec.all.any(roleQualifier|roleQuarter|roleStart) || t.sheet && !dated && !t.titled))) {
			return rec
		}
	}
	return nil
}

// readRecords adds the facts of a table of records.
func (in *inference) readRecords(t *table, rec *records) {
	// A column that is mostly words holds names, of which some, such as 3M, look like amounts.
	numeric := map[int32]int{}
	for i := range t.rows[rec.first:] {
		for _, f := range t.rows[rec.first+i].figures {
			numeric[f.cell.Left]++
		}
		for _, cell := range t.rows[rec.first+i].texts {
			if !sheet.Missing([]byte(cell.S)) {
				numeric[cell.Left]--
			}
		}
	}
	for i := rec.first; i < len(t.rows) && (i%256 != 0 || in.err() == nil); i++ {
		r := &t.rows[i]
		base, ref, note := in.describeRecord(r.source.Cells, rec)
		for k := range r.figures {
			f := &r.figures[k]
			name, role := rec.names[f.cell.Left], rec.roles[f.cell.Left]
			if name == nil || role&^roleValue != 0 || (numeric[f.cell.Left] < 0 && role != roleValue) || (rec.all.any(roleLabel) && rec.all.any(roleValue) && role != roleValue) {
				continue
			}
			if in.doc.Completeness.Numbers++; role == roleValue && rec.all.any(roleLabel) && base.Label == "" {
				continue
			}
			fact, label, when := base, name, ref
			if fact.Label == "" {
				fact.Label = cmp.Or(name.rest, name.text)
			} else if label = in.phrase(fact.Label); role != roleValue && !name.bare() {
				fact.Qualifiers = append(slices.Clip(fact.Qualifiers), name.rest)
			}
			if name.when.HasYear() {
				when = name.when
			} else if base.Label == "" {
				fact.Label = name.text
			}
			p := in.calendar.Flow(when)
			if label.traits.any(sureStock) && when.Since.Month == 0 {
				p = in.calendar.Balance(when)
			}
			scales := note.or(name.note).or(label.note).or(t.note)
			switch q, _ := quantityNamed(label, f); {
			case f.Scaled:
				if fact.Scale = f.Scale; f.Pure {
					fact.Unit = unitPure
				}
			case fact.Unit != "":
				fact.Scale = note.money.of
			case q == ofHundred:
				fact.Unit, fact.Scale = unitPure, -2
			case q == ofShares:
				fact.Unit, fact.Scale = unitShares, scales.ofShares().of
			case q == ofMoney:
				fact.Scale = scales.money.of
			}
			if sign := cmp.Or(f.Currency, scales.currency); fact.Unit == "" && sign != "" {
				if fact.Unit = in.currencyOf(sign); label.traits.any(perShare) {
					fact.Unit += "/" + unitShares
				}
			}
			if fact.Table = t.number; t.sheet {
				fact.Cell = sheet.CellName(int(f.cell.Left), r.source.Line)
			}
			in.add(fact, f.cell.Text, f.Amount, p)
		}
	}
}

// describeRecord returns what the cells of a record say about all of its figures.
func (in *inference) describeRecord(cells []layout.Cell, rec *records) (fact Fact, ref period.Ref, note scaleNote) {
	var start, end, named period.Ref
	for _, cell := range cells {
		switch role := rec.roles[cell.Left]; {
		case role.any(roleEntity):
			fact.Entity = cell.S
		case role.any(roleLabel):
			if fact.Label = cell.S; !strings.Contains(cell.S, " ") && strings.Contains(spellOut(cell.S), " ") {
				fact.Concept = cell.S
			}
		case role.any(roleQualifier) && !only(wordsOf(cell.S), wholeWords) && !sheet.Missing([]byte(cell.S)):
			fact.Qualifiers = append(fact.Qualifiers, cell.S)
		case role.any(roleUnit):
			if found := in.phrase(cell.S).note; found.said() {
				note = found
			} else if fact.Unit = unitNamed(cell.S); cell.S == "%" {
				note.money = power{-2, true}
			}
		case role.any(roleScale):
			if note = readScaleNote(cell.S, true); len(cell.S) == 1 && cell.S[0]-'0' <= 9 {
				note.money = power{int(cell.S[0] - '0'), true}
			}
		case role.any(roleStart):
			start = in.dateIn(cell.S)
		case role.any(roleEnd):
			end = in.dateIn(cell.S)
		case role.any(roleQuarter) && len(cell.S) == 1:
			named = in.phrase("Q" + cell.S).when.Or(named)
		case role.any(rolePeriod | roleQuarter):
			named = named.Or(in.phrase(cell.S).when)
		}
	}
	switch {
	case !end.HasDate():
		return fact, named, note
	case start.HasDate() && start.Date != end.Date:
		end.Since, end.SinceNumeric = start.Date, start.Numeric
	case !rec.all.any(roleStart):
		end = end.Or(named)
	}
	return fact, end, note
}

// dateIn returns the date in a cell of a column of dates, where five digits are a spreadsheet's count of days.
func (in *inference) dateIn(text string) period.Ref {
	if serial, err := strconv.Atoi(text); err == nil && len(text) == 5 {
		return period.Ref{Date: (period.SerialEpoch + period.Day(serial)).Date()}
	}
	if _, err := strconv.Atoi(text); err == nil && len(text) == len("20060102") {
		text = text[:4] + "-" + text[4:6] + "-" + text[6:]
	}
	return in.phrase(text).when
}

var unitAsides = strings.NewReplacer("pershare", " share", "iso4217", "", "xbrli", "", " per ", " ")

// unitNamed returns a unit as facts spell it.
func unitNamed(name string) string {
	words := strings.Fields(unitAsides.Replace(wordsOf(name)))
	for i, word := range words {
		switch {
		case word == "share" || word == unitShares:
			words[i] = unitShares
		case word == "$":
			words[i] = "USD"
		case word == "%" || word == "number":
			words[i] = unitPure
		case len(word) == 3:
			words[i] = strings.ToUpper(word)
		}
	}
	return strings.Join(words, "/")
}
