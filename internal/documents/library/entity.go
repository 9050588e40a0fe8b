package library

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"assay/internal/platform/blob"
)

// Subject is whom some of a document's facts are about, as that document names them. All of it may be empty.
type Subject struct {
	Name   string `json:"name,omitempty"`
	Ticker string `json:"ticker,omitempty"`
	CIK    string `json:"cik,omitempty"`
}

// legalForms are left out of the end of a name.
var legalForms = map[string]bool{
	"inc": true, "incorporated": true, "corp": true, "corporation": true, "co": true, "company": true, "ltd": true, "limited": true,
	"plc": true, "llc": true, "lp": true, "sa": true, "nv": true, "ag": true, "se": true, "gmbh": true, "and": true, "subsidiaries": true,
}

var nameMarks = strings.NewReplacer("&", " and ", ".com", "", ".", "", "’s ", " ", "'s ", " ", "’", "", "'", "")

// nameKey returns what the spellings of a company's name have in common.
func nameKey(name string) string {
	words := strings.FieldsFunc(nameMarks.Replace(strings.ToLower(norm.NFC.String(name))+" "), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) > 1 && words[0] == "the" {
		words = words[1:]
	}
	for len(words) > 1 && legalForms[words[len(words)-1]] {
		words = words[:len(words)-1]
	}
	return strings.Join(words, " ")
}

func tickerKey(ticker string) string {
	return "ticker:" + strings.NewReplacer(".", "-", "/", "-").Replace(strings.ToUpper(norm.NFC.String(strings.TrimPrefix(ticker, "$"))))
}

func cikKey(cik string) string {
	return "cik:" + strings.TrimLeft(strings.TrimPrefix(strings.ToUpper(cik), "CIK"), " :0")
}

// keys returns what joins a subject to others, the surest first.
func (s Subject) keys() (keys []string) {
	if s.CIK != "" {
		keys = append(keys, cikKey(s.CIK))
	}
	if s.Ticker != "" {
		keys = append(keys, tickerKey(s.Ticker))
	}
	if s.Name != "" || keys == nil {
		keys = append(keys, nameKey(s.Name))
	}
	return keys
}

// SubjectOf reads a name, a ticker or a CIK as a person gives it.
func SubjectOf(text string) Subject {
	text = strings.TrimSpace(text)
	only := func(allowed string) bool { return text != "" && strings.Trim(text, allowed) == "" }
	switch {
	case only("0123456789") && len(text) > 4:
		return Subject{CIK: strings.TrimLeft(text, "0")}
	case only("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-") && len(text) <= 6:
		return Subject{Name: text, Ticker: text}
	}
	return Subject{Name: text}
}

// Overridden returns the subject of a document for which a person has named the entity.
// What the document says of itself is kept only where it can be the same one.
func (s Subject) Overridden(text string) Subject {
	given := SubjectOf(text)
	switch {
	case given == Subject{}:
		return s
	case given.Name != "" && strings.HasPrefix(nameKey(s.Name)+" ", nameKey(given.Name)+" "),
		slices.ContainsFunc(given.keys(), func(key string) bool { return slices.Contains(s.keys(), key) }):
		s.Ticker = cmp.Or(s.Ticker, given.Ticker)
		return s
	case given.Ticker != "" && s.Ticker == "", given.CIK != "" && s.CIK == "":
		return Subject{cmp.Or(s.Name, given.Name), cmp.Or(s.Ticker, given.Ticker), cmp.Or(s.CIK, given.CIK)}
	}
	return given
}

// Entity is the subjects that are one company.
type Entity struct {
	Subject
	// Documents are those that have facts about it, oldest first.
	Documents []*Document
	subjects  []int64
	// into is set once it has been joined to another.
	into *Entity
}

// String returns the entity's name, which is empty for documents that name none.
func (e *Entity) String() string { return cmp.Or(e.Name, e.Ticker, e.CIK) }

// Key returns what finds the entity in any later view. It is a hash, since it outlives the documents that give the name.
func (e *Entity) Key() string { return blob.Hash([]byte(e.keys()[0])) }

func (e *Entity) root() *Entity {
	for e.into != nil {
		e = e.into
	}
	return e
}

// absorb takes in what another subject knows. A full name displaces a bare ticker.
func (e *Entity) absorb(s Subject) {
	if e.Name == "" || e.Name == e.Ticker && s.Name != "" {
		e.Name = s.Name
	}
	e.Ticker, e.CIK = cmp.Or(e.Ticker, s.Ticker), cmp.Or(e.CIK, s.CIK)
}

func (e *Entity) join(other *Entity) {
	if other != e {
		e.absorb(other.Subject)
		other.into = e
	}
}

// directory finds the entities of some documents.
type directory struct {
	// Entities are in the order of their first documents.
	Entities  []*Entity
	byKey     map[string][]*Entity
	bySubject map[int64]*Entity
	// byStart holds the entities whose names begin with some words, or are shortened to them.
	byStart  map[string][]*Entity
	subjects []int64
}

// newDirectory joins subjects that share a name, a ticker or a CIK, unless their CIKs
// differ, since names and tickers are used again. A merge joins any two.
func newDirectory(documents []*Document, merges [][]string) directory {
	d := directory{byKey: map[string][]*Entity{}, bySubject: map[int64]*Entity{}, byStart: map[string][]*Entity{}}
	for _, document := range documents {
		for i, subject := range document.Subjects {
			e := &Entity{Subject: subject}
			for _, key := range subject.keys() {
				same := slices.IndexFunc(d.byKey[key], func(other *Entity) bool {
					return e.CIK == "" || other.root().CIK == "" || e.CIK == other.root().CIK
				})
				if same < 0 {
					d.byKey[key] = append(d.byKey[key], e)
					continue
				}
				first := d.byKey[key][same].root()
				first.join(e)
				e = first
			}
			d.bySubject[document.Key(i)], d.subjects = e, append(d.subjects, document.Key(i))
		}
	}
	d.merge(merges)
	for _, document := range documents {
		for i := range document.Subjects {
			e := d.bySubject[document.Key(i)].root()
			if e.subjects == nil {
				d.Entities = append(d.Entities, e)
			}
			if n := len(e.Documents); n == 0 || e.Documents[n-1] != document {
				e.Documents = append(e.Documents, document)
			}
			d.bySubject[document.Key(i)], e.subjects = e, append(e.subjects, document.Key(i))
		}
	}
	for key, entities := range d.byKey {
		d.byKey[key] = roots(nil, entities)
		for end, r := range key {
			if r == ' ' {
				d.byStart[key[:end]] = roots(d.byStart[key[:end]], entities)
			}
		}
	}
	for _, e := range d.Entities {
		if short := shortKey(e.Name); short != "" {
			d.byStart[short] = roots(d.byStart[short], []*Entity{e})
		}
	}
	return d
}

// merge joins pairs of entities, each given by its Key.
func (d *directory) merge(pairs [][]string) {
	if pairs == nil {
		return
	}
	byHash := map[string]*Entity{}
	for key, entities := range d.byKey {
		byHash[blob.Hash([]byte(key))] = entities[0]
	}
	for _, pair := range pairs {
		if a, b := byHash[pair[0]], byHash[pair[1]]; a != nil && b != nil {
			a.root().join(b.root())
		}
	}
}

// shortKey returns the key of a name as people shorten it: A&B for "Ash & Birch", and Larch for "LarchCo".
// Bare initials are left out, since they are as likely to be another company's ticker.
func shortKey(name string) string {
	switch words := strings.Fields(nameKey(name)); {
	case len(words) == 3 && words[1] == "and":
		return string([]rune(words[0])[:1]) + " and " + string([]rune(words[2])[:1])
	case len(words) == 1 && strings.HasSuffix(strings.TrimRight(strings.Fields(name)[0], ","), "Co"):
		return strings.TrimSuffix(words[0], "co")
	}
	return ""
}

func roots(into, entities []*Entity) []*Entity {
	for _, e := range entities {
		if !slices.Contains(into, e.root()) {
			into = append(into, e.root())
		}
	}
	return into
}

// ByName returns the entities with exactly a name, less its legal form.
func (d *directory) ByName(name string) []*Entity {
	if key := nameKey(name); key != "" {
		return d.byKey[key]
	}
	return nil
}

// ByTicker returns the entities with a ticker.
func (d *directory) ByTicker(ticker string) []*Entity { return d.byKey[tickerKey(ticker)] }

// ByStart returns the entities whose names go on after some words.
func (d *directory) ByStart(words string) []*Entity { return d.byStart[nameKey(words)] }

// Resolve returns the entities that a name, a ticker, a CIK or the start of a name can mean.
func (d *directory) Resolve(text string) []*Entity {
	text = strings.TrimSpace(text)
	ways := [][]*Entity{d.ByName(text), d.ByTicker(text), d.byKey[cikKey(text)], d.ByStart(text)}
	if text == strings.ToUpper(text) {
		ways[0], ways[1] = ways[1], ways[0]
	}
	for _, found := range ways {
		if found != nil {
			return found
		}
	}
	return nil
}

// EntityNames lists the entities that have names.
func (d *directory) EntityNames() (names []string) {
	for _, e := range d.Entities {
		if e.String() != "" {
			names = append(names, e.String())
		}
	}
	return names
}

// EntityOf returns the entity of one of a document's subjects. Those of a replaced document are found by their keys.
func (d *directory) EntityOf(document *Document, subject int) *Entity {
	if e := d.bySubject[document.Key(subject)]; e != nil {
		return e
	}
	for _, key := range document.Subjects[subject].keys() {
		if found := d.byKey[key]; len(found) == 1 {
			return found[0]
		}
	}
	return &Entity{Subject: document.Subjects[subject]}
}
