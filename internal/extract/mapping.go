package extract

import (
	"slices"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
	"assay/internal/platform/fault"
)

// Mapping names, for each role, the heading of the column that has it in a table of
// records. An empty field is inferred, and NoColumn says that no column has the role.
type Mapping struct {
	// Layout is reported and never given.
	Layout string `json:"layout,omitempty"`

	Entity    string `json:"entity,omitempty"`
	Ticker    string `json:"ticker,omitempty"`
	CIK       string `json:"cik,omitempty"`
	Attribute string `json:"attribute,omitempty"`
	Concept   string `json:"concept,omitempty"`
	Value     string `json:"value,omitempty"`
	Unit      string `json:"unit,omitempty"`
	Scale     string `json:"scale,omitempty"`
	// Period holds a label or a fiscal year, and Quarter the part of that year.
	Period  string `json:"period,omitempty"`
	Quarter string `json:"quarter,omitempty"`
	Start   string `json:"start,omitempty"`
	End     string `json:"end,omitempty"`
	Filed   string `json:"filed,omitempty"`
	// Qualifier is the first such column, if several were inferred.
	Qualifier string `json:"qualifier,omitempty"`
	// FirstValue and FirstFiled hold a figure as it was first published.
	FirstValue string `json:"first_value,omitempty"`
	FirstFiled string `json:"first_filed,omitempty"`
	// Values are the only columns that hold figures, each labelled by its heading.
	Values []string `json:"values,omitempty"`
}

// NoColumn is the value of a Mapping's field whose role no column has.
const NoColumn = "-"

// The layouts.
const (
	// Long has one figure to a row, with its label beside it.
	Long = "long"
	// Wide has a column for each thing measured.
	Wide = "wide"
	// ByPeriod has labels in rows and periods in columns, as a statement does.
	ByPeriod = "by_period"
)

// The roles of the columns of a table that has one record to a row.
const (
	roleEntity traits = 1 << iota
	roleTicker
	roleCIK
	roleLabel
	roleConcept
	roleValue
	roleUnit
	roleScale
	rolePeriod
	roleQuarter
	roleStart
	roleEnd
	roleFiled
	roleQualifier
	roleFirstValue
	roleFirstFiled
	// roleKey is a number that is no figure.
	roleKey
)

// fields returns the mapping's fields in the order of the roles.
func (m *Mapping) fields() []*string {
	return []*string{
		&m.Entity, &m.Ticker, &m.CIK, &m.Attribute, &m.Concept, &m.Value, &m.Unit, &m.Scale,
		&m.Period, &m.Quarter, &m.Start, &m.End, &m.Filed, &m.Qualifier, &m.FirstValue, &m.FirstFiled,
	}
}

// headings returns those that the mapping names.
func (m *Mapping) headings() []string {
	named := slices.Clone(m.Values)
	for _, field := range m.fields() {
		if *field != "" && *field != NoColumn {
			named = append(named, *field)
		}
	}
	return named
}

var roleTerms = newLexicon(map[traits]string{
	roleEntity:     `^company!, ^company name!, ^entity!, ^entity name!, ^issuer!, ^registrant!`,
	roleTicker:     `^symbol!, ^ticker!, ^ticker symbol!`,
	roleCIK:        `^cik!`,
	roleLabel:      `^fact!, ^attribute!, ^metric!, ^label!, ^line!, ^line item!, ^item!, ^account!, ^measure!, ^indicator!, ^field!, ^variable!`,
	roleConcept:    `^concept!, ^tag!, ^element!`,
	roleValue:      `^value!, ^val!, ^amount!, ^numeric value!`,
	roleUnit:       `^unit!, ^units!, ^uom!, ^currency!`,
	roleScale:      `^scale!`,
	rolePeriod:     `^period!, ^year!, ^fiscal year!, ^fy!, ^fiscal period!`,
	roleQuarter:    `^quarter!, ^fp!, ^fiscal quarter!, ^qtr!`,
	roleStart:      `^start!, ^start date!, ^period start!, ^from!, ^startdate!`,
	roleEnd:        `^end!, ^end date!, ^period end!, ^to!, ^date!, ^as of!, ^instant!, ^enddate!, ^report date!, ^period ending!`,
	roleFiled:      `^filed!, ^filing date!, ^date filed!, ^filed on!, ^available at!`,
	roleQualifier:  `segment!, ^segments!, ^business unit!, ^product line!, ^region!, ^dimension!, ^dimensions!, ^member!, ^scenario!, ^product!, ^division!, ^geography!, ^month!, ^week!, ^half!`,
	roleFirstValue: `^first value!`,
	roleFirstFiled: `^first filed!`,
	roleKey:        `^id!, id!, ^zip, ^sic, ^accn!, ^accession, code!, ^rank!, ^founded!`,
})

// MaxTitleRows bounds the rows above the headings of records.
const MaxTitleRows = 200

// recordsIn returns how to read some rows as records, if they are such. The rows of a sheet need fewer signs of it than a table in a text.
func (in *inference) recordsIn(rows []layout.Row, sheet bool) *records {
	named := in.mapping.headings()
	var note scaleNote
	title := ""
	for i, r := range rows[:min(len(rows), MaxTitleRows+1)] {
		rec := &records{header: i, names: map[int32]*phrase{}, roles: map[int32]traits{}, note: note, title: title, sheet: sheet}
		found, dated := 0, false
		for _, cell := range r.Cells {
			if _, isAmount := in.mark.Parse(cell.S); isAmount && !isYear(cell.S) && len(named) == 0 {
				return nil
			}
			p := in.phrase(cell.S)
			rec.names[cell.Left], note = p, p.note.or(note)
			dated = dated || (!p.when.Empty() && roleTerms.of(wordsOf(cell.S)) == 0)
		}
		for _, name := range named {
			if slices.ContainsFunc(r.Cells, headed(name)) {
				found++
			}
		}
		if len(r.Cells) > len(in.widest) {
			in.widest = r.Cells
		}
		if len(r.Cells) == 1 {
			title = r.Cells[0].S
		}
		if found < len(named) || len(r.Cells) == 1 {
			continue
		}
		rec.assign(r.Cells, in.mapping)
		all := rec.all
		long := all.any(roleLabel|roleConcept) && all.any(roleValue) && all.any(roleEnd|rolePeriod|roleUnit)
		if found > 0 || long || all.any(roleEntity|roleTicker|roleCIK) ||
			(all.any(rolePeriod|roleEnd) && (all.any(roleQualifier|roleQuarter|roleStart) || sheet && !dated)) {
			return rec
		}
	}
	return nil
}

func headed(name string) func(layout.Cell) bool {
	return func(cell layout.Cell) bool { return strings.EqualFold(cell.S, strings.TrimSpace(name)) }
}

// assign gives the columns their roles: first those that the mapping names, and then by their headings.
func (rec *records) assign(header []layout.Cell, given Mapping) {
	rec.mapping = given
	settled := traits(0)
	set := func(cell layout.Cell, role traits) {
		rec.roles[cell.Left], rec.all = role, rec.all|role
		for i, field := range rec.mapping.fields() {
			if role == 1<<i && *field == "" {
				*field = cell.S
			}
		}
	}
	for i, field := range given.fields() {
		if *field != "" {
			settled |= 1 << i
		}
		if at := slices.IndexFunc(header, headed(*field)); at >= 0 && *field != NoColumn {
			set(header[at], 1<<i)
		}
	}
	has := func(role traits, but string) bool {
		return rec.all.any(role) || slices.ContainsFunc(header, func(c layout.Cell) bool { return wordsOf(c.S) != but && roleTerms.of(wordsOf(c.S)).any(role) })
	}
	if len(given.Values) > 0 {
		rec.figures, settled = map[int32]bool{}, settled|roleValue
	}
	for _, cell := range header {
		words := wordsOf(cell.S)
		role := roleTerms.of(words)
		head, aside, _ := strings.Cut(cell.S, "(")
		switch {
		case slices.ContainsFunc(given.Values, func(name string) bool { return headed(name)(cell) }):
			rec.figures[cell.Left] = true
			continue
		case role == 0 && roleTerms.of(wordsOf(head)) == roleValue && (rec.names[cell.Left].note.said() || amount.CurrencyIn(aside) != ""):
			role = roleValue
		case words == " month " && !has(rolePeriod|roleEnd, ""):
			role = rolePeriod
		case words == " country " && !has(roleEntity|roleTicker|roleCIK, "") && has(rolePeriod|roleEnd, "") && rec.sheet:
			role = roleQualifier
		case words == " name " && has(roleTicker|roleCIK, ""):
			role = roleEntity
		case words == " period " && !has(roleEnd, "") && has(roleStart|rolePeriod, words):
			role = roleEnd
		case words == " fiscal period " && has(rolePeriod, words):
			role = roleQuarter
		}
		switch {
		case rec.roles[cell.Left] != 0 || role == 0:
		case role.any(settled) || (role.any(rec.all) && role != roleQualifier):
			if role != roleValue {
				rec.roles[cell.Left] = roleKey
			}
		default:
			set(cell, role)
		}
	}
}

// unmapped returns the refusal of a mapping whose headings no row has.
func (in *inference) unmapped() error {
	var have []string
	for _, cell := range in.widest[:min(len(in.widest), 100)] {
		have = append(have, shorten(cell.S))
	}
	missing := slices.DeleteFunc(in.mapping.headings(), func(name string) bool { return slices.ContainsFunc(in.widest, headed(name)) })
	return fault.Invalid("unknown_column", "No column is headed %q; the headings are %s.", strings.Join(missing, ", "), strings.Join(have, ", "))
}
