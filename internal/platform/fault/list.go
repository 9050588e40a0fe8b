package fault

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Item is one problem of a malformed request.
type Item struct {
	// Field is a dotted path such as "spec.signals.enter_long".
	Field string `json:"field"`
	// Column counts characters from 1 inside a formula; 0 means none.
	Column  int    `json:"column,omitempty"`
	Message string `json:"message"`
	// Suggestion says what to write instead.
	Suggestion string `json:"suggestion,omitempty"`
}

// String joins the item's parts into one line for people.
func (i Item) String() string {
	where := i.Field
	if i.Column > 0 {
		where = fmt.Sprintf("%s, column %d", where, i.Column)
	}
	if where != "" {
		where += ": "
	}
	return strings.TrimSpace(where + i.Message + " " + i.Suggestion)
}

// List gathers every problem of a request, so that one reply reports them all.
type List []Item

// Add records a problem with a field, and what to write instead.
func (l *List) Add(field, message, suggestion string) {
	*l = append(*l, Item{Field: field, Message: message, Suggestion: suggestion})
}

// Err returns one 422 refusal of the given type for the list, or nil if it is empty.
func (l *List) Err(code string) error {
	items := *l
	if len(items) == 0 {
		return nil
	}
	e := Invalid(code, "%s", items[0])
	if len(items) > 1 {
		e.Message = fmt.Sprintf("%d faults, each listed in faults. The first is %s", len(items), items[0])
	}
	e.Field, e.Faults = items[0].Field, items
	return e
}

// maxWordLength bounds the words that Nearest compares and Quote repeats.
const maxWordLength = 80

// Nearest returns the known word that word most likely misspells, or "".
func Nearest(word string, known []string) string {
	if word == "" || len(word) > maxWordLength {
		return ""
	}
	word = strings.ToLower(word)
	best, least := "", len(word)/3+2
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(word, lower)
		if min(len(word), len(lower)) >= 3 && (strings.Contains(lower, word) || strings.Contains(word, lower)) {
			distance = min(distance, 2)
			// A name cut short, as cost for cost_bps, is likelier than two wrong letters.
			if strings.HasPrefix(lower, word+"_") {
				distance = 1
			}
		}
		if distance < least && distance < max(len(word), len(lower)) {
			best, least = candidate, distance
		}
	}
	return best
}

// Suggest returns a sentence that names the nearest known word, or else the choices.
func Suggest(word string, known []string) string {
	if near := Nearest(word, known); near != "" {
		return fmt.Sprintf("Did you mean %q?", near)
	}
	return "Use one of: " + Some(known, 40) + "."
}

// Some joins up to limit names and counts the rest.
func Some(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}

// Quote quotes a caller's text for a message, shortened if it is long.
func Quote(text string) string {
	if len(text) > maxWordLength {
		text = strings.ToValidUTF8(text[:maxWordLength], "") + "…"
	}
	return fmt.Sprintf("%q", text)
}
